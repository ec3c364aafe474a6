package io.kylinmr.source.hive;

import static io.kylinmr.source.hive.DirectRows.assertSameAsHive;
import static io.kylinmr.source.hive.DirectRows.reasonFor;
import static io.kylinmr.source.hive.Fixtures.HIVE;
import static io.kylinmr.source.hive.Fixtures.described;
import static io.kylinmr.source.hive.Fixtures.flat;
import static io.kylinmr.source.hive.Fixtures.folder;
import static io.kylinmr.source.hive.Fixtures.range;
import static io.kylinmr.source.hive.Fixtures.ref;
import static io.kylinmr.source.hive.Fixtures.refs;
import static io.kylinmr.source.hive.Fixtures.whole;
import static org.assertj.core.api.Assertions.assertThat;

import io.kylinmr.metadata.model.ColumnRef;
import io.kylinmr.metadata.model.Model;
import io.kylinmr.metadata.model.Partitioning;
import io.kylinmr.metadata.model.Untimed;
import io.kylinmr.metadata.table.Table;
import io.kylinmr.spi.source.FlatTable;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Hive partitions, read directly: their values, and columns that differ from their table's. */
class PartitionsTest {
  /** Each row is a partition, and its first value is V. */
  private static Table withPartitions(String name, String columns, String... rows)
      throws Exception {
    HIVE.run("CREATE TABLE %s (v int) PARTITIONED BY (%s)".formatted(name, columns));
    HIVE.run("INSERT INTO %s VALUES (%s)".formatted(name, String.join("), (", rows)));
    return described(name);
  }

  @Test
  void valuesOfEveryTypeAndNullsAreThoseThatHiveGives() throws Exception {
    Table table =
        withPartitions(
            "partition_types",
            "day date, text string, short varchar(3), padded char(4), tiny tinyint, amount decimal(5,2), ratio double, clock timestamp, flag boolean",
            "0, '2024-01-02', 'a=b', 'ab', 'c', -7, 1.5, 0.25, '2024-03-10 02:30:00', true",
            "1, '2024-01-02', NULL, NULL, NULL, NULL, NULL, NULL, NULL, false",
            "2, NULL, 'b', 'abc', 'abcd', 7, -0.25, 1e10, '2024-01-01 00:00:00.5', true");
    assertThat(assertSameAsHive(whole(table), 1000))
        .filteredOn(row -> row.get(0).equals(1L))
        .singleElement()
        .satisfies(row -> assertThat(row.subList(2, 9)).containsOnlyNulls());
    Partitioning byDay =
        new Partitioning(List.of(ref("F", table, "DAY")), "yyyy-MM-dd", null, "HH:mm:ss");
    FlatTable undated =
        flat(
            new Model("m", "F", table, List.of(), "", false, byDay),
            refs("F", table),
            Untimed.UNDATED,
            List.of());
    assertThat(assertSameAsHive(undated, 1000)).map(row -> row.get(0)).containsExactly(2L);
  }

  @Test
  void aRangeOfSeveralPartitionColumnsTakesWholePartitions(@TempDir Path scratch) throws Exception {
    Table table =
        withPartitions(
            "partition_hours",
            "y int, m string, d tinyint, hr string",
            "0, 2024, '02', 28, '22'",
            "1, 2024, '2', 28, '23'",
            "2, 2024, '02', 29, '00'",
            "3, 2024, '02', 30, '00'",
            "4, 2024, '03', 1, '05'",
            "5, 2024, '03', 1, '06'",
            "6, 2024, NULL, 1, '00'",
            "7, 2024, '02', 29, '-1'");
    List<ColumnRef> columns = refs("F", table);
    Model model =
        new Model(
            "m",
            "F",
            table,
            List.of(),
            "",
            false,
            new Partitioning(columns.subList(1, 4), "yyyy-MM-dd", columns.get(4), "HH"));
    FlatTable hours =
        flat(model, columns, range("2024-02-28T23:00", "2024-03-01T06:00"), List.of());
    assertThat(assertSameAsHive(hours, 1000))
        .map(row -> row.get(0))
        .containsExactlyInAnyOrder(1L, 2L, 4L);
    FlatTable undated = flat(model, columns, Untimed.UNDATED, List.of());
    assertThat(assertSameAsHive(undated, 1000))
        .map(row -> row.get(0))
        .containsExactlyInAnyOrder(3L, 6L, 7L);
    Fixtures.Report report = new Fixtures.Report();
    assertThat(
            Fixtures.SOURCE
                .changes()
                .count(hours, List.of(hours.extent(), Untimed.UNDATED), report)
                .values())
        .containsExactly(3L, 3L);
    assertThat(report.log).isEmpty();
    HIVE.run("ALTER TABLE partition_hours ADD PARTITION (y=2024, m='2.0', d=1, hr='00')");
    assertThat(reasonFor(hours, scratch)).contains("m=2.0/d=1/hr=00 is spelled unusually");
  }

  @ParameterizedTest
  @ValueSource(strings = {"textfile", "orc", "parquet"})
  void aColumnThatWasAddedLaterIsNullWhereHiveSaysSo(String format, @TempDir Path scratch)
      throws Exception {
    String name = "partition_columns_" + format;
    HIVE.run(
        "CREATE TABLE %s (a int, b string) PARTITIONED BY (p int) STORED AS %s"
            .formatted(name, format));
    HIVE.run("INSERT INTO %s PARTITION (p=1) VALUES (1, 'old')".formatted(name));
    HIVE.run("ALTER TABLE %s CHANGE a a bigint CASCADE".formatted(name));
    HIVE.run("ALTER TABLE %s ADD COLUMNS (c int)".formatted(name));
    HIVE.run("INSERT INTO %s PARTITION (p=2) VALUES (2, 'new', 3)".formatted(name));
    // The first partition still has two columns, and now gets a file with three.
    Path folder = folder(described(name).name());
    try (Stream<Path> files = Files.list(folder.resolve("p=2"))) {
      Files.copy(
          files
              .filter(file -> !file.getFileName().toString().startsWith("."))
              .findFirst()
              .orElseThrow(),
          folder.resolve("p=1/wider"));
    }
    assertThat(assertSameAsHive(whole(described(name)), 1000)).hasSize(3);
    if (!format.equals("orc")) {
      HIVE.run("ALTER TABLE %s CHANGE c c bigint".formatted(name));
      assertThat(reasonFor(whole(described(name)), scratch)).contains("p=2 has another column C");
    }
  }
}
