package io.kylinmr.cube.stored;

import io.kylinmr.metadata.model.Extent;

/**
 * What a database has in an extent.
 *
 * @param checksum the sum of the rows' hashes, so their order does not count; 0 if none was asked
 *     for
 * @param dates the same sum for their partition values alone; 0 if the database has no hash
 */
public record Tally(Extent extent, long rows, long checksum, long dates) {}
