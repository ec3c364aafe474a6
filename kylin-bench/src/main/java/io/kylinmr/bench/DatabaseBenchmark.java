package io.kylinmr.bench;

import static com.google.common.base.Preconditions.checkState;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.google.common.base.Joiner;
import com.google.common.io.MoreFiles;
import com.google.common.io.RecursiveDeleteOption;
import io.kylinmr.metadata.settings.Settings;
import io.kylinmr.metadata.table.Table;
import io.kylinmr.metadata.table.TableName;
import io.kylinmr.source.jdbc.JdbcSource;
import io.kylinmr.spi.source.TableScan;
import io.kylinmr.trial.database.TrialDatabase;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.LocalDate;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.atomic.LongAdder;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** The command {@code bin/bench.sh database}. */
@Command(
    name = "database",
    description =
        "Times a build's reading of a database beside a plain JDBC loop, and checks both totals.")
final class DatabaseBenchmark implements Callable<Integer> {
  private static final double TARGET = 0.8;
  private static final int FETCH_ROWS = 8192;
  private static final String STEP = "Extract Fact Table Distinct Columns";
  private static final String MODEL =
      """
      {"name": "sales", "fact_table": "SHOP.SALES"}""";
  private static final String CUBE =
      """
      {"name": "sales", "model_name": "sales", "dimensions": ["SOLD", "STORE", "CHANNEL"],
       "measures": ["sum(AMOUNT)", "sum(QUANTITY)"]}""";

  @Parameters(arity = "0..1", description = "${COMPLETION-CANDIDATES}; POSTGRES by default.")
  private TrialDatabase.Kind kind = TrialDatabase.Kind.POSTGRES;

  @Option(names = "--rows", description = "3 million by default.")
  private int rows = 3_000_000;

  @Option(names = "--runs", description = "Rounds, of which each side's best counts; 3 by default.")
  private int runs = 3;

  private String totals = "";

  @Override
  public Integer call() throws Exception {
    Path folder =
        Files.createTempDirectory(
            Files.createDirectories(Benchmark.checkout().resolve("target/bench")), "database");
    try (TrialDatabase database = new TrialDatabase(kind)) {
      fill(database);
      Path conf = folder.resolve("conf");
      Files.createDirectories(conf.resolve("site-jars"));
      Files.writeString(
          conf.resolve("kylin.properties"),
          Joiner.on('\n').withKeyValueSeparator('=').join(database.settings()));
      if (kind == TrialDatabase.Kind.MARIADB) {
        Files.copy(database.driverJar(), conf.resolve("site-jars/driver.jar"));
      }
      try (BenchServer server =
          new BenchServer(Benchmark.checkout(), folder, Map.of("KYLIN_CONF", conf.toString()))) {
        server.command("tables", "shop", "--source", "jdbc", "--load", "shop.sales");
        server.apply("shop", List.of(MODEL, CUBE));
        compare(database, server);
      }
    } finally {
      MoreFiles.deleteRecursively(folder, RecursiveDeleteOption.ALLOW_INSECURE);
    }
    return 0;
  }

  private void fill(TrialDatabase database) throws SQLException {
    boolean postgres = kind == TrialDatabase.Kind.POSTGRES;
    database.execute(
        "CREATE TABLE sales (sold date, store int, channel varchar(20), amount decimal(12,2), quantity int)",
        "INSERT INTO sales SELECT DATE '2024-01-01' + %s, seq %% 101, concat('Channel ', seq %% 7), seq %% 99991 * 0.01, seq %% 50 FROM %s"
            .formatted(
                postgres ? "seq % 365" : "INTERVAL seq % 365 DAY",
                postgres ? "generate_series(1, " + rows + ") seq" : "seq_1_to_" + rows),
        postgres ? "VACUUM ANALYZE sales" : "ANALYZE TABLE sales");
  }

  private void compare(TrialDatabase database, BenchServer server) throws Exception {
    double loop = Double.MAX_VALUE;
    double reader = Double.MAX_VALUE;
    double step = Double.MAX_VALUE;
    for (int round = 1; round <= runs; round++) {
      double plain = loop(database);
      reader = Math.min(reader, read(database));
      double built = build(server);
      System.err.printf(
          Locale.ROOT, "Round %d: the loop %.2f s, the step %.2f s%n", round, plain, built);
      loop = Math.min(loop, plain);
      step = Math.min(step, built);
      List<String> answer =
          server.client("shop").rows("select count(*), sum(amount), sum(quantity) from shop.sales");
      checkState(answer.equals(List.of(totals)), "The cube has %s, not %s.", answer, totals);
    }
    System.out.printf(Locale.ROOT, "A plain JDBC loop: %,.0f rows a second%n", rows / loop);
    System.out.printf(
        Locale.ROOT,
        "The build's reader alone, on one connection: %,.0f rows a second, or %.2f of that%n",
        rows / reader,
        loop / reader);
    System.out.printf(
        Locale.ROOT,
        "The build's step, which also finds the distinct values: %,.0f rows a second%n",
        rows / step);
    System.out.printf(
        Locale.ROOT,
        "That is %.2f of the loop's rate. The target of %.1f is %s%n",
        loop / step,
        TARGET,
        loop / step >= TARGET ? "met" : "missed");
  }

  /** Takes every value by its usual getter, and returns the seconds. */
  private double loop(TrialDatabase database) throws SQLException {
    long start = System.nanoTime();
    try (Connection connection = database.admin();
        Statement statement = connection.createStatement()) {
      connection.setAutoCommit(false);
      statement.setFetchSize(FETCH_ROWS);
      ResultSet result =
          statement.executeQuery("SELECT sold, store, channel, amount, quantity FROM sales");
      long whole = 0;
      long quantity = 0;
      BigDecimal amount = BigDecimal.ZERO;
      while (result.next()) {
        if (result.getObject(1, LocalDate.class) != null
            && result.getInt(2) >= 0
            && result.getString(3) != null) {
          whole++;
        }
        amount = amount.add(result.getBigDecimal(4));
        quantity += result.getInt(5);
      }
      totals = whole + "," + amount + "," + quantity;
    }
    return (System.nanoTime() - start) / 1e9;
  }

  private double read(TrialDatabase database) throws IOException, InterruptedException {
    JdbcSource source = new JdbcSource(Settings.of(database.settings()));
    Table table =
        source.browser().orElseThrow().describe(TableName.parse("shop.sales"), null).table();
    LongAdder read = new LongAdder();
    long start = System.nanoTime();
    source.read(
        TableScan.ofAll("bench", table, Settings.DEFAULTS), batch -> read.add(batch.size()));
    checkState(read.sum() == rows, "The reader gave %s rows.", read);
    return (System.nanoTime() - start) / 1e9;
  }

  /** The seconds of the one step that reads the database. */
  private static double build(BenchServer server) throws IOException {
    JsonNode job =
        new ObjectMapper()
            .readTree(String.join("\n", server.command("build", "sales", "--format", "json")));
    return job.findPath("steps")
            .valueStream()
            .filter(step -> step.path("name").asText().equals(STEP))
            .findAny()
            .orElseThrow()
            .path("duration_ms")
            .asLong()
        / 1e3;
  }
}
