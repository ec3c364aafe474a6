package io.kylinmr.bench;

import com.google.common.math.Quantiles;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.ToDoubleFunction;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Every run so far, and what they ran on. */
record Results(String machine, int cores, double scale, List<Result> runs) {
  /** {@code variant} is an algorithm or a plan. */
  record Result(Workload workload, Side side, String variant, int round, Run run) {}

  /** The median of a figure over some runs, and its range. */
  record Spread(double median, double least, double most) {
    static <T> Spread of(List<T> runs, ToDoubleFunction<T> figure) {
      double[] values = runs.stream().mapToDouble(figure).sorted().toArray();
      return new Spread(Quantiles.median().compute(values), values[0], values[values.length - 1]);
    }
  }

  static Results none(double scale) {
    return new Results(
        "%s %s, Java %s"
            .formatted(
                System.getProperty("os.name"),
                System.getProperty("os.arch"),
                System.getProperty("java.version")),
        Runtime.getRuntime().availableProcessors(),
        scale,
        List.of());
  }

  Results with(List<Result> more) {
    return new Results(machine, cores, scale, Stream.concat(runs.stream(), more.stream()).toList());
  }

  boolean has(Workload workload, Side side, String variant, int round) {
    return of(workload, side)
        .anyMatch(result -> result.variant().equals(variant) && result.round() == round);
  }

  Map<String, List<Run>> byVariant(Workload workload, Side side) {
    return of(workload, side)
        .collect(
            Collectors.groupingBy(
                Result::variant,
                LinkedHashMap::new,
                Collectors.mapping(Result::run, Collectors.toList())));
  }

  Optional<Double> median(
      Workload workload, Side side, String variant, ToDoubleFunction<Run> figure) {
    return Optional.ofNullable(byVariant(workload, side).get(variant))
        .map(some -> Spread.of(some, figure).median());
  }

  /** The least median of any variant. */
  Optional<Double> best(Workload workload, Side side, ToDoubleFunction<Run> figure) {
    return byVariant(workload, side).values().stream()
        .map(some -> Spread.of(some, figure).median())
        .min(Comparator.naturalOrder());
  }

  private Stream<Result> of(Workload workload, Side side) {
    return runs.stream().filter(result -> result.workload() == workload && result.side() == side);
  }
}
