package io.kylinmr.source.hive.imports;

import com.google.common.io.MoreFiles;
import io.kylinmr.metadata.error.ConflictException;
import io.kylinmr.metadata.error.InvalidInputException;
import io.kylinmr.metadata.store.Disk;
import io.kylinmr.metadata.table.Column;
import io.kylinmr.metadata.table.TableName;
import io.kylinmr.source.hive.Hive;
import io.kylinmr.source.hive.HiveSql;
import io.kylinmr.source.hive.HiveTable;
import java.io.IOException;
import java.nio.file.Files;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The Hive tables that imports have created, and the only ones that they may change.
 *
 * <p>Hive cannot swap two tables, so T is replaced in steps: T_IMPORT_* is filled, T becomes
 * T_REPLACED_*, and T_IMPORT_* becomes T. Meanwhile an empty local file has T's name, so that a
 * server that is killed on the way knows at its next start which table to put right.
 */
final class ImportedTables {
  /** Holds the table's own name, so that a copy made with CREATE TABLE LIKE is not ours. */
  private static final String TAG = "kylinmr.imported.v1";

  private static final String NEXT = "_IMPORT_";
  private static final String PREVIOUS = "_REPLACED_";
  private static final Logger LOG = LoggerFactory.getLogger(ImportedTables.class);

  private final Hive hive;
  private final java.nio.file.Path unfinished;

  ImportedTables(Hive hive, java.nio.file.Path unfinished) {
    this.hive = hive;
    this.unfinished = unfinished;
  }

  /** Empty if there is no such table. One that is not ours is refused. */
  Optional<HiveTable> find(TableName name, ImportOptions.Wording wording)
      throws IOException, InterruptedException {
    // The server that was killed may have been another one.
    settle(name);
    return describe(name, wording);
  }

  private Optional<HiveTable> describe(TableName name, ImportOptions.Wording wording)
      throws IOException, InterruptedException {
    Optional<HiveTable> table = hive.describe(name);
    if (table.isPresent() && !isMadeFor(name, table.get())) {
      throw new ConflictException(
          "%s was not created by import, so import will not change it. For another table, %s."
              .formatted(name, Remedy.TABLE.in(wording)));
    }
    return table;
  }

  private static boolean isMadeFor(TableName name, HiveTable table) {
    return name.toString().equals(table.properties().get(TAG));
  }

  boolean hasRows(TableName name) throws IOException, InterruptedException {
    return !hive.run("SELECT 1 FROM " + HiveSql.table(name) + " LIMIT 1").rows().isEmpty();
  }

  /**
   * Adds files to a table that {@link #find} gave, unless it has been dropped or replaced since.
   */
  void append(HiveTable table, List<Path> staged) throws IOException, InterruptedException {
    add(
        hive.describe(table.name())
            .filter(now -> now.location().equals(table.location()))
            .orElseThrow(() -> changedMeanwhile(table.name())),
        staged);
  }

  private static ConflictException changedMeanwhile(TableName name) {
    return new ConflictException(
        "Someone else changed %s during this import, so nothing was imported. Check the table, and import again."
            .formatted(name));
  }

  /** Moves ORC files into a table, each in one rename. If one fails, none stays. */
  private void add(HiveTable table, List<Path> staged) throws IOException {
    Path folder = new Path(table.location());
    FileSystem files = staged.get(0).getFileSystem(hive.configuration());
    try {
      for (Path file : staged) {
        if (!files.mkdirs(folder) || !files.rename(file, new Path(folder, file.getName()))) {
          throw new IOException("Cannot move " + file + " into " + folder);
        }
      }
    } catch (IOException e) {
      for (Path file : staged) {
        files.delete(new Path(folder, file.getName()), false);
      }
      throw e;
    }
  }

  /**
   * Fills a table under another name, and then gives it the place of any present one.
   *
   * @param discardRows whether that one may have rows, as it can if another server was quicker
   */
  void put(
      TableName name,
      List<Column> columns,
      List<Path> staged,
      boolean discardRows,
      ImportOptions.Wording wording)
      throws IOException, InterruptedException {
    TableName next = sibling(name, NEXT);
    hive.run(HiveSql.createDatabase(name.database()));
    Files.createDirectories(unfinished);
    Files.write(markOf(name), new byte[0]);
    Disk.syncWithParents(unfinished);
    try {
      hive.run(HiveSql.createOrcTable(next, columns, Map.of(TAG, name.toString())));
      add(hive.describe(next).orElseThrow(() -> changedMeanwhile(name)), staged);
      if (describe(name, wording).isPresent()) {
        if (!discardRows && hasRows(name)) {
          throw changedMeanwhile(name);
        }
        rename(name, sibling(name, PREVIOUS));
      }
      rename(next, name);
    } finally {
      settleIfPossible(name);
    }
  }

  void recover() throws IOException {
    if (!Files.isDirectory(unfinished)) {
      return;
    }
    try {
      for (java.nio.file.Path mark : MoreFiles.listFiles(unfinished)) {
        String name = mark.getFileName().toString();
        if (name.matches("\\w+\\.\\w+")) {
          settleIfPossible(TableName.parse(name));
        }
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  private void settleIfPossible(TableName name) throws InterruptedException {
    try {
      settle(name);
    } catch (IOException | InvalidInputException e) {
      LOG.warn("Cannot clear up after an import into {}. The next start or import will.", name, e);
    }
  }

  /**
   * Brings the old table back if its name is free, and drops it only if an import has replaced it.
   * It goes by what exists, since a statement that failed or was interrupted may have taken effect.
   */
  private void settle(TableName name) throws IOException, InterruptedException {
    Pattern siblings =
        Pattern.compile("%s(?:%s|(%s))[0-9A-F]{16}".formatted(name.name(), NEXT, PREVIOUS));
    for (TableName other : hive.tables(name.database())) {
      Matcher role = siblings.matcher(other.name());
      if (role.matches()
          && hive.describe(other).filter(table -> isMadeFor(name, table)).isPresent()) {
        Optional<HiveTable> present = hive.describe(name);
        if (role.group(1) == null || present.filter(table -> isMadeFor(name, table)).isPresent()) {
          hive.run(HiveSql.dropTable(other));
        } else if (present.isEmpty()) {
          rename(other, name);
        } else {
          LOG.warn("{} keeps the rows of {}, whose name another table has taken.", other, name);
        }
      }
    }
    Files.deleteIfExists(markOf(name));
  }

  private java.nio.file.Path markOf(TableName name) {
    return unfinished.resolve(name.toString());
  }

  private static TableName sibling(TableName name, String role) {
    return new TableName(
        name.database(),
        "%s%s%016X".formatted(name.name(), role, UUID.randomUUID().getLeastSignificantBits()));
  }

  private void rename(TableName from, TableName to) throws IOException, InterruptedException {
    hive.run("ALTER TABLE " + HiveSql.table(from) + " RENAME TO " + HiveSql.table(to));
  }
}
