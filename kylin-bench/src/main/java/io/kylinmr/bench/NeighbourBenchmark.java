package io.kylinmr.bench;

import static com.google.common.base.Preconditions.checkState;
import static java.util.stream.Collectors.joining;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** The command {@code bin/bench.sh neighbours}. */
@Command(
    name = "neighbours",
    description =
        "Times small queries alone, beside heavy ones and beside builds. Its cube is kept for the next run.")
final class NeighbourBenchmark implements Callable<Integer> {
  private static final long INTERVAL_NANOS = 25_000_000;
  private static final int WARM_UP_ROUNDS = 100;

  /** Keeps the scan threads busy. */
  private static final String GROUPING =
      "select d_year, s_city, c_nation, p_brand, sum(lo_revenue) r from lineorder join dates on lo_orderdate = d_date join customer on lo_custkey = c_custkey join supplier on lo_suppkey = s_suppkey join part on lo_partkey = p_partkey group by 1, 2, 3, 4 order by r desc limit 10";

  /** Holds one and a half million boxed rows, which is the worst for the collector. */
  private static final String WINDOW =
      "select max(x) from (select sum(c_custkey) over (partition by d_date order by c_custkey rows 2 preceding) x from customer, dates where c_custkey <= 600)";

  @Option(names = "--scale", description = "Of 6 million rows; 1 by default.")
  private double scale = 1;

  @Option(names = "--seconds", description = "The least that each case lasts; 30 by default.")
  private int seconds = 30;

  @Override
  public Integer call() throws Exception {
    System.setProperty("http.maxConnections", Integer.toString(QueryLoad.CLIENTS + 1));
    Path root = Benchmark.checkout();
    Path folder = root.resolve("target/bench/neighbours-" + scale);
    Path tables = folder.resolve("tables");
    if (!Files.exists(tables)) {
      StarFiles.write(scale, folder.resolve("unfinished"));
      Files.move(folder.resolve("unfinished"), tables);
    }
    try (BenchServer server = new BenchServer(root, folder)) {
      server.command(
          "hive",
          "-e",
          Stream.of(StarTable.values())
              .map(table -> table.createInHive(tables))
              .collect(joining(";")));
      server.define("star", StarCubes.STAR);
      server.command("build", "star", "--end", StarTable.END_DAY.toString());
      QueryLoad.Client client = server.client("star");
      List<List<String>> answers = new ArrayList<>();
      for (int seed = 0; seed < WARM_UP_ROUNDS; seed++) {
        answers.add(client.rows(small(seed)));
      }
      for (int again = 0; again < 10 * WARM_UP_ROUNDS; again++) {
        client.rows(small(again));
      }
      System.out.printf(
          "%-16s %8s %8s %8s %8s %18s%n",
          "Beside", "queries", "p50 ms", "p99 ms", "max ms", "its median, s");
      measure("nothing", client, answers, NeighbourBenchmark::idle);
      measure("a large grouping", client, answers, () -> client.rows(GROUPING));
      measure("a large window", client, answers, () -> client.rows(WINDOW));
      measure(
          "a build",
          client,
          answers,
          () -> server.command("refresh", "star", "--start", StarTable.FIRST_DAY.toString()));
    }
    return 0;
  }

  private static String small(int seed) {
    return StarQueries.round(seed % WARM_UP_ROUNDS).get(0);
  }

  private static boolean idle() throws InterruptedException {
    Thread.sleep(1000);
    return true;
  }

  /**
   * Queries are due at fixed times and are timed from then, so a pause counts for every query that
   * it delays, and not just for one.
   */
  private void measure(
      String name, QueryLoad.Client client, List<List<String>> answers, Callable<?> neighbour)
      throws Exception {
    ExecutorService threads = Executors.newFixedThreadPool(QueryLoad.CLIENTS + 1);
    try {
      long start = System.nanoTime();
      Future<List<Double>> others = threads.submit(() -> repeat(neighbour, start));
      List<Future<Double>> asked = new ArrayList<>();
      for (int seed = 0; !others.isDone(); seed++) {
        long due = start + seed * INTERVAL_NANOS;
        TimeUnit.NANOSECONDS.sleep(due - System.nanoTime());
        String sql = small(seed);
        List<String> expected = answers.get(seed % WARM_UP_ROUNDS);
        asked.add(
            threads.submit(
                () -> {
                  checkState(client.rows(sql).equals(expected), "The answer changed: %s", sql);
                  return (System.nanoTime() - due) / 1e6;
                }));
      }
      List<Double> millis = new ArrayList<>();
      for (Future<Double> query : asked) {
        millis.add(query.get());
      }
      millis.sort(null);
      System.out.printf(
          Locale.ROOT,
          "%-16s %8d %8.1f %8.1f %8.1f %18.2f%n",
          name,
          millis.size(),
          QueryLoad.median(millis),
          millis.get(millis.size() * 99 / 100),
          millis.get(millis.size() - 1),
          QueryLoad.median(others.get()));
    } finally {
      threads.shutdownNow();
    }
  }

  /** The seconds of each run. */
  private List<Double> repeat(Callable<?> work, long start) throws Exception {
    List<Double> times = new ArrayList<>();
    do {
      long began = System.nanoTime();
      work.call();
      times.add((System.nanoTime() - began) / 1e9);
    } while (System.nanoTime() - start < TimeUnit.SECONDS.toNanos(seconds));
    return times;
  }
}
