package io.kylinmr.source.hive;

import static io.kylinmr.source.hive.Fixtures.HIVE;
import static io.kylinmr.source.hive.Fixtures.described;
import static io.kylinmr.source.hive.Fixtures.folder;
import static io.kylinmr.source.hive.Fixtures.join;
import static io.kylinmr.source.hive.Fixtures.range;
import static io.kylinmr.source.hive.Fixtures.ref;
import static io.kylinmr.source.hive.Fixtures.row;
import static io.kylinmr.source.hive.Fixtures.textTable;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.kylinmr.cube.stored.SourceStamp;
import io.kylinmr.imports.HiveImporter;
import io.kylinmr.metadata.model.Extent;
import io.kylinmr.metadata.model.Join;
import io.kylinmr.metadata.model.Model;
import io.kylinmr.metadata.model.Partitioning;
import io.kylinmr.metadata.table.Table;
import io.kylinmr.metadata.table.TableName;
import io.kylinmr.source.hive.stamp.HiveStamps;
import io.kylinmr.spi.imports.ImportFile;
import io.kylinmr.spi.imports.ImportOptions;
import io.kylinmr.spi.imports.Importer;
import io.kylinmr.spi.source.SourceVersions;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.stream.Stream;
import org.junit.jupiter.api.Assertions;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class HiveStampsTest {
  private static final List<Extent> DAYS =
      List.of(range("2024-01-01", "2024-01-02"), range("2024-01-02", "2024-01-03"));

  /** Stamps of both days. */
  private record Built(Model model, List<SourceStamp> stamps) {
    static Built of(Table fact, Join... joins) throws Exception {
      Partitioning byDay = new Partitioning(List.of(ref("F", fact, "DS")), "yyyy-MM-dd", null, "");
      Model model = new Model("m", "F", fact, List.of(joins), "", false, byDay);
      List<SourceStamp> stamps = new ArrayList<>();
      for (Extent day : DAYS) {
        stamps.add(new HiveStamps(HIVE).stamp(model, day, Assertions::fail));
      }
      return new Built(model, stamps);
    }

    List<List<String>> changes(String alias) throws Exception {
      return stamps.stream()
          .map(new HiveStamps(HIVE).changes(model, alias, stamps)::get)
          .map(
              found ->
                  found == null
                      ? null
                      : found.stream().map(SourceVersions.Change::sentence).toList())
          .toList();
    }

    List<Boolean> stale(String alias) throws Exception {
      return changes(alias).stream().map(sentences -> !sentences.isEmpty()).toList();
    }
  }

  @BeforeAll
  static void createTables() throws Exception {
    HIVE.run("CREATE DATABASE stamps");
    daily("stamps.base");
    textTable("stamps.other", "id int", List.of(row(1)));
    HIVE.run("CREATE VIEW stamps.inner_view AS SELECT * FROM stamps.base");
  }

  private static Table daily(String name) throws Exception {
    HIVE.run("CREATE TABLE %s (id int) PARTITIONED BY (ds string)".formatted(name));
    Table table = described(name);
    addDay(table, "2024-01-01");
    addDay(table, "2024-01-02");
    return table;
  }

  private static void addDay(Table table, String day) throws Exception {
    HIVE.run("ALTER TABLE %s ADD PARTITION (ds='%s')".formatted(table.name(), day));
    addFile(table, "ds=" + day);
  }

  private static Path addFile(Table table, String under) throws Exception {
    return Files.writeString(
        folder(table.name()).resolve(under).resolve(UUID.randomUUID().toString()), "1\n");
  }

  @Test
  void onlyAChangeToItsOwnPartitionsMarksADay() throws Exception {
    Table table = daily("stamps.daily");
    Built built = Built.of(table);
    addDay(table, "2024-01-03");
    Files.writeString(folder(table.name()).resolve("ds=2024-01-01/_SUCCESS"), "hidden");
    assertThat(built.stale("F")).containsExactly(false, false);

    addFile(table, "ds=2024-01-02");
    assertThat(built.changes("F")).containsExactly(List.of(), List.of("STAMPS.DAILY has changed"));

    HIVE.run("ALTER TABLE stamps.daily DROP PARTITION (ds='2024-01-01')");
    assertThat(built.changes("F").get(0))
        .containsExactly(
            "STAMPS.DAILY has changed",
            "STAMPS.DAILY has lost the partition ds=2024-01-01, so a refresh needs `--force`");

    HIVE.run("DROP TABLE stamps.daily");
    assertThatThrownBy(() -> built.changes("F")).hasMessageContaining("no table STAMPS.DAILY");
  }

  @Test
  void aPartitionIsFollowedToItsFolderAndMovingThatChangesNothing(@TempDir Path elsewhere)
      throws Exception {
    Table table = daily("stamps.moved");
    Built built = Built.of(table);
    Path moved = Files.move(folder(table.name()).resolve("ds=2024-01-01"), elsewhere.resolve("x"));
    HIVE.run(
        "ALTER TABLE stamps.moved PARTITION (ds='2024-01-01') SET LOCATION 'file:%s'"
            .formatted(moved));
    assertThat(built.stale("F")).containsExactly(false, false);

    Files.writeString(moved.resolve("late"), "2\n");
    assertThat(built.stale("F")).containsExactly(true, false);
  }

  @Test
  void anImportMarksTheDaysThatItHasRowsOf(@TempDir Path files) throws Exception {
    TableName name = TableName.parse("stamps.imported");
    Table table = importDays(name, files, Importer.Mode.REPLACE, "2024-01-01", "2024-01-02");
    Built built = Built.of(table);
    importDays(name, files, Importer.Mode.APPEND, "2024-01-03", "2024-01-04");
    importDays(name, files, Importer.Mode.APPEND, "");
    assertThat(built.stale("F")).containsExactly(false, false);

    importDays(name, files, Importer.Mode.APPEND, "2024-01-01");
    assertThat(built.stale("F")).containsExactly(true, false);

    Files.writeString(folder(name).resolve("half-written"), "ORC, but without a footer");
    assertThat(built.stale("F")).containsExactly(true, true);
  }

  @Test
  void replacingADayOfAFileMarksOnlyThatDay(@TempDir Path files) throws Exception {
    TableName name = TableName.parse("stamps.corrected");
    Table table =
        importDays(name, files, Importer.Mode.REPLACE, "2024-01-01", "2024-01-02", "2024-01-03");
    Built built = Built.of(table);
    importDays(name, files, Importer.Mode.REPLACE_RANGE, "2024-01-03");
    assertThat(built.stale("F")).containsExactly(false, false);

    importDays(name, files, Importer.Mode.REPLACE_RANGE, "2024-01-02");
    assertThat(built.stale("F")).containsExactly(false, true);
  }

  /** A range is the first of the days. */
  private static Table importDays(TableName name, Path files, Importer.Mode mode, String... days)
      throws Exception {
    Path csv =
        Files.writeString(
            files.resolve("days.csv"),
            Stream.of(days).map(day -> "1," + day + "\n").collect(joining("", "id,ds\n", "")));
    Table table = Fixtures.declared(name.toString(), "ID int", "DS date");
    Map<String, String> options = new HashMap<>(Map.of("header", "true"));
    if (mode == Importer.Mode.REPLACE_RANGE) {
      options.put("start", days[0]);
      options.put("end", LocalDate.parse(days[0]).plusDays(1).toString());
    }
    ImportFile file =
        new ImportFile(csv, "days.csv", new ImportOptions(options, ImportOptions.Wording.FLAGS));
    new HiveImporter(HIVE, files.resolve("unfinished"))
        .load(List.of(file), name, Optional.of(table), mode);
    return table;
  }

  @Test
  void textFilesCannotBeToldApartSoEveryDayIsMarked() throws Exception {
    Table table = textTable("stamps.plain", "id int, ds string", List.of(row(1, "2024-01-01")));
    Built built = Built.of(table);
    assertThat(built.stale("F")).containsExactly(false, false);

    Files.setLastModifiedTime(folder(table.name()).resolve("rows"), FileTime.fromMillis(1000));
    assertThat(built.stale("F")).containsExactly(true, true);
  }

  @Test
  void aLookupCountsAsAWholeButNotWhenItsBytesStayTheSame() throws Exception {
    Table fact = described("stamps.base");
    Table shops = textTable("stamps.shops", "id int, name string", List.of(row(1, "old")));
    Built built =
        Built.of(fact, join(Join.Type.LEFT, Join.Kind.LOOKUP, "S", shops, ref("F", fact, "ID")));
    Path rows = folder(shops.name()).resolve("rows");
    Path renamed = Files.move(rows, rows.resolveSibling("again"));
    assertThat(built.stale("S")).containsExactly(false, false);

    Files.writeString(renamed, "1|new\n");
    assertThat(built.changes("S")).containsOnly(List.of("STAMPS.SHOPS has changed"));
    assertThat(built.stale("F")).containsExactly(false, false);
  }

  @ParameterizedTest(name = "{0}")
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          SELECT id, ds FROM inner_view WHERE id > 0                             | false | false
          SELECT b.ds, o.id FROM other o LEFT JOIN base b ON b.id = o.id         | false | true
          SELECT ds FROM base WHERE id IN (SELECT id FROM other)                 | false | true
          SELECT a.ds FROM base a JOIN base b ON a.id = b.id                     | true  | false
          SELECT date_add(ds, -1) AS ds FROM base                                | true  | false
          SELECT ds, count(*) OVER () AS n FROM base                             | true  | false
          WITH w AS (SELECT ds FROM base) SELECT ds FROM w UNION ALL SELECT 'x'  | true  | false
          """)
  void aViewIsSeenThroughAndByTimeWhereThatIsSafe(
      String select, boolean marksOtherDays, boolean readsOther) throws Exception {
    HIVE.runScript("USE stamps; CREATE OR REPLACE VIEW v AS " + select, 0);
    Built built = Built.of(described("stamps.v"));

    Path late = addFile(described("stamps.base"), "ds=2024-01-02");
    assertThat(built.stale("F")).containsExactly(marksOtherDays, true);
    Files.delete(late);
    addFile(described("stamps.other"), "");
    assertThat(built.stale("F")).containsExactly(readsOther, readsOther);
  }

  @Test
  void aViewsOwnTextCounts() throws Exception {
    HIVE.run("CREATE VIEW stamps.edited AS SELECT * FROM stamps.base");
    Built built = Built.of(described("stamps.edited"));
    HIVE.run("ALTER VIEW stamps.edited AS SELECT * FROM stamps.base WHERE id > 1");

    assertThat(built.changes("F")).containsOnly(List.of("STAMPS.EDITED has changed"));
  }
}
