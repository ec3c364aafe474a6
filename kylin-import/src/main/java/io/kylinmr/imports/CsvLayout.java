package io.kylinmr.imports;

import io.kylinmr.imports.CsvReader.Dialect;
import io.kylinmr.metadata.error.InvalidInputException;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;

/** Finds the table within a CSV file, and gives its rows with one cell for each column. */
final class CsvLayout {
  /** Takes one row after another. */
  interface Visitor {
    void visit(List<Cell> cells) throws IOException;
  }

  private final SourceFile file;
  private final CsvHeader header;
  private final Dialect dialect;
  private final int usedWidth;
  private final int usualWidth;
  private final List<String> notes = new ArrayList<>();
  private long emptyRows;

  /** {@code columns} are the defined columns' names, or empty to take them from the header. */
  CsvLayout(SourceFile file, List<String> columns) throws IOException {
    CsvSample sample = CsvSample.of(file, columns);
    this.file = file;
    header =
        columns.isEmpty()
            ? CsvHeader.naming(file, sample)
            : CsvHeader.matching(file, sample, columns);
    dialect = new Dialect(sample.dialect().delimiter(), isPadded(file, sample, header.first()));
    usedWidth =
        Math.max(
            Collections.max(header.fields()) + 1,
            header.present() ? header.first().usedWidth() : 0);
    usualWidth = sample.usualWidth();
    if (!header.first().equals(sample.rows().get(0))) {
      notes.add(
          "%s: skipped the title above line %d.".formatted(file.name(), header.first().line()));
    }
    if (!header.unusedNames().isEmpty()) {
      notes.add(
          "%s: left out %s, which the table does not have."
              .formatted(file.name(), String.join(", ", header.unusedNames())));
    }
  }

  /** Spaces belong to the text, unless the first row shows a habit of one after each delimiter. */
  private static boolean isPadded(SourceFile file, CsvSample sample, CsvRow first)
      throws IOException {
    try (CsvReader reader = new CsvReader(file, new Dialect(sample.dialect().delimiter(), false))) {
      CsvRow row = reader.next();
      while (row != null && row.line() < first.line()) {
        row = reader.next();
      }
      if (row == null || row.usedWidth() < 2) {
        return false;
      }
      // Spaces inside quotes survive both readings, and are no habit.
      return !row.equals(first)
          && (row.width() != first.width()
              || row.fields().subList(1, row.usedWidth()).stream()
                  .allMatch(field -> field.startsWith(" ")));
    }
  }

  SourceFile file() {
    return file;
  }

  List<String> columns() {
    return header.columns();
  }

  boolean hasHeader() {
    return header.present();
  }

  char delimiter() {
    return dialect.delimiter();
  }

  /** What in the file is not part of the table. */
  List<String> notes() {
    return notes;
  }

  /** How many rows of only empty fields {@link #forEachRow} has passed by. */
  long emptyRows() {
    return emptyRows;
  }

  /** Returns the number of rows. */
  long forEachRow(Visitor visitor) throws IOException {
    long rows = 0;
    long aboveTable = 0;
    long start = header.first().line() + (header.present() ? 1 : 0);
    try (CsvReader reader = new CsvReader(file, dialect)) {
      for (CsvRow row = reader.next(); row != null; row = reader.next()) {
        if (row.line() >= header.first().line()) {
          StrayQuotes.check(file, delimiter(), row);
        }
        if (row.line() >= start) {
          visitor.visit(cells(row));
          rows++;
        } else {
          aboveTable = reader.rowsOfEmptyFields();
        }
      }
      emptyRows = reader.rowsOfEmptyFields() - aboveTable;
    }
    return rows;
  }

  private InvalidInputException wrongWidth(CsvRow row) {
    CsvRow first = header.first();
    return file.error(
        row.line(),
        "found %d fields where %d were expected. Complete or remove the line, put text that holds %s in quotes, or %s for another separator.%s"
            .formatted(
                row.width(),
                usedWidth,
                CsvSample.spell(delimiter()),
                file.advise(Remedy.DELIMITER),
                first.width() < usualWidth
                    ? " If line %d is a title, %s."
                        .formatted(first.line(), file.advise(Remedy.SKIP_LINES))
                    : ""));
  }

  private List<Cell> cells(CsvRow row) {
    // One row that is wider than the rest has shifted fields, even if its last one is blank.
    boolean usual = row.width() == usualWidth || row.width() == header.first().width();
    if (!usual || row.width() < usedWidth || row.usedWidth() > usedWidth) {
      throw wrongWidth(row);
    }
    if (header.present() && usedWidth > 1 && row.fields().equals(header.first().fields())) {
      throw file.error(row.line(), "the header appears again. Remove this line.");
    }
    List<Cell> cells = new ArrayList<>(columns().size());
    for (int i = 0; i < columns().size(); i++) {
      int field = header.fields().get(i);
      cells.add(
          new Cell(row.line(), columns().get(i), row.fields().get(field), row.nulls().get(field)));
    }
    return cells;
  }
}
