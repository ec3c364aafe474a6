package io.kylinmr.imports;

import io.kylinmr.imports.FileOptions.DateOrder;
import java.math.BigDecimal;
import java.time.LocalDateTime;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** A way to write numbers or dates. Each has a rival, and a column must keep to one of the two. */
enum Convention {
  DECIMAL_POINT("a number with a decimal point"),
  DECIMAL_COMMA("a number with a decimal comma"),
  DAY_FIRST("a date with the day first"),
  MONTH_FIRST("a date with the month first");

  private final String description;

  Convention(String description) {
    this.description = description;
  }

  /**
   * The {@link BigDecimal} or {@link LocalDateTime} that the text spells, or null. {@code amount}
   * is {@code Amount.of(text)}, which callers make once for each field.
   */
  @Nullable Object read(String text, Amount amount, @Nullable Integer earliestYear) {
    return switch (this) {
      case DECIMAL_POINT -> Numbers.read(amount, '.');
      case DECIMAL_COMMA -> Numbers.read(amount, ',');
      case DAY_FIRST -> Dates.read(text, DateOrder.DMY, earliestYear);
      case MONTH_FIRST -> Dates.read(text, DateOrder.MDY, earliestYear);
    };
  }

  Convention rival() {
    return switch (this) {
      case DECIMAL_POINT -> DECIMAL_COMMA;
      case DECIMAL_COMMA -> DECIMAL_POINT;
      case DAY_FIRST -> MONTH_FIRST;
      case MONTH_FIRST -> DAY_FIRST;
    };
  }

  /** A quick test, true of most values, that saves reading them twice. */
  boolean agreesWithRivalOn(String text) {
    return isForNumbers()
        ? text.indexOf('.') < 0 && text.indexOf(',') < 0
        : Dates.startsAsIso(text);
  }

  boolean isForNumbers() {
    return this == DECIMAL_POINT || this == DECIMAL_COMMA;
  }

  boolean isChosenBy(FileOptions options) {
    return switch (this) {
      case DECIMAL_POINT -> Objects.equals(options.decimalMark(), '.');
      case DECIMAL_COMMA -> Objects.equals(options.decimalMark(), ',');
      case DAY_FIRST -> options.dateOrder() == DateOrder.DMY;
      case MONTH_FIRST -> options.dateOrder() == DateOrder.MDY;
    };
  }

  String description() {
    return description;
  }

  /** What to say of a value that this and its rival read differently. */
  String question(SourceFile file) {
    return isForNumbers()
        ? "depends on the decimal mark. To say which it is, %s."
            .formatted(file.advise(Remedy.DECIMAL_MARK))
        : "could have the day or the month first. To say which, %s."
            .formatted(file.advise(Remedy.DATE_ORDER));
  }
}
