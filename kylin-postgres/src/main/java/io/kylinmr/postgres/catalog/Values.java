package io.kylinmr.postgres.catalog;

import com.google.common.base.Ascii;
import io.kylinmr.postgres.type.PgException;
import io.kylinmr.postgres.type.PgType;
import io.kylinmr.postgres.type.SqlState;
import java.math.BigDecimal;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The values of catalog queries: null, Boolean, Long, BigDecimal, String and {@link Array}. Text
 * sorts by its code points, as under the collation C.
 */
final class Values {
  private static final int MAX_DIGITS = 1000;

  /** An array of one dimension, a vector or a record. A vector's {@code first} subscript is 0. */
  record Array(List<@Nullable Object> items, int first) implements Comparable<Array> {
    static Array of(Stream<?> items) {
      return new Array(Arrays.asList(items.toArray()), 1);
    }

    /** By this a hash table stays quick even if all its keys collide. */
    @Override
    public int compareTo(Array other) {
      return compare(this, other);
    }
  }

  private Values() {}

  /** For values of one type. NULL is the greatest. */
  static int compare(@Nullable Object left, @Nullable Object right) {
    if (left == null || right == null) {
      return Boolean.compare(left == null, right == null);
    } else if (left instanceof Long number) {
      return number.compareTo((Long) right);
    } else if (left instanceof String text) {
      return compareText(text, (String) right);
    } else if (left instanceof Array array) {
      return Arrays.compare(
          array.items().toArray(),
          ((Array) right).items().toArray(),
          Comparator.nullsLast(Values::compare));
    }
    return left instanceof Boolean flag
        ? flag.compareTo((Boolean) right)
        : ((BigDecimal) left).compareTo((BigDecimal) right);
  }

  private static int compareText(String left, String right) {
    for (int i = 0; i < left.length() && i < right.length(); i++) {
      if (left.charAt(i) != right.charAt(i)) {
        return Integer.compare(left.codePointAt(i), right.codePointAt(i));
      }
    }
    return Integer.compare(left.length(), right.length());
  }

  /** Equal for values, or rows, that compare as equal. */
  static @Nullable Object key(@Nullable Object value) {
    if (value instanceof Object[] row) {
      return Array.of(Stream.of(row).map(Values::key));
    } else if (value instanceof Array array) {
      return key(array.items().toArray());
    }
    return value instanceof BigDecimal number ? number.stripTrailingZeros() : value;
  }

  static BigDecimal decimal(String text) {
    try {
      return bounded(new BigDecimal(Ascii.truncate(text.strip(), MAX_DIGITS, "...")));
    } catch (NumberFormatException e) {
      throw invalid(text, PgType.NUMERIC);
    }
  }

  static BigDecimal bounded(BigDecimal number) {
    if (number.precision() + Math.abs((long) number.scale()) > MAX_DIGITS) {
      throw outOfRange(PgType.NUMERIC);
    }
    return number;
  }

  /** Refuses a number that its integer type cannot hold. */
  static long fit(long number, PgType type) {
    boolean fits =
        switch (type) {
          case INT2 -> number == (short) number;
          case INT4 -> number == (int) number;
          case INT8 -> true;
          default -> number >> Integer.SIZE == 0;
        };
    if (!fits) {
      throw outOfRange(type);
    }
    return number;
  }

  static PgException outOfRange(PgType type) {
    return SqlState.NUMERIC_VALUE_OUT_OF_RANGE.error(
        "A number is out of range for %s. Use a smaller one, or a wider type.", type.sqlName());
  }

  static PgException invalid(String text, PgType type) {
    return SqlState.INVALID_TEXT_REPRESENTATION.error(
        "'%s' is no value of the type %s. Correct it.",
        Ascii.truncate(text, 100, "..."), type.sqlName());
  }
}
