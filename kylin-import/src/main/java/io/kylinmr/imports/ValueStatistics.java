package io.kylinmr.imports;

import io.kylinmr.metadata.type.DataType;
import java.math.BigDecimal;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** What one convention makes of one column's values. */
final class ValueStatistics {
  // Room for larger values in files that are appended later.
  private static final int SPARE_DIGITS = 3;
  private static final int DIGITS_THAT_EXCEL_SHOWS = 11;

  private long count;
  private @Nullable Cell firstMisfit;
  private @Nullable Cell firstShortened;
  private int wholeDigits;
  private int scale;
  private boolean hasExponent;
  private boolean hasTime;
  private boolean isDates;

  void add(Cell cell, @Nullable Object value) {
    if (value instanceof BigDecimal number) {
      wholeDigits = Math.max(wholeDigits, number.precision() - number.scale());
      boolean exponent = cell.text().indexOf('E') >= 0 || cell.text().indexOf('e') >= 0;
      scale = Math.max(scale, (exponent ? number.stripTrailingZeros() : number).scale());
      hasExponent |= exponent;
      if (firstShortened == null
          && number.scale() < 0
          && number.precision() - number.scale() > DIGITS_THAT_EXCEL_SHOWS) {
        firstShortened = cell;
      }
      count++;
    } else if (value != null) {
      isDates = true;
      hasTime |= cell.text().indexOf(':') >= 0;
      count++;
    } else if (firstMisfit == null) {
      firstMisfit = cell;
    }
  }

  /** How many values the convention could read. */
  long count() {
    return count;
  }

  Optional<Cell> firstMisfit() {
    return Optional.ofNullable(firstMisfit);
  }

  /** The first whole number that is written as Excel shortens long ones: 1.23457E+15. */
  Optional<Cell> firstShortened() {
    return Optional.ofNullable(
        scale == 0 && wholeDigits <= DataType.MAX_DECIMAL_DIGITS ? firstShortened : null);
  }

  /** The type that holds what was read. */
  DataType type() {
    if (isDates) {
      return DataType.of(hasTime ? DataType.Kind.TIMESTAMP : DataType.Kind.DATE);
    }
    int digits = wholeDigits + scale;
    if (digits > DataType.MAX_DECIMAL_DIGITS) {
      return hasExponent ? DataType.DOUBLE : ColumnInference.TEXT;
    }
    if (scale == 0 && digits <= DataType.DIGITS_IN_A_LONG) {
      return DataType.BIGINT;
    }
    boolean narrow = digits + SPARE_DIGITS <= DataType.DIGITS_IN_A_LONG;
    return DataType.decimal(
        narrow ? DataType.DIGITS_IN_A_LONG : DataType.MAX_DECIMAL_DIGITS, scale);
  }
}
