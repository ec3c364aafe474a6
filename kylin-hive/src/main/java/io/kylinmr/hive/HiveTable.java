package io.kylinmr.hive;

import io.kylinmr.hadoop.site.SiteJars;
import io.kylinmr.metadata.error.InvalidInputException;
import io.kylinmr.metadata.table.Column;
import io.kylinmr.metadata.table.Table;
import io.kylinmr.metadata.table.TableName;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import org.apache.hadoop.hive.metastore.api.FieldSchema;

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

  static HiveTable of(TableName name, org.apache.hadoop.hive.ql.metadata.Table table) {
    // Hive would give no columns, and no error.
    if (!table.isView()
        && table.getCols().isEmpty()
        && table.getSerializationLib() != null
        && SiteJars.lacks(table.getSerializationLib())) {
      throw new InvalidInputException(
          "The SerDe of %s, %s, is missing. %s."
              .formatted(name, table.getSerializationLib(), SiteJars.howToAdd()));
    }
    List<Field> fields = new ArrayList<>();
    table.getCols().forEach(column -> fields.add(field(column, false)));
    table.getPartCols().forEach(column -> fields.add(field(column, true)));
    String location = table.isView() ? "" : table.getDataLocation().toString();
    return new HiveTable(name, fields, table.isView(), location, table.getParameters());
  }

  private static Field field(FieldSchema column, boolean partition) {
    return new Field(column.getName().toUpperCase(Locale.ROOT), column.getType(), partition);
  }

  /** As a table definition, without the columns whose types a cube cannot use. */
  public Table definition() {
    List<Column> usable = new ArrayList<>();
    for (Field field : columns) {
      HiveTypes.fromHive(field.type())
          .ifPresent(type -> usable.add(new Column(field.name(), type)));
    }
    return new Table(name, usable, view);
  }

  /** The columns that its files hold, which are all but the partition columns. */
  public List<Field> storedColumns() {
    return columns.stream().filter(column -> !column.partition()).toList();
  }

  public List<Field> partitionColumns() {
    return columns.stream().filter(Field::partition).toList();
  }

  public boolean isTransactional() {
    return Boolean.parseBoolean(properties.get("transactional"));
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
