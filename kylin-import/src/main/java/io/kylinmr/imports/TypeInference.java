package io.kylinmr.imports;

import io.kylinmr.metadata.table.Column;
import io.kylinmr.metadata.type.DataType;
import java.io.IOException;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.IntStream;

/** One pass over a whole file, to learn its columns' types and how it writes numbers and dates. */
final class TypeInference {
  private final CsvLayout layout;
  private final List<ColumnInference> columns;

  TypeInference(CsvLayout layout) throws IOException {
    this.layout = layout;
    columns = layout.columns().stream().map(name -> new ColumnInference(layout.file())).toList();
    layout.forEachRow(
        cells -> {
          for (int i = 0; i < cells.size(); i++) {
            columns.get(i).add(cells.get(i));
          }
        });
  }

  List<Column> inferColumns(Consumer<String> notes) {
    return IntStream.range(0, columns.size())
        .mapToObj(i -> new Column(layout.columns().get(i), inferType(i, notes)))
        .toList();
  }

  private DataType inferType(int column, Consumer<String> notes) {
    DataType stated = layout.file().options().types().get(layout.columns().get(column));
    if (stated != null) {
      return stated;
    }
    return columns
        .get(column)
        .type(
            (convention, cell) -> settleForInference(column, convention, cell),
            (cell, remark) -> notes.accept(layout.file().describe(cell, remark)));
  }

  private Convention settleForInference(int column, Convention one, Cell doubtful) {
    Convention settled = settle(column, one, doubtful);
    // Between commas, "1,2" is as likely a list as a number.
    if (settled == Convention.DECIMAL_COMMA
        && layout.delimiter() == ','
        && !settled.isChosenBy(layout.file().options())) {
      throw layout.file().error(doubtful, settled.question(layout.file()));
    }
    return settled;
  }

  /** Picks {@code one} or its rival: by the column's other values, else by the other columns. */
  Convention settle(int column, Convention one, Cell doubtful) {
    List<Convention> rivals = List.of(one, one.rival());
    for (Convention convention : rivals) {
      if (convention.isChosenBy(layout.file().options())
          || columns.get(column).favours(convention)) {
        return convention;
      }
    }
    List<Convention> proven =
        rivals.stream()
            .filter(way -> columns.stream().anyMatch(other -> other.proves(way)))
            .toList();
    boolean commaSeparated = one.isForNumbers() && layout.delimiter() == ',';
    // Between commas, 1.234 has a decimal point unless another column gives reason to ask.
    if (commaSeparated && proven.isEmpty() && doubtful.text().indexOf(',') < 0) {
      return Convention.DECIMAL_POINT;
    }
    if (proven.size() != 1 || (commaSeparated && proven.contains(Convention.DECIMAL_COMMA))) {
      throw layout.file().error(doubtful, one.question(layout.file()));
    }
    return proven.get(0);
  }
}
