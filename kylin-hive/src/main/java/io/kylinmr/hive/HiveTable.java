package io.kylinmr.hive;

import io.kylinmr.metadata.table.TableName;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * A table or view as the metastore has it.
 *
 * @param columns in order, with the partition columns last
 * @param location the folder of its files, as a Hadoop path; empty for a view
 * @param properties its TBLPROPERTIES
 */
public record HiveTable(
    TableName name,
    List<Field> columns,
    boolean view,
    String location,
    Map<String, String> properties) {

  /**
   * A column.
   *
   * @param name in upper case
   * @param type as Hive spells it, such as {@code decimal(10,2)} or {@code array<int>}
   */
  public record Field(String name, String type, boolean partition) {}

  public HiveTable {
    columns = List.copyOf(columns);
    properties = Map.copyOf(properties);
  }

  /** Whether its files have header or footer lines that are not rows. */
  public boolean skipsLines() {
    return properties.containsKey("skip.header.line.count")
        || properties.containsKey("skip.footer.line.count");
  }

  public Optional<Field> column(String columnName) {
    return columns.stream().filter(field -> field.name().equalsIgnoreCase(columnName)).findFirst();
  }
}
