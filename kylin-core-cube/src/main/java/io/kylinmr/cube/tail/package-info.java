/**
 * A stream's live tail: the messages after the cube's last segment, cubed in memory.
 *
 * <p>The tail is a chain of small segments that never change, each of the offsets between two cuts.
 * Each has its own dictionaries, its base cuboid and its kept rows. Queries roll up any other
 * cuboid when they first need it, so reading costs the same however many cuboids the cube has.
 * Nothing here is stored.
 */
@NullMarked
package io.kylinmr.cube.tail;

import org.jspecify.annotations.NullMarked;
