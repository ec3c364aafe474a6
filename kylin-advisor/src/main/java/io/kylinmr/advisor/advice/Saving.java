package io.kylinmr.advisor.advice;

import io.kylinmr.advisor.Words;
import java.util.ArrayList;
import java.util.List;

/**
 * What a proposal saves, or costs where it is negative, and the cells that a query reads on
 * average.
 */
record Saving(long cuboids, double bytes, double cellsBefore, double cellsAfter) {
  private static final double NOTICEABLE = 0.05;

  /** The end of a sentence. */
  @Override
  public String toString() {
    List<String> parts = new ArrayList<>();
    if (cuboids != 0) {
      parts.add(
          Words.count((double) Math.abs(cuboids), "cuboid", "cuboids")
              + (cuboids > 0 ? " fewer" : " more"));
    }
    if (Math.abs(bytes) >= 1) {
      parts.add(Words.size(Math.abs(bytes)) + (bytes > 0 ? " less" : " more"));
    }
    if (Math.abs(cellsBefore - cellsAfter) > Math.max(1, NOTICEABLE * cellsBefore)) {
      parts.add(
          "a query reads about %s cells instead of %s"
              .formatted(Words.count(cellsAfter), Words.count(cellsBefore)));
    }
    return parts.isEmpty() ? "little gain at today's size" : Words.list(parts);
  }
}
