/** Several sources in one installation, and the joins between their tables. */
@NullMarked
package io.kylinmr.build.source;

import org.jspecify.annotations.NullMarked;
