package io.kylinmr.metadata.model;

import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * How a model's rows are placed in time.
 *
 * @param dateColumns one column, or the year, month and day columns
 * @param dateFormat a Java date pattern; empty where the column holds raw numbers
 */
public record Partitioning(
    List<ColumnRef> dateColumns,
    String dateFormat,
    @Nullable ColumnRef timeColumn,
    String timeFormat) {
  public Partitioning {
    dateColumns = List.copyOf(dateColumns);
  }

  /** The date columns, and then any time column. */
  public List<ColumnRef> columns() {
    return Stream.concat(dateColumns.stream(), Stream.ofNullable(timeColumn)).toList();
  }
}
