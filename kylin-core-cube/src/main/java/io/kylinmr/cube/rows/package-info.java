/** Rows as the survey saves them, so that cubing need not read the source again. */
@NullMarked
package io.kylinmr.cube.rows;

import org.jspecify.annotations.NullMarked;
