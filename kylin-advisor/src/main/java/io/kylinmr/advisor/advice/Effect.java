package io.kylinmr.advisor.advice;

import io.kylinmr.advisor.Words;
import io.kylinmr.advisor.estimate.UnitCosts;
import java.util.ArrayList;
import java.util.List;

/**
 * What a change does to a cube's size and speed.
 *
 * @param cellsBefore those that a query reads on average; likewise {@code cellsAfter}
 */
record Effect(
    long cuboidsSaved,
    double bytesBefore,
    double bytesAfter,
    double cellsBefore,
    double cellsAfter) {
  private static final double NOTICEABLE_CHANGE = 0.05;

  double bytesSaved() {
    return bytesBefore - bytesAfter;
  }

  boolean isFaster() {
    return cellsBefore - cellsAfter > noticeableCells();
  }

  boolean isSlower() {
    return cellsAfter - cellsBefore > noticeableCells();
  }

  private double noticeableCells() {
    return Math.max(1, NOTICEABLE_CHANGE * cellsBefore);
  }

  /** Smaller, with queries that still read just a block, or slow down by less than it shrinks. */
  boolean isSmallerAtAFairPrice() {
    return bytesSaved() >= 1
        && (!isSlower()
            || cellsAfter <= UnitCosts.BLOCK_CELLS
            || cellsAfter * bytesAfter <= cellsBefore * bytesBefore);
  }

  /** The end of a proposal's sentence: its gains, and apart from those its costs. */
  String describe() {
    List<String> gains = new ArrayList<>();
    List<String> costs = new ArrayList<>();
    if (cuboidsSaved != 0) {
      (cuboidsSaved > 0 ? gains : costs)
          .add(
              Words.count((double) Math.abs(cuboidsSaved), "cuboid", "cuboids")
                  + (cuboidsSaved > 0 ? " fewer" : " more"));
    }
    if (Math.abs(bytesSaved()) >= 1) {
      (bytesSaved() > 0 ? gains : costs)
          .add(Words.size(Math.abs(bytesSaved())) + (bytesSaved() > 0 ? " less" : " more"));
    }
    if (isFaster() || isSlower()) {
      (isFaster() ? gains : costs)
          .add(
              "a query reads about %s cells instead of %s"
                  .formatted(Words.count(cellsAfter), Words.count(cellsBefore)));
    }
    return (gains.isEmpty() ? "." : ": " + Words.list(gains) + ".")
        + (costs.isEmpty() ? "" : " The cost: " + Words.list(costs) + ".");
  }
}
