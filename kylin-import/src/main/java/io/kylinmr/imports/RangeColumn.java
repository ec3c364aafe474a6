package io.kylinmr.imports;

import static java.util.stream.Collectors.joining;

import io.kylinmr.imports.FileOptions.DateOrder;
import io.kylinmr.metadata.error.InvalidInputException;
import io.kylinmr.metadata.table.Column;
import io.kylinmr.metadata.table.Table;
import io.kylinmr.metadata.type.DataType.Kind;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * The column that says whether a row is in the range that an import replaces. No model is involved,
 * so it reads dates as imports do, and not by a partition format.
 */
record RangeColumn(int position, String name, DateRange range, FileOptions options) {
  static RangeColumn of(Table table, DateRange range, FileOptions options) {
    String wanted = range.column();
    List<Column> fits =
        table.columns().stream()
            .filter(
                column ->
                    wanted == null
                        ? isTime(column)
                        : Identifiers.of(column.name()).equals(Identifiers.of(wanted)))
            .toList();
    if (fits.size() != 1) {
      throw new InvalidInputException(
          "%s has %s. To say which column the range is of, %s. It has %s."
              .formatted(
                  table.name(),
                  wanted == null ? fits.size() + " date or timestamp columns" : "no " + wanted,
                  Remedy.DATE_COLUMN.in(options.wording()),
                  table.columns().stream().map(Column::name).collect(joining(", "))));
    }
    Column column = fits.get(0);
    if (!isTime(column) && !column.type().isText() && !column.type().isInteger()) {
      throw new InvalidInputException(
          "%s is of type %s, which holds no dates. Name another column."
              .formatted(column.name(), column.type()));
    }
    return new RangeColumn(table.columns().indexOf(column), column.name(), range, options);
  }

  private static boolean isTime(Column column) {
    return column.type().kind() == Kind.DATE || column.type().kind() == Kind.TIMESTAMP;
  }

  /** NULL, and text or a number that is no date, are in no range. */
  boolean isInRange(@Nullable Object value) {
    if (value instanceof LocalDate day) {
      return range.contains(day.atStartOfDay());
    }
    if (value instanceof LocalDateTime moment) {
      return range.contains(moment);
    }
    String text = Dates.withDashes(Objects.toString(value, "").strip());
    DateOrder order = options.dateOrder();
    if (order != null) {
      return isInRange(text, order);
    }
    boolean dayFirst = isInRange(text, DateOrder.DMY);
    if (Dates.startsAsIso(text) || dayFirst == isInRange(text, DateOrder.MDY)) {
      return dayFirst;
    }
    throw new InvalidInputException(
        "%s has the date '%s', and the day or the month could come first. To say which, %s."
            .formatted(name, text, Remedy.DATE_ORDER.in(options.wording())));
  }

  private boolean isInRange(String text, DateOrder order) {
    LocalDateTime moment = Dates.read(text, order, options.earliestYear());
    return moment != null && range.contains(moment);
  }

  /** A new row outside the range would stand beside the old one that it was meant to replace. */
  void checkNew(List<@Nullable Object> row, SourceFile file) {
    Object value = row.get(position);
    if (!isInRange(value)) {
      throw file.error(
          "has a row whose %s is %s, which is not in the range %s. %s"
              .formatted(
                  name,
                  Objects.toString(value, "NULL"),
                  range,
                  value == null
                      ? "No range has such rows, so append them from a file of their own."
                      : "The end is exclusive. Widen the range, or take the row out."));
    }
  }
}
