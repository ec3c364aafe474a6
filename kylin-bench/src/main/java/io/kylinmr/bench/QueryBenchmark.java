package io.kylinmr.bench;

import static com.google.common.base.Preconditions.checkState;
import static java.util.stream.Collectors.joining;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
import picocli.CommandLine.Command;

/** The command {@code bin/bench.sh queries}. */
@Command(
    name = "queries",
    description =
        "Times queries through HTTP beside DuckDB, and checks that their answers agree. Its cubes are kept for the next run.")
final class QueryBenchmark implements Callable<Integer> {
  private static final int ONE_DAY_QUERIES = 3000;

  private final Path root = Benchmark.checkout();
  private final Path folder = root.resolve("target/bench/queries");
  private final Path tables = folder.resolve("tables");

  @Override
  public Integer call() throws Exception {
    System.setProperty("http.maxConnections", Integer.toString(QueryLoad.CLIENTS));
    if (!Files.exists(tables)) {
      System.err.println("Generating " + tables);
      StarFiles.write(1, folder.resolve("unfinished"));
      Files.move(folder.resolve("unfinished"), tables);
    }
    try (BenchServer server = new BenchServer(root, folder)) {
      build(server);
    }
    QueryLoad ours;
    String oneDay;
    // A fresh server, so that first times are those after a restart.
    try (BenchServer server = new BenchServer(root, folder)) {
      System.err.println("Querying Kylin MR");
      ours = QueryLoad.measure(Collections.nCopies(QueryLoad.CLIENTS, server.client("star")));
      oneDay = timeOneDay(server);
    }
    System.err.println("Querying DuckDB");
    Path report = folder.resolve("duckdb.txt");
    Contender.java(
        List.of(
            "-cp",
            Contender.duckDbClassPath(root),
            DuckDbQueries.class.getName(),
            tables.toString(),
            report.toString()),
        folder.resolve("duckdb.log"));
    QueryLoad duckDb = QueryLoad.read(report);
    int wrong = Arrays.mismatch(ours.answers().toArray(), duckDb.answers().toArray());
    if (wrong >= 0) {
      throw new IllegalStateException(
          "The answers differ: "
              + StarQueries.round(wrong / StarQueries.NAMES.size())
                  .get(wrong % StarQueries.NAMES.size()));
    }
    print(ours, duckDb);
    System.out.println(oneDay);
    return 0;
  }

  private void build(BenchServer server) throws IOException {
    System.err.println(
        "Building what is not built yet; the first time, that takes several minutes");
    server.command(
        "hive",
        "-e",
        Stream.of(StarTable.values())
            .map(table -> table.createInHive(tables))
            .collect(joining(";")));
    server.define("star", StarCubes.STAR);
    server.command("build", "star", "--end", StarTable.END_DAY.toString());
    for (Map.Entry<String, Integer> cube :
        Map.of("one_day", 1, "many_days", StarTable.EARLY_DAYS).entrySet()) {
      server.define(cube.getKey(), StarCubes.daily(cube.getKey()));
      int built = server.command("segments", cube.getKey(), "--format", "csv").size() - 1;
      for (int day = Math.max(1, built); day <= cube.getValue(); day++) {
        server.command(
            "build", cube.getKey(), "--end", StarTable.FIRST_DAY.plusDays(day).toString());
      }
    }
  }

  private static String timeOneDay(BenchServer server) throws Exception {
    List<Double> one = new ArrayList<>();
    List<Double> many = new ArrayList<>();
    for (int seed = 0; seed < ONE_DAY_QUERIES; seed++) {
      one.add(
          QueryLoad.time(server.client("one_day"), StarQueries.oneDay(seed, 1), new ArrayList<>()));
      many.add(
          QueryLoad.time(
              server.client("many_days"),
              StarQueries.oneDay(seed, StarTable.EARLY_DAYS),
              new ArrayList<>()));
    }
    String sql = StarQueries.oneDay(0, 1);
    checkState(
        Set.copyOf(server.client("one_day").rows(sql))
            .equals(Set.copyOf(server.client("many_days").rows(sql))),
        "The cubes differ on %s",
        sql);
    return String.format(
        Locale.ROOT,
        "One day: %.2f ms on one segment, %.2f ms on %d; %.2f times as long",
        QueryLoad.median(one),
        QueryLoad.median(many),
        StarTable.EARLY_DAYS,
        QueryLoad.median(many) / QueryLoad.median(one));
  }

  private static void print(QueryLoad ours, QueryLoad duckDb) {
    System.out.printf(
        Locale.ROOT,
        "%-26s %10s %10s %8s %16s%n",
        "Median ms",
        "Kylin MR",
        "DuckDB",
        "ratio",
        "first: ours, its");
    for (int i = 0; i < StarQueries.NAMES.size(); i++) {
      double mine = ours.medians().get(i);
      double theirs = duckDb.medians().get(i);
      System.out.printf(
          Locale.ROOT,
          "%-26s %10.2f %10.2f %8.1f %9.0f %6.0f%n",
          "Q" + StarQueries.NAMES.get(i),
          mine,
          theirs,
          theirs / mine,
          ours.first().get(i),
          duckDb.first().get(i));
    }
    String summary = "%-26s %10.2f %10.2f %8.1f%n";
    System.out.printf(
        Locale.ROOT,
        summary,
        "Geometric mean",
        ours.geometricMean(),
        duckDb.geometricMean(),
        duckDb.geometricMean() / ours.geometricMean());
    System.out.printf(
        Locale.ROOT,
        summary,
        "Per second, " + QueryLoad.CLIENTS + " clients",
        ours.perSecond(),
        duckDb.perSecond(),
        ours.perSecond() / duckDb.perSecond());
  }
}
