package io.kylinmr.query.runtime;

import java.util.HashSet;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The aggregate behind variances, correlations and regressions: the sums of the products of two
 * values' distances from their means. It keeps running means, as Welford's method does, so no
 * digits cancel out.
 */
public final class Moments implements Accumulators.Sized {
  private final Set<Double> seen = new HashSet<>();
  private String function = "";
  private long count;
  private double firstX;
  private double firstY;
  private double meanX;
  private double meanY;
  private double sumXx;
  private double sumXy;
  private double sumYy;

  public static Moments init() {
    return new Moments();
  }

  /** With {@code distinct}, each y counts once. */
  public static Moments add(
      Moments state, double y, double x, long weight, String function, boolean distinct) {
    if (distinct && !state.seen.add(y)) {
      return state;
    }
    if (state.count == 0) {
      // Values are measured from the first, which leaves the means more digits.
      state.firstX = x;
      state.firstY = y;
      state.function = function;
    }
    state.count += weight;
    double stepX = weight * (x - state.firstX - state.meanX);
    double stepY = weight * (y - state.firstY - state.meanY);
    state.meanX += stepX / state.count;
    state.meanY += stepY / state.count;
    state.sumXx += stepX * (x - state.firstX - state.meanX);
    state.sumXy += stepX * (y - state.firstY - state.meanY);
    state.sumYy += stepY * (y - state.firstY - state.meanY);
    return state;
  }

  public static @Nullable Double result(Moments state) {
    Double result = state.count == 0 ? null : state.value();
    return result == null ? null : Builtins.oneZero(result);
  }

  private @Nullable Double value() {
    return switch (function) {
      case "VAR_POP", "COVAR_POP" -> sumXy / count;
      case "VAR_SAMP", "COVAR_SAMP" -> count == 1 ? null : sumXy / (count - 1);
      case "STDDEV_POP" -> Math.sqrt(sumXy / count);
      case "STDDEV_SAMP" -> count == 1 ? null : Math.sqrt(sumXy / (count - 1));
      case "CORR" -> sumXx == 0 || sumYy == 0 ? null : correlation();
      case "REGR_R2" -> sumXx == 0 ? null : sumYy == 0 ? 1 : correlation() * correlation();
      case "REGR_SLOPE" -> sumXx == 0 ? null : sumXy / sumXx;
      case "REGR_INTERCEPT" ->
          sumXx == 0 ? null : firstY + meanY - (firstX + meanX) * sumXy / sumXx;
      case "REGR_AVGX" -> firstX + meanX;
      case "REGR_AVGY" -> firstY + meanY;
      case "REGR_SXX" -> sumXx;
      case "REGR_SXY" -> sumXy;
      case "REGR_SYY" -> sumYy;
      default -> throw new IllegalArgumentException(function);
    };
  }

  private double correlation() {
    double product = sumXx * sumYy;
    double scale =
        product >= Double.MIN_NORMAL && Double.isFinite(product)
            ? Math.sqrt(product)
            : Math.sqrt(sumXx) * Math.sqrt(sumYy);
    return Math.max(-1, Math.min(1, sumXy / scale));
  }

  @Override
  public long bytes() {
    return 128 + (HeldRows.ENTRY_BYTES + 20L) * seen.size();
  }
}
