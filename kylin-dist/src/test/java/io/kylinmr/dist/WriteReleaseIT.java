package io.kylinmr.dist;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.kylinmr.service.sample.StreamSample;
import io.kylinmr.trial.broker.TrialBroker;
import io.kylinmr.trial.database.TrialDatabase;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.apache.commons.io.FileUtils;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/**
 * Writes an archive for {@link ReleasedDataTest}: a data folder, its backup, and the rows that it
 * was built from. docs/dev/formats.md has the command.
 */
@Timeout(600)
class WriteReleaseIT {
  private static final String MODEL =
      """
      {"name": "shop", "fact_table": "DEFAULT.ORDERS", "partition_desc": {"partition_date_column": "ORDER_DATE"},
       "lookups": [{"table": "DEFAULT.CUSTOMERS",
         "join": {"type": "inner", "primary_key": ["CUSTOMER_ID"], "foreign_key": ["CUSTOMER_ID"]}}]}
      """;
  private static final String CUBE =
      """
      {"name": "sales", "model_name": "shop", "partition_date_start": "2024-01-01",
       "dimensions": ["ORDER_DATE", "QUANTITY", {"table": "CUSTOMERS", "derived": ["COUNTRY"]}],
       "rowkey": {"rowkey_columns": [{"column": "ORDER_DATE", "encoding": "date"}, "ORDERS.CUSTOMER_ID",
         {"column": "QUANTITY", "encoding": "integer:1"}]},
       "measures": ["SUM(AMOUNT)", "MAX(AMOUNT)", "COUNT(DISTINCT PRODUCT_ID)", "APPROX_COUNT_DISTINCT(ORDER_ID)",
         "TOP_N(AMOUNT, PRODUCT_ID)", "PERCENTILE_APPROX(AMOUNT)", "STDDEV_SUM(AMOUNT)", "RAW(AMOUNT)"]}
      """;
  private static final String DATABASE_MODEL =
      """
      {"name": "bills_model", "fact_table": "SHOP.BILLS", "partition_desc": {"partition_date_column": "DUE"},
       "computed_columns": [{"columnName": "SIZE", "expression": "CASE WHEN ID > 90 THEN 'large' ELSE 'small' END"}]}
      """;
  private static final String DATABASE_CUBE =
      """
      {"name": "bills", "model_name": "bills_model", "dimensions": ["DUE", "REGION", "SIZE"], "measures": ["SUM(ID)"],
       "keep_rows": true, "sort_rows_by": ["ID"]}
      """;
  private static final List<String> NEEDED_BY_NO_START =
      List.of(
          "logs",
          "run",
          "tmp",
          "hive/scratch",
          "hive/derby.log",
          "hbase/tmp",
          "hbase/data/.tmp",
          "hbase/data/oldWALs");

  @TempDir Path folder;

  @Test
  void write() throws Exception {
    Path archive =
        ReleasedDataTest.RELEASES.resolve(
            requireNonNull(System.getProperty("release"), "-Drelease") + ".tar.gz");
    assertThat(archive).doesNotExist();
    Shell shell = new Shell(folder.resolve("data"));
    try (TrialDatabase database = new TrialDatabase(TrialDatabase.Kind.POSTGRES)) {
      List<String> start = new ArrayList<>(List.of("start", "-Dkylin.server.port=0"));
      database.settings().forEach((key, value) -> start.add("-D" + key + "=" + value));
      shell.run(start.toArray());
      buildStream(shell);
      buildDatabase(shell, database);
      use(shell);
    } finally {
      shell.run("stop");
    }

    forgetLocation(shell.data().resolve("hive"));
    NEEDED_BY_NO_START.forEach(
        path -> FileUtils.deleteQuietly(shell.data().resolve(path).toFile()));
    // The failed job's splits have absolute paths, and each attempt writes them anew.
    shell.cron("rm data/cubes/work/*/splits.json", Map.of()).exits(0);
    shell.cron("grep -rl \"$HOME\" data backup", Map.of()).exits(1);
    shell
        .cron(
            "tar --owner=0 --group=0 --numeric-owner --format=posix -czf \"$ARCHIVE\" data backup orders.csv customers.csv",
            Map.of("ARCHIVE", archive.toString()))
        .exits(0);
  }

  /** Leaves a stream's segment, with one bad message. */
  private void buildStream(Shell shell) throws Exception {
    try (TrialBroker broker = TrialBroker.start(Files.createDirectory(folder.resolve("broker")))) {
      broker.createTopic(StreamSample.TOPIC, 2).send(0, "no JSON");
      shell.run("sample", "--stream", broker.address());
      shell.run("stream", "stop", StreamSample.CUBE);
    }
  }

  /** Leaves a database's cube with a computed column and kept rows, and a group with a rule. */
  private void buildDatabase(Shell shell, TrialDatabase database) throws Exception {
    database.execute(
        """
        CREATE TABLE shop.bills AS SELECT id, DATE '2024-01-01' + nullif(id % 10, 0) AS due,
          CASE id % 2 WHEN 0 THEN 'EU' ELSE 'US' END AS region FROM generate_series(1, 100) id
        """);
    shell.run("tables", "billing", "--source", "jdbc", "--load", "shop.bills");
    Files.writeString(folder.resolve("model.json"), DATABASE_MODEL);
    Files.writeString(folder.resolve("cube.json"), DATABASE_CUBE);
    shell.run("apply", "model.json", "cube.json", "--project", "billing");
    shell.run("build", "bills", "--end", "2024-02-01");
    shell.run("group", "add", "europe");
    shell.run("group", "grant", "europe", "billing", "query");
    shell.run("rule", "rows", "billing", "BILLS", "REGION = 'EU'", "--group", "europe");
  }

  /**
   * Leaves a merged segment, a built one, retired ones, a failed job, a user and a logged query.
   */
  private void use(Shell shell) throws Exception {
    for (String table : List.of("orders.csv", "customers.csv")) {
      shell.run(
          "import",
          Files.copy(Shell.ROOT.resolve("examples/shop").resolve(table), folder.resolve(table)),
          "--project",
          "shop");
    }
    Files.writeString(folder.resolve("model.json"), MODEL);

    Files.writeString(folder.resolve("cube.json"), CUBE);
    shell.run("apply", "model.json", "cube.json", "--project", "shop");
    shell.run("build", "sales", "--end", "2024-04-01", "--every", "1mo");
    shell.run("merge", "sales", "--end", "2024-03-01");
    Files.writeString(folder.resolve("unfit.csv"), "25,2024-04-02,1,1,1000,1.00\n");
    shell.run("import", "unfit.csv", "--project", "shop", "--table", "DEFAULT.ORDERS", "--append");
    // With a flat table, since a build that reads files directly lists their paths.
    shell.start("-Dkylin.source.hive.input=orc", "build", "sales", "--end", "2024-05-01").exits(1);
    shell.run("query", "shop", "select count(*) from orders");
    Shell.Call add = shell.start("user", "add", "analyst");
    // Nobody learns the password.
    try (OutputStream password = add.process().getOutputStream()) {
      password.write(UUID.randomUUID().toString().getBytes(UTF_8));
    }
    add.exits(0);
    shell.run("user", "grant", "analyst", "shop", "query");
    shell.run("group", "join", "europe", "analyst");
    shell.run("backup", "backup");
  }

  /**
   * Hive's metastore keeps absolute locations, which a server mends at its start whatever they are.
   */
  private static void forgetLocation(Path hive) throws IOException, SQLException {
    System.setProperty("derby.stream.error.file", hive.resolve("derby.log").toString());
    String url = "jdbc:derby:" + hive.resolve("metastore");
    String prefix = "file:" + hive;
    try (Connection derby = DriverManager.getConnection(url);
        Statement sql = derby.createStatement()) {
      for (String column : List.of("CTLGS.LOCATION_URI", "DBS.DB_LOCATION_URI", "SDS.LOCATION")) {
        String[] parts = column.split("\\.");
        sql.execute(
            "UPDATE %1$s SET %2$s = 'file:hive' || SUBSTR(%2$s, %3$d)"
                .formatted(parts[0], parts[1], prefix.length() + 1));
        sql.execute("CALL SYSCS_UTIL.SYSCS_COMPRESS_TABLE('APP', '%s', 1)".formatted(parts[0]));
      }
    }
    assertThatThrownBy(() -> DriverManager.getConnection(url + ";shutdown=true"))
        .hasMessageContaining("shutdown");
    // Its log has the old values, and a clean shutdown has left nothing to replay.
    FileUtils.cleanDirectory(hive.resolve("metastore/log").toFile());
    Path service = hive.resolve("metastore/service.properties");
    Files.writeString(service, Files.readString(service).replace(hive.toString(), "hive"));
  }
}
