package io.kylinmr.source.hive.imports;

import io.kylinmr.metadata.table.Column;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** A file as typed rows. */
final class CsvTable {
  /** Takes one row after another. The list is used again for the next. */
  interface Sink {
    void add(List<@Nullable Object> values) throws IOException;
  }

  private final Layout layout;
  private final List<Column> columns;
  private final List<String> notes;
  private @Nullable Survey survey;

  /** {@code defined} are the table's columns, or empty to infer them. */
  CsvTable(ImportFile file, List<Column> defined) throws IOException {
    layout = new Layout(file, defined.stream().map(Column::name).toList());
    notes = new ArrayList<>(layout.notes());
    columns = defined.isEmpty() ? survey().inferColumns(notes::add) : defined;
    // In any other table, a header of unknown names would fail to fit a type.
    boolean allText = columns.stream().allMatch(column -> column.type().isText());
    if (allText && !layout.hasHeader() && file.options().header() == null) {
      notes.add(
          file.name()
              + ": read the first line as data, since it names no column. If it is a header, pass --header.");
    }
  }

  List<Column> columns() {
    return columns;
  }

  List<String> notes() {
    return notes;
  }

  /** Returns the number of rows. After a failure, what the sink took must be thrown away. */
  long copyTo(Sink sink) throws IOException {
    List<ColumnParser> parsers = IntStream.range(0, columns.size()).mapToObj(this::parser).toList();
    List<@Nullable Object> values = new ArrayList<>(Collections.nCopies(columns.size(), null));
    Totals totals = new Totals(columns.size());
    long rows =
        layout.forEachRow(
            cells -> {
              for (int i = 0; i < cells.size(); i++) {
                values.set(i, parsers.get(i).parse(cells.get(i)));
              }
              totals.add(cells, values);
              sink.add(values);
            });
    totals.check(layout.file());
    return rows;
  }

  private ColumnParser parser(int column) {
    return new ColumnParser(
        layout.file(),
        columns.get(column).type(),
        (one, doubtful) -> survey().settle(column, one, doubtful));
  }

  /** With a definition, most files never need this extra pass. */
  private Survey survey() throws IOException {
    if (survey == null) {
      survey = new Survey(layout);
    }
    return survey;
  }
}
