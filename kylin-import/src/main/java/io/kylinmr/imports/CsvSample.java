package io.kylinmr.imports;

import static java.util.stream.Collectors.counting;
import static java.util.stream.Collectors.groupingBy;

import com.google.common.collect.Iterables;
import io.kylinmr.imports.CsvReader.Dialect;
import io.kylinmr.metadata.error.InvalidInputException;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** A file's first rows, in the dialect that fits them. */
record CsvSample(Dialect dialect, List<CsvRow> rows) {
  private static final int ROWS = 100;
  private static final List<Character> USUAL_DELIMITERS = List.of(',', ';', '\t', '|', '\u0001');

  /**
   * Finds the delimiter that splits the most rows alike. Spaces around fields are kept for now.
   *
   * @param columns the defined columns' names; empty without a definition
   */
  static CsvSample of(SourceFile file, List<String> columns) throws IOException {
    Character given = file.options().delimiter();
    Optional<Character> hint = excelHint(file);
    char delimiter =
        given != null ? given : hint.isPresent() ? hint.get() : delimiter(file, columns);
    CsvSample sample = new CsvSample(new Dialect(delimiter, true), new ArrayList<>());
    read(file, sample.dialect, sample.rows);
    if (hint.isPresent()) {
      sample.rows.remove(0);
    }
    if (sample.rows.isEmpty()) {
      throw file.error(
          file.options().skipLines() == 0
              ? "is empty. Export it again."
              : "is empty below the skipped lines. Skip fewer.");
    }
    return sample;
  }

  /** The delimiter that a first line such as {@code sep=;} names. */
  private static Optional<Character> excelHint(SourceFile file) throws IOException {
    for (char delimiter : USUAL_DELIMITERS) {
      List<CsvRow> rows = attempt(file, delimiter).rows;
      if (!rows.isEmpty() && rows.get(0).fields().equals(List.of("sep=", ""))) {
        return Optional.of(delimiter);
      }
    }
    return Optional.empty();
  }

  private static char delimiter(SourceFile file, List<String> columns) throws IOException {
    List<CsvSample> fits = new ArrayList<>();
    for (char delimiter : USUAL_DELIMITERS) {
      CsvSample sample = attempt(file, delimiter);
      if (sample.usualWidth() > 1 && (columns.size() != 1 || sample.mentions(columns.get(0)))) {
        fits.add(sample);
      }
    }
    Comparator<CsvSample> byFit =
        Comparator.comparingLong(CsvSample::rowsOfUsualWidth)
            .thenComparing(sample -> sample.usualWidth() == columns.size());
    fits.sort(byFit.reversed());
    if (fits.size() > 1 && byFit.compare(fits.get(0), fits.get(1)) == 0) {
      throw file.error(
          fits.get(0).rows.get(0).line(),
          "either %s or %s could separate the fields. To say which, %s."
              .formatted(
                  spell(fits.get(0).dialect.delimiter()),
                  spell(fits.get(1).dialect.delimiter()),
                  file.advise(Remedy.DELIMITER)));
    }
    return fits.isEmpty() ? ',' : fits.get(0).dialect.delimiter();
  }

  private static CsvSample attempt(SourceFile file, char delimiter) throws IOException {
    CsvSample sample = new CsvSample(new Dialect(delimiter, true), new ArrayList<>());
    try {
      read(file, sample.dialect, sample.rows);
      return sample;
    } catch (CsvReader.TooManyEmptyRows e) {
      throw e;
    } catch (InvalidInputException e) {
      // A wrong delimiter trips over quotes. A real fault comes up again with the chosen one.
      return sample;
    }
  }

  private static void read(SourceFile file, Dialect dialect, List<CsvRow> rows) throws IOException {
    try (CsvReader reader = new CsvReader(file, dialect)) {
      for (CsvRow row = reader.next(); row != null; row = reader.next()) {
        rows.add(row);
        if (rows.size() == ROWS
            || (rows.size() > 2 && reader.characters() > CsvReader.MAX_ROW_CHARACTERS)) {
          return;
        }
      }
    }
  }

  static String spell(char delimiter) {
    return delimiter == '\t' ? "tab" : "'" + delimiter + "'";
  }

  /** The commonest number of fields; of several, the largest. */
  int usualWidth() {
    return rows.stream().collect(groupingBy(CsvRow::width, counting())).entrySet().stream()
        .max(Map.Entry.<Integer, Long>comparingByValue().thenComparing(Map.Entry.comparingByKey()))
        .map(Map.Entry::getKey)
        .orElse(0);
  }

  private long rowsOfUsualWidth() {
    int usual = usualWidth();
    return rows.stream().filter(row -> row.width() == usual).count();
  }

  private boolean mentions(String column) {
    return rows.stream().anyMatch(row -> row.asNames().contains(column));
  }

  /**
   * The rows from the first one that is no title. A title fills at most half of the columns, or
   * fewer than all if an empty line sets it off from a full row of words.
   */
  List<CsvRow> belowTitles() {
    int usual = usualWidth();
    long full =
        rows.stream()
            .filter(row -> row.width() == usual)
            .mapToLong(CsvRow::filledFields)
            .max()
            .orElse(0);
    if (full == 0) {
      return rows;
    }
    int firstFull = Iterables.indexOf(rows, row -> row.filledFields() >= full);
    if (followsEmptyLine(firstFull) && !rows.get(firstFull).hasTypedValue()) {
      return rows.subList(firstFull, rows.size());
    }
    return rows.stream().dropWhile(row -> 2 * row.filledFields() <= full).toList();
  }

  private boolean followsEmptyLine(int index) {
    return index > 0 && rows.get(index).line() > rows.get(index - 1).lastLine() + 1;
  }

  /** Whether the titles could as well be the first values of one column, as in tags, a;b, c;d. */
  boolean mayBeOneColumn() {
    List<CsvRow> below = belowTitles();
    List<CsvRow> titles = rows.subList(0, rows.size() - below.size());
    return !titles.isEmpty()
        && !followsEmptyLine(titles.size())
        && titles.stream().allMatch(row -> row.width() == 1 && !row.fields().get(0).startsWith("#"))
        && below.stream().noneMatch(CsvRow::hasTypedValue);
  }
}
