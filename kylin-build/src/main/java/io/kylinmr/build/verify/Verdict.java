package io.kylinmr.build.verify;

import io.kylinmr.metadata.model.Extent;

/**
 * What a check found of one segment, or of source rows that are in none.
 *
 * @param sourceRows the rows that plain SQL finds there
 */
public record Verdict(Place place, Extent extent, long sourceRows, Verification found) {
  /** Where the rows lie in the cube. */
  public enum Place {
    SEGMENT,
    /** Between segments. */
    HOLE,
    /** They have no date, and the cube has no segment for such rows. */
    UNDATED,
    /** At a time that the cube does not claim to have, which is no fault. */
    OUTSIDE,
    /** In a segment whose messages the stream has dropped since, so that it cannot be checked. */
    DROPPED
  }
}
