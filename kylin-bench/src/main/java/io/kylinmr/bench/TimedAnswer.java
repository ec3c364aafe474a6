package io.kylinmr.bench;

import java.io.IOException;
import java.math.BigDecimal;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;

/**
 * A query's rows, and the milliseconds that it took. It passes between processes as a file.
 *
 * @param median of the runs after the first
 */
public record TimedAnswer(double first, double median, List<String> rows) {
  /** DuckDB gives averages and quotients as doubles. */
  private static final double TOLERANCE = 1e-9;

  /** Runs DuckDB on a folder's load.sql and on each N.sql, so often, and writes each N.txt. */
  public static void main(String[] args) throws Exception {
    Path folder = Path.of(args[0]);
    try (Connection connection =
        DriverManager.getConnection("jdbc:duckdb:", DuckDbRun.settings())) {
      QueryLoad.Client client = sql -> DuckDbQueries.rows(connection, sql);
      client.rows(Files.readString(folder.resolve("load.sql")) + "SELECT 1");
      for (int query = 1; Files.exists(folder.resolve(query + ".sql")); query++) {
        TimedAnswer answer =
            of(client, Files.readString(folder.resolve(query + ".sql")), Integer.parseInt(args[1]));
        List<String> lines = new ArrayList<>(List.of("" + answer.first, "" + answer.median));
        lines.addAll(answer.rows);
        Files.write(folder.resolve(query + ".txt"), lines);
      }
    }
  }

  static TimedAnswer read(Path file) throws IOException {
    List<String> lines = Files.readAllLines(file);
    return new TimedAnswer(
        Double.parseDouble(lines.get(0)),
        Double.parseDouble(lines.get(1)),
        lines.subList(2, lines.size()));
  }

  static TimedAnswer of(QueryLoad.Client client, String sql, int runs) throws Exception {
    List<Double> times = new ArrayList<>();
    List<String> rows = List.of();
    for (int run = 0; run <= runs; run++) {
      long start = System.nanoTime();
      rows = client.rows(sql);
      times.add((System.nanoTime() - start) / 1e6);
    }
    return new TimedAnswer(times.get(0), QueryLoad.median(times.subList(1, times.size())), rows);
  }

  /** Rows that tie in the query's order may come in any. */
  boolean agreesWith(TimedAnswer other) {
    return agree(rows, other.rows)
        || agree(rows.stream().sorted().toList(), other.rows.stream().sorted().toList());
  }

  private static boolean agree(List<String> rows, List<String> others) {
    String[] ours = String.join(",", rows).split(",", -1);
    String[] theirs = String.join(",", others).split(",", -1);
    return rows.size() == others.size()
        && ours.length == theirs.length
        && IntStream.range(0, ours.length).allMatch(i -> agree(ours[i], theirs[i]));
  }

  private static boolean agree(String ours, String theirs) {
    try {
      BigDecimal exact = new BigDecimal(theirs);
      BigDecimal difference = new BigDecimal(ours).subtract(exact).abs();
      return difference.signum() == 0
          || (exact.scale() != new BigDecimal(ours).scale()
              && difference.doubleValue()
                  <= TOLERANCE * Math.max(1, Math.abs(exact.doubleValue())));
    } catch (NumberFormatException text) {
      return ours.equals(theirs);
    }
  }
}
