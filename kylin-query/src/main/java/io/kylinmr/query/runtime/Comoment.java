package io.kylinmr.query.runtime;

import java.util.HashSet;
import java.util.Set;

/**
 * The aggregate behind variances and covariances: the sum of the products of two values' distances
 * from their means. It keeps running means, as Welford's method does, so no digits cancel out.
 */
public final class Comoment implements Accumulators.Distinct {
  private final Set<Double> seen = new HashSet<>();
  private long count;
  private double firstX;
  private double firstY;
  private double meanX;
  private double meanY;
  private double sum;

  public static Comoment init() {
    return new Comoment();
  }

  /** With {@code distinct}, each x counts once. */
  public static Comoment add(Comoment state, double x, double y, boolean distinct) {
    if (distinct && !state.seen.add(x)) {
      return state;
    }
    if (++state.count == 1) {
      // Values are measured from the first, which leaves the means more digits.
      state.firstX = x;
      state.firstY = y;
    }
    double fromMean = x - state.firstX - state.meanX;
    state.meanX += fromMean / state.count;
    state.meanY += (y - state.firstY - state.meanY) / state.count;
    state.sum += fromMean * (y - state.firstY - state.meanY);
    return state;
  }

  public static double result(Comoment state) {
    return state.sum;
  }

  @Override
  public int size() {
    return seen.size();
  }
}
