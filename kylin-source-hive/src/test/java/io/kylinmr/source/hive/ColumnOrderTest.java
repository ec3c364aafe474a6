package io.kylinmr.source.hive;

import static io.kylinmr.source.hive.Fixtures.HIVE;
import static io.kylinmr.source.hive.Fixtures.SOURCE;
import static io.kylinmr.source.hive.Fixtures.described;
import static io.kylinmr.source.hive.Fixtures.flat;
import static io.kylinmr.source.hive.Fixtures.join;
import static io.kylinmr.source.hive.Fixtures.lookupRows;
import static io.kylinmr.source.hive.Fixtures.model;
import static io.kylinmr.source.hive.Fixtures.ref;
import static io.kylinmr.source.hive.Fixtures.row;
import static io.kylinmr.source.hive.Fixtures.rows;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.kylinmr.hive.files.FileCheck;
import io.kylinmr.metadata.error.InvalidInputException;
import io.kylinmr.metadata.model.Join;
import io.kylinmr.metadata.table.Table;
import io.kylinmr.spi.source.FlatTable;
import java.util.List;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** Tables whose columns are no longer where their definitions, or their files, have them. */
class ColumnOrderTest {
  @BeforeAll
  static void createDatabase() throws Exception {
    HIVE.run("CREATE DATABASE column_order");
  }

  /** A table with one row, whose file has the columns ID, UNUSED, NAME and CITY. */
  private static Table written(String name, String format) throws Exception {
    HIVE.runScript(
        """
        CREATE EXTERNAL TABLE %1$s (id string, unused string, name string, city string) STORED AS %2$s;
        INSERT INTO %1$s VALUES ('1', 'unused', 'corner', 'Oslo')
        """
            .formatted(name, format),
        0);
    return described(name).keeping(column -> !column.name().equals("UNUSED"));
  }

  private static void redeclare(Table table, String columns, String format) throws Exception {
    HIVE.runScript(
        "DROP TABLE %1$s; CREATE EXTERNAL TABLE %1$s (%2$s string) STORED AS %3$s"
            .formatted(table.name(), columns.replace(",", " string,"), format),
        0);
  }

  private static FlatTable selfJoin(Table shops) {
    Join self = join(Join.Type.LEFT, Join.Kind.LOOKUP, "S", shops, ref("F", shops, "ID"));
    return flat(model(shops, "", self), List.of(ref("F", shops, "NAME"), ref("S", shops, "CITY")));
  }

  private static void assertReadsTheRow(Table shops) throws Exception {
    FlatTable table = selfJoin(shops);
    SOURCE.createFlatTable(table, new Fixtures.Report());
    SOURCE.materializeLookupViews(table, new Fixtures.Report());
    assertThat(rows(table)).containsExactly(row("corner", "Oslo"));
    assertThat(lookupRows(table, shops)).containsExactly(row("1", "corner", "Oslo"));
  }

  @Test
  void aParquetFilesColumnsAreFoundByName() throws Exception {
    Table shops = written("column_order.parquet_shops", "parquet");
    redeclare(shops, "city, added, name, id", "parquet");
    assertReadsTheRow(shops);
  }

  @Test
  void anOrcFileIsRefusedOnceAColumnHasMovedButNotWhenItIsRenamed() throws Exception {
    Table shops = written("column_order.orc_shops", "orc");
    HIVE.run("CREATE VIEW column_order.names AS SELECT name FROM column_order.orc_shops");
    redeclare(shops, "id, renamed, name, city, added", "orc");
    assertReadsTheRow(shops);

    for (String columns : List.of("city, added, name, id", "id, name, city")) {
      redeclare(shops, columns, "orc");
      FlatTable table = selfJoin(shops);
      assertThat(DirectRows.read(table, 99)).isEmpty();
      List<ThrowingCallable> paths =
          List.of(
              () -> SOURCE.createFlatTable(table, new Fixtures.Report()),
              () -> lookupRows(table, shops),
              () -> FileCheck.select(HIVE, "SELECT * FROM column_order.names", 9));
      for (ThrowingCallable path : paths) {
        assertThatThrownBy(path)
            .isInstanceOf(InvalidInputException.class)
            .hasMessageContaining("has the columns (ID, UNUSED, NAME, CITY), but its table");
      }
    }
  }
}
