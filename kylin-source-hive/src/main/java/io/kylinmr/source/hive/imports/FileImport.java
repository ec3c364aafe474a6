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
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.locks.Lock;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;

/** Loads CSV files into Hive. Share one instance: it makes imports into one table take turns. */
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
   * What an import did.
   *
   * @param table the definition, if there was one; else the table's columns as they now are
   * @param rows how many the file held
   * @param notes for the user: what in the file was left out, and which columns stayed text
   */
  public record Result(Table table, long rows, List<String> notes) {
    public Result {
      notes = List.copyOf(notes);
    }
  }

  private final Hive hive;
  private final ImportedTables tables;
  private final Striped<Lock> locks = Striped.lock(LOCKS);

  public FileImport(Hive hive) {
    this.hive = hive;
    tables = new ImportedTables(hive);
  }

  /**
   * Loads the whole file or nothing.
   *
   * @param definition gives the columns; without one they are inferred, except for an append
   * @throws InvalidInputException if the file is wrong or ambiguous
   * @throws ConflictException if the table is not ours, or does not allow the mode
   */
  public Result load(ImportFile file, TableName name, Optional<Table> definition, Mode mode)
      throws IOException, InterruptedException {
    Lock lock = locks.get(name);
    lock.lockInterruptibly();
    try {
      Optional<HiveTable> filled = tables.find(name);
      if (filled.isPresent() && (mode == Mode.REPLACE || !tables.hasRows(name))) {
        filled = Optional.empty();
      }
      Optional<Table> known =
          filled.isPresent()
              ? Optional.of(checkAppend(filled.get(), definition, mode))
              : definition;
      CsvTable csv = new CsvTable(file, known.map(Table::columns).orElse(List.of()));
      long rows = store(csv, name, filled);
      return new Result(known.orElse(new Table(name, csv.columns(), false)), rows, csv.notes());
    } finally {
      lock.unlock();
    }
  }

  /** Returns the columns that the new rows must have. */
  private Table checkAppend(HiveTable table, Optional<Table> definition, Mode mode)
      throws IOException, InterruptedException {
    if (mode != Mode.APPEND) {
      throw new ConflictException(
          "%s already has rows. Pass --append to add to them, or --replace to discard them."
              .formatted(table.name()));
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
          "Cannot append to %s: Hive has the columns (%s), but the definition has (%s). Import all its files again, the first with --replace."
              .formatted(table.name(), spell(table.columns()), spell(fields)));
    }
    return wanted;
  }

  private static String spell(List<HiveTable.Field> fields) {
    return fields.stream().map(field -> field.name() + " " + field.type()).collect(joining(", "));
  }

  private long store(CsvTable csv, TableName name, Optional<HiveTable> appendTo)
      throws IOException, InterruptedException {
    Configuration conf = hive.configuration();
    Path staged =
        new Path(conf.get("hive.exec.scratchdir") + "-import", UUID.randomUUID() + ".orc");
    try {
      long rows;
      try (OrcOutput orc = new OrcOutput(staged, csv.columns(), conf)) {
        rows = csv.copyTo(orc::add);
      }
      if (appendTo.isPresent()) {
        tables.add(appendTo.get(), staged);
      } else {
        tables.put(name, csv.columns(), staged);
      }
      return rows;
    } finally {
      staged.getFileSystem(conf).delete(staged, false);
    }
  }
}
