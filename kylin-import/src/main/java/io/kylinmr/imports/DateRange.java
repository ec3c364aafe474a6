package io.kylinmr.imports;

import io.kylinmr.metadata.error.InvalidInputException;
import java.time.LocalDateTime;
import org.jspecify.annotations.Nullable;

/**
 * The rows that an import replaces: from {@code start}, inclusive, to {@code end}, exclusive.
 *
 * @param column null for the table's only date or timestamp column
 */
record DateRange(@Nullable String column, LocalDateTime start, LocalDateTime end) {
  DateRange {
    if (!start.isBefore(end)) {
      throw new InvalidInputException(
          "A range must end after it starts, but this one runs from %s to %s. The end is exclusive."
              .formatted(spell(start), spell(end)));
    }
  }

  boolean contains(LocalDateTime moment) {
    return !moment.isBefore(start) && moment.isBefore(end);
  }

  private static String spell(LocalDateTime moment) {
    return moment.toString().replaceFirst("T00:00$", "").replace('T', ' ');
  }

  @Override
  public String toString() {
    return "[" + spell(start) + ", " + spell(end) + ")";
  }
}
