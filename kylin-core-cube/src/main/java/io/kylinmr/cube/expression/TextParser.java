package io.kylinmr.cube.expression;

import static io.kylinmr.cube.expression.ExactNumbers.WIDE;
import static io.kylinmr.cube.expression.ExactNumbers.power;

import io.kylinmr.metadata.type.ColumnVector;
import io.kylinmr.metadata.type.DataType;
import java.math.BigDecimal;
import java.time.LocalDate;
import java.time.Month;
import java.time.Year;
import java.util.function.IntPredicate;
import java.util.regex.Pattern;

/** Casts text, less the spaces around it, to a number, a date or a timestamp. */
final class TextParser {
  private static final String DIGITS = "(\\d++\\.?\\d*+|\\.\\d++)";
  private static final Pattern INTEGER = Pattern.compile("[-+]?\\d++");
  private static final Pattern DECIMAL = Pattern.compile("[-+]?" + DIGITS + "([eE][-+]?\\d\\d?)?");
  private static final Pattern DOUBLE =
      Pattern.compile("[-+]?(" + DIGITS + "([eE][-+]?\\d++)?|Infinity)|NaN");

  /** A timestamp may end after the day, after the seconds, or after any digit of the fraction. */
  private static final String TIME = "0000-00-00 00:00:00.000";

  private static final int DAY_END = TIME.indexOf(' ');
  private static final int SECONDS_END = TIME.indexOf('.');
  private static final int NANO_DIGITS = 9;

  private final TextCursor text;
  private final ColumnVector out;
  private final ExactNumbers numbers;

  /** Of the number that {@link #plainNumber} read last. */
  private int scale;

  TextParser(ColumnVector in, ColumnVector out) {
    text = new TextCursor(in);
    this.out = out;
    numbers = new ExactNumbers(out);
  }

  IntPredicate kernel() {
    DataType type = out.type();
    IntPredicate parse =
        type.isFloatingPoint() ? this::toDouble : type.isNumeric() ? this::toExact : this::toTime;
    return row -> {
      text.at(row).trimStart().trimEnd();
      return parse.test(row);
    };
  }

  /** The digits of a number such as -12.50, or WIDE for any other text. */
  private long plainNumber() {
    boolean negative = text.start < text.end && text.bytes[text.start] == '-';
    int first = negative ? text.start + 1 : text.start;
    long unscaled = 0;
    scale = 0;
    for (int at = first; at < text.end; at++) {
      byte next = text.bytes[at];
      if (next >= '0' && next <= '9') {
        unscaled = unscaled * 10 + next - '0';
      } else if (next == '.' && scale == 0 && at + 1 < text.end) {
        scale = text.end - at - 1;
      } else {
        return WIDE;
      }
    }
    return first == text.end || text.end - first > DataType.DIGITS_IN_A_LONG
        ? WIDE
        : negative ? -unscaled : unscaled;
  }

  private boolean toExact(int row) {
    long digits = plainNumber();
    long value =
        scale > numbers.scale() ? WIDE : ExactNumbers.times(digits, power(numbers.scale() - scale));
    if (value != WIDE) {
      return numbers.set(row, value);
    }
    String whole = text.toString();
    return (out.type().isInteger() ? INTEGER : DECIMAL).matcher(whole).matches()
        && numbers.set(row, new BigDecimal(whole));
  }

  private boolean toDouble(int row) {
    long digits = plainNumber();
    double value = Casts.quickDouble(digits, scale);
    if (Double.isNaN(value)) {
      if (!DOUBLE.matcher(text.toString()).matches()) {
        return false;
      }
      value = Double.parseDouble(text.toString());
    }
    out.low()[row] = ColumnVector.sortableBits(value);
    return true;
  }

  private boolean toTime(int row) {
    int length = text.end - text.start;
    if (!hasFormOfTime(length)) {
      return false;
    }
    int year = number(0, 4);
    int month = number(5, 7);
    int day = number(8, DAY_END);
    int hour = number(11, 13);
    int minute = number(14, 16);
    int second = number(17, SECONDS_END);
    if (year < 1
        || month < 1
        || month > Month.DECEMBER.getValue()
        || day < 1
        || day > Month.of(month).length(Year.isLeap(year))
        || hour >= 24
        || minute >= 60
        || second >= 60) {
      return false;
    }
    long hours = LocalDate.of(year, month, day).toEpochDay() * 24 + hour;
    long nanos = number(SECONDS_END + 1, SECONDS_END + 1 + NANO_DIGITS);
    return Times.set(out, row, (hours * 60 + minute) * 60 + second, nanos);
  }

  private boolean hasFormOfTime(int length) {
    boolean fits =
        length == DAY_END
            || (out.type().kind() == DataType.Kind.TIMESTAMP
                && (length == SECONDS_END
                    || (length > SECONDS_END + 1 && length <= TIME.length())));
    for (int at = 0; fits && at < length; at++) {
      byte found = text.bytes[text.start + at];
      fits = TIME.charAt(at) == '0' ? found >= '0' && found <= '9' : found == TIME.charAt(at);
    }
    return fits;
  }

  /** Digits past the end count as zeros. */
  private int number(int from, int to) {
    int value = 0;
    for (int at = text.start + from; at < text.start + to; at++) {
      value = value * 10 + (at < text.end ? text.bytes[at] - '0' : 0);
    }
    return value;
  }
}
