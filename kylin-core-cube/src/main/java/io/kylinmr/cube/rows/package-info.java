/** Rows as the distinct-columns job saves them, so that cubing need not read the source again. */
@NullMarked
package io.kylinmr.cube.rows;

import org.jspecify.annotations.NullMarked;
