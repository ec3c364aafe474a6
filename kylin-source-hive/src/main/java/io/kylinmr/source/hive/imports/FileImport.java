package io.kylinmr.source.hive.imports;

import static java.util.stream.Collectors.joining;

import com.google.common.util.concurrent.Striped;
import io.kylinmr.metadata.error.ConflictException;
import io.kylinmr.metadata.table.Table;
import io.kylinmr.metadata.table.TableName;
import io.kylinmr.source.hive.Hive;
import io.kylinmr.source.hive.HiveTable;
import io.kylinmr.source.hive.HiveTables;
import io.kylinmr.source.hive.HiveTypes;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.locks.Lock;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;

/** Loads files into Hive. Share one instance: it makes imports into one table take turns. */
public final class FileImport {
  private static final int LOCKS = 64;

  /** What to do with a table that has rows. Each mode creates a table that is missing. */
  public enum Mode {
    /** Refuse it. */
    CREATE,
    APPEND,
    REPLACE
  }

  /**
   * What an import did with one file.
   *
   * @param table the definition, if there was one; else the table's columns as they now are
   * @param rows how many the file held
   * @param notes for the user: what was left out, or taken in one of two ways
   */
  public record Result(Table table, long rows, List<String> notes) {
    public Result {
      notes = List.copyOf(notes);
    }
  }

  private final Hive hive;
  private final ImportedTables tables;
  private final Striped<Lock> locks = Striped.lock(LOCKS);

  /** {@code unfinished} is a folder of this server's own that outlives it. */
  public FileImport(Hive hive, java.nio.file.Path unfinished) {
    this.hive = hive;
    tables = new ImportedTables(hive, unfinished);
  }

  /** Puts right each table that a killed server was replacing. Without any, Hive is not started. */
  public void recover() throws IOException {
    tables.recover();
  }

  /**
   * Loads all the files into one table, or leaves it as it was.
   *
   * @param files at least one
   * @param definition gives the columns; without one the first file does, except for an append
   * @return a result for each file
   * @throws InvalidInputException if a file is wrong or ambiguous
   * @throws ConflictException if the table is not ours, or does not allow the mode
   */
  public List<Result> load(
      List<ImportFile> files, TableName name, Optional<Table> definition, Mode mode)
      throws IOException, InterruptedException {
    ImportOptions.Wording wording = files.get(0).options().wording();
    Lock lock = locks.get(name);
    lock.lockInterruptibly();
    try {
      Optional<HiveTable> filled = tables.find(name, wording);
      if (filled.isPresent() && (mode == Mode.REPLACE || !tables.hasRows(name))) {
        filled = Optional.empty();
      }
      Optional<Table> known =
          filled.isPresent()
              ? Optional.of(checkAppend(filled.get(), definition, mode, wording))
              : definition;
      return store(files, name, known, filled, mode);
    } finally {
      lock.unlock();
    }
  }

  /** Returns the columns that the new rows must have. */
  private Table checkAppend(
      HiveTable table, Optional<Table> definition, Mode mode, ImportOptions.Wording wording)
      throws IOException, InterruptedException {
    if (mode != Mode.APPEND) {
      throw new ConflictException(
          "%s already has rows. To add to them, %s; to discard them, %s."
              .formatted(table.name(), Remedy.APPEND.in(wording), Remedy.REPLACE.in(wording)));
    }
    Table wanted =
        definition.isPresent() ? definition.get() : new HiveTables(hive).describe(table.name());
    List<HiveTable.Field> fields =
        wanted.columns().stream()
            .map(
                column ->
                    new HiveTable.Field(column.name(), HiveTypes.toHive(column.type()), false))
            .toList();
    if (!fields.equals(table.columns())) {
      throw new ConflictException(
          "Cannot append to %s: Hive has the columns (%s), but the definition has (%s). Import all its files again, and %s for the first."
              .formatted(
                  table.name(), spell(table.columns()), spell(fields), Remedy.REPLACE.in(wording)));
    }
    return wanted;
  }

  private static String spell(List<HiveTable.Field> fields) {
    return fields.stream().map(field -> field.name() + " " + field.type()).collect(joining(", "));
  }

  /** Hive is not changed until every file has been written as ORC. */
  private List<Result> store(
      List<ImportFile> files,
      TableName name,
      Optional<Table> known,
      Optional<HiveTable> appendTo,
      Mode mode)
      throws IOException, InterruptedException {
    Configuration conf = hive.configuration();
    Path folder =
        new Path(conf.get("hive.exec.scratchdir") + "-import", UUID.randomUUID().toString());
    List<Path> staged = new ArrayList<>();
    List<Result> results = new ArrayList<>();
    try {
      for (ImportFile file : files) {
        Optional<Table> table = results.isEmpty() ? known : Optional.of(results.get(0).table());
        FileTable source = FileFormat.open(file, table.map(Table::columns).orElse(List.of()));
        Path path = new Path(folder, UUID.randomUUID() + ".orc");
        try (OrcOutput orc = new OrcOutput(path, source.columns(), conf)) {
          long rows = source.copyTo(orc::add);
          results.add(
              new Result(
                  table.orElse(new Table(name, source.columns(), false)), rows, source.notes()));
        }
        staged.add(path);
      }
      if (appendTo.isPresent()) {
        tables.append(appendTo.get(), staged);
      } else {
        tables.put(
            name,
            results.get(0).table().columns(),
            staged,
            mode == Mode.REPLACE,
            files.get(0).options().wording());
      }
      return results;
    } finally {
      folder.getFileSystem(conf).delete(folder, true);
    }
  }
}
