/**
 * Who is calling ({@code Authenticator}) and what they may do ({@code AccessPolicy}). No two
 * installations share a secret, and a password is stored only as a hash.
 */
@NullMarked
package io.kylinmr.service.security;

import org.jspecify.annotations.NullMarked;
