/** Who is calling. No two installations share a secret, and a password is stored only as a hash. */
@NullMarked
package io.kylinmr.service.security;

import org.jspecify.annotations.NullMarked;
