package io.kylinmr.bench;

import java.util.Optional;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * A bound that the project has set itself.
 *
 * @param measured null if the runs that it needs were not made
 */
record Target(String name, @Nullable Double measured, Bound kind, double bound, Verdict verdict) {
  enum Bound {
    AT_LEAST,
    AT_MOST
  }

  enum Verdict {
    MET,
    MISSED,
    NOT_MEASURED
  }

  static Target atLeast(double bound, String name, Optional<Double> measured) {
    return new Target(
        name, measured.orElse(null), Bound.AT_LEAST, bound, judge(measured, v -> v >= bound));
  }

  static Target atMost(double bound, String name, Optional<Double> measured) {
    return new Target(
        name, measured.orElse(null), Bound.AT_MOST, bound, judge(measured, v -> v <= bound));
  }

  private static Verdict judge(Optional<Double> measured, Predicate<Double> good) {
    return measured
        .map(value -> good.test(value) ? Verdict.MET : Verdict.MISSED)
        .orElse(Verdict.NOT_MEASURED);
  }
}
