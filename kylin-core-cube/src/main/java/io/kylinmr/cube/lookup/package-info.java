/**
 * A cube's lookups, across its segments.
 *
 * <p>Every segment has snapshots, but derived values all come from the newest. A key that it lacks
 * has its row from the newest snapshot that had one. Each new segment stores those former rows for
 * the whole cube, as of its own snapshots. So a merge or retention loses none, and a query reads
 * the files of one segment however many there are.
 */
@NullMarked
package io.kylinmr.cube.lookup;

import org.jspecify.annotations.NullMarked;
