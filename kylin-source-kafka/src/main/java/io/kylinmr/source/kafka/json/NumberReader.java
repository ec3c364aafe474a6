package io.kylinmr.source.kafka.json;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.kylinmr.metadata.type.ColumnVector;
import io.kylinmr.metadata.type.DataType;
import java.math.BigDecimal;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/** Reads numbers into a column. An integer or a decimal is never rounded. */
final class NumberReader {
  private static final long[] POWERS_OF_TEN =
      LongStream.iterate(1, power -> 10 * power).limit(DataType.DIGITS_IN_A_LONG + 1).toArray();
  private static final int DIGITS_IN_A_DOUBLE = 15;
  private static final int MAX_LENGTH = 1000;

  private final ColumnVector out;
  private final DataType type;

  /** The digits that surely fit before the point, both in the type and in a long. */
  private final int safeDigits;

  NumberReader(ColumnVector out) {
    this.out = out;
    type = out.type();
    safeDigits =
        type.isInteger()
            ? type.integerDigits() - 1
            : Math.min(type.integerDigits(), DataType.DIGITS_IN_A_LONG - type.scale());
  }

  /** Says whether the text is a number that fits. */
  boolean read(byte[] text, int start, int end, int row) {
    boolean negative = text[start] == '-';
    int first = negative ? start + 1 : start;
    int point = end;
    long unscaled = 0;
    for (int at = first; at < end; at++) {
      int digit = text[at] - '0';
      if (digit >= 0 && digit <= 9) {
        unscaled = unscaled * 10 + digit;
      } else if (text[at] == '.' && point == end) {
        point = at;
      } else {
        return readAny(text, start, end, row);
      }
    }
    int decimals = Math.max(0, end - point - 1);
    unscaled = negative ? -unscaled : unscaled;
    if (point == first) {
      return readAny(text, start, end, row);
    }
    if (type.kind() == DataType.Kind.DOUBLE && point - first + decimals <= DIGITS_IN_A_DOUBLE) {
      // Both operands are exact, so the quotient is the nearest double.
      out.low()[row] = ColumnVector.sortableBits(unscaled / (double) POWERS_OF_TEN[decimals]);
      return true;
    }
    if (type.isFloatingPoint() || point - first > safeDigits || decimals > type.scale()) {
      return readAny(text, start, end, row);
    }
    out.low()[row] = unscaled * POWERS_OF_TEN[type.scale() - decimals];
    if (out.high().length > 0) {
      out.high()[row] = out.low()[row] >> 63;
    }
    return true;
  }

  private boolean readAny(byte[] text, int start, int end, int row) {
    BigDecimal number = parse(text, start, end);
    if (number == null) {
      return false;
    }
    if (type.isFloatingPoint()) {
      String digits = number.toString();
      double value =
          type.kind() == DataType.Kind.FLOAT
              ? Float.parseFloat(digits)
              : Double.parseDouble(digits);
      out.set(row, value);
      return Double.isFinite(value);
    }
    if (!fits(number, type.integerDigits(), type.scale())) {
      return false;
    }
    out.set(row, number);
    return !type.isInteger() || number.toBigInteger().bitLength() < bitsOf(type);
  }

  private static int bitsOf(DataType integer) {
    return switch (integer.kind()) {
      case TINYINT -> Byte.SIZE;
      case SMALLINT -> Short.SIZE;
      case INTEGER -> Integer.SIZE;
      default -> Long.SIZE;
    };
  }

  /** Ask this before any arithmetic, which 1e999999999 would keep busy. */
  static boolean fits(BigDecimal number, int integerDigits, int scale) {
    return number.signum() == 0
        || (number.scale() <= scale && (long) number.precision() - number.scale() <= integerDigits);
  }

  /** Without trailing zeros; null if the text is no number. */
  static @Nullable BigDecimal parse(byte[] text, int start, int end) {
    try {
      return end - start > MAX_LENGTH
          ? null
          : new BigDecimal(new String(text, start, end - start, ISO_8859_1).strip())
              .stripTrailingZeros();
    } catch (NumberFormatException | ArithmeticException e) {
      return null;
    }
  }
}
