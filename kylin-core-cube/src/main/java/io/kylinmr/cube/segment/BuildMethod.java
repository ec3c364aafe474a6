package io.kylinmr.cube.segment;

import com.fasterxml.jackson.annotation.JsonValue;
import io.kylinmr.cube.plan.Algorithm;
import java.util.Locale;

/**
 * How a segment's cells were made: from the source by a cubing algorithm, or from other segments.
 */
public enum BuildMethod {
  LAYER,
  INMEM,
  PARTITIONED,
  MERGE,
  OPTIMIZE;

  /** The method of a build that ran this algorithm, which is never {@code AUTO}. */
  public static BuildMethod of(Algorithm algorithm) {
    return valueOf(algorithm.name());
  }

  public boolean readsSource() {
    return this != MERGE && this != OPTIMIZE;
  }

  /** Its name in the stored JSON and in the REST API. */
  @JsonValue
  public String label() {
    return name().toLowerCase(Locale.ROOT);
  }
}
