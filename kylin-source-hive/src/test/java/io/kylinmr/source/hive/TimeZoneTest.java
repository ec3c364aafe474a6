package io.kylinmr.source.hive;

import static io.kylinmr.source.hive.Fixtures.HIVE;
import static io.kylinmr.source.hive.Fixtures.described;
import static io.kylinmr.source.hive.Fixtures.folder;
import static io.kylinmr.source.hive.Fixtures.model;
import static io.kylinmr.source.hive.Fixtures.range;
import static io.kylinmr.source.hive.Fixtures.ref;
import static io.kylinmr.source.hive.Fixtures.row;
import static io.kylinmr.source.hive.Fixtures.textTable;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.reflect.Reflection;
import io.kylinmr.cube.stored.SourceStamp;
import io.kylinmr.hive.Hive;
import io.kylinmr.hive.HiveZone;
import io.kylinmr.metadata.model.ColumnRef;
import io.kylinmr.metadata.model.Extent;
import io.kylinmr.metadata.model.Model;
import io.kylinmr.metadata.model.Partitioning;
import io.kylinmr.metadata.model.Untimed;
import io.kylinmr.metadata.table.Table;
import io.kylinmr.source.hive.sql.RangeCondition;
import io.kylinmr.source.hive.stamp.HiveStamps;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.LocalDateTime;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.RawLocalFileSystem;
import org.apache.hadoop.security.AccessControlException;
import org.junit.jupiter.api.Test;

/** What depends on the source's time zone, and what must not. */
class TimeZoneTest {
  /** For a segment that was built in Shanghai. The tests' Hive is set to UTC. */
  private static Optional<String> change(Model model, Extent extent, String... columns)
      throws Exception {
    return change(HIVE, model, extent, columns);
  }

  private static Optional<String> change(Hive hive, Model model, Extent extent, String... columns)
      throws Exception {
    List<ColumnRef> read = Stream.of(columns).map(name -> ref("F", model.fact(), name)).toList();
    SourceStamp stamp = new SourceStamp(extent, Map.of(), false, "Asia/Shanghai");
    return new HiveStamps(hive)
        .zoneChange(List.of(stamp), () -> DirectRows.definitionOf(Fixtures.flat(model, read)));
  }

  private static Optional<String> changeOfView(String name, String select) throws Exception {
    HIVE.run("CREATE VIEW %s AS %s".formatted(name, select));
    return change(model(described(name), ""), Untimed.WHOLE, "V");
  }

  @Test
  void aChangeMattersToFiltersAndViewsOnlyIfTheyHaveSuchFunctions() throws Exception {
    Table plain = textTable("zone_plain", "v bigint, t timestamp", List.of(row(1, null)));
    assertThat(change(model(plain, "v > 0"), Untimed.WHOLE, "V", "T")).isEmpty();
    Model filtered = model(plain, "v > UNIX_TIMESTAMP(t)");
    assertThat(change(filtered, Untimed.WHOLE, "V"))
        .contains(
            "kylin.source.hive.time-zone has changed from Asia/Shanghai to UTC, and the filter uses unix_timestamp");
    assertThat(changeOfView("zone_sum", "SELECT abs(v) + year(t) AS v FROM zone_plain")).isEmpty();
    assertThat(changeOfView("zone_day", "SELECT from_unixtime(v) AS v FROM zone_plain"))
        .isPresent();
    assertThat(changeOfView("zone_outer", "SELECT * FROM zone_day").orElseThrow())
        .endsWith("the view DEFAULT.ZONE_DAY uses from_unixtime");

    SourceStamp released = new SourceStamp(Untimed.WHOLE, Map.of());
    assertThat(
            new HiveStamps(HIVE)
                .zoneChange(
                    List.of(released),
                    () -> DirectRows.definitionOf(Fixtures.flat(filtered, List.of()))))
        .isEmpty();
  }

  @Test
  void andToParquetOnlyWhereTheCubeReadsInstantsOfFilesThatNameNoZone() throws Exception {
    HIVE.run(
        "CREATE TABLE zone_parquet (v int, t timestamp) PARTITIONED BY (ds date) STORED AS PARQUET");
    HIVE.run(
        "ALTER TABLE zone_parquet ADD PARTITION (ds='2024-01-01') PARTITION (ds='2024-01-02')");
    Table table = described("zone_parquet");
    Path folder = folder(table.name());
    String fields = "optional int32 v; optional int96 t;";
    List<List<Object>> rows = List.of(row(1, LocalDateTime.parse("2024-01-01T19:00")));
    ParquetWriters.write(folder.resolve("ds=2024-01-01/a"), fields, rows, layout -> layout);
    ParquetWriters.write(
        folder.resolve("ds=2024-01-02/a"),
        fields,
        rows,
        layout -> layout.withExtraMetaData(Map.of("writer.time.zone", "Asia/Tokyo")));
    Model model =
        new Model(
            "m",
            "F",
            table,
            List.of(),
            "",
            false,
            new Partitioning(List.of(ref("F", table, "DS")), "yyyy-MM-dd", null, ""));
    assertThat(change(model, range("2024-01-01", "2024-01-02"), "T").orElseThrow())
        .endsWith("the values of DEFAULT.ZONE_PARQUET.T depend on it");
    assertThat(change(model, range("2024-01-01", "2024-01-02"), "V")).isEmpty();
    Files.writeString(folder.resolve("ds=2024-01-02/unfinished"), "PAR1");
    assertThat(change(model, range("2024-01-02", "2024-01-03"), "T")).isEmpty();
    assertThat(changeOfView("zone_with_time", "SELECT year(t) AS v FROM zone_parquet")).isPresent();
    assertThat(changeOfView("zone_without_time", "SELECT v FROM zone_parquet")).isEmpty();

    HIVE.run("ALTER TABLE zone_parquet SET FILEFORMAT TEXTFILE");
    assertThat(change(model, range("2024-01-01", "2024-01-02"), "T")).isPresent();
  }

  /** As where only HiveServer2 has the rights to the tables' folders. */
  static final class Forbidden extends RawLocalFileSystem {
    @Override
    public FileStatus[] listStatus(org.apache.hadoop.fs.Path folder) throws IOException {
      throw new AccessControlException("Permission denied");
    }
  }

  @Test
  void onlyFilesThatCanDependOnItAreListed() throws Exception {
    Configuration conf = HIVE.configuration();
    conf.setClass("fs.file.impl", Forbidden.class, FileSystem.class);
    conf.setBoolean("fs.file.impl.disable.cache", true);
    Hive withoutRights =
        Reflection.newProxy(
            Hive.class,
            (proxy, method, arguments) ->
                method.getName().equals("configuration") ? conf : method.invoke(HIVE, arguments));
    HIVE.run("CREATE TABLE zone_closed (v int, t timestamp) STORED AS ORC");
    Model model = model(described("zone_closed"), "");
    assertThat(change(withoutRights, model, Untimed.WHOLE, "T")).isEmpty();

    HIVE.run("CREATE TABLE zone_locked (v int, t timestamp) STORED AS PARQUET");
    Model parquet = model(described("zone_locked"), "");
    assertThat(change(withoutRights, parquet, Untimed.WHOLE, "V")).isEmpty();
    assertThat(change(withoutRights, parquet, Untimed.WHOLE, "T").orElseThrow())
        .endsWith("DEFAULT.ZONE_LOCKED can no longer be checked");
  }

  /** A failure would stop every build of the cube, even a forced one. */
  @Test
  void aTableThatIsGoneMayHaveDependedOnIt() throws Exception {
    Model model = model(Fixtures.declared("zone_gone", "V int"), "");

    assertThat(change(model, Untimed.WHOLE, "V").orElseThrow())
        .endsWith("to UTC, and DEFAULT.ZONE_GONE can no longer be checked");
  }

  private static List<String> idsIn(Partitioning partitioning, Extent extent, String zone)
      throws Exception {
    String condition = RangeCondition.of(partitioning, extent, ColumnRef::type).sql();
    return HIVE
        .run("SELECT id FROM zone_ranges F WHERE " + condition, Map.of(HiveZone.KEY, zone))
        .rows()
        .stream()
        .map(row -> row.get(0))
        .toList();
  }

  /** Sao Paulo skipped the first hour of 2018-11-04, and had the last of 2018-02-17 twice. */
  @Test
  void aRangeTakesTheSameRowsInAnyZone() throws Exception {
    Table table =
        textTable(
            "zone_ranges",
            "id int, day string, clock string, moment string",
            List.of(
                row(1, "03/11/2018", "11:30 PM", "03/11/2018 23:30"),
                row(2, "04/11/2018", "12:30 AM", "04/11/2018 00:30"),
                row(3, "04/11/2018", "01:30 AM", "04/11/2018 01:30"),
                row(4, "18/02/2018", "01:30 AM", "18/02/2018 01:30"),
                row(5, "18/02/2018", "02:30 AM", "18/02/2018 02:30"),
                row(6, "30/02/2018", "02:30 AM", "30/02/2018 02:30")));
    Partitioning byTwo =
        new Partitioning(
            List.of(ref("F", table, "DAY")), "dd/MM/yyyy", ref("F", table, "CLOCK"), "hh:mm a");
    Partitioning byOne =
        new Partitioning(List.of(ref("F", table, "MOMENT")), "dd/MM/yyyy HH:mm", null, "");
    for (String zone : List.of("America/Sao_Paulo", "Asia/Shanghai")) {
      for (Partitioning partitioning : List.of(byTwo, byOne)) {
        assertThat(idsIn(partitioning, range("2018-11-04", "2018-11-04T01:00"), zone))
            .containsExactly("2");
        assertThat(idsIn(partitioning, range("2018-02-18T02:00", "2018-11-04"), zone))
            .containsExactly("1", "5");
        assertThat(idsIn(partitioning, Untimed.UNDATED, zone)).containsExactly("6");
      }
    }
  }
}
