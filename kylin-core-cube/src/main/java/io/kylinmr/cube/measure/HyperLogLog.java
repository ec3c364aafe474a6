package io.kylinmr.cube.measure;

/** What a HyperLogLog's registers say of the count. */
public final class HyperLogLog {
  /** A rank is at most one more than the bits of a hash. */
  static final int RANKS = Long.SIZE + 2;

  private HyperLogLog() {}

  public static long estimate(byte[] registers) {
    int[] byRank = new int[RANKS];
    for (byte rank : registers) {
      byRank[rank]++;
    }
    return estimate(byRank, registers.length);
  }

  /** Ertl's improved estimator, which needs no table of biases, from how many have each rank. */
  static long estimate(int[] byRank, double registers) {
    if (byRank[0] == registers) {
      return 0;
    }
    double sum = registers * sigma(byRank[0] / registers);
    for (int rank = 1; rank < RANKS; rank++) {
      sum += Math.scalb((double) byRank[rank], -rank);
    }
    return Math.round(registers * registers / (2 * Math.log(2) * sum));
  }

  /** x + the sum over k of x^(2^k) * 2^(k-1): what the empty registers stand for. */
  private static double sigma(double emptyShare) {
    double sum = emptyShare;
    double weight = 1;
    for (double power = emptyShare * emptyShare; power > 1e-30; power *= power) {
      sum += power * weight;
      weight *= 2;
    }
    return sum;
  }
}
