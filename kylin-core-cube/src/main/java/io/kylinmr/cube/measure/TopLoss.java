package io.kylinmr.cube.measure;

import org.jspecify.annotations.Nullable;

/**
 * Adds up what some TOP_N lists have lost, for the one list that is their sum. Every figure is
 * rounded up, so a bound may be a little loose but never too low.
 */
public final class TopLoss {
  /** More than the relative error of adding up a million doubles. */
  private static final double MARGIN = 1e-9;

  private int lists;

  /** The most that these lists can hold for a key that they do not name. */
  private double gain;

  private double largestRest = Double.NEGATIVE_INFINITY;

  /** Adds a list that has lost keys, given its {@link TopTotals#rest}. */
  public void add(double rest) {
    lists++;
    gain += Math.max(0, rest);
    largestRest = Math.max(largestRest, rest);
  }

  /** The {@link TopTotals#rest} of the sum. A key need not occur in every list. */
  public double rest() {
    return largestRest > 0 ? gain * (1 + MARGIN) : largestRest;
  }

  /**
   * A key's {@link TopTotals#slack} in the sum.
   *
   * @param naming those of these lists that name the key
   * @param own the key's slacks in them, added up
   */
  public double slackOf(TopLoss naming, double own) {
    return naming.lists == lists
        ? own * (1 + MARGIN)
        : orInfinity(gain - naming.gain + own + (gain + own) * MARGIN + Double.MIN_NORMAL);
  }

  /** The most that a key can add up to, if {@code sum} of it is known. */
  public static double mostOf(@Nullable Number sum, double slack) {
    if (sum == null && slack == 0) {
      return -Double.MAX_VALUE;
    }
    double known = sum == null ? 0 : sum.doubleValue();
    return Math.max(
        -Double.MAX_VALUE, orInfinity(known + slack + marginOf(Math.abs(known) + slack)));
  }

  /** How far a sum of doubles may be off, if their magnitudes add up to this. */
  public static double marginOf(double magnitude) {
    return magnitude * MARGIN;
  }

  /** NaN sorts above every number. */
  private static double orInfinity(double bound) {
    return Double.isNaN(bound) ? Double.POSITIVE_INFINITY : bound;
  }
}
