/** Joins batches of fact rows to their lookups' snapshots. */
@NullMarked
package io.kylinmr.cube.join;

import org.jspecify.annotations.NullMarked;
