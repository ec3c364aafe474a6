package io.kylinmr.advisor.estimate;

import com.google.common.math.DoubleMath;

/**
 * The constants of estimates. {@code bin/bench.sh advisor sizes} prints what they give beside real
 * builds, so run it after a change to the build or to the blocks.
 */
public final class UnitCosts {
  /** Stored bytes over the flat table's, above which a cube is flagged. */
  public static final double MAX_EXPANSION = 10;

  /** The cells of a block, which a query reads or skips whole. */
  public static final double BLOCK_CELLS = 4096;

  // Bytes. A trial cubing of the sample scales these, so only their shape has to be right.
  private static final double MIN_KEY_BYTES = 1;
  private static final double STEP_BITS_PER_BYTE = 7;
  private static final double CUBOID_BYTES = 40;

  // Wall time of the embedded runtime on two cores, once Hive and HBase have started.
  private static final double JOB_SECONDS = 2;
  private static final double SECONDS_PER_SOURCE_VALUE = 0.035e-6;
  private static final double SECONDS_PER_STORED_BYTE = 0.021e-6;

  private UnitCosts() {}

  /** Keys are stored as steps, which get shorter as the cells get denser. */
  static double keyBytes(double cells, int keyBits) {
    double stepBits = keyBits - DoubleMath.log2(cells);
    return CUBOID_BYTES + cells * Math.max(MIN_KEY_BYTES, stepBits / STEP_BITS_PER_BYTE);
  }

  static double buildSeconds(double sourceValues, double storedBytes) {
    return JOB_SECONDS
        + sourceValues * SECONDS_PER_SOURCE_VALUE
        + storedBytes * SECONDS_PER_STORED_BYTE;
  }
}
