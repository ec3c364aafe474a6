package io.kylinmr.spi.imports;

import io.kylinmr.metadata.table.Table;
import io.kylinmr.metadata.table.TableName;
import java.io.IOException;
import java.util.List;
import java.util.Optional;

/** Loads CSV and Parquet files into the source's tables. Several threads may call it at once. */
public interface Importer {
  /** What to do with a table that has rows. Each mode creates a table that is missing. */
  enum Mode {
    /** Refuse it. */
    CREATE,
    APPEND,
    REPLACE,
    /** Replace the rows in the range of dates that the options give. */
    REPLACE_RANGE
  }

  /**
   * What an import did with one file.
   *
   * @param table the definition, if there was one; else the table's columns as they now are
   * @param rows how many the file held
   * @param notes for the user: what was left out, or taken in one of two ways
   */
  record Result(Table table, long rows, List<String> notes) {
    public Result {
      notes = List.copyOf(notes);
    }
  }

  /** Refuses wrong options, so that a caller can do so before it receives a large file. */
  void check(ImportOptions options);

  /** The table that a file's name stands for. */
  TableName tableFor(ImportFile file);

  /**
   * Loads all the files into one table, or leaves it as it was.
   *
   * @param files at least one
   * @param definition gives the columns; without one the first file does, unless rows of the table
   *     stay
   * @return a result for each file
   * @throws InvalidInputException if a file is wrong or ambiguous
   * @throws ConflictException if no import made the table, or it does not allow the mode
   */
  List<Result> load(List<ImportFile> files, TableName name, Optional<Table> definition, Mode mode)
      throws IOException, InterruptedException;
}
