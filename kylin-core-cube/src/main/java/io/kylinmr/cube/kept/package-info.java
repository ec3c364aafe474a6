/**
 * The rows that a cube keeps beside its cuboids. A task sorts as many rows as it can hold, a
 * <em>run</em>, and cuts that into row groups. One column of one group is a <em>chunk</em>. A run
 * needs nothing outside itself, not even the segment's dictionaries.
 *
 * <p>Storage holds them as blocks that have bytes in place of cells. Their shards lie after those
 * of all cuboids, and a run's id stands where a cuboid's does.
 *
 * <pre>
 * row key = shard (2 bytes), run (8), the column's place (2), slot (4); all big-endian
 * slot    = 0 for the column's index in the run, 1 for its filters, 2 + n for the chunk of group n
 * index   = has a dictionary (flag), [its text], then for each group: has NULLs (flag), the bytes of
 *           its chunk, of its filter and of its decoded form, has values (flag); then a ValueList of
 *           the smallest and the largest value of each group that has any
 * filters = for each group, a {@link io.kylinmr.cube.kept.ValueFilter}
 * chunk   = has NULLs (flag), [numbers: 1 for NULL], then by the column's type: numbers; numbers for
 *           the low and for the high halves; numbers, which are places in the dictionary; or a text
 *           with a value for each row
 * text    = a compressed ValueList
 * </pre>
 *
 * {@link io.kylinmr.cube.kept.NumberCodec} has the layout of numbers. The version of the segment's
 * file {@code rows.json} covers all of this.
 */
@NullMarked
package io.kylinmr.cube.kept;

import org.jspecify.annotations.NullMarked;
