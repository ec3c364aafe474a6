package io.kylinmr.server.database;

import static org.assertj.core.api.Assertions.assertThat;

import io.kylinmr.catalog.DefinitionFile;
import io.kylinmr.cube.segment.Segment;
import io.kylinmr.cube.stored.SourceStamp;
import io.kylinmr.job.Job;
import io.kylinmr.metadata.settings.Settings;
import io.kylinmr.metadata.store.Json;
import io.kylinmr.metadata.table.SourceType;
import io.kylinmr.metadata.table.TableName;
import io.kylinmr.query.api.QueryRequest;
import io.kylinmr.server.Kylin;
import io.kylinmr.server.build.Oracle;
import io.kylinmr.service.build.BuildRequest;
import io.kylinmr.trial.database.TrialDatabase;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** Builds after rows have moved, changed or been purged, held to the database's own GROUP BY. */
class DatabaseChangesIT {
  @Nested
  class Postgres extends Cases {
    Postgres() {
      super(TrialDatabase.Kind.POSTGRES);
    }
  }

  @Nested
  class MariaDb extends Cases {
    MariaDb() {
      super(TrialDatabase.Kind.MARIADB);
    }
  }

  /**
   * Each table has four rows a day from 2024-01-01 on. A row's id is ten times its day, or a little
   * more.
   */
  @TestInstance(TestInstance.Lifecycle.PER_CLASS)
  @Timeout(300)
  abstract static class Cases {
    private static final LocalDate FIRST = LocalDate.of(2024, 1, 1);

    private final TrialDatabase database;
    private Kylin kylin;
    private String name;
    private String totals;

    Cases(TrialDatabase.Kind kind) {
      database = Databases.of(kind);
    }

    @BeforeAll
    void start(@TempDir Path data) throws Exception {
      kylin = Kylin.open(data, Settings.of(database.settings()));
    }

    @AfterAll
    void stop() throws IOException {
      kylin.close();
    }

    private static String day(int number) {
      return FIRST.plusDays(number).toString();
    }

    private void create(String table) throws Exception {
      name = table;
      change(
          "CREATE TABLE %s (id int, sold date, note varchar(9), amount int)",
          IntStream.range(0, 1000)
              .filter(id -> id % 10 < 4)
              .mapToObj(id -> "(%d, '%s', 'n%d', %1$d)".formatted(id, day(id / 10), id % 10))
              .collect(Collectors.joining(", ", "INSERT INTO %s VALUES ", "")));
      kylin.tables().load(name, List.of(TableName.parse("shop." + name)), SourceType.JDBC);
    }

    private void define(String table, String dimensions) throws Exception {
      create(table);
      apply("F.SOLD", "", dimensions, 0);
      totals =
          "select %s, count(*), sum(amount) from shop.%s F where %%s group by %1$s order by 3, 2"
              .formatted(dimensions, name);
    }

    private void apply(String date, String lookups, String dimensions, long keptDays)
        throws Exception {
      String model =
          """
          {"name": "%1$s", "fact_table": "SHOP.%1$s", "fact_table_alias": "F", "lookups": [%2$s],
           "partition_desc": {"partition_date_column": "%3$s"}}""";
      String cube =
          """
          {"name": "%1$s", "model_name": "%1$s", "dimensions": ["%2$s"], "measures": ["sum(F.AMOUNT)"],
           "override_kylin_properties": {%3$s}}""";
      String keeps = keptDays == 0 ? "" : "\"kylin.cube.source-keeps-days\": \"" + keptDays + "\"";
      kylin
          .catalog()
          .apply(
              List.of(
                  new DefinitionFile("model.json", model.formatted(name, lookups, date)),
                  new DefinitionFile(
                      "cube.json",
                      cube.formatted(name, dimensions.replace(", ", "\", \""), keeps))),
              name,
              false);
    }

    private void change(String... statements) throws SQLException {
      for (String sql : statements) {
        database.execute(sql.formatted(name));
      }
    }

    private void move(int id, int to) throws SQLException {
      change("UPDATE %s SET sold = '" + day(to) + "' WHERE id = " + id);
    }

    private BuildRequest days(int start, int end) {
      return new BuildRequest(name, day(start), day(end), false, Map.of(), "ADMIN");
    }

    private Job await(Job job) throws Exception {
      return kylin.jobs().await(job.id());
    }

    private Job finish(Job submitted) throws Exception {
      Job job = await(submitted);
      assertThat(job.failure()).isNull();
      return job;
    }

    private Job submit(int start, int end) throws Exception {
      return kylin.builds().submit(days(start, end));
    }

    private Job build(int start, int end) throws Exception {
      return finish(submit(start, end));
    }

    private @Nullable Job buildNothingNew() throws Exception {
      return kylin
          .lateRows()
          .submit(new BuildRequest(name, null, null, false, Map.of(), "ADMIN"))
          .orElse(null);
    }

    private List<List<String>> answer() throws Exception {
      return kylin.queries().execute(QueryRequest.of(name, totals.formatted("1 = 1"))).rows();
    }

    private List<List<String>> databaseUpTo(int end) throws SQLException {
      try (Connection connection = database.admin();
          Statement statement = connection.createStatement()) {
        return Oracle.rows(
            statement.executeQuery(totals.formatted("sold IS NULL OR sold < '" + day(end) + "'")));
      }
    }

    private void assertAsDatabase(int end) throws Exception {
      assertThat(answer()).isNotEmpty().containsExactlyInAnyOrderElementsOf(databaseUpTo(end));
    }

    private List<Segment> segments() throws IOException {
      return kylin.cubes().get(name).readySegments();
    }

    @Test
    void recentSegmentsFollowEveryChange() throws Exception {
      define("followed", "F.SOLD, F.NOTE");
      build(0, 31);
      move(40, 31);
      assertThat(build(31, 33).warnings())
          .singleElement()
          .asString()
          .contains("1 of its rows have left");
      assertAsDatabase(33);
      assertThat(buildNothingNew()).isNull();

      // Neither segment's count changes.
      move(50, 33);
      change(
          "INSERT INTO %s VALUES (-1, '2024-01-06', 'n0', 7777)",
          "UPDATE %s SET note = NULL WHERE id = 320");
      build(33, 34);
      assertAsDatabase(34);

      List<Segment> before = segments();
      change("UPDATE %s SET id = -2 WHERE id = 60", "UPDATE %s SET note = 'NULL' WHERE id = 320");
      finish(buildNothingNew());
      assertAsDatabase(34);
      assertThat(segments()).contains(before.get(0), before.get(2));
    }

    @Test
    void oldRowsThatMayHaveMovedAreRefusedUntilARefresh() throws Exception {
      define("asked", "F.SOLD");
      build(0, 5);
      build(5, 70);
      move(10, 70);
      move(100, 70);
      List<Segment> before = segments();

      Job refused = await(submit(70, 71));

      assertThat(refused.failure().message())
          .contains(
              "no longer has 2 of the rows",
              "`refresh asked --start 2024-01-01 --end 2024-01-06`",
              "`refresh asked --start 2024-01-06 --end 2024-03-11`",
              "kylin.cube.source-keeps-days");
      assertThat(segments()).isEqualTo(before);
      assertThat(finish(kylin.builds().refresh(days(0, 5))).warnings())
          .anyMatch(text -> text.contains("no longer has 1 of the rows"));
      finish(kylin.builds().refresh(days(5, 70)));
      finish(kylin.jobs().resume(refused.id()));
      assertAsDatabase(71);

      // Between built segments, what one has lost another has gained.
      move(20, 40);
      finish(kylin.builds().refresh(days(5, 70)));
      assertAsDatabase(71);
    }

    @Test
    void anOldRowThatMovesWhileAnotherArrivesCountsOnce() throws Exception {
      define("swapped", "F.SOLD");
      build(0, 5);
      build(5, 20);
      assertThat(buildNothingNew()).isNull();

      move(10, 20);
      change("INSERT INTO %s VALUES (-1, '2024-01-04', 'n0', 7777)");
      build(20, 21);

      assertAsDatabase(21);
      assertThat(buildNothingNew()).isNull();
    }

    @Test
    void aPurgeByAClockAheadOfUtcTakesNothingEither() throws Exception {
      define("ahead", "F.SOLD");
      apply("F.SOLD", "", "F.SOLD", ChronoUnit.DAYS.between(FIRST, LocalDate.now(ZoneOffset.UTC)));
      build(1, 3);
      change("DELETE FROM %s WHERE sold < '2024-01-02'");
      List<List<String>> history = databaseUpTo(4);

      change("DELETE FROM %s WHERE id = 10");
      build(3, 4);

      assertThat(answer()).containsExactlyInAnyOrderElementsOf(history);
    }

    @Test
    void aPurgeTakesNothingFromTheCube() throws Exception {
      define("purged", "F.SOLD");
      build(0, 3);
      build(3, 6);
      List<List<String>> history = databaseUpTo(7);
      change("DELETE FROM %s WHERE sold < '2024-01-02'");

      Job refused = await(submit(6, 7));

      assertThat(refused.failure().message())
          .contains("no rows left in", "kylin.cube.source-keeps-days");
      apply(
          "F.SOLD",
          "",
          "F.SOLD",
          ChronoUnit.DAYS.between(FIRST, LocalDate.now(ZoneOffset.UTC)) - 1);
      finish(kylin.jobs().resume(refused.id()));
      assertThat(answer()).containsExactlyInAnyOrderElementsOf(history);

      move(40, 7);
      build(7, 8);
      assertThat(answer()).hasSize(8).contains(history.get(0)).containsAll(databaseUpTo(8));
    }

    @Test
    void aMergedSegmentWithoutDaysFollowsToo() throws Exception {
      define("dayless", "F.NOTE");
      build(0, 1);
      build(1, 2);
      build(2, 3);
      finish(kylin.merges().submit(days(1, 3)));
      assertThat(buildNothingNew()).isNull();
      move(11, 3);
      build(3, 4);
      assertAsDatabase(4);
    }

    @Test
    void aLookupMayMoveItsRows() throws Exception {
      create("orders_moved");
      database.execute(
          "CREATE TABLE lines_moved AS SELECT id, amount FROM orders_moved UNION ALL SELECT id, 5 FROM orders_moved",
          "ALTER TABLE orders_moved DROP COLUMN amount");
      name = "lines_moved";
      kylin
          .tables()
          .load(
              name,
              List.of(TableName.parse("shop.lines_moved"), TableName.parse("shop.orders_moved")),
              SourceType.JDBC);
      apply(
          "L.SOLD",
          """
          {"table": "SHOP.ORDERS_MOVED", "alias": "L", "join": {"type": "inner", "primary_key": ["L.ID"], "foreign_key": ["F.ID"]}}""",
          "L.SOLD",
          0);
      totals =
          "select sold, count(*), sum(amount) from shop.lines_moved f join shop.orders_moved l on f.id = l.id where %s group by sold";
      build(0, 3);
      assertThat(buildNothingNew()).isNull();
      database.execute(
          "UPDATE orders_moved SET sold = '2024-01-04' WHERE id = 10",
          "UPDATE orders_moved SET sold = '2024-01-02' WHERE id = 30");
      build(3, 4);
      assertAsDatabase(4);
    }

    @Test
    void aSegmentFromBeforeChecksumsIsRebuiltOnce() throws Exception {
      define("earlier", "F.SOLD");
      build(0, 3);
      Segment built = segments().get(0);
      Map<String, Object> stamp =
          Map.of("extent", built.extent(), "tables", Map.of(), "may_hold_undated", false);
      Files.writeString(
          kylin.folder().resolve("cubes/segments/" + built.id() + "/sources.json"),
          new Json<>("sources", 3, Object.class).writeFile(Map.of("stamps", List.of(stamp))));
      assertThat(kylin.parts().workspace().files(built.id()).stamps())
          .containsExactly(new SourceStamp(built.extent(), Map.of()));
      change("UPDATE %s SET amount = 99 WHERE id = 10");
      finish(buildNothingNew());
      assertAsDatabase(3);
      assertThat(buildNothingNew()).isNull();
    }
  }
}
