package io.kylinmr.cube.expression;

import com.google.common.math.LongMath;
import io.kylinmr.metadata.type.ColumnVector;
import io.kylinmr.metadata.type.DataType;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.stream.LongStream;

/**
 * A vector of integers or decimals. Its unscaled values are worked on as longs, in which {@link
 * #WIDE} marks a number that needs a BigDecimal, and passes through every operation.
 */
final class ExactNumbers {
  static final long WIDE = Long.MIN_VALUE;

  private static final long[] POWERS_OF_TEN =
      LongStream.iterate(1, power -> 10 * power).limit(DataType.DIGITS_IN_A_LONG + 1).toArray();

  private final ColumnVector vector;
  private final long[] low;
  private final long[] high;
  private final long largest;
  private final long smallest;

  ExactNumbers(ColumnVector vector) {
    this.vector = vector;
    low = vector.low();
    high = vector.high();
    DataType type = vector.type();
    largest =
        switch (type.kind()) {
          case TINYINT -> Byte.MAX_VALUE;
          case SMALLINT -> Short.MAX_VALUE;
          case INTEGER -> Integer.MAX_VALUE;
          case DECIMAL -> high.length > 0 ? Long.MAX_VALUE : power(type.precision()) - 1;
          default -> Long.MAX_VALUE;
        };
    smallest = type.isInteger() ? -largest - 1 : -largest;
  }

  static long power(int ofTen) {
    return ofTen < POWERS_OF_TEN.length ? POWERS_OF_TEN[ofTen] : WIDE;
  }

  static long plus(long left, long right) {
    long sum = left + right;
    return left == WIDE || right == WIDE || ((left ^ sum) & (right ^ sum)) < 0 ? WIDE : sum;
  }

  static long times(long left, long right) {
    long product = left * right;
    return left == WIDE || right == WIDE || Math.multiplyHigh(left, right) != product >> 63
        ? WIDE
        : product;
  }

  static long divide(long left, long right, RoundingMode mode) {
    return left == WIDE || right == WIDE ? WIDE : LongMath.divide(left, right, mode);
  }

  int scale() {
    return vector.type().scale();
  }

  long unscaled(int row) {
    return high.length == 0 || high[row] == low[row] >> 63 ? low[row] : WIDE;
  }

  BigDecimal decimal(int row) {
    long sign = high.length == 0 ? low[row] >> 63 : high[row];
    return new BigDecimal(ColumnVector.toBigInteger(sign, low[row]), scale());
  }

  /** Says whether the type holds the value. */
  boolean set(int row, long unscaled) {
    low[row] = unscaled;
    if (high.length > 0) {
      high[row] = unscaled >> 63;
    }
    return unscaled >= smallest && unscaled <= largest;
  }

  /** The same, after rounding half up. */
  boolean set(int row, BigDecimal value) {
    BigDecimal rounded = value.setScale(scale(), RoundingMode.HALF_UP);
    if (high.length == 0) {
      return rounded.unscaledValue().bitLength() < Long.SIZE
          && set(row, rounded.unscaledValue().longValue());
    } else if (rounded.precision() > vector.type().precision()) {
      return false;
    }
    vector.set(row, rounded);
    return true;
  }
}
