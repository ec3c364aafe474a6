package io.kylinmr.imports;

import io.kylinmr.metadata.table.Column;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Delimited text, plain or gzipped, as typed rows. */
final class CsvTable implements FileTable {
  private final SourceFile file;
  private final CsvLayout layout;
  private final List<Column> columns;
  private final List<String> notes;
  private @Nullable TypeInference inference;

  /** {@code defined} are the table's columns, or empty to infer them. */
  CsvTable(SourceFile file, List<Column> defined) throws IOException {
    this.file = file;
    layout = new CsvLayout(file, defined.stream().map(Column::name).toList());
    notes = new ArrayList<>(layout.notes());
    file.checkTypes(layout.columns(), defined);
    columns = defined.isEmpty() ? inference().inferColumns(notes::add) : defined;
    // With a typed column, a header that was taken for data would fail to parse.
    boolean allText = columns.stream().allMatch(column -> column.type().isText());
    if (allText && !layout.hasHeader() && file.options().header() == null) {
      notes.add(
          "%s: read the first line as data, since it names no column. If it is a header, %s."
              .formatted(file.name(), file.advise(Remedy.HEADER)));
    }
  }

  @Override
  public List<Column> columns() {
    return columns;
  }

  @Override
  public List<String> notes() {
    return notes;
  }

  @Override
  public long copyTo(Sink sink) throws IOException {
    List<ColumnParser> parsers = IntStream.range(0, columns.size()).mapToObj(this::parser).toList();
    List<@Nullable Object> values = new ArrayList<>(Collections.nCopies(columns.size(), null));
    TotalRowCheck totals = new TotalRowCheck(file, columns.size());
    long rows =
        layout.forEachRow(
            cells -> {
              for (int i = 0; i < cells.size(); i++) {
                values.set(i, parsers.get(i).parse(cells.get(i)));
              }
              totals.add(cells, values);
              sink.add(values);
            });
    totals.checkLastRow();
    parsers.forEach(parser -> parser.note().ifPresent(notes::add));
    if (layout.emptyRows() > 0) {
      notes.add(
          "%s: skipped %d of its rows, which have only empty fields. If they are rows of NULLs, %s empty."
              .formatted(file.name(), layout.emptyRows(), file.advise(Remedy.NULL_TEXT)));
    }
    return rows;
  }

  private ColumnParser parser(int column) {
    return new ColumnParser(
        file.options(),
        columns.get(column),
        (one, doubtful) -> inference().settle(column, one, doubtful),
        this::describe);
  }

  private String describe(Cell cell, String remark) {

    boolean mayBeName =
        cell.line() == file.options().skipLines() + 1L && Character.isLetter(cell.text().charAt(0));
    return file.describe(
        cell,
        mayBeName
            ? "%s If this line is a header, %s.".formatted(remark, file.advise(Remedy.HEADER))
            : remark);
  }

  /** With a definition, most files never need this extra pass. */
  private TypeInference inference() throws IOException {
    if (inference == null) {
      inference = new TypeInference(layout);
    }
    return inference;
  }
}
