package io.kylinmr.imports;

import com.google.common.io.MoreFiles;
import com.google.common.util.concurrent.Striped;
import io.kylinmr.hadoop.HadoopFolder;
import io.kylinmr.hive.Hive;
import io.kylinmr.hive.HiveSql;
import io.kylinmr.hive.HiveTable;
import io.kylinmr.hive.files.DataFile;
import io.kylinmr.metadata.error.ConflictException;
import io.kylinmr.metadata.error.InvalidInputException;
import io.kylinmr.metadata.store.Disk;
import io.kylinmr.metadata.table.TableName;
import io.kylinmr.spi.imports.ImportOptions.Wording;
import java.io.IOException;
import java.nio.file.Files;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.locks.Lock;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.hadoop.fs.Path;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The Hive tables that imports have created, and the only ones that they may change.
 *
 * <p>Hive cannot swap two tables, so T is replaced in steps: T_IMPORT_* is filled, T becomes
 * T_REPLACED_*, and T_IMPORT_* becomes T. Meanwhile an empty local file has T's name, so that a
 * server that is killed on the way knows at its next start which table to repair. T is also renamed
 * while some of its files are removed, so that nobody reads a mix of old and new files.
 */
final class ImportedTables {
  /** Holds the table's own name, so that a copy made with CREATE TABLE LIKE is not ours. */
  private static final String TAG = "kylinmr.imported.v1";

  private static final String NAME = "\\w+\\.\\w+";
  private static final String NEXT = "_IMPORT_";
  private static final String PREVIOUS = "_REPLACED_";
  private static final int LOCKS = 64;
  private static final Logger LOG = LoggerFactory.getLogger(ImportedTables.class);

  /** Work on one table. */
  @FunctionalInterface
  interface Work<T> {
    T run() throws IOException, InterruptedException;
  }

  private final Striped<Lock> locks = Striped.lock(LOCKS);
  private final Hive hive;
  private final java.nio.file.Path unfinished;

  ImportedTables(Hive hive, java.nio.file.Path unfinished) {
    this.hive = hive;
    this.unfinished = unfinished;
  }

  <T> T locked(TableName name, Work<T> work) throws IOException, InterruptedException {
    Lock lock = locks.get(name);
    lock.lockInterruptibly();
    try {
      return work.run();
    } finally {
      lock.unlock();
    }
  }

  /** Empty unless the table is ours. */
  Optional<HiveTable> findOwn(TableName name) throws IOException, InterruptedException {
    Optional<HiveTable> table = hive.describe(name);
    if (table.isPresent() && !isMadeFor(name, table.get())) {
      return Optional.empty();
    }
    repair(name);
    return hive.describe(name).filter(found -> isMadeFor(name, found));
  }

  HadoopFolder folderOf(HiveTable table) {
    return new HadoopFolder(hive.configuration(), new Path(table.location()));
  }

  List<DataFile> filesOf(HiveTable table) throws IOException {
    HadoopFolder folder = folderOf(table);
    return DataFile.under(folder.path(), folder.conf());
  }

  /** Empty if there is no such table. One that is not ours is refused. */
  Optional<HiveTable> find(TableName name, Wording wording)
      throws IOException, InterruptedException {
    // The server that was killed may have been another one.
    repair(name);
    return describe(name, wording);
  }

  private Optional<HiveTable> describe(TableName name, Wording wording)
      throws IOException, InterruptedException {
    Optional<HiveTable> table = hive.describe(name);
    if (table.isPresent() && !isMadeFor(name, table.get())) {
      throw new ConflictException(
          "%s was not created by import, so import will not change it. For another table, %s."
              .formatted(name, Remedy.TABLE.in(wording)));
    }
    return table;
  }

  static Optional<TableName> madeFor(HiveTable table) {
    return Optional.ofNullable(table.properties().get(TAG))
        .filter(tag -> tag.matches(NAME))
        .map(TableName::parse);
  }

  private static boolean isMadeFor(TableName name, HiveTable table) {
    return name.toString().equals(table.properties().get(TAG));
  }

  boolean hasRows(TableName name) throws IOException, InterruptedException {
    return !hive.run("SELECT 1 FROM " + HiveSql.table(name) + " LIMIT 1").rows().isEmpty();
  }

  /**
   * Changes the files of a table that {@link #find} gave, unless it has been dropped or replaced.
   *
   * @param seen its files when the change was staged. A change that removes any is refused if they
   *     have changed since
   */
  void change(HiveTable table, List<DataFile> seen, Staging staging)
      throws IOException, InterruptedException {
    TableName name = table.name();
    if (hive.describe(name).filter(now -> now.location().equals(table.location())).isEmpty()) {
      throw changedMeanwhile(name);
    }
    mark(name);
    try {
      if (staging.removes()) {
        rename(name, sibling(name, PREVIOUS));
        if (!Set.copyOf(filesOf(table)).equals(Set.copyOf(seen))) {
          throw changedMeanwhile(name);
        }
      }
      staging.commitTo(folderOf(table));
    } catch (IOException | InterruptedException | RuntimeException e) {
      repairIfPossible(name);
      throw e;
    }
    try {
      repair(name);
    } catch (IOException | InvalidInputException e) {
      throw new IOException(
          "The import into %s is saved, but not yet in place (%s). The next start, backup or import into that table finishes it."
              .formatted(name, e.getMessage()),
          e);
    }
  }

  private static ConflictException changedMeanwhile(TableName name) {
    return new ConflictException(
        "Someone else changed %s during this import, so nothing was imported. Check the table, and import again."
            .formatted(name));
  }

  /**
   * Fills a table under another name, and then gives it the place of any present one.
   *
   * @param discardRows whether to replace a table that has rows, which another server may have just
   *     added
   */
  void put(
      TableName name,
      List<HiveTable.Field> columns,
      Staging staging,
      boolean discardRows,
      Wording wording)
      throws IOException, InterruptedException {
    TableName next = sibling(name, NEXT);
    hive.run(HiveSql.createDatabase(name.database()));
    mark(name);
    try {
      hive.run(HiveSql.createExternalOrcTable(next, columns, Map.of(TAG, name.toString())));
      HadoopFolder folder = folderOf(hive.describe(next).orElseThrow(() -> changedMeanwhile(name)));
      staging.commitTo(folder);
      Staging.finish(folder);
      if (describe(name, wording).isPresent()) {
        if (!discardRows && hasRows(name)) {
          throw changedMeanwhile(name);
        }
        rename(name, sibling(name, PREVIOUS));
      }
      rename(next, name);
    } finally {
      repairIfPossible(name);
    }
  }

  void recover() throws IOException {
    if (!Files.isDirectory(unfinished)) {
      return;
    }
    try {
      for (java.nio.file.Path mark : MoreFiles.listFiles(unfinished)) {
        String name = mark.getFileName().toString();
        if (name.matches(NAME)) {
          repairIfPossible(TableName.parse(name));
        }
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  private void repairIfPossible(TableName name) throws InterruptedException {
    try {
      repair(name);
    } catch (IOException | InvalidInputException e) {
      LOG.warn("Cannot clear up after an import into {}. The next start or import will.", name, e);
    }
  }

  /**
   * Brings the old table back if its name is free, and drops it only if an import has replaced it.
   * It goes by what exists, since a statement that failed or was interrupted may have taken effect.
   */
  private void repair(TableName name) throws IOException, InterruptedException {
    Pattern siblings =
        Pattern.compile("%s(?:%s|(%s))[0-9A-F]{16}".formatted(name.name(), NEXT, PREVIOUS));
    for (TableName other : hive.tables(name.database())) {
      Matcher role = siblings.matcher(other.name());
      Optional<HiveTable> own =
          role.matches()
              ? hive.describe(other).filter(table -> isMadeFor(name, table))
              : Optional.empty();
      if (own.isPresent()) {
        Optional<HiveTable> present = hive.describe(name);
        if (role.group(1) == null || present.filter(table -> isMadeFor(name, table)).isPresent()) {
          hive.drop(other);
        } else if (present.isEmpty()) {
          Staging.finish(folderOf(own.get()));
          rename(other, name);
        } else {
          Staging.finish(folderOf(own.get()));
          LOG.warn("{} keeps the rows of {}, whose name another table has taken.", other, name);
        }
      }
    }
    Optional<HiveTable> repaired = hive.describe(name).filter(table -> isMadeFor(name, table));
    if (repaired.isPresent()) {
      Staging.finish(folderOf(repaired.get()));
    }
    Files.deleteIfExists(markOf(name));
  }

  private void mark(TableName name) throws IOException {
    Files.createDirectories(unfinished);
    Files.write(markOf(name), new byte[0]);
    Disk.syncWithParents(unfinished);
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
