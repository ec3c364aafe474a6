package io.kylinmr.build.source;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.collect.HashMultiset;
import com.google.common.collect.Lists;
import com.google.common.collect.Multiset;
import io.kylinmr.build.testing.ListSource;
import io.kylinmr.build.testing.LocalFolder;
import io.kylinmr.build.testing.SourceContract;
import io.kylinmr.build.testing.Tasks;
import io.kylinmr.cube.definition.Measure;
import io.kylinmr.cube.testing.TestCube;
import io.kylinmr.job.StepContext;
import io.kylinmr.metadata.model.Extent;
import io.kylinmr.metadata.model.Join;
import io.kylinmr.metadata.model.Model;
import io.kylinmr.metadata.model.Partitioning;
import io.kylinmr.metadata.model.TimeRange;
import io.kylinmr.metadata.model.Untimed;
import io.kylinmr.metadata.settings.Settings;
import io.kylinmr.metadata.table.Column;
import io.kylinmr.metadata.table.SourceType;
import io.kylinmr.metadata.table.Table;
import io.kylinmr.metadata.table.TableName;
import io.kylinmr.metadata.type.DataType;
import io.kylinmr.metadata.type.RowBatch;
import io.kylinmr.spi.source.FlatTable;
import io.kylinmr.spi.source.FlatTableCounts;
import io.kylinmr.spi.source.RowSource;
import io.kylinmr.spi.source.Source;
import io.kylinmr.spi.source.SourceSample;
import io.kylinmr.spi.task.TaskContext;
import io.kylinmr.spi.workspace.SharedFolder;
import java.math.BigDecimal;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.LocalDate;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Models of two sources that give nothing but rows. The server's tests use real ones. */
class SourcesTest extends SourceContract {
  private static final Table SALES =
      table("SALES", SourceType.KAFKA, "DAY date", "SHOP int", "NOTE string");
  private static final Table SHOPS =
      table("SHOPS", SourceType.JDBC, "ID bigint", "CITY string", "OPENED date");
  private static final LocalDate FIRST = LocalDate.of(2024, 1, 1);

  @TempDir Path temporary;
  private final Map<TableName, List<List<Object>>> rows = new HashMap<>();
  private final Map<TableName, Table> tables = new HashMap<>();

  private static Table table(String name, SourceType source, String... columns) {
    return new Table(
        TableName.parse(name),
        Stream.of(columns)
            .map(column -> column.split(" ", 2))
            .map(parts -> new Column(parts[0], DataType.parse(parts[1])))
            .toList(),
        false,
        source,
        Map.of());
  }

  private void put(Table table, List<List<Object>> content) {
    tables.put(table.name(), table);
    rows.put(table.name(), content);
  }

  private Sources sources() {
    RowSource lists =
        (scan, batches) -> {
          List<Column> all = tables.get(scan.table().name()).columns();
          RowBatch batch = scan.newBatch();
          for (List<List<Object>> some : Lists.partition(rows.get(scan.table().name()), 700)) {
            batch.setSize(0);
            some.forEach(
                row ->
                    batch.add(
                        scan.table().columns().stream()
                            .map(column -> row.get(all.indexOf(column)))
                            .toList()));
            batches.accept(batch);
          }
        };
    return new Sources(
        new ListSource(null, 1),
        Map.of(SourceType.KAFKA, lists, SourceType.JDBC, lists),
        (model, condition, columns) -> "",
        id -> new LocalFolder(temporary.resolve(id)));
  }

  @Override
  protected SourceType sourceType() {
    return SourceType.JDBC;
  }

  @Override
  protected Source fill(TestCube cube) {
    put(cube.definition().model().fact(), cube.rows());
    return sources();
  }

  @Override
  protected SharedFolder newFolder() {
    return new LocalFolder(temporary.resolve("work"));
  }

  @Override
  protected TaskContext task(Map<String, String> settings) {
    return Tasks.plain(settings);
  }

  private FlatTable star(Join.Kind kind, String key, String time, String filter, Extent extent) {
    put(
        SALES,
        IntStream.range(0, 9000)
            .mapToObj(
                i ->
                    Arrays.<Object>asList(
                        i % 10 == 9 ? null : FIRST.plusDays(i % 10),
                        i % 3,
                        i % 2 == 0 ? "-" : "ok"))
            .toList());
    put(SHOPS, List.of(List.of(0, "Oslo", FIRST), List.of(1, "-", FIRST.plusDays(5))));
    Model alone =
        new Model(
            "m",
            "F",
            SALES,
            List.of(new Join("L", SHOPS, kind, Join.Type.INNER, List.of(), List.of())),
            "",
            false,
            null);
    Join join =
        new Join(
            "L",
            SHOPS,
            kind,
            Join.Type.INNER,
            List.of(alone.column(key)),
            List.of(alone.column("F.SHOP")));
    Model model =
        new Model(
            "m",
            "F",
            SALES,
            List.of(join),
            filter,
            false,
            new Partitioning(List.of(alone.column(time)), "yyyy-MM-dd", null, ""));
    return new FlatTable(
        "id",
        model,
        List.of(model.column("F.NOTE"), model.column("L.CITY")),
        extent,
        List.of("-"),
        List.of(),
        Settings.DEFAULTS,
        List.of());
  }

  private FlatTable star(String time, Extent extent) {
    return star(Join.Kind.LOOKUP, "L.ID", time, "", extent);
  }

  private static TimeRange days(int from, int to) {
    return new TimeRange(
        FIRST.plusDays(from).toEpochDay() * 86_400_000,
        FIRST.plusDays(to).toEpochDay() * 86_400_000);
  }

  private Multiset<List<Object>> flatRows(FlatTable table) throws Exception {
    sources().createFlatTable(table, StepContext.unwatched());
    return HashMultiset.create(Tasks.rows(sources().flatRows(table), 1000, this::task));
  }

  @Test
  void factsOfOneSourceJoinLookupsOfAnotherInTheirRangeAndWithoutNullStrings() throws Exception {
    FlatTable table = star("F.DAY", days(0, 1));

    assertThat(sources().createFlatTable(table, StepContext.unwatched()))
        .returns(900L, FlatTableCounts::factRows)
        .returns(Map.of("L", 300L), FlatTableCounts::droppedByJoin);
    assertThat(flatRows(table).entrySet())
        .map(Object::toString)
        .containsExactlyInAnyOrder("[null, Oslo] x 300", "[null, null] x 300");
    assertThat(flatRows(table.over(Untimed.UNDATED)).entrySet())
        .map(Object::toString)
        .containsExactlyInAnyOrder("[ok, Oslo] x 300", "[ok, null] x 300");
  }

  @Test
  void aLookupMayGiveTheRowsTheirTime() throws Exception {
    FlatTable table = star("L.OPENED", days(5, 6));

    assertThat(flatRows(table).entrySet())
        .map(Object::toString)
        .containsExactlyInAnyOrder("[ok, null] x 1500", "[null, null] x 1500");
    assertThat(
            sources()
                .changes()
                .count(table, List.of(days(0, 5), days(6, 9)), StepContext.unwatched()))
        .isEqualTo(Map.of(days(0, 5), 3000L, days(6, 9), 0L));
  }

  @Test
  void totalsAreOfAllTimeAndASampleTellsTheirNumber() throws Exception {
    FlatTable table = star("F.DAY", days(0, 1));
    Map<Extent, Object> totals = new HashMap<>();

    new TotalsBySource(sources(), null)
        .read(
            table,
            List.of(TestCube.measure(Measure.Kind.SUM, table.model().column("F.SHOP"))),
            group -> totals.put(group.extent(), group.totals().get(0)));
    SourceSample sample = new Samples(sources()).take(table.over(Untimed.WHOLE), 1000);

    assertThat(totals)
        .hasSize(10)
        .containsEntry(Untimed.UNDATED, BigDecimal.valueOf(300))
        .containsEntry(days(8, 9), BigDecimal.valueOf(300));
    assertThat(sample.rows().size()).isBetween(900, 2000);
    assertThat(sample.rows().size() / sample.fraction()).isBetween(5400.0, 6600.0);
  }

  @Test
  void whatOnlyHiveCouldJoinOrFilterIsRefused() {
    assertThatThrownBy(() -> flatRows(star(Join.Kind.FACT, "L.ID", "F.DAY", "", Untimed.WHOLE)))
        .hasMessageContaining("L is joined as a fact table");
    assertThatThrownBy(() -> flatRows(star(Join.Kind.LOOKUP, "L.CITY", "F.DAY", "", Untimed.WHOLE)))
        .hasMessageContaining("F.SHOP, which is integer, to L.CITY");
    assertThatThrownBy(
            () -> flatRows(star(Join.Kind.LOOKUP, "L.ID", "F.DAY", "F.SHOP = 1", Untimed.WHOLE)))
        .hasMessageContaining("only Hive can work out");
  }

  @Test
  void aRepeatedKeyAndADamagedFileAreRefused() throws Exception {
    FlatTable table = star("F.DAY", Untimed.WHOLE);
    flatRows(table);
    Path file = temporary.resolve("id/flat-rows/rows-0.bin");
    byte[] bytes = Files.readAllBytes(file);
    bytes[bytes.length / 2]++;
    Files.write(file, bytes);
    put(SHOPS, List.of(List.of(0, "Oslo", FIRST), List.of(0, "Bern", FIRST)));

    assertThatThrownBy(() -> Tasks.rows(sources().flatRows(table), 1000, this::task))
        .hasMessageContaining("rows-0.bin is damaged");
    assertThatThrownBy(() -> flatRows(table)).hasMessageContaining("more than one row");
  }
}
