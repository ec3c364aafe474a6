package io.kylinmr.source.hive;

import static io.kylinmr.source.hive.Fixtures.HIVE;
import static io.kylinmr.source.hive.Fixtures.SOURCE;
import static io.kylinmr.source.hive.Fixtures.described;
import static io.kylinmr.source.hive.Fixtures.flat;
import static io.kylinmr.source.hive.Fixtures.folder;
import static io.kylinmr.source.hive.Fixtures.range;
import static io.kylinmr.source.hive.Fixtures.ref;
import static io.kylinmr.source.hive.Fixtures.row;
import static io.kylinmr.source.hive.Fixtures.rows;
import static io.kylinmr.source.hive.Fixtures.textTable;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.kylinmr.cube.stored.SourceStamp;
import io.kylinmr.metadata.error.InvalidInputException;
import io.kylinmr.metadata.model.ColumnRef;
import io.kylinmr.metadata.model.Extent;
import io.kylinmr.metadata.model.Model;
import io.kylinmr.metadata.model.Partitioning;
import io.kylinmr.metadata.model.TimeRange;
import io.kylinmr.metadata.model.Untimed;
import io.kylinmr.metadata.table.Table;
import io.kylinmr.source.hive.sql.RangeCondition;
import io.kylinmr.source.hive.stamp.HiveStamps;
import io.kylinmr.spi.source.FlatTable;
import java.nio.file.Files;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Assertions;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RangeTest {
  /** Row n is the nth of these, written in each column's own way. */
  private static final List<String> TIMES =
      List.of(
          "1969-12-31T23:00",
          "1970-01-01T00:00",
          "2023-12-31T09:30",
          "2024-01-02T00:00",
          "2024-01-02T13:00",
          "2024-02-01T08:00",
          "2024-03-10T02:30");

  private static final List<List<String>> COLUMNS =
      List.of(
          List.of("dt date", "yyyy-MM-dd"),
          List.of("ts timestamp", "yyyy-MM-dd HH:mm:ss"),
          List.of("iso string", "yyyy-MM-dd"),
          List.of("padded char(12)", "yyyy-MM-dd"),
          List.of("day_int int", "yyyyMMdd"),
          List.of("hour_long bigint", "yyyyMMddHH"),
          List.of("month_int int", "yyyyMM"),
          List.of("british string", "dd/MM/yyyy"),
          List.of("unpadded string", "d/M/yyyy"),
          List.of("backwards int", "ddMMyyyy"),
          List.of("month_text string", "MMM yyyy"),
          List.of("american string", "MM/dd/yyyy HH:mm"),
          List.of("y int", "yyyy"),
          List.of("m string", "M"),
          List.of("d string", "dd"),
          List.of("clock string", "HH:mm:ss"),
          List.of("hour_int int", "HH"),
          List.of("twelve string", "hh:mm a"));

  private static Table times;
  private static List<Table> byRow;
  private static List<Table> untidy;
  private static HiveStamps stamps;

  @BeforeAll
  static void createTable() throws Exception {
    HIVE.run("CREATE DATABASE ranges");
    List<List<Object>> rows = new ArrayList<>();
    for (String text : TIMES) {
      LocalDateTime time = LocalDateTime.parse(text);
      List<Object> row =
          new ArrayList<>(row(rows.size(), time.toInstant(ZoneOffset.UTC).toEpochMilli(), null));
      COLUMNS.forEach(c -> row.add(DateTimeFormatter.ofPattern(c.get(1), Locale.US).format(time)));
      rows.add(row);
    }
    String columns = COLUMNS.stream().map(column -> column.get(0)).collect(joining(", "));
    textTable("ranges.typed", "id int, epoch bigint, absent string, " + columns, rows);
    // ORC also skips rows by their minimum and maximum, which must not shift either.
    HIVE.run("CREATE TABLE ranges.times STORED AS ORC AS SELECT * FROM ranges.typed");
    times = described("ranges.times");
    String values = "epoch bigint, absent string, " + columns;
    String names = values.replaceAll(" [\\w()]+(,|$)", "$1");
    HIVE.runScript(
        """
        CREATE TABLE ranges.by_footer (%1$s) PARTITIONED BY (id int) STORED AS ORC;
        CREATE TABLE ranges.by_folder (v int) PARTITIONED BY (id int, %1$s);
        SET hive.optimize.sort.dynamic.partition.threshold=-1;
        FROM ranges.typed
        INSERT INTO ranges.by_footer PARTITION (id) SELECT %2$s, id
        INSERT INTO ranges.by_folder PARTITION (id, %2$s) SELECT 1, id, %2$s
        """
            .formatted(values, names),
        0);
    // Each row is in a file and a partition of its own, which a stamp lists if it takes the file.
    byRow = List.of(described("ranges.by_footer"), described("ranges.by_folder"));
    createUntidyTables();
    stamps = new HiveStamps(HIVE);
  }

  private static void createUntidyTables() throws Exception {
    String columns =
        "id int, dt date, iso string, day_int int, british string, y int, m string, d int, clock string";
    Table text =
        textTable(
            "ranges.untidy",
            columns,
            List.of(
                row(0, "2024-01-02", "2024-01-02", 20240102, "02/01/2024", 2024, "01", 2, null),
                row(1, "2024-02-29", "2024-02-29", 20240229, "29/2/2024", 2024, "2", 29, "-1"),
                row(2, null, null, null, null, 2024, null, 1, "10:00:00"),
                row(3, null, "2024/01/02", 240102, "2024-01-02", 24, "1", 2, "10:00:00"),
                row(4, null, "2023-02-29", 20230229, "31/13/2024", 2023, "2", 29, "10:00:00"),
                row(5, null, "", 0, "", 2024, "0", 101, "10:00:00"),
                row(
                    6,
                    null,
                    "2024-01-02 10:00",
                    202401021,
                    "02/01/2024",
                    2024,
                    "Jan",
                    2,
                    "9:05:00")));
    HIVE.runScript(
        """
        CREATE TABLE ranges.untidy_folders (v int) PARTITIONED BY (%s);
        SET hive.optimize.sort.dynamic.partition.threshold=-1;
        INSERT INTO ranges.untidy_folders SELECT 1, * FROM ranges.untidy
        """
            .formatted(columns),
        0);
    untidy = List.of(text, described("ranges.untidy_folders"));
  }

  @ParameterizedTest(name = "{0} as {1}, {2} as {3}: [{4}, {5})")
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          dt         | yyyyMMdd         |          |          | 1969-12-01       | 1970-01-01       | 0
          dt         | yyyy-MM-dd       |          |          | 1970-01-01       | 2024-01-02T16:00 | 1 2
          ts         | yyyy-MM-dd       |          |          | 2024-01-02       | 2024-03-10T02:30 | 3 4 5
          ts         | yyyy-MM-dd       |          |          | 2024-03-10T02:30 | 2024-03-10T03:00 | 6
          iso        | yyyy-MM-dd       |          |          | 1969-12-31       | 2024-01-02       | 0 1 2
          iso        | YYYY-MM-dd       |          |          | 2023-12-31       | 2024-01-01       | 2
          iso        | yyyy-MM-dd       |          |          | 2024-02-01       | +99999-01-01     | 5 6
          padded     | yyyy-MM-dd       |          |          | 2024-01-02       | 2024-02-01       | 3 4
          day_int    | yyyyMMdd         |          |          | 1969-12-31       | 2024-01-02       | 0 1 2
          hour_long  | yyyyMMddHH       |          |          | 2024-01-02T01:00 | 2024-02-01T09:00 | 4 5
          month_int  | yyyyMM           |          |          | 2024-01-01       | 2024-03-01       | 3 4 5
          epoch      | yyyy-MM-dd       |          |          | 1969-12-31       | 1970-01-01       | 0
          epoch      | ''               |          |          | 1970-01-01       | 2024-01-02T13:00 | 1 2 3
          british    | dd/MM/yyyy       |          |          | 2023-12-31T16:00 | 2024-02-01       | 2 3 4
          british    | dd/MM/yyyy       |          |          | 1969-12-31       | 1970-01-01       | 0
          unpadded   | dd/MM/yyyy       |          |          | 2024-01-01       | 2024-02-02       | 3 4 5
          backwards  | ddMMyyyy         |          |          | 2024-01-01       | 2024-02-02       | 3 4 5
          month_text | MMM yyyy         |          |          | 2023-12-01       | 2024-02-01       | 2 3 4
          american   | MM/dd/yyyy HH:mm |          |          | 2024-01-02T13:00 | 2024-03-10T03:00 | 4 5 6
          y m d      | yyyy-MM-dd       |          |          | 2023-12-31       | 2024-02-01       | 2 3 4
          iso        | yyyy-MM-dd       | clock    | HH:mm:ss | 2023-12-31T09:31 | 2024-02-01T08:00 | 3 4
          dt         | yyyy-MM-dd       | hour_int | HH       | 2024-01-02       | 2024-01-02T13:00 | 3
          british    | dd/MM/yyyy       | twelve   | hh:mm a  | 2024-01-02T02:00 | 2024-02-01T13:00 | 4 5
          day_int    | yyyyMMdd         | absent   | HH:mm:ss | 2024-01-02       | 2024-02-01       | 3 4
          """)
  void aRangeTakesItsRowsAndItsStampTheirFiles(
      String date,
      String dateFormat,
      String time,
      String timeFormat,
      String start,
      String end,
      String ids)
      throws Exception {
    Partitioning partitioning =
        new Partitioning(
            Stream.of(date.split(" ")).map(name -> ref("F", times, name)).toList(),
            dateFormat,
            time == null ? null : ref("F", times, time),
            time == null ? "" : timeFormat);
    String condition = RangeCondition.of(partitioning, range(start, end), ColumnRef::type).sql();

    assertThat(HIVE.run("SELECT id FROM ranges.times f WHERE " + condition).rows())
        .extracting(row -> row.get(0))
        .containsExactly(ids.split(" "));
    for (Table table : byRow) {
      Model model = new Model("m", "F", table, List.of(), "", false, partitioning);
      SourceStamp stamp = stamps.stamp(model, range(start, end), Assertions::fail);
      assertThat(stamp.tables().get("F").partitions().get(table.name().toString()))
          .as("the files of %s", table.name())
          .map(partition -> partition.replaceAll("^id=|/.*", ""))
          .containsExactlyInAnyOrder(ids.split(" "));
    }
  }

  @ParameterizedTest(name = "{0} as {1}, {2}")
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          dt      | yyyy-MM-dd |       | 0 1     | 2 3 4 5 6
          iso     | yyyy-MM-dd |       | 0 1 6   | 2 3 4 5
          day_int | yyyyMMdd   |       | 0 1     | 2 3 4 5 6
          british | dd/MM/yyyy |       | 0 1 6   | 2 3 4 5
          y m d   | yyyy-MM-dd |       | 0 1     | 2 3 4 5 6
          iso     | yyyy-MM-dd | clock | 0 6     | 1 2 3 4 5
          """)
  void everyRowIsInOneRangeOrElseUndated(
      String date, String format, String time, String dated, String undated) throws Exception {
    for (Table table : untidy) {
      Partitioning partitioning =
          new Partitioning(
              Stream.of(date.split(" ")).map(name -> ref("F", table, name)).toList(),
              format,
              time == null ? null : ref("F", table, time),
              "HH:mm:ss");
      Model model = new Model("m", "F", table, List.of(), "", false, partitioning);
      Map<Extent, List<String>> expected =
          Map.of(
              range("0001-01-01", "9999-01-01"),
              List.of(dated.split(" ")),
              Untimed.UNDATED,
              List.of(undated.split(" ")));
      for (Map.Entry<Extent, List<String>> each : expected.entrySet()) {
        String condition = RangeCondition.of(partitioning, each.getKey(), ColumnRef::type).sql();
        assertThat(
                HIVE.run("SELECT id FROM %s f WHERE %s".formatted(table.name(), condition)).rows())
            .as("%s of %s", each.getKey(), table.name())
            .map(row -> row.get(0))
            .containsExactlyInAnyOrderElementsOf(each.getValue());
        DirectRows.read(
                flat(model, List.of(ref("F", table, "ID")), each.getKey(), List.of()), 1 << 20)
            .ifPresent(
                direct ->
                    assertThat(direct.rows())
                        .map(row -> row.get(0).toString())
                        .containsExactlyInAnyOrderElementsOf(each.getValue()));
      }
      if (table == untidy.get(1)) {
        assertThat(
                stamps
                    .stamp(model, Untimed.UNDATED, Assertions::fail)
                    .tables()
                    .get("F")
                    .partitions()
                    .get(table.name().toString()))
            .map(partition -> partition.replaceAll("^id=|/.*", ""))
            .containsExactlyInAnyOrder(undated.split(" "));
      }
    }
  }

  @Test
  void rowsAreCountedAsBuildsCountThemAndStrayValuesAreFound() throws Exception {
    HiveChanges changes = new HiveChanges(HIVE, Fixtures::plainSql);
    TimeRange january = range("2024-01-01", "2024-02-01").bounds();
    TimeRange december = range("2024-12-01", "2025-01-01").bounds();
    // The first is read here, and the other by Hive.
    for (Table table : untidy) {
      FlatTable flat = build(table, "ISO", "yyyy-MM-dd", "", "2024-01-01", "2024-01-02");
      assertThat(
              changes.count(
                  flat, List.of(january, december, Untimed.UNDATED), new Fixtures.Report()))
          .isEqualTo(Map.of(january, 2L, december, 0L, Untimed.UNDATED, 4L));
    }
    assertThat(
            changes.rangesWithInvalidDates(
                build(untidy.get(0), "ISO", "yyyy-MM-dd", "", "2024-01-01", "2024-01-02"),
                List.of(january, december),
                new Fixtures.Report()))
        .containsExactly(december);
  }

  @Test
  void aFormatThatTheColumnCannotHoldIsRefusedRatherThanMatchingNothing() {
    Partitioning dashesInAnInt =
        new Partitioning(List.of(ref("F", times, "DAY_INT")), "yyyy-MM-dd", null, "");

    assertThatThrownBy(() -> RangeCondition.of(dashesInAnInt, Untimed.WHOLE, ColumnRef::type))
        .isInstanceOf(InvalidInputException.class)
        .hasMessageContainingAll("F.DAY_INT", "yyyy-MM-dd", "integer");
  }

  @Test
  void parsedTimesDoNotShiftInMapReduceTasks() throws Exception {
    FlatTable table =
        build(times, "AMERICAN", "MM/dd/yyyy HH:mm", "", "2024-03-10T02:00", "2024-03-10T03:00");

    assertThat(SOURCE.createFlatTable(table, new Fixtures.Report()).factRows()).isEqualTo(1);
    assertThat(rows(table)).containsExactly(row(6L));
  }

  @Test
  void aFilterMayCalculateWithTimes() throws Exception {
    String filter =
        """
        ts + INTERVAL '1' MONTH > '2024-02-01 00:00:00' AND dt < current_date AND iso RLIKE '^2024'
        AND from_unixtime(CAST(epoch / 1000 AS bigint)) = date_format(ts, 'yyyy-MM-dd HH:mm:ss')
        AND unix_timestamp(ts) * 1000 = epoch AND trunc(dt, 'MM') <> '2024-02-01'
        AND hour(from_utc_timestamp(ts, 'Asia/Shanghai')) <> 8 AND ts < current_timestamp
        """;
    FlatTable table = build(times, "DT", "yyyy-MM-dd", filter, "1900-01-01", "2100-01-01");
    SOURCE.createFlatTable(table, new Fixtures.Report());

    assertThat(rows(table)).containsExactlyInAnyOrder(row(4L), row(6L));
  }

  @Test
  void partitionsOutsideTheRangeOrTheFilterAreNotRead() throws Exception {
    HIVE.run(
        "CREATE TABLE ranges.daily (id int) PARTITIONED BY (ds string, loaded string) STORED AS ORC");
    HIVE.runScript(
        """
        INSERT INTO ranges.daily PARTITION (ds, loaded) VALUES
        (1, '31/12/2023', '31/12/2023'), (2, '01/01/2024', '31/12/2023'),
        (3, '01/01/2024', '31/12/2023'), (4, '01/01/2024', 'late'), (5, '02/01/2024', '31/12/2023')
        """,
        0);
    Table daily = described("ranges.daily");
    for (String spared :
        List.of("ds=01%2F01%2F2024/loaded=late", "ds=02%2F01%2F2024/loaded=31%2F12%2F2023")) {
      Files.writeString(folder(daily.name()).resolve(spared).resolve("damaged"), "not ORC");
    }
    String filter = "id <> 3 AND loaded IN ('${START_DATE}', '${END_DATE}')";
    FlatTable table = build(daily, "DS", "dd/MM/yyyy", filter, "2023-12-31", "2024-01-02");

    assertThat(SOURCE.createFlatTable(table, new Fixtures.Report()).factRows()).isEqualTo(3);
    assertThat(rows(table)).containsExactlyInAnyOrder(row(1L), row(2L));

    FlatTable damaged = build(daily, "DS", "dd/MM/yyyy", "", "2024-01-02", "2024-01-03");
    assertThatThrownBy(() -> SOURCE.createFlatTable(damaged, new Fixtures.Report()))
        .isInstanceOf(InvalidInputException.class)
        .hasMessageContaining("damaged");

    FlatTable empty = build(daily, "DS", "dd/MM/yyyy", filter, "2020-01-01", "2020-01-02");
    assertThat(SOURCE.createFlatTable(empty, new Fixtures.Report()).rows()).isZero();
    assertThat(rows(empty)).isEmpty();
    assertThat(rows(Fixtures.with(empty, "kylin.source.hive.input", "hcatalog"))).isEmpty();
  }

  private static FlatTable build(
      Table fact, String column, String format, String filter, String start, String end) {
    Partitioning partitioning = new Partitioning(List.of(ref("F", fact, column)), format, null, "");
    Model model = new Model("m", "F", fact, List.of(), filter, false, partitioning);
    return flat(model, List.of(ref("F", fact, "ID")), range(start, end), List.of());
  }
}
