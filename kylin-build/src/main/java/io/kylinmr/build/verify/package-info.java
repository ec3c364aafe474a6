/** Checks a stored segment against what its source holds now. */
@NullMarked
package io.kylinmr.build.verify;

import org.jspecify.annotations.NullMarked;
