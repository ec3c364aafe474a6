package io.kylinmr.bench;

import static com.google.common.base.Preconditions.checkArgument;
import static com.google.common.base.Preconditions.checkState;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.DoubleSummaryStatistics;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** The command {@code bin/bench.sh heavy}. */
@Command(
    name = "heavy",
    description =
        "Times queries of up to millions of groups through HTTP beside DuckDB, and checks that their answers agree. Its cube is kept for the next run.")
final class HeavyBenchmark implements Callable<Integer> {
  private static final String PROJECT = "orders";
  private static final int SEGMENTS = 4;

  private final Path root = Benchmark.checkout();

  @Option(names = "--scale", description = "Shrinks the data, for a trial; 1 by default.")
  private double scale = 1;

  @Option(
      names = "--runs",
      description = "Timed runs of each query, after as many to warm up; 7 by default.")
  private int runs = 7;

  @Override
  public Integer call() throws Exception {
    checkArgument(runs > 0, "--runs must be at least 1.");
    HeavyQueries queries = new HeavyQueries(scale);
    Path folder = root.resolve("target/bench/heavy-" + scale);
    Path rows = TextTable.newFile(HeavyQueries.TABLE, folder);
    if (!Files.exists(rows)) {
      System.err.println("Generating " + rows);
      queries.write(folder.resolve("unfinished"));
      Files.move(folder.resolve("unfinished"), rows);
    }
    List<HeavyTimes> ours;
    try (BenchServer server = new BenchServer(root, folder)) {
      Path built = folder.resolve("built");
      if (!Files.exists(built)) {
        build(server, folder.resolve(HeavyQueries.TABLE));
        Files.createFile(built);
      }
      System.err.println("Querying Kylin MR");
      ours = HeavyTimes.measure(queries, runs, server.client(PROJECT), server.process());
    }
    System.err.println("Querying DuckDB");
    Path report = folder.resolve("duckdb.txt");
    Contender.java(
        List.of(
            "-cp",
            Contender.duckDbClassPath(root),
            HeavyTimes.class.getName(),
            rows.toString(),
            Double.toString(scale),
            Integer.toString(runs),
            report.toString()),
        folder.resolve("duckdb.log"));
    List<HeavyTimes> duckDb = HeavyTimes.read(report);
    for (int query = 0; query < ours.size(); query++) {
      checkState(
          ours.get(query).answers() == duckDb.get(query).answers(),
          "The answers differ: %s",
          queries.sql(query, 0));
    }
    print(ours, duckDb);
    return 0;
  }

  /** A segment for each quarter, so that every query has dictionaries and groups to merge. */
  private static void build(BenchServer server, Path table) throws IOException {
    System.err.println("Building the cube");
    server.command(
        "hive", "-e", TextTable.createInHive(HeavyQueries.TABLE, HeavyQueries.COLUMNS, table));
    server.command("tables", PROJECT, "--load", "DEFAULT." + HeavyQueries.TABLE);
    server.apply(PROJECT, HeavyQueries.DEFINITIONS);
    int built = server.command("segments", PROJECT, "--format", "csv").size() - 1;
    for (int quarter = Math.max(0, built) + 1; quarter <= SEGMENTS; quarter++) {
      server.command(
          "build", PROJECT, "--end", HeavyQueries.FIRST_DAY.plusMonths(3L * quarter).toString());
    }
  }

  private void print(List<HeavyTimes> ours, List<HeavyTimes> duckDb) {
    System.out.printf(
        "%-38s %9s %9s %6s %17s %17s%n",
        "Median ms", "Kylin MR", "DuckDB", "ratio", "CPU: ours, its", "first: ours, its");
    DoubleSummaryStatistics ratios = new DoubleSummaryStatistics();
    for (int query = 0; query < ours.size(); query++) {
      HeavyTimes mine = ours.get(query);
      HeavyTimes theirs = duckDb.get(query);
      double ratio = mine.wall() / theirs.wall();
      System.out.printf(
          Locale.ROOT,
          "%-38s %9.0f %9.0f %6.2f %10.0f %6.0f %10.0f %6.0f%n",
          HeavyQueries.NAMES.get(query),
          mine.wall(),
          theirs.wall(),
          ratio,
          mine.cpu(),
          theirs.cpu(),
          mine.first(),
          theirs.first());
      if (query < HeavyQueries.HEAVY) {
        ratios.accept(ratio);
      }
    }
    double growth = ours.get(HeavyQueries.TENFOLD).wall() / ours.get(HeavyQueries.HEAVY).wall();
    System.out.println(scale == 1 ? "Targets" : "Targets, which are meant for --scale 1");
    Stream.of(
            Target.atMost(
                1, "The six: mean of our time over DuckDB's", Optional.of(ratios.getAverage())),
            Target.atMost(2, "The six: the largest of those", Optional.of(ratios.getMax())),
            Target.atMost(12, "Ten times the groups: times as long", Optional.of(growth)))
        .forEach(target -> System.out.println(Report.line(target)));
  }
}
