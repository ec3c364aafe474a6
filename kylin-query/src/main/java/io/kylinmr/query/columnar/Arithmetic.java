package io.kylinmr.query.columnar;

import static io.kylinmr.query.columnar.Vector.NULL;

import com.google.common.math.LongMath;
import io.kylinmr.metadata.type.ColumnVector;
import java.math.RoundingMode;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.sql.SqlKind;

/**
 * The loops of {@link Kernels}. They leave their operands as they are, and throw an {@link
 * ArithmeticException} where they cannot give just what Calcite's code would.
 */
final class Arithmetic {
  /** Up to here, a long is a double exactly. */
  private static final long LARGEST_IN_A_DOUBLE = 1L << 52;

  private Arithmetic() {}

  private static long fit(long result) {
    if (result == NULL) {
      throw new ArithmeticException();
    }
    return result;
  }

  /** Times ten to a power. */
  static long[] shift(long[] values, int digits) {
    if (digits == 0) {
      return values;
    }
    long factor = LongMath.checkedPow(10, digits);
    long[] result = new long[values.length];
    for (int row = 0; row < result.length; row++) {
      result[row] = values[row] == NULL ? NULL : Math.multiplyExact(values[row], factor);
    }
    return result;
  }

  /** The largest code of an exact type. */
  static long largestOf(RelDataType type) {
    return switch (type.getSqlTypeName()) {
      case TINYINT -> Byte.MAX_VALUE;
      case SMALLINT -> Short.MAX_VALUE;
      case INTEGER -> Integer.MAX_VALUE;
      case DECIMAL ->
          type.getPrecision() > NumberCoding.DIGITS
              ? Long.MAX_VALUE
              : LongMath.pow(10, type.getPrecision()) - 1;
      default -> Long.MAX_VALUE;
    };
  }

  static long[] within(long[] values, long largest) {
    for (int row = 0; largest < Long.MAX_VALUE && row < values.length; row++) {
      // That of NULL is negative.
      if (Math.abs(values[row]) > largest) {
        throw new ArithmeticException();
      }
    }
    return values;
  }

  static long[] exact(SqlKind kind, long[] left, long[] right) {
    long[] result = new long[left.length];
    for (int row = 0; row < result.length; row++) {
      long a = left[row];
      long b = right[row];
      if (a == NULL || b == NULL) {
        result[row] = NULL;
      } else if (kind == SqlKind.PLUS || kind == SqlKind.MINUS) {
        result[row] = fit(Math.addExact(a, kind == SqlKind.PLUS ? b : -b));
      } else {
        result[row] = fit(kind == SqlKind.TIMES ? Math.multiplyExact(a, b) : a / b);
      }
    }
    return result;
  }

  /** With so many more digits, of which the last is rounded half up. */
  static long[] quotients(long[] dividends, long[] divisors, int digits) {
    long factor = LongMath.checkedPow(10, digits);
    long[] result = new long[dividends.length];
    for (int row = 0; row < result.length; row++) {
      long a = dividends[row];
      long b = divisors[row];
      result[row] =
          a == NULL || b == NULL
              ? NULL
              : fit(
                  Math.addExact(
                      Math.multiplyExact(a / b, factor),
                      LongMath.divide(Math.multiplyExact(a % b, factor), b, RoundingMode.HALF_UP)));
    }
    return result;
  }

  static long[] toDoubles(long[] values, int scale) {
    double divisor = (double) LongMath.checkedPow(10, scale);
    within(values, scale == 0 ? Long.MAX_VALUE : LARGEST_IN_A_DOUBLE);
    long[] result = new long[values.length];
    for (int row = 0; row < result.length; row++) {
      result[row] =
          values[row] == NULL ? NULL : ColumnVector.sortableBits((double) values[row] / divisor);
    }
    return result;
  }

  static long[] ofDoubles(SqlKind kind, long[] left, long[] right) {
    long[] result = new long[left.length];
    for (int row = 0; row < result.length; row++) {
      double a = ColumnVector.fromSortableBits(left[row]);
      double b = ColumnVector.fromSortableBits(right[row]);
      double value =
          kind == SqlKind.PLUS
              ? a + b
              : kind == SqlKind.MINUS ? a - b : kind == SqlKind.TIMES ? a * b : a / b;
      boolean isNull = left[row] == NULL || right[row] == NULL;
      if (!isNull && !Double.isFinite(value)) {
        throw new ArithmeticException();
      }
      result[row] = isNull ? NULL : ColumnVector.sortableBits(value);
    }
    return result;
  }

  static long[] compare(SqlKind kind, long[] left, long[] right, boolean doubles) {
    // The truth where the left is less, equal and greater, from the lowest bit up.
    int truths =
        switch (kind) {
          case LESS_THAN -> 0b001;
          case LESS_THAN_OR_EQUAL -> 0b011;
          case EQUALS -> 0b010;
          case NOT_EQUALS -> 0b101;
          case GREATER_THAN_OR_EQUAL -> 0b110;
          default -> 0b100;
        };
    long notANumber = ColumnVector.sortableBits(Double.NaN);
    long[] result = new long[left.length];
    for (int row = 0; row < result.length; row++) {
      long a = left[row];
      long b = right[row];
      if (doubles && (a == notANumber || b == notANumber)) {
        throw new ArithmeticException();
      }
      result[row] = a == NULL || b == NULL ? NULL : truths >> (a < b ? 0 : a == b ? 1 : 2) & 1;
    }
    return result;
  }
}
