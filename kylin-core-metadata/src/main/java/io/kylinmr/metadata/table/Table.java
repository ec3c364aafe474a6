package io.kylinmr.metadata.table;

import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;

/** A source table or view, with its columns in order. */
public record Table(TableName name, List<Column> columns, boolean view) {
  public Table {
    columns = List.copyOf(columns);
  }

  public Optional<Column> column(String columnName) {
    return columns.stream()
        .filter(column -> column.name().equalsIgnoreCase(columnName))
        .findFirst();
  }

  /** Whether data stored under this definition can serve a column as it is declared now. */
  public boolean holds(Column wanted) {
    return column(wanted.name()).filter(own -> wanted.type().subsumes(own.type())).isPresent();
  }

  public Table keeping(Predicate<Column> kept) {
    return new Table(name, columns.stream().filter(kept).toList(), view);
  }
}
