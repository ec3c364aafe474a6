package io.kylinmr.bench;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.ToDoubleFunction;
import java.util.stream.Stream;

/** The star's queries side by side. DuckDB is always among the sides. */
record QueryReport(Map<QuerySide, QueryLoad> loads) {
  private static final int TIMES_AS_FAST = 20;
  private static final int TIMES_THE_RATE = 40;
  private static final int TIMES_AS_LONG_FROM_ROWS = 3;

  void checkAnswers() {
    int queries = StarQueries.NAMES.size();
    loads.forEach(
        (side, load) -> {
          int wrong = Arrays.mismatch(load.answers().toArray(), duckDb().answers().toArray());
          if (wrong >= 0) {
            throw new IllegalStateException(
                "The answers of %s and DuckDB differ: %s"
                    .formatted(
                        side.title(), StarQueries.round(wrong / queries).get(wrong % queries)));
          }
        });
  }

  List<String> lines() {
    List<String> lines = new ArrayList<>();
    lines.add(line("Median ms (first time)", side -> side.getKey().title()));
    for (int i = 0; i < StarQueries.NAMES.size(); i++) {
      int query = i;
      lines.add(
          line(
              "Q" + StarQueries.NAMES.get(query),
              side ->
                  String.format(
                      Locale.ROOT,
                      "%.3f (%4.0f)",
                      side.getValue().medians().get(query),
                      side.getValue().first().get(query))));
    }
    lines.add(numbers("Geometric mean", "%.3f", QueryLoad::geometricMean));
    lines.add(numbers("  times as fast as DuckDB", "%.1f", this::speed));
    lines.add(
        numbers("Per second, " + QueryLoad.CLIENTS + " clients", "%.0f", QueryLoad::perSecond));
    lines.add(numbers("  times DuckDB's rate", "%.1f", this::rate));
    return lines;
  }

  /** None unless the queries went through HTTP. */
  List<Target> targets() {
    Optional<QueryLoad> ours = Optional.ofNullable(loads.get(QuerySide.HTTP));
    return ours.isEmpty()
        ? List.of()
        : List.of(
            Target.atLeast(
                TIMES_AS_FAST, "Through HTTP: times as fast as DuckDB", ours.map(this::speed)),
            Target.atLeast(
                TIMES_THE_RATE, "Through HTTP: times DuckDB's rate", ours.map(this::rate)));
  }

  /** Those for a cube that answers from its kept rows alone. */
  List<Target> targetsOfRows() {
    return Stream.ofNullable(loads.get(QuerySide.HTTP))
        .map(load -> Optional.of(1 / speed(load)))
        .map(
            ratio ->
                Target.atMost(TIMES_AS_LONG_FROM_ROWS, "From rows: times DuckDB's time", ratio))
        .toList();
  }

  /** None unless the queries went through both protocols. */
  List<Target> postgresTargets() {
    QueryLoad http = loads.get(QuerySide.HTTP);
    QueryLoad postgres = loads.get(QuerySide.POSTGRES);
    return http == null || postgres == null
        ? List.of()
        : List.of(
            Target.atLeast(
                1,
                "PostgreSQL's protocol: times as fast as HTTP",
                Optional.of(speed(postgres) / speed(http))),
            Target.atLeast(
                1,
                "PostgreSQL's protocol: times HTTP's rate",
                Optional.of(rate(postgres) / rate(http))));
  }

  private double speed(QueryLoad load) {
    return duckDb().geometricMean() / load.geometricMean();
  }

  private double rate(QueryLoad load) {
    return load.perSecond() / duckDb().perSecond();
  }

  private QueryLoad duckDb() {
    return requireNonNull(loads.get(QuerySide.DUCKDB));
  }

  private String numbers(String title, String format, ToDoubleFunction<QueryLoad> number) {
    return line(
        title, side -> String.format(Locale.ROOT, format, number.applyAsDouble(side.getValue())));
  }

  private String line(String title, Function<Map.Entry<QuerySide, QueryLoad>, String> cell) {
    return loads.entrySet().stream()
        .map(side -> "%17s".formatted(cell.apply(side)))
        .collect(joining("", "%-26s".formatted(title), ""));
  }
}
