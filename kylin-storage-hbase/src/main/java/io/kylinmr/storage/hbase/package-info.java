/**
 * Segments in HBase, with a row for each block. A large one has a table, with a region for each
 * shard:
 *
 * <pre>
 * row key           see {@link io.kylinmr.cube.block}
 * s:s               the block's summary; declared families are upper case, so none clashes
 * k:k               the block's keys
 * FAMILY:QUALIFIER  the block's part for that measure group
 * </pre>
 *
 * <p>Small ones share a table, whose directory {@code Places} describes. A cell's value and
 * timestamp are the same in both.
 *
 * <pre>
 * row key                 the copy's prefix, then the same row key
 * s:s                     the block's summary
 * CODEC:FAMILY:QUALIFIER  any other column, in the family of the segment's compression
 * </pre>
 */
@NullMarked
package io.kylinmr.storage.hbase;

import org.jspecify.annotations.NullMarked;
