package io.kylinmr.source.hive;

import io.kylinmr.hive.Hive;
import io.kylinmr.hive.HiveTable;
import io.kylinmr.hive.HiveTypes;
import io.kylinmr.hive.files.FileCheck;
import io.kylinmr.hive.files.TableFiles;
import io.kylinmr.metadata.model.ColumnRef;
import io.kylinmr.metadata.table.Column;
import io.kylinmr.metadata.table.Table;
import io.kylinmr.metadata.type.DataType;
import io.kylinmr.source.hive.sql.ColumnSql;
import io.kylinmr.source.hive.sql.SourceTables;
import io.kylinmr.spi.source.SourceQueries;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Push-down to Hive, which sees the tables as a build does. */
public record HiveQueries(Hive hive) implements SourceQueries {
  @Override
  public List<List<@Nullable String>> run(String hiveSql, int maxRows)
      throws IOException, InterruptedException {
    return FileCheck.select(hive, hiveSql, maxRows).rows();
  }

  @Override
  public Map<String, String> conversions(Table table) throws IOException, InterruptedException {
    HiveTable real = hive.existing(table.name());
    List<TableFiles.Part> parts =
        real.partitionColumns().isEmpty() ? List.of() : TableFiles.of(hive, real).parts();
    Map<String, String> values = new HashMap<>();
    for (Column column : table.columns()) {
      ColumnRef ref = new ColumnRef("T", column.name(), column.type());
      HiveTable.Field field = real.column(column.name()).orElse(null);
      if (field != null && (isConverted(column.type(), field) || namesNulls(column, parts))) {
        values.put(
            column.name(),
            ColumnSql.value(ref, field, List.of()).replace(ColumnSql.name(ref), "#0"));
      }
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
