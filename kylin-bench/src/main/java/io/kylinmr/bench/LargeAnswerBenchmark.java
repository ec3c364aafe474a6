package io.kylinmr.bench;

import static com.google.common.base.Preconditions.checkArgument;
import static com.google.common.base.Preconditions.checkState;
import static java.util.stream.Collectors.joining;

import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.Statement;
import java.time.Duration;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.stream.IntStream;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** The command {@code bin/bench.sh large}. */
@Command(
    name = "large",
    description =
        "Reads an answer of twice the server's heap over PostgreSQL's protocol, and checks its rows.")
final class LargeAnswerBenchmark implements Callable<Integer> {
  private static final int HEAP_MB = 256;
  private static final int ROW_CHARACTERS = 530;
  private static final int FETCH_ROWS = 10_000;
  private static final int THOUSAND = 1000;

  @Option(names = "--thousands", description = "Of rows; 1000 by default, which is the most.")
  private int thousands = THOUSAND;

  @Override
  public Integer call() throws Exception {
    checkArgument(thousands > 0 && thousands <= THOUSAND, "--thousands must be from 1 to 1000.");
    Path root = Benchmark.checkout();
    Path folder = root.resolve("target/bench/large");
    try (BenchServer server =
        new BenchServer(root, folder, Map.of("KYLIN_JVM_SETTINGS", "-Xmx" + HEAP_MB + "m"))) {
      String table =
          """
          {"database": "DB", "name": "T", "columns": [{"name": "N", "datatype": "int"}]}""";
      Path definition = Files.writeString(folder.resolve("table.json"), table);
      server.command("apply", "--project", "stream", definition.toString());
      try (Connection connection = server.postgres("stream")) {
        // Only in a transaction does the driver fetch a part at a time.
        connection.setAutoCommit(false);
        read(connection, "The first query after a start", Duration.ZERO);
        read(connection, "A client that reads at once", Duration.ZERO);
        read(connection, "One that pauses, so that rows go to disk", Duration.ofSeconds(10));
      }
      System.out.printf(
          "The heap is %d MB, and the process had at most %d MB resident%n",
          HEAP_MB, new PeakMemory(server.process().pid()).bytes() >> 20);
    }
    return 0;
  }

  private void read(Connection connection, String name, Duration pause) throws Exception {
    String sql =
        "select a.n * %d + b.n, '%s' || cast(b.n as varchar) from (values %s) a(n), (values %s) b(n)"
            .formatted(THOUSAND, "x".repeat(ROW_CHARACTERS), upTo(thousands), upTo(THOUSAND));
    long start = System.nanoTime();
    long rows = 0;
    long sum = 0;
    long characters = 0;
    double first;
    try (Statement statement = connection.createStatement()) {
      statement.setFetchSize(FETCH_ROWS);
      ResultSet result = statement.executeQuery(sql);
      first = (System.nanoTime() - start) / 1e9;
      Thread.sleep(pause.toMillis());
      for (; result.next(); rows++) {
        sum += result.getLong(1);
        characters += result.getString(2).length();
      }
    }
    checkState(rows == (long) thousands * THOUSAND && sum == rows * (rows - 1) / 2, "Wrong rows");
    System.out.printf(
        Locale.ROOT,
        "%s: %,d rows, %,d MB; the first after %.2f s, all after %.2f s besides any pause%n",
        name,
        rows,
        characters >> 20,
        first,
        (System.nanoTime() - start - pause.toNanos()) / 1e9);
  }

  private static String upTo(int count) {
    return IntStream.range(0, count).mapToObj(Integer::toString).collect(joining(", "));
  }
}
