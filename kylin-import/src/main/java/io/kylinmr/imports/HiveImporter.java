package io.kylinmr.imports;

import static java.util.stream.Collectors.joining;

import io.kylinmr.hive.Hive;
import io.kylinmr.hive.HiveTable;
import io.kylinmr.hive.HiveTypes;
import io.kylinmr.hive.files.DataFile;
import io.kylinmr.metadata.error.ConflictException;
import io.kylinmr.metadata.error.InvalidInputException;
import io.kylinmr.metadata.table.Table;
import io.kylinmr.metadata.table.TableName;
import io.kylinmr.spi.imports.ImportFile;
import io.kylinmr.spi.imports.ImportOptions;
import io.kylinmr.spi.imports.ImportOptions.Wording;
import io.kylinmr.spi.imports.Importer;
import io.kylinmr.spi.imports.TableCopies;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.apache.hadoop.fs.Path;

/** Loads files into Hive. Share one instance, since it holds the lock of each table. */
public final class HiveImporter implements Importer {

  private final Hive hive;
  private final ImportedTables tables;

  /** {@code unfinished} is a folder of this server's own that outlives it. */
  public HiveImporter(Hive hive, java.nio.file.Path unfinished) {
    this.hive = hive;
    tables = new ImportedTables(hive, unfinished);
  }

  /** Repairs each table that a killed server was replacing. Starts Hive only if there is one. */
  public void recover() throws IOException {
    tables.recover();
  }

  public TableCopies copies() {
    return new HiveTableCopies(hive, tables);
  }

  @Override
  public void check(ImportOptions options) {
    FileOptions.parse(options);
  }

  @Override
  public TableName tableFor(ImportFile file) {
    return SourceFile.of(file).tableName();
  }

  @Override
  public List<Result> load(
      List<ImportFile> given, TableName name, Optional<Table> definition, Mode mode)
      throws IOException, InterruptedException {
    List<SourceFile> files = given.stream().map(SourceFile::of).toList();
    FileOptions options = files.get(0).options();
    if ((mode == Mode.REPLACE_RANGE) == (options.range() == null)) {
      throw new InvalidInputException(
          "To replace a range of dates, %s. No other import takes a range."
              .formatted(Remedy.REPLACE_RANGE.in(options.wording())));
    }
    return tables.locked(
        name,
        () -> {
          Optional<HiveTable> present = tables.find(name, options.wording());
          if (present.isEmpty() && (mode == Mode.APPEND || mode == Mode.REPLACE_RANGE)) {
            // A day's file is seldom named after the table that it was meant for.
            return withNote(
                create(files, name, definition, mode),
                "There was no table %s, so it is new. If the rows are for another, %s."
                    .formatted(name, Remedy.TABLE.in(options.wording())));
          }
          return present.isEmpty() || mode == Mode.REPLACE || !tables.hasRows(name)
              ? create(files, name, definition, mode)
              : change(
                  files,
                  present.get(),
                  checkAppend(present.get(), definition, mode, options.wording()));
        });
  }

  /** Returns the columns that the new rows must have. */
  private Table checkAppend(HiveTable table, Optional<Table> definition, Mode mode, Wording wording)
      throws IOException, InterruptedException {
    if (mode == Mode.CREATE) {
      throw new ConflictException(
          "%s already has rows. To add to them, %s; to discard them, %s."
              .formatted(table.name(), Remedy.APPEND.in(wording), Remedy.REPLACE.in(wording)));
    }
    Table wanted =
        definition.isPresent() ? definition.get() : hive.existing(table.name()).definition();
    List<HiveTable.Field> fields = HiveTypes.fieldsOf(wanted.columns());
    if (!fields.equals(table.columns())) {
      throw new ConflictException(
          "Cannot add rows to %s: Hive has the columns (%s), but the definition has (%s). Import all its files again, and %s for the first."
              .formatted(
                  table.name(), spell(table.columns()), spell(fields), Remedy.REPLACE.in(wording)));
    }
    return wanted;
  }

  private static String spell(List<HiveTable.Field> fields) {
    return fields.stream().map(field -> field.name() + " " + field.type()).collect(joining(", "));
  }

  private List<Result> create(
      List<SourceFile> files, TableName name, Optional<Table> definition, Mode mode)
      throws IOException, InterruptedException {
    try (Staging staging = new Staging(hive.configuration())) {
      List<Result> results = stage(files, name, definition, List.of(), staging);
      tables.put(
          name,
          HiveTypes.fieldsOf(results.get(0).table().columns()),
          staging,
          mode == Mode.REPLACE,
          files.get(0).options().wording());
      return results;
    }
  }

  private List<Result> change(List<SourceFile> files, HiveTable table, Table columns)
      throws IOException, InterruptedException {
    FileOptions options = files.get(0).options();
    DateRange range = options.range();
    try (Staging staging = new Staging(hive.configuration())) {
      List<DataFile> held = tables.filesOf(table);
      // If a file for the range was imported before, all of its rows are about to go.
      List<Result> results =
          stage(
              files, table.name(), Optional.of(columns), range == null ? held : List.of(), staging);
      if (range != null) {
        RangeColumn column = RangeColumn.of(columns, range, options);
        long rows = 0;
        for (DataFile file : held) {
          rows += new RangeDeletion(table, column, staging).from(file);
        }
        results =
            withNote(
                results,
                "%s: discarded the rows whose %s is in %s, of which it had %d."
                    .formatted(table.name(), column.name(), range, rows));
      }
      tables.change(table, held, staging);
      return results;
    }
  }

  private static List<Result> withNote(List<Result> results, String note) {
    Result first = results.get(0);
    List<String> notes = new ArrayList<>(first.notes());
    notes.add(note);
    List<Result> noted = new ArrayList<>(results);
    noted.set(0, new Result(first.table(), first.rows(), notes));
    return noted;
  }

  /** Writes each file as ORC, and refuses one that repeats a {@code held} or an earlier file. */
  private static List<Result> stage(
      List<SourceFile> files,
      TableName name,
      Optional<Table> known,
      List<DataFile> held,
      Staging staging)
      throws IOException {
    DuplicateFiles imported = new DuplicateFiles(name, held, staging.conf());
    List<Result> results = new ArrayList<>();
    for (SourceFile file : files) {
      Optional<Table> given = results.isEmpty() ? known : Optional.of(results.get(0).table());
      FileTable source = FileFormat.open(file, given.map(Table::columns).orElse(List.of()));
      Table table = given.orElse(new Table(name, source.columns(), false));
      DateRange range = file.options().range();
      RangeColumn column = range == null ? null : RangeColumn.of(table, range, file.options());
      Path path = staging.add(DuplicateFiles.nameFor(file));
      long rows;
      try (OrcOutput orc = new OrcOutput(path, source.columns(), staging.conf())) {
        rows =
            source.copyTo(
                row -> {
                  file.stopIfAbandoned();
                  if (column != null) {
                    column.checkNew(row, file);
                  }
                  orc.add(row);
                });
      }
      if (rows > 0) {
        imported.admit(file, path);
      }
      results.add(new Result(table, rows, source.notes()));
    }
    return results;
  }
}
