package io.kylinmr.source.jdbc;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.google.common.base.CharMatcher;
import com.google.common.math.IntMath;
import com.google.common.math.LongMath;
import io.kylinmr.cube.encoding.Values;
import io.kylinmr.metadata.error.InvalidInputException;
import io.kylinmr.metadata.table.Column;
import io.kylinmr.metadata.table.Table;
import io.kylinmr.metadata.type.ColumnVector;
import io.kylinmr.metadata.type.DataType;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.DateTimeException;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.ZoneId;
import java.time.ZoneOffset;

/** Moves one column of a result into a vector, exactly or not at all. */
final class ValueReader {
  private static final int DATE_LENGTH = "yyyy-MM-dd".length();
  private static final int TIME_LENGTH = "yyyy-MM-dd HH:mm:ss".length();
  private static final int NANO_DIGITS = 9;

  private final Table table;
  private final Column column;
  private final Field field;
  private final DataType real;
  private final int position;
  private final boolean utf8;
  private final ColumnVector vector;
  private final ZoneId zone;

  /** The largest integer or unscaled decimal of the column's type that fits a long. */
  private final long largest;

  ValueReader(Table table, int index, Field field, boolean utf8, ColumnVector vector) {
    this.table = table;
    this.field = field;
    this.vector = vector;
    column = table.columns().get(index);
    real = requireNonNull(field.type());
    position = index + 1;
    this.utf8 = utf8 && real.isText();
    zone = field.instant() ? zoneOf(table) : ZoneOffset.UTC;
    largest =
        switch (column.type().kind()) {
          case BOOLEAN -> 1;
          case TINYINT -> Byte.MAX_VALUE;
          case SMALLINT -> Short.MAX_VALUE;
          case INTEGER -> Integer.MAX_VALUE;
          case DECIMAL ->
              column.type().layout() == DataType.Layout.LONG
                  ? LongMath.pow(10, column.type().precision()) - 1
                  : Long.MAX_VALUE;
          default -> Long.MAX_VALUE;
        };
  }

  static ZoneId zoneOf(Table table) {
    String zone = table.sourceProperties().getOrDefault(Table.TIME_ZONE, "UTC");
    if (!JdbcSettings.isZone(zone)) {
      throw new InvalidInputException(
          "The %s of %s is '%s'. Give one such as Asia/Shanghai or GMT+8."
              .formatted(Table.TIME_ZONE, table.name(), zone));
    }
    return ZoneId.of(zone).normalized();
  }

  void read(ResultSet result, int row) throws SQLException {
    DataType type = column.type();
    if (type.layout() == DataType.Layout.BYTES) {
      readBytes(result, row);
    } else if (real.kind() == DataType.Kind.BOOLEAN) {
      vector.low()[row] = result.getBoolean(position) ? 1 : 0;
      vector.nulls()[row] = result.wasNull();
    } else if (real.isFloatingPoint()) {
      double value =
          real.kind() == DataType.Kind.FLOAT
              ? (float) result.getDouble(position)
              : result.getDouble(position);
      vector.low()[row] = ColumnVector.sortableBits(value);
      vector.nulls()[row] = result.wasNull();
    } else if (real.isInteger() && type.kind() != DataType.Kind.DECIMAL) {
      long value = result.getLong(position);
      if (value > largest || value < (type.isInteger() ? -largest - 1 : 0)) {
        throw cannotHold(value);
      }
      vector.low()[row] = value;
      vector.nulls()[row] = result.wasNull();
    } else {
      String text = result.getString(position);
      vector.nulls()[row] = text == null;
      if (text != null && real.isNumeric()) {
        readNumber(text, row);
      } else if (text != null) {
        readTime(text, row);
      }
    }
  }

  private void readBytes(ResultSet result, int row) throws SQLException {
    byte[] bytes;
    if (utf8 || real.kind() == DataType.Kind.BINARY) {
      bytes = result.getBytes(position);
    } else {
      String text = result.getString(position);
      bytes = text == null ? null : text.getBytes(UTF_8);
    }
    vector.nulls()[row] = bytes == null;
    if (bytes != null) {
      int length = bytes.length;
      boolean padded =
          real.kind() == DataType.Kind.CHAR || column.type().kind() == DataType.Kind.CHAR;
      while (padded && length > 0 && bytes[length - 1] == ' ') {
        length--;
      }
      vector.bytes()[row] = bytes;
      vector.start()[row] = 0;
      vector.length()[row] = length;
    }
  }

  /** Most numbers are a few plain digits, and need no BigDecimal. */
  private void readNumber(String text, int row) {
    int start = text.startsWith("-") ? 1 : 0;
    int point = text.indexOf('.');
    int missing = column.type().scale() - (point < 0 ? 0 : text.length() - point - 1);
    boolean plain = missing >= 0 && text.length() + missing <= DataType.DIGITS_IN_A_LONG;
    long digits = 0;
    for (int i = start; plain && i < text.length(); i++) {
      if (i != point) {
        int digit = text.charAt(i) - '0';
        plain = digit >= 0 && digit <= 9;
        digits = digits * 10 + digit;
      }
    }
    long unscaled = plain ? digits * LongMath.pow(10, missing) : 0;
    if (!plain || unscaled > largest) {
      readAnyNumber(text, row);
      return;
    }
    vector.low()[row] = start == 0 ? unscaled : -unscaled;
    if (vector.high().length > 0) {
      vector.high()[row] = vector.low()[row] >> 63;
    }
  }

  private void readAnyNumber(String text, int row) {
    DataType type = column.type();
    try {
      BigDecimal value = new BigDecimal(text).setScale(type.scale(), RoundingMode.UNNECESSARY);
      boolean fits =
          type.isInteger()
              ? value.longValueExact() <= largest && value.longValueExact() >= -largest - 1
              : value.precision() <= type.precision();
      if (!fits) {
        throw cannotHold(text);
      }
      vector.set(row, value);
    } catch (NumberFormatException | ArithmeticException e) {
      throw cannotHold(text);
    }
  }

  /** MySQL's zero date is its word for no date, and so is NULL. */
  private void readTime(String text, int row) {
    if (text.startsWith("0000-00-00") && CharMatcher.anyOf("0-:. ").matchesAllOf(text)) {
      vector.nulls()[row] = true;
      return;
    }
    try {
      LocalDate day = LocalDate.of(digits(text, 0, 4), digits(text, 5, 7), digits(text, 8, 10));
      if (column.type().kind() == DataType.Kind.DATE
          && text.length() == DATE_LENGTH
          && day.getYear() > 0) {
        vector.low()[row] = day.toEpochDay();
        return;
      }
      LocalDateTime time =
          day.atTime(text.length() == DATE_LENGTH ? LocalTime.MIN : timeOfDay(text));
      if (!zone.equals(ZoneOffset.UTC)) {
        time = LocalDateTime.ofInstant(time.toInstant(ZoneOffset.UTC), zone);
      }
      if (column.type().kind() == DataType.Kind.DATE
          || time.getYear() < 1
          || time.getYear() > 9999) {
        throw cannotHold(text);
      }
      vector.set(row, time);
    } catch (DateTimeException
        | NumberFormatException
        | IndexOutOfBoundsException
        | ArithmeticException e) {
      throw cannotHold(text);
    }
  }

  private static LocalTime timeOfDay(String text) {
    int places = text.length() - TIME_LENGTH - 1;
    if (places > NANO_DIGITS || (places >= 0 && text.charAt(TIME_LENGTH) != '.')) {
      throw new DateTimeException("It goes on after its seconds");
    }
    int nanos =
        places < 0
            ? 0
            : digits(text, TIME_LENGTH + 1, text.length()) * IntMath.pow(10, NANO_DIGITS - places);
    return LocalTime.of(digits(text, 11, 13), digits(text, 14, 16), digits(text, 17, 19), nanos);
  }

  private static int digits(String text, int from, int to) {
    return Integer.parseUnsignedInt(text, from, to, 10);
  }

  private InvalidInputException cannotHold(Object value) {
    return new InvalidInputException(
        "Column %s of %s, which is %s in the database, has the value %s, and its declared type %s cannot hold that. Correct the row, declare a type that can, or convert the column in a view."
            .formatted(
                column.name(),
                table.name(),
                field.spelling(),
                Values.show(value.toString()),
                column.type()));
  }
}
