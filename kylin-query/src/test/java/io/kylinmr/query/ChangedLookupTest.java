package io.kylinmr.query;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.kylinmr.cube.definition.CubeDefinition;
import io.kylinmr.cube.lookup.LookupsInCells;
import io.kylinmr.cube.segment.Actor;
import io.kylinmr.cube.segment.Rollback;
import io.kylinmr.cube.segment.Segment;
import io.kylinmr.cube.stored.SegmentFiles;
import io.kylinmr.query.api.QueryRequest;
import io.kylinmr.query.api.QueryResult;
import io.kylinmr.query.testing.Warehouse;
import java.nio.file.Path;
import java.sql.SQLException;
import java.time.Duration;
import java.time.LocalDate;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Queries of a cube whose lookups change between builds. F is joined to L, and L to R. */
class ChangedLookupTest {
  private static final String TIERS =
      "select tier, sum(n) from f left join l on k = id group by tier order by 2";
  private static final String DERIVED = "{'table': 'L', 'derived': ['TIER', 'REGION']}";

  private Warehouse warehouse;

  @BeforeEach
  void createTables(@TempDir Path folder) throws SQLException {
    warehouse = new Warehouse(folder);
    warehouse.sql(
        """
        create table f(dt date, k int, n int);
        insert into f values ('2024-01-01', 1, 1), ('2024-01-01', 2, 2), ('2024-01-02', 1, 4), ('2024-01-03', 1, 8);
        create table l(id int primary key, tier varchar, region int);
        insert into l values (1, 'gold', 1), (2, 'tin', 2);
        create table r(rid int primary key, land varchar);
        insert into r values (1, 'north'), (2, 'south');
        """);
  }

  @AfterEach
  void close() throws SQLException {
    warehouse.close();
  }

  @Test
  void everySegmentHasTheLatestValueBeforeAndAfterAMerge() throws Exception {
    define("inner", DERIVED, "");
    build(1);
    warehouse.sql("update l set tier = 'iron' where id = 1");
    build(2);
    String gold =
        "select count(*) from f join l on k = id where tier = 'gold' and dt = date '2024-01-01'";

    assertThat(answer(TIERS) + answer(gold)).isEqualTo("[[tin, 2], [iron, 5]][[0]]");
    merge(1, 2);
    assertThat(answer(TIERS) + answer(gold)).isEqualTo("[[tin, 2], [iron, 5]][[0]]");
    rollBack();
    rollBack();
    assertThat(answer(TIERS)).isEqualTo("[[gold, 1], [tin, 2]]");
  }

  @ParameterizedTest
  @ValueSource(strings = {TIERS, "select tier from l"})
  void aCubeThatIsNotBuiltYetIsNamedRatherThanItsLookup(String sql) throws Exception {
    define("left", DERIVED, "");

    assertThatThrownBy(() -> answer(sql)).hasMessageEndingWith("has no segments, so build it.");
  }

  @Test
  void aKeyThatLeftKeepsItsLastValueUntilTheWholeCubeIsRebuilt() throws Exception {
    define("left", DERIVED, "");
    build(1);
    warehouse.sql("update l set tier = 'zinc' where id = 2");
    build(2);
    warehouse.sql("delete from l where id = 2");
    // It replaces the only snapshot that had the last value.
    build(2);

    assertThat(answer(TIERS)).isEqualTo("[[zinc, 2], [gold, 5]]");
    assertThat(answer("select tier from l")).isEqualTo("[[gold]]");
    warehouse.build("c", day(1), day(3));
    assertThat(answer(TIERS)).isEqualTo("[[null, 2], [gold, 5]]");
  }

  @Test
  void aMergeOfTheOldestAndTheNewestSnapshotKeepsTheValueFromBetweenThem() throws Exception {
    define("left", DERIVED, "");
    build(1);
    warehouse.sql("update l set tier = 'zinc' where id = 2");
    build(3);
    warehouse.sql("delete from l where id = 2");
    build(2);
    storeAsTheFirstRelease();

    assertThat(answer(TIERS)).isEqualTo("[[zinc, 2], [gold, 13]]");
    merge(1, 2);
    assertThat(answer(TIERS)).isEqualTo("[[zinc, 2], [gold, 13]]");
  }

  /** Its builds stored nothing but their own snapshots. */
  private void storeAsTheFirstRelease() throws Exception {
    for (Segment segment : warehouse.cubes().get("c").readySegments()) {
      SegmentFiles files = warehouse.files(segment.id());
      warehouse
          .folder(segment.id())
          .files()
          .keySet()
          .removeIf(name -> name.matches("former-.*|lookups.json"));
      files.writeTotals(files.totals());
    }
  }

  @Test
  void aTableThatIsJoinedOnTwoKeysKeepsTheLastRowOfEach() throws Exception {
    warehouse.sql("alter table f add column t varchar default 'tin'");
    warehouse.define(
        """
        {'name': 'm', 'fact_table': 'DEFAULT.F', 'partition_desc': {'partition_date_column': 'DT'}, 'lookups': [
          {'table': 'DEFAULT.L', 'join': {'type': 'left', 'primary_key': ['L.ID'], 'foreign_key': ['F.K']}},
          {'table': 'DEFAULT.L', 'alias': 'P',
           'join': {'type': 'left', 'primary_key': ['P.ID', 'P.TIER'], 'foreign_key': ['F.K', 'F.T']}}]}
        """,
        "{'name': 'c', 'model_name': 'm', 'dimensions': ['DT', 'K', 'T'], 'measures': ['SUM(N)']}");
    build(1);
    warehouse.sql("update l set tier = 'zinc', region = 7 where id = 2");
    build(2);
    build(3);

    assertThat(
            answer(
                "select l.region, p.region, sum(n) from f left join l on k = l.id left join l p on k = p.id and t = p.tier group by 1, 2 order by 3"))
        .isEqualTo("[[7, 2, 2], [1, null, 13]]");
  }

  @Test
  void aRowThatNoLongerMeetsTheModelsFilterIsLeftOut() throws Exception {
    warehouse.define(
        """
        {'name': 'm', 'fact_table': 'DEFAULT.F', 'partition_desc': {'partition_date_column': 'DT'}, 'filter_condition': 'L.REGION < 5',
         'lookups': [{'table': 'DEFAULT.L', 'join': {'type': 'inner', 'primary_key': ['L.ID'], 'foreign_key': ['F.K']}}]}
        """,
        "{'name': 'c', 'model_name': 'm', 'dimensions': ['DT', "
            + DERIVED
            + "], 'measures': ['SUM(N)']}");
    String total = "select sum(n) from f join l on k = id where region < 5";
    build(1);
    warehouse.sql("update l set tier = 'iron'");
    build(2);
    assertThat(execute(total).scans().get(0).dimensions().filtered()).isEmpty();

    warehouse.sql("update l set region = 7 where id = 2");
    build(3);

    warehouse.assertSameAsDuckDb(execute(total), total, false);
  }

  @Test
  void aQueryReadsTheSnapshotsOfOneSegment() throws Exception {
    define("left", DERIVED, "");
    List<Segment> older = List.of(build(1), build(2));
    warehouse.sql("delete from l where id = 2");
    build(3);
    for (Segment segment : older) {
      warehouse
          .folder(segment.id())
          .files()
          .replaceAll((name, bytes) -> name.contains("snapshot") ? new byte[0] : bytes);
    }

    assertThat(answer(TIERS)).isEqualTo("[[tin, 2], [gold, 13]]");
  }

  @Test
  void aPlainDimensionKeepsHistoryAndItsNullsOutliveAMerge() throws Exception {
    define("left", "'L.TIER', 'K'", "");
    warehouse.sql(
        "update l set tier = null where id = 1; insert into f values ('2024-01-01', 9, 16)");
    build(1);
    warehouse.sql("update l set tier = 'iron' where id = 1");
    build(2);
    String matched = TIERS.replace("left join", "join");

    assertThat(answer(matched)).isEqualTo("[[null, 1], [tin, 2], [iron, 4]]");
    merge(1, 2);
    assertThat(answer(matched)).isEqualTo("[[null, 1], [tin, 2], [iron, 4]]");
  }

  @Test
  void aColumnThatBecomesDerivedOrIsAddedNeedsOnlyTheLatestSnapshot() throws Exception {
    define("left", "'L.TIER', 'K'", "");
    build(1);
    warehouse.sql(
        """
        alter table l add column size int; update l set tier = 'iron', size = 7; delete from l where id = 2;
        delete from f where dt = '2024-01-03'
        """);
    define("left", "{'table': 'L', 'derived': ['TIER', 'SIZE']}", "");
    build(2);

    assertThat(
            answer(
                "select tier, size, sum(n) from f left join l on k = id group by 1, 2 order by 3"))
        .isEqualTo("[[tin, null, 2], [iron, 7, 5]]");
    assertThat(answer(TIERS.replace("group by", "where dt = date '2024-01-01' group by")))
        .isEqualTo("[[iron, 1], [tin, 2]]");
  }

  @ParameterizedTest
  @ValueSource(strings = {"inner", "left"})
  void aSnowflakesKeyMayComeToPointAtNothing(String type) throws Exception {
    define(type, DERIVED, ", 'MAX(L.REGION)'");
    warehouse.sql("delete from f where dt > '2024-01-01'");
    build(1);
    warehouse.sql("update l set region = case id when 1 then 9 end");
    build(2);

    for (String sql :
        List.of(
            "select count(*) from f join l on k = id join r on region = rid",
            "select rid, count(rid), count(region) from f join l on k = id left join r on region = rid group by 1",
            "select sum(n) from f join l on k = id where region is null")) {
      warehouse.assertSameAsDuckDb(execute(sql), sql, false);
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
          {'table': 'L', 'derived': ['TIER']} |                   | 0 | []
          {'table': 'L', 'derived': ['TIER']} | , 'MAX(L.REGION)' | 0 | [L.REGION]
          {'table': 'L', 'derived': ['TIER']} |                   | 1 | [L.REGION]
          'L.TIER'                            |                   | 0 | [L.TIER]
          'R.LAND'                            |                   | 0 | [L.REGION]
          """)
  void cellsDependOnPlainColumnsMeasuresAndTheKeysThatLeadToThem(
      String dimensions, String measures, long droppedAtR, String columns) throws Exception {
    define("inner", dimensions, measures == null ? "" : measures);
    CubeDefinition cube = warehouse.catalog().cube("c").definition();

    assertThat(LookupsInCells.columnsOf(cube.model().joins().get(0), cube, Map.of("R", droppedAtR)))
        .hasToString(columns);
  }

  @Test
  void aMergeKeepsTheDigestsOfTheColumnsThatNeverChanged() throws Exception {
    define("left", DERIVED, "");
    build(1);
    // The same values, but for other keys.
    warehouse.sql("delete from l; insert into l values (2, 'gold', 2), (1, 'tin', 1)");
    build(2);

    Segment merged = warehouse.merge("c", day(1), day(3));

    assertThat(warehouse.files(merged.id()).lookupTrace().orElseThrow().digests())
        .containsOnlyKeys("L.ID", "L.REGION", "R.RID", "R.LAND");
  }

  /** The oracle joins the facts to tables that have the last row of every key that a build saw. */
  @ParameterizedTest(name = "seed {0}")
  @ValueSource(longs = {1, 2, 3})
  void afterAnyUpkeepEveryAnswerIsThatOfTheLatestRows(long seed) throws Exception {
    Random random = new Random(seed);
    define("left", DERIVED, "");
    warehouse.sql(
        """
        delete from f; create schema seen;
        create table seen.l(id int primary key, tier varchar, region int);
        create table seen.r(rid int primary key, land varchar);
        """);
    for (int day = 1; day <= 8; day++) {
      for (int row = 0; row < 3; row++) {
        warehouse.sql(
            "insert into f values ('%s', nullif(%d, 0), %d)"
                .formatted(day(day), random.nextInt(6), 1 << (3 * day + row)));
      }
      changeLookups(random);
      buildAndSee(day(day), day(day + 1));
      List<Segment> ready = warehouse.cubes().get("c").readySegments();
      int first = random.nextInt(ready.size());
      if (ready.size() > 1 && random.nextBoolean()) {
        changeLookups(random);
        buildAndSee(start(ready.get(first)), end(ready.get(first)));
      }
      if (first + 1 < ready.size() && random.nextBoolean()) {
        warehouse.merge("c", start(ready.get(first)), end(ready.get(first + 1)));
      }
      ready =
          warehouse
              .cubes()
              .update("c", cube -> cube.retain(Duration.ofDays(4).toMillis(), 0))
              .readySegments();
      warehouse.sql("delete from f where dt < '%s'".formatted(start(ready.get(0))));
      assertLatest();
    }
  }

  private void changeLookups(Random random) throws SQLException {
    warehouse.sql(
        """
        insert or replace into l values (%d, nullif('t%d', 't0'), nullif(%d, 0)); delete from l where id = %d;
        insert or replace into r values (%d, 'land%d'); delete from r where rid = %d
        """
            .formatted(
                random.nextInt(6),
                random.nextInt(4),
                random.nextInt(4),
                random.nextInt(6),
                random.nextInt(4),
                random.nextInt(3),
                random.nextInt(4)));
  }

  private void buildAndSee(String start, String end) throws Exception {
    warehouse.build("c", start, end);
    warehouse.sql("insert or replace into seen.l from l; insert or replace into seen.r from r");
  }

  private void assertLatest() throws Exception {
    for (String sql :
        List.of(
            TIERS,
            "select sum(n) from f join l on k = id",
            "select id, sum(n) from f left join l on k = id where tier <> 't1' or tier is null group by id",
            "select count(id), count(rid) from f left join l on k = id left join r on region = rid",
            "select land, sum(n) from f join l on k = id join r on region = rid group by land")) {
      warehouse.assertSameAsDuckDb(
          execute(sql), sql.replaceAll("join ([lr]) ", "join seen.$1 "), false);
    }
    warehouse.assertSameAsDuckDb(execute("select * from l"), "select * from l", false);
  }

  private void define(String type, String dimensions, String moreMeasures) throws Exception {
    warehouse.define(
        """
        {'name': 'm', 'fact_table': 'DEFAULT.F', 'partition_desc': {'partition_date_column': 'DT'}, 'lookups': [
          {'table': 'DEFAULT.L', 'join': {'type': '%1$s', 'primary_key': ['L.ID'], 'foreign_key': ['F.K']}},
          {'table': 'DEFAULT.R', 'join': {'type': '%1$s', 'primary_key': ['R.RID'], 'foreign_key': ['L.REGION']}}]}
        """
            .formatted(type),
        "{'name': 'c', 'model_name': 'm', 'dimensions': ['DT', %s], 'measures': ['SUM(N)'%s]}"
            .formatted(dimensions, moreMeasures));
  }

  private Segment build(int day) throws Exception {
    return warehouse.build("c", day(day), day(day + 1));
  }

  private void merge(int firstDay, int lastDay) throws Exception {
    warehouse.merge("c", day(firstDay), day(lastDay + 1));
  }

  private void rollBack() throws Exception {
    warehouse
        .cubes()
        .update("c", cube -> Rollback.of(cube, Warehouse.PROJECT, null, new Actor("ADMIN", 0)));
  }

  private static String day(int day) {
    return LocalDate.of(2024, 1, day).toString();
  }

  private static String start(Segment segment) {
    return LocalDate.ofEpochDay(Duration.ofMillis(segment.range().start()).toDays()).toString();
  }

  private static String end(Segment segment) {
    return LocalDate.ofEpochDay(Duration.ofMillis(segment.range().end()).toDays()).toString();
  }

  private QueryResult execute(String sql) throws Exception {
    return warehouse.engine().execute(QueryRequest.of(Warehouse.PROJECT, sql));
  }

  private String answer(String sql) throws Exception {
    return execute(sql).rows().toString();
  }
}
