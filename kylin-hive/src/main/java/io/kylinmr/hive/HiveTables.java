package io.kylinmr.hive;

import io.kylinmr.metadata.error.NotFoundException;
import io.kylinmr.metadata.table.Column;
import io.kylinmr.metadata.table.Table;
import io.kylinmr.metadata.table.TableName;
import java.io.IOException;
import java.util.List;
import java.util.Locale;

/** Hive's tables as table definitions. */
public final class HiveTables {
  private final Hive hive;

  public HiveTables(Hive hive) {
    this.hive = hive;
  }

  /** The tables and views of a database, which must exist. */
  public List<TableName> tables(String database) throws IOException, InterruptedException {
    List<String> databases = hive.databases();
    if (!databases.contains(database.toUpperCase(Locale.ROOT))) {
      throw new NotFoundException(
          "Hive has no database %s. It has %s.".formatted(database, String.join(", ", databases)));
    }
    return hive.tables(database);
  }

  public HiveTable existing(TableName name) throws IOException, InterruptedException {
    return hive.describe(name)
        .orElseThrow(
            () ->
                new NotFoundException(
                    "Hive has no table %s. Check the name, or create the table with the import or hive command."
                        .formatted(name)));
  }

  /** Partition columns come last, and columns of types that a cube cannot use are left out. */
  public Table describe(TableName name) throws IOException, InterruptedException {
    HiveTable table = existing(name);
    List<Column> columns =
        table.columns().stream()
            .flatMap(
                field ->
                    HiveTypes.fromHive(field.type()).stream()
                        .map(type -> new Column(field.name(), type)))
            .toList();
    return new Table(name, columns, table.view());
  }
}
