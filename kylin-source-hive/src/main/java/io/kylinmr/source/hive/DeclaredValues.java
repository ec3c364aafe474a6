package io.kylinmr.source.hive;

import io.kylinmr.hive.Hive;
import io.kylinmr.hive.HiveTable;
import io.kylinmr.hive.HiveTables;
import io.kylinmr.hive.HiveTypes;
import io.kylinmr.hive.files.TableFiles;
import io.kylinmr.metadata.model.ColumnRef;
import io.kylinmr.metadata.table.Column;
import io.kylinmr.metadata.table.Table;
import io.kylinmr.metadata.type.DataType;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Finds the columns that Hive shows otherwise than a cube holds them. */
public final class DeclaredValues {
  private DeclaredValues() {}

  /** For each such column, the SQL of a cube's value, in which #0 stands for the column. */
  public static Map<String, String> of(Hive hive, Table table)
      throws IOException, InterruptedException {
    HiveTable real = new HiveTables(hive).existing(table.name());
    List<TableFiles.Part> parts =
        real.columns().stream().anyMatch(HiveTable.Field::partition)
            ? new TableFiles(hive, hive.configuration(), real).parts()
            : List.of();
    Map<String, String> values = new HashMap<>();
    for (Column column : table.columns()) {
      ColumnRef ref = new ColumnRef("T", column.name(), column.type());
      real.column(column.name())
          .filter(field -> isConverted(column.type(), field) || namesNulls(column, parts))
          .ifPresent(
              field ->
                  values.put(
                      column.name(),
                      ColumnSql.value(ref, field, List.of()).replace(ColumnSql.name(ref), "#0")));
    }
    return values;
  }

  /** A mere change of width is left out, since Hive skips no stripes by a column under a cast. */
  private static boolean isConverted(DataType declared, HiveTable.Field field) {
    return HiveTypes.fromHive(field.type())
        .filter(real -> SourceTables.holdsExactly(declared, real))
        .filter(
            real ->
                real.isText()
                    ? real.kind() == DataType.Kind.CHAR
                    : real.kind() != declared.kind() && !(real.isInteger() && declared.isInteger()))
        .isPresent();
  }

  /** Whether Hive would give the name of a folder in place of NULL. */
  private static boolean namesNulls(Column column, List<TableFiles.Part> parts) {
    return column.type().isText()
        && parts.stream()
            .map(part -> part.values().get(column.name()))
            .anyMatch(value -> value != null && value.nulls());
  }
}
