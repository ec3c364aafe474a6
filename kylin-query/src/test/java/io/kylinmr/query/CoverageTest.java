package io.kylinmr.query;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.kylinmr.cube.segment.Actor;
import io.kylinmr.cube.segment.CubeChange;
import io.kylinmr.cube.segment.CubeRepository;
import io.kylinmr.cube.segment.Rollback;
import io.kylinmr.cube.segment.Segment;
import io.kylinmr.metadata.model.TimeRange;
import io.kylinmr.metadata.model.Untimed;
import io.kylinmr.metadata.settings.Settings;
import io.kylinmr.query.api.QueryRequest;
import io.kylinmr.query.api.QueryResult;
import io.kylinmr.query.api.QuerySettings;
import io.kylinmr.query.api.UnanswerableException;
import io.kylinmr.query.testing.Warehouse;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Each cube has January 2024 but for the 10th and 11th, and the undated rows. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class CoverageTest {
  private static final String HOLE = "has not built [2024-01-10, 2024-01-12)";
  private static final String OUTSIDE = "asks about no time of that";

  /** A cube's partition column, and its format. Each has a table of its own name. */
  private static final Map<String, String> FORMATS =
      Map.of(
          "dt",
          "yyyy-MM-dd",
          "ts",
          "yyyy-MM-dd",
          "iso",
          "yyyy-MM-dd",
          "num",
          "yyyyMMdd",
          "uk",
          "dd/MM/yyyy",
          "ms",
          "",
          "y,m,d",
          "yyyy-MM-dd");

  private Shop shop;

  @BeforeAll
  void build(@TempDir Path folder) throws Exception {
    shop = new Shop(folder);
    shop.warehouse.sql(
        """
        create table cal as select date '2020-01-01' + i::int as ck, year(date '2020-01-01' + i::int)::int yr,
          dayofmonth(date '2020-01-01' + i::int)::int dom from range(3000) t(i);
        create table facts as select dt, (dt + interval 5 hour)::timestamp ts, strftime(dt, '%Y-%m-%d') iso, strftime(dt, '%Y%m%d')::int num,
          strftime(dt, '%d/%m/%Y') uk, epoch_ms(dt) ms, year(dt)::int y, strftime(dt, '%m') m, day(dt)::int d, (i % 3)::int k, i::bigint n
          from (select i, case when i < 31 then date '2024-01-01' + i::int end dt from range(33) t(i));
        update facts set iso = '2024/01/02' where n = 32
        """);
    for (Map.Entry<String, String> form : FORMATS.entrySet()) {
      String name = "by_" + form.getKey().replace(",", "");
      define(name, form.getKey(), form.getValue(), "");
      shop.warehouse.build(name, "2024-01-01", "2024-01-10");
      shop.warehouse.build(name, "2024-01-12", "2024-02-01");
      shop.warehouse.build(name, Untimed.UNDATED, Settings.DEFAULTS);
    }
  }

  private void define(String name, String columns, String format, String cubeFields)
      throws Exception {
    shop.warehouse.sql("create table if not exists %s as from facts".formatted(name));
    shop.warehouse.define(
        """
        {'name': '%s', 'fact_table': 'DEFAULT.%1$s', 'partition_desc': {'partition_date_column': '%s', 'partition_date_format': '%s' %s},
         'lookups': [{'table': 'DEFAULT.CAL', 'join': {'type': 'left', 'primary_key': ['CK'], 'foreign_key': ['DT']}}]}
        """
            .formatted(
                name,
                columns,
                format,
                columns.contains(",")
                    ? ", 'partition_condition_builder': 'CustomYearMonthDayFieldPartitionConditionBuilder'"
                    : ""),
        "{'name': '%s', 'model_name': '%1$s', 'dimensions': ['K', %s {'table': 'CAL', 'derived': ['YR', 'DOM']}], 'measures': ['SUM(N)'] %s}"
            .formatted(
                name,
                Stream.of(columns.split(",")).map("'%s',"::formatted).collect(joining()),
                cubeFields));
  }

  @AfterAll
  void close() throws Exception {
    shop.close();
  }

  /** The outcome is hole, outside, or an answer and the time that it says it lacks. */
  @ParameterizedTest(name = "{0}: {1}")
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
      dt  | true                                                     | hole
      dt  | k = 1                                                    | hole
      dt  | dt = date '2024-01-11'                                   | hole
      dt  | dt = date '2024-01-12'                                   |
      dt  | dt < date '2024-01-10'                                   |
      dt  | dt <= date '2024-01-10'                                  | hole
      dt  | dt not in (date '2024-01-10', date '2024-01-11')         |
      dt  | dt > date '2024-01-11'                                   | from 2024-02-01
      dt  | dt between date '2024-01-20' and date '2024-02-03'       | [2024-02-01, 2024-02-04)
      dt  | dt between date '2023-12-30' and date '2024-01-03'       | [2023-12-30, 2024-01-01)
      dt  | dt is null                                               |
      dt  | dt is null or dt = date '2024-01-02'                     |
      dt  | dt = date '2024-02-05'                                   | outside
      dt  | dt < date '2024-01-01'                                   | outside
      dt  | year(dt) = 2024                                          | hole
      dt  | year(dt) = 2023                                          | outside
      dt  | year(dt) = 2060                                          | outside
      dt  | dayofmonth(dt) = 20                                      |
      dt  | year(dt) = 2024 and month(dt) = 1 and dayofmonth(dt) > 11 |
      dt  | year(dt) = 2024 and month(dt) < 3 and dayofmonth(dt) > 27 | [2024-02-28, 2024-03-01)
      dt  | (dt = date '2024-01-02' and k = 1) or (dt = date '2024-01-20' and k = 1 + 0 * k) |
      dt  | dt = date '2024-01-02' or k = 1                          | hole
      dt  | yr = 2024                                                | hole
      dt  | dom = 11                                                 | hole
      dt  | yr = 2024 and dom = 20 and dt < date '2024-03-01'        | [2024-02-20, 2024-02-21)
      dt  | yr = 2022                                                | outside
      dt  | yr = 2024 and dom = 5 and dt < date '2024-02-01'         |
      ts  | ts < timestamp '2024-01-10 00:00:00'                     |
      ts  | ts <= timestamp '2024-01-10 00:00:00'                    | hole
      ts  | cast(ts as date) = date '2024-01-12'                     |
      ts  | hour(ts) = 5                                             | hole
      ts  | year(ts) = 2025                                          | outside
      ts  | date_trunc('week', ts) = '2024-01-08'                    | hole
      ts  | date_trunc('week', ts) = '2024-01-15'                    |
      ts  | date_trunc('month', ts) = '2024-03-01'                   | outside
      dt  | date_trunc('week', dt) = '2024-01-29'                    | [2024-02-01, 2024-02-05)
      dt  | date_part('year', dt) = 2023                             | outside
      dt  | dt + 1 = '2024-01-11'::date                              | hole
      iso | iso = '2024-01-12'                                       |
      iso | iso = '2024/01/02'                                       |
      iso | iso >= '2024-01' and iso < '2024-01-1'                   |
      iso | iso > '2024-01-11' and iso < '2024-02'                   |
      iso | iso like '2024-01-2%'                                    |
      iso | iso like '2024-01-1%'                                    | hole
      iso | iso like '% 10:00'                                       | hole
      iso | iso = '2024-02-05'                                       | outside
      num | num between 20240112 and 20240199                        |
      num | num > 20240110                                           | hole
      num | num > 20240131                                           | outside
      uk  | uk = '12/01/2024'                                        |
      uk  | uk = '10/1/2024'                                         | hole
      uk  | uk = '05/02/2024'                                        | outside
      ms  | ms >= 1704067200000 and ms < 1704844800000               |
      ms  | ms <= 1704844800000                                      | hole
      ymd | y = 2024 and m = '01' and d > 11                         |
      ymd | y = 2024 and m = '01'                                    | hole
      ymd | y = 2025                                                 | outside
      """)
  void aQueryIsAnsweredOnlyIfItsTimeIsBuilt(String form, String condition, String outcome)
      throws Exception {
    String sql =
        "select count(*), sum(n) from by_%s left join cal on dt = ck where %s"
            .formatted(form, condition);

    if ("hole".equals(outcome) || "outside".equals(outcome)) {
      assertThatThrownBy(() -> shop.run(sql))
          .isInstanceOf(UnanswerableException.class)
          .hasMessageContaining(outcome.equals("hole") ? HOLE : OUTSIDE);
    } else {
      QueryResult result = shop.run(sql);
      shop.warehouse.assertSameAsDuckDb(result, sql, false);
      assertThat(lacking(result)).isEqualTo(Objects.toString(outcome, ""));
    }
  }

  @Test
  void theDaysThatAQueryAsksAboutFollowTheLatestCalendar(@TempDir Path folder) throws Exception {
    try (Warehouse warehouse = new Warehouse(folder)) {
      warehouse.sql(
          """
          create table f as select date '2024-01-01' + i::int dt, 1 n from range(4) t(i);
          create table cal as select dt ck, 'work' kind from f;
          update cal set kind = 'rest' where ck = date '2024-01-01'
          """);
      warehouse.define(
          """
          {'name': 'm', 'fact_table': 'DEFAULT.F', 'partition_desc': {'partition_date_column': 'DT'},
           'lookups': [{'table': 'DEFAULT.CAL', 'join': {'type': 'left', 'primary_key': ['CK'], 'foreign_key': ['DT']}}]}
          """,
          "{'name': 'c', 'model_name': 'm', 'dimensions': ['DT', {'table': 'CAL', 'derived': ['KIND']}], 'measures': ['SUM(N)']}");
      QueryRequest rest =
          QueryRequest.of(
              Warehouse.PROJECT,
              "select sum(n) from f left join cal on dt = ck where kind = 'rest'");
      warehouse.build("c", "2024-01-01", "2024-01-02");
      assertThat(lacking(warehouse.engine().execute(rest))).isEmpty();

      warehouse.sql("update cal set kind = 'rest' where ck = date '2024-01-04'");
      warehouse.build("c", "2024-01-02", "2024-01-03");
      assertThat(lacking(warehouse.engine().execute(rest))).isEqualTo("[2024-01-04, 2024-01-05)");
    }
  }

  private static String lacking(QueryResult result) {
    return result.scans().get(0).unbuilt().stream()
        .map(
            range ->
                range.end() == Long.MAX_VALUE
                    ? "from " + TimeRange.format(range.start())
                    : range.toString())
        .collect(joining(", "));
  }

  @Test
  void theRefusalsCommandFillsTheHoleAndATotalThenSaysNothing() throws Exception {
    define("filled", "dt", "yyyy-MM-dd", "");
    shop.warehouse.build("filled", Untimed.UNDATED, Settings.DEFAULTS);
    String total = "select sum(n) from filled";
    assertThatThrownBy(() -> shop.run(total)).hasMessageContaining("has no segments");
    shop.warehouse.build("filled", "2024-01-01", "2024-01-10");
    shop.warehouse.build("filled", "2024-01-12", "2025-01-01");
    assertThatThrownBy(() -> shop.run(total))
        .hasMessageEndingWith(
            "so fill it with `build filled --start 2024-01-10 --end 2024-01-12`.");

    shop.warehouse.build("filled", "2024-01-10", "2024-01-12");

    for (String sql : List.of(total, total + " where year(dt) = 2024")) {
      shop.warehouse.assertSameAsDuckDb(shop.run(sql), sql, false);
      assertThat(lacking(shop.run(sql))).isEmpty();
    }
  }

  @Test
  void deletedTimeIsOutsideTheCubeUntilThatIsUndone() throws Exception {
    define("thinned", "dt", "yyyy-MM-dd", "");
    shop.warehouse.build("thinned", "2024-01-01", "2024-01-02");
    Segment second = shop.warehouse.build("thinned", "2024-01-02", "2024-01-03");
    shop.warehouse.build("thinned", "2024-01-03", "2024-01-04");
    Actor ann = new Actor("ann", 0);
    CubeRepository cubes = shop.warehouse.cubes();

    cubes.update("thinned", cube -> new CubeChange(cube, ann).delete(second.id(), true));

    assertThat(shop.answer("select sum(n) from thinned")).isEqualTo("2");
    assertThatThrownBy(() -> shop.run("select count(*) from thinned where dt = date '2024-01-02'"))
        .hasMessageContainingAll(OUTSIDE, "`build thinned --start 2024-01-02 --end 2024-01-03`");

    cubes.update("thinned", cube -> Rollback.of(cube, Warehouse.PROJECT, null, ann));
    cubes.update("thinned", cube -> Rollback.of(cube, Warehouse.PROJECT, 2L, ann));

    assertThatThrownBy(() -> shop.run("select sum(n) from thinned"))
        .hasMessageContaining("has not built [2024-01-02, 2024-01-03)");
  }

  @Test
  void aFirstBuildThatLaterOnesOvertookIsAHoleAndALaterBackfillIsNot() throws Exception {
    define("overtaken", "dt", "yyyy-MM-dd", "");
    TimeRange first = new TimeRange(1704067200000L, 1704240000000L);
    CubeRepository cubes = shop.warehouse.cubes();
    cubes.update("overtaken", cube -> cube.reserve(new Segment("a", first, "night-1", 0, null)));
    long built = shop.warehouse.build("overtaken", "2024-01-03", "2024-01-04").contents().builtAt();
    String total = "select sum(n) from overtaken";
    assertThatThrownBy(() -> shop.run(total))
        .hasMessageContainingAll("has not built [2024-01-01, 2024-01-03)", "`resume night-1`");
    assertThat(shop.answer(total + " where dt >= date '2024-01-03'")).isEqualTo("2");

    cubes.update(
        "overtaken",
        cube -> cube.release("a").reserve(new Segment("b", first, "backfill", built, null)));
    shop.warehouse.build("overtaken", "2024-01-03", "2024-01-05");
    assertThat(shop.answer(total)).isEqualTo("5");
    assertThat(lacking(shop.run(total))).isEqualTo("[2024-01-01, 2024-01-03)");
  }

  @Test
  void anOwnerMayAcceptHoles() throws Exception {
    define(
        "lax",
        "dt",
        "yyyy-MM-dd",
        ", 'override_kylin_properties': {'kylin.cube.accept-holes': 'true'}");
    shop.warehouse.build("lax", "2024-01-02", "2024-01-03");
    shop.warehouse.build("lax", "2024-01-04", "2024-01-05");

    assertThat(shop.answer("select sum(n) from lax")).isEqualTo("4");
    assertThat(lacking(shop.run("select sum(n) from lax"))).isEqualTo("[2024-01-03, 2024-01-04)");
    assertThat(shop.answer("select count(*) from lax where dt = date '2024-01-20'")).isEqualTo("0");
  }

  @Test
  void aCubeWithLessOfTheTimeDoesNotStandInForOneWithAHole() throws Exception {
    define("wide", "dt", "yyyy-MM-dd", "");
    shop.warehouse.define(
        "{'name': 'narrow', 'model_name': 'wide', 'dimensions': ['DT'], 'measures': ['SUM(N)']}");
    shop.warehouse.build("wide", "2024-01-01", "2024-01-03");
    shop.warehouse.build("wide", "2024-01-04", "2024-01-05");
    shop.warehouse.build("narrow", "2024-01-01", "2024-01-03");

    assertThatThrownBy(() -> shop.run("select sum(n) from wide"))
        .hasMessageContaining("wide has not built");

    shop.warehouse.build("narrow", "2024-01-03", "2024-01-05");
    assertThat(shop.answer("select sum(n) from wide")).isEqualTo("6");
  }

  @Test
  void pushDownAnswersAcrossAHole() throws Exception {
    QueryEngine engine =
        shop.engine(
            Map.of(QuerySettings.PUSH_DOWN.key(), "true"), (sql, rows) -> List.of(List.of("528")));

    assertThat(
            engine.execute(QueryRequest.of(Warehouse.PROJECT, "select sum(n) from by_dt")).rows())
        .containsExactly(List.of("528"));
  }
}
