package io.kylinmr.server.database;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.base.Joiner;
import io.kylinmr.catalog.DefinitionFile;
import io.kylinmr.job.Job;
import io.kylinmr.metadata.settings.Settings;
import io.kylinmr.metadata.table.SourceType;
import io.kylinmr.metadata.table.Table;
import io.kylinmr.metadata.table.TableName;
import io.kylinmr.query.api.QueryRequest;
import io.kylinmr.query.api.UnanswerableException;
import io.kylinmr.server.Kylin;
import io.kylinmr.server.build.Oracle;
import io.kylinmr.service.build.BuildRequest;
import io.kylinmr.service.design.Designs;
import io.kylinmr.service.staleness.Staleness;
import io.kylinmr.trial.database.TrialDatabase;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.FutureTask;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Whole builds from PostgreSQL, alone and beside Hive, held to its own GROUP BY. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
@Timeout(300)
class DatabaseBuildsIT {
  private static final String TOTALS =
      "select city, count(*), count(note), sum(amount) from shop.%s f join shop.%s l on f.store = l.id where amount <> 0 group by city order by city";

  private final TrialDatabase database = Databases.of(TrialDatabase.Kind.POSTGRES);
  private Kylin kylin;

  @BeforeAll
  void start(@TempDir Path data) throws Exception {
    Map<String, String> settings = new HashMap<>(database.settings());
    settings.put("kylin.source.default", "8");
    settings.put("kylin.query.pushdown-enabled", "true");
    settings.put("kylin.engine.mr.mapper-input-rows", "5000");
    kylin = Kylin.open(data, Settings.of(settings));
    database.execute(
        "CREATE TABLE stores AS SELECT i id, 'City ' || i % 7 city FROM generate_series(1, 20) i",
        "CREATE TABLE sales (id serial PRIMARY KEY, sold date, store int, note text, amount numeric(12,2))",
        "INSERT INTO sales (sold, store, note, amount) SELECT CASE WHEN i % 1000 > 0 THEN DATE '2024-01-01' + i % 40 END, i % 21, nullif('n' || i % 3, 'n0'), i % 500 / 4.0 FROM generate_series(1, 20000) i");
  }

  @AfterAll
  void stop() throws IOException {
    kylin.close();
  }

  /** Each cube has a project of its name. */
  private void define(String name, String fact, String lookup) throws Exception {
    kylin
        .tables()
        .load(name, List.of(TableName.parse("shop." + fact), TableName.parse("shop." + lookup)));
    String model =
        """
        {"name": "%s", "fact_table": "SHOP.%s", "fact_table_alias": "F", "filter_condition": "F.AMOUNT <> 0",
         "lookups": [{"table": "SHOP.%s", "alias": "L", "join": {"type": "inner", "primary_key": ["L.ID"], "foreign_key": ["F.STORE"]}}],
         "partition_desc": {"partition_date_column": "F.SOLD"}}""";
    String cube =
        """
        {"name": "%1$s", "model_name": "%1$s", "dimensions": ["F.SOLD", "L.CITY", "F.NOTE"], "measures": ["sum(F.AMOUNT)"]}""";
    kylin
        .catalog()
        .apply(
            List.of(
                new DefinitionFile("model.json", model.formatted(name, fact, lookup)),
                new DefinitionFile("cube.json", cube.formatted(name))),
            name,
            false);
  }

  private Job build(String cube, String start, String end) throws Exception {
    return kylin
        .jobs()
        .await(
            kylin
                .builds()
                .submit(new BuildRequest(cube, start, end, false, Map.of(), "ADMIN"))
                .id());
  }

  private List<List<String>> answer(String project, String sql) throws Exception {
    return kylin.queries().execute(QueryRequest.of(project, sql)).rows();
  }

  private List<List<String>> expected(String sql) throws SQLException {
    try (Connection connection = database.admin();
        Statement statement = connection.createStatement()) {
      return Oracle.rows(statement.executeQuery(sql));
    }
  }

  private List<String> differences(String cube) throws Exception {
    return kylin.inspections().verify(cube).stream()
        .flatMap(verdict -> verdict.found().differences().stream())
        .toList();
  }

  @Test
  void tasksReadRangesAndLaterBuildsTakeInLateAndUndatedRows() throws Exception {
    database.execute("CREATE TABLE growing AS TABLE sales", "ANALYZE growing");
    define("growing", "growing", "stores");
    String sql = TOTALS.formatted("growing", "stores");

    Job first = build("growing", "2024-01-01", "2024-02-01");
    database.execute(
        "INSERT INTO growing VALUES (0, '2024-01-31', 1, NULL, 7), (0, NULL, 2, 'x', 11)");
    Job second = build("growing", "2024-02-01", "2024-02-10");

    assertThat(Arrays.asList(first.failure(), second.failure())).containsOnlyNulls();
    assertThat(first.steps().toString())
        .contains("mappers=4", "\"sold\" >= {d '2024-01-01'}")
        .doesNotContain("\"id\", \"sold\"", database.password());
    assertThat(answer("growing", sql)).isEqualTo(expected(sql)).hasSize(7);
    assertThat(
            kylin.staleness().report(kylin.catalog().cube("growing"), kylin.cubes().get("growing")))
        .isEqualTo(new Staleness.Report(Map.of(), Set.of(), List.of()));
    assertThatThrownBy(() -> answer("growing", "select max(id) from shop.growing"))
        .isInstanceOf(UnanswerableException.class);
    database.execute("UPDATE growing SET amount = 8 WHERE id = 0 AND amount = 7");
    assertThat(differences("growing"))
        .hasSizeBetween(2, 20)
        .anyMatch(text -> text.contains("plain SQL over the whole source"));
  }

  /**
   * Each transaction moves money and gives a store a new id, so no state but a whole one adds up.
   */
  @Test
  void aBuildSeesOneStateWhileRowsAreWritten() throws Exception {
    database.execute(
        "CREATE TABLE busy AS SELECT * FROM sales WHERE sold IS NOT NULL AND store > 0 AND amount > 0",
        "CREATE INDEX ON busy (id)",
        "CREATE TABLE busy_stores AS TABLE stores",
        "ANALYZE busy");
    define("busy", "busy", "busy_stores");
    String sql =
        "select count(*), sum(amount) from shop.busy f join shop.busy_stores l on f.store = l.id where amount <> 0";
    List<List<String>> always = expected(sql);
    AtomicBoolean writing = new AtomicBoolean(true);
    FutureTask<Integer> writer =
        new FutureTask<>(
            () -> {
              int turn = 0;
              try (Connection connection = database.admin();
                  Statement statement = connection.createStatement()) {
                for (; writing.get(); turn++) {
                  statement.execute(
                      "BEGIN; UPDATE busy SET amount = amount + 10000 - id, store = %1$d WHERE id IN (1, 19999); INSERT INTO busy_stores VALUES (%1$d, 'New'); DELETE FROM busy_stores WHERE id > 20 AND id < %1$d; COMMIT"
                          .formatted(100 + turn));
                  Thread.sleep(10);
                }
              }
              return turn;
            });
    new Thread(writer).start();

    Job job;
    try {
      job = build("busy", "2024-01-01", "2024-03-01");
    } finally {
      writing.set(false);
    }

    assertThat(writer.get()).isPositive();
    assertThat(job.failure()).isNull();
    assertThat(answer("busy", sql)).isEqualTo(always).isEqualTo(expected(sql));
  }

  /** The table's policy holds the build at its first row, when it has its snapshot. */
  @Test
  void aRowWhoseDateChangesDuringABuildCountsOnce() throws Exception {
    database.execute(
        "CREATE TABLE moving AS SELECT * FROM sales WHERE id <= 5000",
        "UPDATE moving SET store = 1, amount = id WHERE sold IS NULL",
        "ALTER TABLE moving ENABLE ROW LEVEL SECURITY",
        "CREATE POLICY waits ON moving USING ((SELECT pg_advisory_xact_lock_shared(7)::text) = '')");
    define("moving", "moving", "stores");
    String sql = TOTALS.formatted("moving", "stores");
    buildDuring(
        "2024-01-01",
        "2024-02-01",
        "UPDATE moving SET sold = '2024-01-05' WHERE id IN (1000, 2000)",
        "UPDATE moving SET sold = NULL WHERE id = 5");
    // Two rows change places, so no count changes.
    buildDuring(
        "2024-02-01",
        "2024-02-10",
        "UPDATE moving SET sold = '2024-02-05' WHERE id = 10",
        "UPDATE moving SET sold = '2024-01-11' WHERE id = 35");
    String byDay = sql.replace("city", "sold").replace("<> 0", "<> 0 and sold is not null");
    assertThat(answer("moving", byDay)).isEqualTo(expected(byDay));
    assertThat(answer("moving", sql)).isEqualTo(expected(sql));

    database.execute("UPDATE moving SET sold = NULL WHERE id = 6");
    Job second = build("moving", "2024-02-10", "2024-02-11");
    assertThat(second.failure()).isNull();
    assertThat(second.steps().toString()).doesNotContain("again, as");
    assertThat(answer("moving", sql)).isEqualTo(expected(sql));
  }

  private void buildDuring(String start, String end, String... changes) throws Exception {
    FutureTask<Job> job = new FutureTask<>(() -> build("moving", start, end));
    try (Connection connection = database.admin();
        Statement statement = connection.createStatement()) {
      statement.execute("SELECT pg_advisory_lock(7)");
      new Thread(job).start();
      statement.setQueryTimeout(120);
      statement.execute(
          "DO $$ BEGIN WHILE NOT EXISTS (SELECT FROM pg_locks WHERE locktype = 'advisory' AND NOT granted) LOOP PERFORM pg_sleep(0.05); END LOOP; END $$");
      database.execute(changes);
    }
    assertThat(job.get().failure()).isNull();
  }

  @Test
  void aLateRowThatCannotBeReadFailsTheJobUntilItIsCorrected() throws Exception {
    database.execute(
        "CREATE TABLE spoilt_rows AS SELECT * FROM sales WHERE id <= 100",
        "CREATE VIEW spoilt AS TABLE spoilt_rows");
    define("spoilt", "spoilt", "stores");
    String sql = TOTALS.formatted("spoilt", "stores");
    assertThat(build("spoilt", "2024-01-01", "2024-02-10").failure()).isNull();
    database.execute("INSERT INTO spoilt_rows VALUES (0, NULL, 1, NULL, 7)");
    database.execute("INSERT INTO spoilt_rows VALUES (0, '2024-02-09', 1, NULL, 'NaN')");

    Job job = build("spoilt", "2024-02-10", "2024-02-11");

    assertThat(job.failure().message()).contains("must first build", "has the value 'NaN'");
    database.execute("UPDATE spoilt_rows SET amount = 3 WHERE amount = 'NaN'");
    assertThat(kylin.jobs().await(kylin.jobs().resume(job.id()).id()).failure()).isNull();
    assertThat(answer("spoilt", sql)).isEqualTo(expected(sql));
  }

  /** Only a task's connection has a lock_timeout. */
  @Test
  void aDroppedConnectionFailsTheJobWhichThenReadsAllAnew() throws Exception {
    database.execute(
        "CREATE TABLE shaky AS SELECT * FROM sales WHERE sold IS NOT NULL",
        "ANALYZE shaky",
        "ALTER TABLE shaky ENABLE ROW LEVEL SECURITY",
        "CREATE POLICY drops ON shaky USING (CASE WHEN id = 15001 AND current_setting('lock_timeout') <> '0' THEN pg_terminate_backend(pg_backend_pid()) ELSE true END)");
    define("shaky", "shaky", "stores");

    Job failed = build("shaky", "2024-01-01", "2024-03-01");

    assertThat(failed.failure().message()).contains("Cannot read SHOP.SHAKY from the database");
    assertThat(kylin.cubes().get("shaky").readySegments()).isEmpty();
    // A failed job holds no lock.
    database.execute(
        "SET lock_timeout = '20s'",
        "ALTER TABLE shaky DISABLE ROW LEVEL SECURITY",
        "DELETE FROM shaky WHERE id % 2 = 0");
    assertThat(kylin.jobs().await(kylin.jobs().resume(failed.id()).id()).failure()).isNull();
    assertThat(answer("shaky", TOTALS.formatted("shaky", "stores")))
        .isEqualTo(expected(TOTALS.formatted("shaky", "stores")));
  }

  @ParameterizedTest
  @CsvSource({"hive_facts, JDBC, HIVE", "hive_lookup, HIVE, JDBC"})
  void aModelMixesHiveAndTheDatabase(
      String cube, SourceType ofLookup, SourceType ofFacts, @TempDir Path files) throws Exception {
    database.execute(
        "CREATE TABLE IF NOT EXISTS dated AS SELECT * FROM sales WHERE sold IS NOT NULL");
    String copied = ofFacts == SourceType.HIVE ? "dated" : "stores";
    Files.write(
        files.resolve("rows"),
        expected("TABLE " + copied).stream()
            .map(row -> Joiner.on(',').useForNull("\\N").join(row))
            .toList());
    kylin
        .hive()
        .runScript(
            "CREATE DATABASE IF NOT EXISTS shop; CREATE EXTERNAL TABLE shop.%s (%s) ROW FORMAT DELIMITED FIELDS TERMINATED BY ',' LOCATION '%s'"
                .formatted(
                    copied,
                    ofFacts == SourceType.HIVE
                        ? "id int, sold date, store int, note string, amount decimal(12,2)"
                        : "id bigint, city string",
                    files),
            0);
    kylin.tables().load(cube, List.of(TableName.parse("shop.dated")), ofFacts);
    kylin.tables().load(cube, List.of(TableName.parse("shop.stores")), ofLookup);
    define(cube, "dated", "stores");
    String sql = TOTALS.formatted("dated", "stores");

    Job job = build(cube, "2024-01-01", "2024-03-01");

    assertThat(job.failure()).isNull();
    assertThat(kylin.catalog().tables(cube))
        .map(Table::sourceType)
        .containsExactly(ofFacts, ofLookup);
    assertThat(answer(cube, sql)).isEqualTo(expected(sql));
    assertThat(differences(cube)).isEmpty();
    assertThat(
            kylin.designs().estimate(kylin.designs().saved(cube), Designs.Scope.ALL).sourceRows())
        .isEqualTo(kylin.cubes().get(cube).readySegments().get(0).contents().sourceRows());
  }
}
