package io.kylinmr.source.hive;

import static io.kylinmr.metadata.model.Join.Kind.LOOKUP;
import static io.kylinmr.metadata.model.Join.Type.INNER;
import static io.kylinmr.metadata.model.Join.Type.LEFT;
import static io.kylinmr.source.hive.Fixtures.HIVE;
import static io.kylinmr.source.hive.Fixtures.SOURCE;
import static io.kylinmr.source.hive.Fixtures.declared;
import static io.kylinmr.source.hive.Fixtures.described;
import static io.kylinmr.source.hive.Fixtures.flat;
import static io.kylinmr.source.hive.Fixtures.folder;
import static io.kylinmr.source.hive.Fixtures.join;
import static io.kylinmr.source.hive.Fixtures.lookupRows;
import static io.kylinmr.source.hive.Fixtures.model;
import static io.kylinmr.source.hive.Fixtures.ref;
import static io.kylinmr.source.hive.Fixtures.refs;
import static io.kylinmr.source.hive.Fixtures.row;
import static io.kylinmr.source.hive.Fixtures.rows;
import static io.kylinmr.source.hive.Fixtures.textTable;
import static io.kylinmr.source.hive.Fixtures.with;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.kylinmr.metadata.error.InvalidInputException;
import io.kylinmr.metadata.model.Model;
import io.kylinmr.metadata.table.Table;
import io.kylinmr.metadata.type.DataType;
import io.kylinmr.source.hive.Fixtures.Report;
import io.kylinmr.source.hive.sql.SourceTables;
import io.kylinmr.spi.source.FlatTable;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class HiveSourceTest {
  private static final String DATABASE = "kylin.source.hive.database-for-flat-table";

  private static Table sales;

  @BeforeAll
  static void createTable() throws Exception {
    HIVE.run("CREATE DATABASE src");
    sales = textTable("src.sales", "id int, price double", List.of(row(1, 0.5), row(2, 1.5)));
  }

  @Test
  void aSecondAttemptReplacesTheFirstAndDropLeavesNothing() throws Exception {
    Table shops = textTable("src.shops", "id int", List.of(row(1)));
    Model model = model(sales, "", join(INNER, LOOKUP, "S", shops, ref("F", sales, "ID")));
    FlatTable table = with(flat(model, refs("F", sales)), DATABASE, "work");
    Report first = new Report();
    SOURCE.createFlatTable(table, first);
    assertThat(first.info).containsKey("flat_table");
    assertThat(first.log).singleElement().asString().contains("`src`.`shops`");

    Files.writeString(folder(shops.name()).resolve("more"), "2\n");
    assertThat(SOURCE.createFlatTable(table, new Report()).droppedByJoin()).containsEntry("S", 0L);
    assertThat(rows(table)).containsExactly(row(1L, 0.5), row(2L, 1.5));

    Path database = folder(new WorkTables(HIVE, "ours", table).flat()).getParent();
    SOURCE.drop(table.id(), table.settings());
    SOURCE.drop(table.id(), table.settings());
    assertThat(HIVE.tables("work")).isEmpty();
    assertThat(database).isEmptyDirectory();
  }

  @Test
  void onlyManySmallFilesAreRedistributedAndAKeptTableStays() throws Exception {
    FlatTable table = flat(model(sales, ""), refs("F", sales));
    SOURCE.createFlatTable(table, new Report());
    Report few = new Report();
    SOURCE.redistribute(table, few);
    assertThat(few.skipped).isTrue();

    WorkTables work = new WorkTables(HIVE, "ours", table);
    Path file = folder(work.flat()).resolve("000000_0");
    for (int copy = 1; copy < 40; copy++) {
      Files.copy(file, file.resolveSibling("copy" + copy));
    }
    List<List<Object>> before = Fixtures.flatRows(table);
    Report many = new Report();
    SOURCE.redistribute(table, many);
    assertThat(many.info).containsEntry("files_before", 40).containsEntry("files_after", 1);
    Files.delete(file);
    assertThat(Fixtures.flatRows(table)).hasSize(80).containsExactlyInAnyOrderElementsOf(before);

    SOURCE.drop(table.id(), with(table, "kylin.source.hive.keep-flat-table", "true").settings());
    assertThat(HIVE.tables("default")).contains(work.flat()).doesNotContain(work.even());
  }

  @Test
  void lookupsThatHCatalogWouldMisreadAreCopiedFirst() throws Exception {
    HIVE.run(
        "CREATE VIEW src.cheap AS SELECT DISTINCT id, 'cheap' AS kind FROM src.sales WHERE price < 1");
    Table view = described("src.cheap");
    Table headed =
        textTable("src.headed", "id int, name string", List.of(row("id", "name"), row(1, "one")));
    HIVE.run("ALTER TABLE src.headed SET TBLPROPERTIES ('skip.header.line.count'='1')");
    FlatTable table =
        flat(
            model(
                sales,
                "",
                join(LEFT, LOOKUP, "V", view, ref("F", sales, "ID")),
                join(LEFT, LOOKUP, "H", headed, ref("F", sales, "ID"))),
            refs("F", sales));
    Report report = new Report();
    SOURCE.materializeLookupViews(table, report);

    assertThat(report.log).filteredOn(line -> line.startsWith("Hive copies")).hasSize(2);
    assertThat(lookupRows(table, view)).containsExactly(row(1L, "cheap"));
    assertThat(lookupRows(table, headed)).containsExactly(row(1L, "one"));
  }

  @Test
  void headerLinesAreNotRows() throws Exception {
    Table csv =
        textTable("src.csv", "id string, name string", List.of(row("id", "name"), row("a", "id")));
    HIVE.run("ALTER TABLE src.csv SET TBLPROPERTIES ('skip.header.line.count'='1')");
    Model model = model(csv, "", join(LEFT, LOOKUP, "L", csv, ref("F", csv, "NAME")));
    FlatTable table = flat(model, List.of(ref("F", csv, "ID"), ref("L", csv, "NAME")));
    SOURCE.createFlatTable(table, new Report());

    assertThat(rows(table)).containsExactly(row("a", null));
  }

  @Test
  void plainLookupsNeedNoCopy() throws Exception {
    Model model = model(sales, "", join(LEFT, LOOKUP, "L", sales, ref("F", sales, "ID")));
    Report report = new Report();
    SOURCE.materializeLookupViews(flat(model, refs("F", sales)), report);

    assertThat(report.skipped).isTrue();
  }

  @Test
  void aMissingTableIsNamed() {
    assertRefused(declared("nowhere.sales", "ID int"), "", "Hive has no table NOWHERE.SALES");
  }

  @Test
  void missingColumnsAndLossyTypesAreNamedTogether() {
    assertRefused(
        declared("src.sales", "ID int", "PRICE decimal(19,4)", "TAX double"),
        "",
        "Column PRICE of SRC.SALES is double in Hive, which its declared type decimal(19,4) cannot",
        "SRC.SALES has no column TAX");
  }

  @Test
  void theFilterIsCheckedAgainAtBuildTime() {
    assertRefused(sales, "id IN (SELECT id FROM src.sales)", "subquery");
  }

  @Test
  void aSettingCannotAddSql() {
    FlatTable table = with(flat(model(sales, ""), refs("F", sales)), DATABASE, "a`; DROP TABLE b");

    assertThatThrownBy(() -> SOURCE.createFlatTable(table, new Report()))
        .isInstanceOf(InvalidInputException.class)
        .hasMessageContaining(DATABASE);
  }

  @Test
  void namesThatMeanSomethingToSqlOrAShellStayNames() throws Exception {
    Table odd = textTable("src.odd", "`select` int, `a b$(c)` string", List.of(row(1, "x")));
    FlatTable table = flat(model(odd, "`a b$(c)` <> '$(exit 1)'"), refs("F", odd));
    SOURCE.createFlatTable(table, new Report());

    assertThat(rows(table)).containsExactly(row(1L, "x"));
  }

  @ParameterizedTest(name = "{0} holds {1}: {2}")
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          bigint        | int           | true
          int           | bigint        | false
          int           | decimal(9,0)  | true
          int           | decimal(10,0) | false
          bigint        | decimal(5,1)  | false
          double        | int           | true
          double        | bigint        | false
          float         | int           | false
          float         | double        | false
          double        | decimal(5,1)  | false
          decimal(19,0) | bigint        | true
          decimal(19,4) | bigint        | false
          decimal(19,4) | decimal(12,6) | false
          decimal(19,4) | decimal(18,2) | false
          date          | timestamp     | false
          date          | string        | false
          varchar(1)    | string        | true
          string        | binary        | false
          """)
  void aDeclaredTypeMustHoldEveryValueOfTheRealOne(String declared, String real, boolean holds) {
    assertThat(SourceTables.holdsExactly(DataType.parse(declared), DataType.parse(real)))
        .isEqualTo(holds);
  }

  private static void assertRefused(Table fact, String filter, String... messages) {
    FlatTable table = flat(model(fact, filter), refs("F", fact));
    assertThatThrownBy(() -> SOURCE.createFlatTable(table, new Report()))
        .isInstanceOf(InvalidInputException.class)
        .hasMessageContainingAll(messages);
  }
}
