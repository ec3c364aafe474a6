package io.kylinmr.source.hive.imports;

import static java.util.stream.Collectors.joining;

import io.kylinmr.metadata.error.ConflictException;
import io.kylinmr.metadata.error.InvalidInputException;
import io.kylinmr.metadata.table.Column;
import io.kylinmr.metadata.table.TableName;
import io.kylinmr.source.hive.Hive;
import io.kylinmr.source.hive.HiveSql;
import io.kylinmr.source.hive.HiveTable;
import io.kylinmr.source.hive.HiveTypes;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The Hive tables that imports have created, and the only ones that they may change. */
final class ImportedTables {
  /** Holds the table's own name, so that a copy made with CREATE TABLE LIKE is not ours. */
  private static final String TAG = "kylinmr.imported.v1";

  private static final Logger LOG = LoggerFactory.getLogger(ImportedTables.class);

  private final Hive hive;

  ImportedTables(Hive hive) {
    this.hive = hive;
  }

  /** Empty if there is no such table. One that is not ours is refused. */
  Optional<HiveTable> find(TableName name) throws IOException, InterruptedException {
    Optional<HiveTable> table = hive.describe(name);
    if (table.isPresent() && !name.toString().equals(table.get().properties().get(TAG))) {
      throw new ConflictException(
          "%s was not created by import, so import will not change it. Name another with --table."
              .formatted(name));
    }
    return table;
  }

  boolean hasRows(TableName name) throws IOException, InterruptedException {
    return !hive.run("SELECT 1 FROM " + HiveSql.table(name) + " LIMIT 1").rows().isEmpty();
  }

  /** Moves an ORC file into a table, in one rename. */
  void add(HiveTable table, Path file) throws IOException {
    FileSystem files = file.getFileSystem(hive.configuration());
    Path folder = new Path(table.location());
    if (!files.mkdirs(folder) || !files.rename(file, new Path(folder, file.getName()))) {
      throw new IOException("Cannot move " + file + " into " + folder);
    }
  }

  /** Fills a table under another name, and then gives it the place of any present one. */
  void put(TableName name, List<Column> columns, Path file)
      throws IOException, InterruptedException {
    TableName next = sibling(name, "IMPORT");
    TableName previous = sibling(name, "REPLACED");
    hive.run("CREATE DATABASE IF NOT EXISTS " + HiveSql.identifier(name.database()));
    try {
      hive.run(createStatement(next, columns, name));
      add(hive.describe(next).orElseThrow(), file);
      if (find(name).isPresent()) {
        rename(name, previous);
      }
      rename(next, name);
    } finally {
      tidy(name, next, previous);
    }
  }

  /**
   * Goes by what exists, since a statement that failed or was interrupted may have taken effect.
   */
  private void tidy(TableName name, TableName next, TableName previous)
      throws InterruptedException {
    try {
      if (hive.describe(next).isPresent()) {
        if (hive.describe(previous).isPresent()) {
          rename(previous, name);
        }
        drop(next);
      } else if (hive.describe(previous).isPresent()) {
        drop(previous);
      }
    } catch (IOException | InvalidInputException e) {
      LOG.warn("The import into {} may have left {} or {} behind", name, next, previous, e);
    }
  }

  // An external table stays where it is when renamed, and no cluster makes it transactional.
  private static String createStatement(TableName name, List<Column> columns, TableName finalName) {
    return "CREATE EXTERNAL TABLE %s (%s) STORED AS ORC TBLPROPERTIES ('external.table.purge'='true', '%s'=%s)"
        .formatted(
            HiveSql.table(name),
            columns.stream()
                .map(
                    column ->
                        HiveSql.identifier(column.name()) + " " + HiveTypes.toHive(column.type()))
                .collect(joining(", ")),
            TAG,
            HiveSql.literal(finalName.toString()));
  }

  private static TableName sibling(TableName name, String role) {
    String unique = Long.toHexString(UUID.randomUUID().getLeastSignificantBits());
    return new TableName(name.database(), name.name() + "_" + role + "_" + unique);
  }

  private void rename(TableName from, TableName to) throws IOException, InterruptedException {
    hive.run("ALTER TABLE " + HiveSql.table(from) + " RENAME TO " + HiveSql.table(to));
  }

  private void drop(TableName name) throws IOException, InterruptedException {
    hive.run("DROP TABLE " + HiveSql.table(name) + " PURGE");
  }
}
