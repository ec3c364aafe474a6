/**
 * Blocks: runs of consecutive cells of one shard of one cuboid, as bytes. The shuffle, the cuboid
 * files and HBase all hold blocks, never single cells.
 *
 * <pre>
 * row key  = shard (2 bytes), cuboid id (8), key of the block's last cell; all big-endian
 * summary  = version, cell count, a list of the other parts' sizes, a list of each field's minimum
 *            and maximum; a list is its length, then varints. Version 2 ends in an
 *            {@link io.kylinmr.cube.block.IdFilter} for each field, and is used only if one is not empty
 * keys     = version, the sorted keys
 * measures = for each measure group: version, then each of its measures as bytes
 * </pre>
 *
 * Blocks in the shuffle have no minimums, maximums and filters.
 */
@NullMarked
package io.kylinmr.cube.block;

import org.jspecify.annotations.NullMarked;
