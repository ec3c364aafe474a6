package io.kylinmr.metadata.model;

import com.fasterxml.jackson.databind.annotation.JsonDeserialize;
import java.util.Optional;

/** The extents that are no range of time. */
@JsonDeserialize
public enum Untimed implements Extent {
  /** The rows whose partition value is NULL, or is no date. */
  UNDATED("the undated rows"),
  /** Every row, as in the one segment of a cube that has no partition column. */
  WHOLE("all rows");

  private final String label;

  Untimed(String label) {
    this.label = label;
  }

  @Override
  public Optional<TimeRange> time() {
    return Optional.empty();
  }

  @Override
  public boolean overlaps(Extent other) {
    return contains(other) || other == WHOLE || other instanceof OffsetRange;
  }

  @Override
  public boolean contains(Extent other) {
    return this == WHOLE || this == other;
  }

  @Override
  public String toString() {
    return label;
  }
}
