package io.kylinmr.bench;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;

/**
 * How one contender did on one of the {@link HeavyQueries}, in milliseconds. Its main method
 * measures DuckDB, which has the raw rows in memory.
 *
 * @param first the wall time of its first run
 * @param wall the median once it is warm
 * @param cpu the mean of the answering process over the same runs
 * @param answers a hash of their rows
 */
public record HeavyTimes(double first, double wall, double cpu, int answers) {
  /** Takes the rows' file, the scale, the count of runs, and the file to report to. */
  public static void main(String[] args) throws Exception {
    try (Connection connection =
        DriverManager.getConnection("jdbc:duckdb:", DuckDbRun.settings())) {
      QueryLoad.Client client = sql -> DuckDbQueries.rows(connection, sql);
      client.rows(
          "CREATE TABLE %s (%s); COPY %s FROM %s (DELIMITER '|', HEADER false); SELECT 1"
              .formatted(
                  HeavyQueries.TABLE,
                  HeavyQueries.COLUMNS,
                  HeavyQueries.TABLE,
                  TextTable.quoted(Path.of(args[0]))));
      HeavyQueries queries = new HeavyQueries(Double.parseDouble(args[1]));
      Files.write(
          Path.of(args[3]),
          measure(queries, Integer.parseInt(args[2]), client, ProcessHandle.current()).stream()
              .map(one -> one.first + " " + one.wall + " " + one.cpu + " " + one.answers)
              .toList());
    }
  }

  static List<HeavyTimes> read(Path file) throws IOException {
    return Files.readAllLines(file).stream()
        .map(
            line ->
                Pattern.compile(" ").splitAsStream(line).mapToDouble(Double::parseDouble).toArray())
        .map(values -> new HeavyTimes(values[0], values[1], values[2], (int) values[3]))
        .toList();
  }

  /** Each query runs {@code runs} times to warm up, then as often again to be timed. */
  static List<HeavyTimes> measure(
      HeavyQueries queries, int runs, QueryLoad.Client client, ProcessHandle process)
      throws Exception {
    List<HeavyTimes> all = new ArrayList<>();
    for (int query = 0; query < HeavyQueries.NAMES.size(); query++) {
      List<Double> times = new ArrayList<>();
      List<Double> answers = new ArrayList<>();
      double cpuBefore = 0;
      for (int run = 0; run < 2 * runs; run++) {
        cpuBefore = run == runs ? cpuOf(process) : cpuBefore;
        times.add(QueryLoad.time(client, queries.sql(query, run), answers));
      }
      double cpu = (cpuOf(process) - cpuBefore) / runs;
      all.add(
          new HeavyTimes(
              times.get(0),
              QueryLoad.median(times.subList(runs, 2 * runs)),
              cpu,
              answers.hashCode()));
    }
    return all;
  }

  private static double cpuOf(ProcessHandle process) {
    return (double) process.info().totalCpuDuration().orElseThrow().toMillis();
  }
}
