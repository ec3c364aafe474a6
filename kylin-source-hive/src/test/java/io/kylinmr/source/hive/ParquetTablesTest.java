package io.kylinmr.source.hive;

import static io.kylinmr.source.hive.DirectRows.assertSameAsHive;
import static io.kylinmr.source.hive.DirectRows.reasonFor;
import static io.kylinmr.source.hive.Fixtures.HIVE;
import static io.kylinmr.source.hive.Fixtures.SOURCE;
import static io.kylinmr.source.hive.Fixtures.described;
import static io.kylinmr.source.hive.Fixtures.flat;
import static io.kylinmr.source.hive.Fixtures.folder;
import static io.kylinmr.source.hive.Fixtures.join;
import static io.kylinmr.source.hive.Fixtures.model;
import static io.kylinmr.source.hive.Fixtures.range;
import static io.kylinmr.source.hive.Fixtures.ref;
import static io.kylinmr.source.hive.Fixtures.refs;
import static io.kylinmr.source.hive.Fixtures.row;
import static io.kylinmr.source.hive.Fixtures.whole;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.kylinmr.cube.stored.SourceStamp;
import io.kylinmr.hadoop.embedded.EmbeddedHadoop;
import io.kylinmr.metadata.error.InvalidInputException;
import io.kylinmr.metadata.model.Join;
import io.kylinmr.metadata.model.Model;
import io.kylinmr.metadata.model.Partitioning;
import io.kylinmr.metadata.model.Untimed;
import io.kylinmr.metadata.table.Table;
import io.kylinmr.source.hive.stamp.HiveStamps;
import io.kylinmr.spi.source.FlatTable;
import java.math.BigDecimal;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.LocalDate;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.parquet.format.CompressionCodec;
import org.junit.jupiter.api.Assertions;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Parquet files as tables: their columns, their statistics, and what is not read directly. */
class ParquetTablesTest {
  private static Table table(String name, String columns, String more) throws Exception {
    HIVE.run("CREATE TABLE %s (%s) STORED AS PARQUET %s".formatted(name, columns, more));
    return described(name);
  }

  private static Path write(Table table, String name, String fields, List<? extends List<?>> rows)
      throws Exception {
    Path file = folder(table.name()).resolve(name);
    ParquetWriters.write(file, fields, rows, layout -> layout.withRowGroupRowCountLimit(100));
    return file;
  }

  private static Model partitioned(Table table, String column) {
    Partitioning by =
        new Partitioning(List.of(ref("F", table, column)), "yyyy-MM-dd", null, "HH:mm:ss");
    return new Model("m", "F", table, List.of(), "", false, by);
  }

  @Test
  void factsAndLookupsMayGoByPosition() throws Exception {
    String byPosition = "TBLPROPERTIES ('parquet.column.index.access'='true')";
    Table facts = table("parquet_positions", "shop int, note string, added int", byPosition);
    write(
        facts,
        "a",
        "optional int32 note; optional binary shop (STRING);",
        List.of(row(1, "x"), row(2, "y"), row(3, null)));
    Table shops = table("parquet_position_shops", "id int, name string", byPosition);
    write(
        shops,
        "a",
        "required int32 a; optional binary b; optional int32 id;",
        List.of(row(1, "one", 3), row(3, "three", 2)));
    FlatTable joined =
        flat(
            model(
                facts,
                "",
                join(Join.Type.INNER, Join.Kind.LOOKUP, "S", shops, ref("F", facts, "SHOP"))),
            Stream.concat(refs("F", facts).stream(), refs("S", shops).stream()).toList());
    assertSameAsHive(joined, 1000);
    assertThat(Fixtures.lookupRows(Fixtures.with(joined, "kylin.source.hive.input", "orc"), shops))
        .containsExactly(row(1L, "one"), row(3L, "three"));
  }

  @Test
  void onlyTheRowGroupsThatMayBeInRangeAreRead(@TempDir Path scratch) throws Exception {
    Table table = table("parquet_groups", "day date, text string, instant timestamp", "");
    // Four groups to a day, from October 31. New York's clocks go back on November 3.
    LocalDate first = LocalDate.parse("2024-10-31");
    write(
        table,
        "a",
        "optional int32 day (DATE); optional binary text (STRING); optional int64 instant (TIMESTAMP(MILLIS,true));",
        IntStream.range(0, 2400)
            .mapToObj(
                i ->
                    i == 77
                        ? row(null, null, null)
                        : row(
                            (int) first.toEpochDay() + i / 400,
                            first.plusDays(i / 400).toString(),
                            first.toEpochDay() * 86_400_000 + i * 216_000L))
            .toList());
    for (String column : List.of("DAY", "TEXT", "INSTANT")) {
      FlatTable day =
          flat(
              partitioned(table, column),
              refs("F", table),
              range("2024-11-03", "2024-11-04"),
              List.of());
      assertSameAsHive(day, 1000);
      assertThat(
              SOURCE
                  .planDirectReading(
                      day,
                      EmbeddedHadoop.workspace(scratch).workFolder(column),
                      new Fixtures.Report())
                  .orElseThrow()
                  .rows())
          .as(column)
          .isBetween(400L, 600L);
      assertThat(DirectRows.read(day.over(Untimed.UNDATED), 1000).orElseThrow().rows())
          .containsExactly(row(null, null, null));
    }
  }

  @Test
  void aFileMarksOnlyItsOwnDaysAndStampsThatCountedEveryFileStillHold() throws Exception {
    Table table = table("parquet_stamped", "day date", "");
    Model model = partitioned(table, "DAY");
    String fields = "optional int32 day (DATE);";
    write(table, "a", fields, List.of(row(1)));
    write(table, "b", fields, List.of(row(2)));
    SourceStamp now =
        new HiveStamps(HIVE).stamp(model, range("1970-01-02", "1970-01-03"), Assertions::fail);
    // Release 0.2.0 read no Parquet footers, and so stamped any range as it did the whole table.
    SourceStamp released =
        new SourceStamp(
            now.extent(),
            new HiveStamps(HIVE).stamp(model(table, ""), Untimed.WHOLE, Assertions::fail).tables());
    assertThat(released).isNotEqualTo(now);
    List<SourceStamp> both = List.of(now, released);
    assertThat(new HiveStamps(HIVE).changes(model, "F", both))
        .isEqualTo(Map.of(now, List.of(), released, List.of()));
    write(table, "c", fields, List.of(row(3)));
    assertThat(new HiveStamps(HIVE).changes(model, "F", both).get(now)).isEmpty();
    write(table, "d", fields, List.of(row(0), row(2)));
    assertThat(new HiveStamps(HIVE).changes(model, "F", both).values())
        .hasSize(2)
        .noneMatch(List::isEmpty);
  }

  @Test
  void decimalsInIntegersKeepTheirFilesScaleAndHiveIsKeptFromShiftingThem() throws Exception {
    Table table = table("parquet_scales", "wider decimal(12,4), narrower decimal(5,1)", "");
    write(
        table,
        "a",
        "optional int32 wider (DECIMAL(9,2)); optional int64 narrower (DECIMAL(12,3));",
        List.of(row(1234, -12_350L), row(-1, 9_999_950L)));
    assertThat(DirectRows.read(whole(table), 1000).orElseThrow().rows())
        .containsExactly(
            row(new BigDecimal("12.3400"), new BigDecimal("-12.4")),
            row(new BigDecimal("-0.0100"), null));
    assertThat(HIVE.run("SELECT wider FROM parquet_scales LIMIT 1").rows())
        .containsExactly(List.of("0.1234"));
    assertThatThrownBy(() -> SOURCE.createFlatTable(whole(table), new Fixtures.Report()))
        .isInstanceOf(InvalidInputException.class)
        .hasMessageContainingAll("WIDER", "2 digits after the point", "decimal(12,4)");
    assertThatThrownBy(() -> new HiveQueries(HIVE).run("SELECT wider FROM parquet_scales", 9))
        .hasMessageContaining("Hive would move the point");
  }

  @Test
  void whatCannotBeReadForSureIsLeftToHiveWithTheReason(@TempDir Path scratch) throws Exception {
    Table table = table("parquet_unsure", "v int", "");
    Path file = write(table, "a", "optional double v;", List.of(row(1.0)));
    assertThat(reasonFor(whole(table), scratch))
        .contains("/a has V in a type that only Hive converts");
    Files.delete(file);
    write(table, "a", "optional int32 v;", List.of(row(1)));
    ParquetWriters.editFooter(
        file,
        footer ->
            footer.row_groups.get(0).columns.get(0).meta_data.setCodec(CompressionCodec.BROTLI));
    assertThat(reasonFor(whole(table), scratch)).contains("has the codec BROTLI");
    byte[] bytes = Files.readAllBytes(file);
    for (int length : List.of(3, bytes.length - 1)) {
      Files.write(file, Arrays.copyOf(bytes, length));
      assertThat(reasonFor(whole(table), scratch)).contains("is not a whole Parquet file");
    }
  }

  @Test
  void aDamagedPageStopsTheBuildAndNamesItsFile() throws Exception {
    Table table = table("parquet_damaged", "v bigint", "");
    Path file =
        write(
            table,
            "a",
            "required int64 v;",
            IntStream.range(0, 99).mapToObj(i -> row(i * 77L)).toList());
    byte[] bytes = Files.readAllBytes(file);
    bytes[200] ^= 1;
    Files.write(file, bytes);
    assertThatThrownBy(() -> DirectRows.read(whole(table), 1000))
        .isInstanceOf(InvalidInputException.class)
        .hasMessageContaining(
            "parquet_damaged/a cannot be read as Parquet (a page has a wrong checksum)");
  }
}
