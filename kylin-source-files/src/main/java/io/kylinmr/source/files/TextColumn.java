package io.kylinmr.source.files;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Suppliers;
import io.kylinmr.metadata.type.ColumnVector;
import io.kylinmr.metadata.type.DataType;
import java.time.LocalDate;
import java.time.Month;
import java.util.Arrays;
import java.util.function.Supplier;
import java.util.stream.LongStream;

/**
 * Parses one field of some lines into a vector. It knows only the plainest spelling of a few types,
 * and gives every other text to Hive's own parser.
 */
final class TextColumn {
  private static final long[] POWERS_OF_TEN =
      LongStream.iterate(1, power -> 10 * power).limit(DataType.DIGITS_IN_A_LONG + 1).toArray();
  private static final long NOT_DIGITS = -1;
  private static final int DATE_LENGTH = "yyyy-MM-dd".length();

  private final ColumnVector column;
  private final DataType real;
  private final byte[] nullText;
  private final Supplier<HiveFieldParser> hive;
  private final boolean isString;

  /** How many digits before the point any value of the real type may have. */
  private final int safeDigits;

  /** The month of the last date, as yyyyMM. The next date is likely to be in it too. */
  private long knownMonth;

  private long dayBeforeMonth;
  private int daysInMonth;

  TextColumn(FileScan.Field field, String nullText, ColumnVector column) {
    this.column = column;
    this.nullText = nullText.getBytes(UTF_8);
    real = DataType.parse(field.hiveType());
    isString = field.hiveType().equals("string");
    hive = Suppliers.memoize(() -> new HiveFieldParser(field.hiveType()));
    safeDigits =
        real.isInteger()
            ? real.integerDigits() - 1
            : real.kind() == DataType.Kind.DECIMAL
                ? Math.min(real.integerDigits(), DataType.DIGITS_IN_A_LONG - real.scale())
                : 0;
  }

  /** A row's field ends just before {@code nexts[row]}, which is -1 if its line is too short. */
  void parse(byte[] text, int[] starts, int[] nexts, int rows) {
    boolean[] nulls = column.nulls();
    for (int row = 0; row < rows; row++) {
      int start = starts[row];
      int end = nexts[row] - 1;
      nulls[row] =
          end < 0
              || (end - start == nullText.length
                  && Arrays.equals(text, start, end, nullText, 0, nullText.length));
    }
    if (isString) {
      Arrays.fill(column.bytes(), 0, rows, text);
      System.arraycopy(starts, 0, column.start(), 0, rows);
      int[] lengths = column.length();
      for (int row = 0; row < rows; row++) {
        lengths[row] = nexts[row] - 1 - starts[row];
      }
      return;
    }
    // A loop for each kind keeps the compiler from starting over when it meets another.
    if (safeDigits > 0) {
      parseNumbers(text, starts, nexts, rows);
    } else if (real.kind() == DataType.Kind.DATE) {
      parseDates(text, starts, nexts, rows);
    } else {
      for (int row = 0; row < rows; row++) {
        if (!nulls[row]
            && !(real.kind() == DataType.Kind.VARCHAR
                && takeShortAscii(text, starts[row], nexts[row] - 1, row))) {
          askHive(text, starts[row], nexts[row] - 1, row);
        }
      }
    }
  }

  private void parseNumbers(byte[] text, int[] starts, int[] nexts, int rows) {
    boolean[] nulls = column.nulls();
    for (int row = 0; row < rows; row++) {
      if (!nulls[row] && !parseNumber(text, starts[row], nexts[row] - 1, row)) {
        askHive(text, starts[row], nexts[row] - 1, row);
      }
    }
  }

  private void parseDates(byte[] text, int[] starts, int[] nexts, int rows) {
    boolean[] nulls = column.nulls();
    for (int row = 0; row < rows; row++) {
      if (!nulls[row] && !parseDate(text, starts[row], nexts[row] - 1, row)) {
        askHive(text, starts[row], nexts[row] - 1, row);
      }
    }
  }

  private void askHive(byte[] text, int start, int end, int row) {
    column.set(row, hive.get().parse(text, start, end, column.type()));
  }

  private boolean parseNumber(byte[] text, int start, int end, int row) {
    boolean negative = start < end && text[start] == '-';
    int first = negative ? start + 1 : start;
    int point = end;
    long unscaled = 0;
    for (int at = first; at < end; at++) {
      int digit = text[at] - '0';
      if (digit >= 0 && digit <= 9) {
        unscaled = unscaled * 10 + digit;
      } else if (text[at] == '.' && point == end && at + 1 < end) {
        point = at;
      } else {
        return false;
      }
    }
    int decimals = Math.max(0, end - point - 1);
    if (point == first || point - first > safeDigits || decimals > real.scale()) {
      return false;
    }
    unscaled *= POWERS_OF_TEN[real.scale() - decimals];
    column.low()[row] = negative ? -unscaled : unscaled;
    if (column.high().length > 0) {
      column.high()[row] = column.low()[row] >> 63;
    }
    return true;
  }

  private boolean parseDate(byte[] text, int start, int end, int row) {
    if (end - start != DATE_LENGTH || text[start + 4] != '-' || text[start + 7] != '-') {
      return false;
    }
    long year = digits(text, start, 4);
    long month = digits(text, start + 5, 2);
    long day = digits(text, start + 8, 2);
    if (year * 100 + month != knownMonth || month < 1) {
      if (year < 1 || month < 1 || month > Month.DECEMBER.getValue()) {
        return false;
      }
      LocalDate first = LocalDate.of((int) year, (int) month, 1);
      knownMonth = year * 100 + month;
      dayBeforeMonth = first.toEpochDay() - 1;
      daysInMonth = first.lengthOfMonth();
    }
    column.low()[row] = dayBeforeMonth + day;
    return day >= 1 && day <= daysInMonth;
  }

  private static long digits(byte[] text, int start, int count) {
    long value = 0;
    for (int at = start; at < start + count; at++) {
      if (text[at] < '0' || text[at] > '9') {
        return NOT_DIGITS;
      }
      value = value * 10 + text[at] - '0';
    }
    return value;
  }

  private boolean takeShortAscii(byte[] text, int start, int end, int row) {
    int bits = 0;
    for (int at = start; at < end; at++) {
      bits |= text[at];
    }
    column.bytes()[row] = text;
    column.start()[row] = start;
    column.length()[row] = end - start;
    return bits >= 0 && end - start <= real.precision();
  }
}
