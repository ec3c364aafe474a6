package io.kylinmr.cube.expression;

import static io.kylinmr.cube.expression.ExactNumbers.WIDE;
import static io.kylinmr.cube.expression.ExactNumbers.power;
import static io.kylinmr.metadata.type.ColumnVector.fromSortableBits;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.kylinmr.cube.encoding.Values;
import io.kylinmr.metadata.type.ColumnVector;
import io.kylinmr.metadata.type.DataType;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.util.function.IntPredicate;

/** The kernels of CAST. They fail where the type cannot hold the value. */
final class Casts {
  /** A double holds every integer below this. */
  private static final long EXACT_IN_A_DOUBLE = 1L << 53;

  private Casts() {}

  static Object constant(DataType type, String text) {
    return switch (type.kind()) {
      case BOOLEAN -> Boolean.valueOf(text);
      case TINYINT, SMALLINT, INTEGER, BIGINT, DECIMAL -> new BigDecimal(text);
      case FLOAT, DOUBLE -> Double.valueOf(text);
      case DATE -> LocalDate.parse(text);
      case TIMESTAMP -> LocalDateTime.parse(text);
      case CHAR, VARCHAR, TIME, BINARY -> text;
    };
  }

  static IntPredicate of(ColumnVector in, ColumnVector out, TextBuffer texts) {
    DataType from = in.type();
    DataType to = out.type();
    if (from.isText()) {
      return new TextParser(in, out).kernel();
    } else if (to.isText()) {
      if (from.kind() == DataType.Kind.TIMESTAMP) {
        return row -> texts.share(row, Values.show(in.get(row)));
      }
      return from.isNumeric() ? numberToText(new ExactNumbers(in), texts) : dateToText(in, texts);
    } else if (!from.isNumeric()) {
      return Times.add(0, in, out);
    } else if (from.isFloatingPoint()) {
      return fromDouble(in.low(), out);
    }
    return to.isFloatingPoint()
        ? toDouble(new ExactNumbers(in), out)
        : Arithmetic.round(in, to.scale(), RoundingMode.HALF_UP, out);
  }

  /** An integer drops the fraction, and a decimal rounds the digits that the double prints. */
  private static IntPredicate fromDouble(long[] in, ColumnVector out) {
    if (out.type().isFloatingPoint()) {
      return row -> {
        Arithmetic.setFloating(out, row, fromSortableBits(in[row]));
        return true;
      };
    }
    ExactNumbers numbers = new ExactNumbers(out);
    return row -> {
      double value = fromSortableBits(in[row]);
      return out.type().isInteger()
          ? Math.abs(value) < 0x1p63 && numbers.set(row, (long) value)
          : Double.isFinite(value) && numbers.set(row, BigDecimal.valueOf(value));
    };
  }

  private static IntPredicate toDouble(ExactNumbers in, ColumnVector out) {
    return row -> {
      double value = quickDouble(in.unscaled(row), in.scale());
      Arithmetic.setFloating(out, row, Double.isNaN(value) ? in.decimal(row).doubleValue() : value);
      return true;
    };
  }

  /** The nearest double if one division finds it, and otherwise NaN. */
  static double quickDouble(long unscaled, int scale) {
    return unscaled > -EXACT_IN_A_DOUBLE && unscaled < EXACT_IN_A_DOUBLE && power(scale) != WIDE
        ? (double) unscaled / (double) power(scale)
        : Double.NaN;
  }

  private static IntPredicate numberToText(ExactNumbers in, TextBuffer texts) {
    byte[] digits = new byte[2 * DataType.MAX_DECIMAL_DIGITS];
    return row -> {
      long value = in.unscaled(row);
      if (value == WIDE) {
        return texts.share(row, in.decimal(row).toPlainString());
      }
      int start = digits.length;
      long left = Math.abs(value);
      for (int place = -in.scale(); left > 0 || place <= 0; place++, left /= 10) {
        digits[--start] = (byte) ('0' + left % 10);
        if (place == -1) {
          digits[--start] = '.';
        }
      }
      if (value < 0) {
        digits[--start] = '-';
      }
      texts.begin(row, digits.length - start);
      texts.add(digits, start, digits.length);
      return true;
    };
  }

  private static IntPredicate dateToText(ColumnVector in, TextBuffer texts) {
    DayCache<byte[]> spellings = new DayCache<>(day -> day.toString().getBytes(UTF_8));
    return row -> {
      byte[] text = spellings.of(in.low()[row]);
      return texts.share(row, text, 0, text.length);
    };
  }
}
