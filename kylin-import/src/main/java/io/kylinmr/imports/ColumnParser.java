package io.kylinmr.imports;

import com.google.common.primitives.Longs;
import io.kylinmr.metadata.error.InvalidInputException;
import io.kylinmr.metadata.table.Column;
import io.kylinmr.metadata.type.DataType;
import java.io.IOException;
import java.math.BigDecimal;
import java.math.MathContext;
import java.math.RoundingMode;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.ZoneOffset;
import java.time.temporal.ChronoField;
import java.util.Base64;
import java.util.Objects;
import java.util.Optional;
import java.util.function.BiFunction;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Turns one column's text into values of its type, exactly or not at all. */
final class ColumnParser {
  private static final Pattern TRUE = Pattern.compile("(?i)true|t|yes|y|1");
  private static final Pattern FALSE = Pattern.compile("(?i)false|f|no|n|0");
  private static final Pattern NOT_FINITE = Pattern.compile("(?i)nan|[-+]?inf(?:inity)?");
  private static final int DIGITS_IN_A_DOUBLE = 15;

  /** Picks a convention, or its rival, for a value that the two read differently. */
  interface Arbiter {
    Convention settle(Convention one, Cell doubtful) throws IOException;
  }

  private final FileOptions options;
  private final DataType type;
  private final Arbiter arbiter;
  private final BiFunction<Cell, String, String> describe;
  private final boolean takesDayNumbers;
  private Convention convention;
  private boolean settled;
  private @Nullable String unit;
  private @Nullable String note;

  /** {@code describe} makes a message of a cell and a remark on it. */
  ColumnParser(
      FileOptions options,
      Column column,
      Arbiter arbiter,
      BiFunction<Cell, String, String> describe) {
    this.options = options;
    this.describe = describe;
    type = column.type();
    takesDayNumbers = options.types().containsKey(Identifiers.of(column.name()));
    this.arbiter = arbiter;
    Convention usual = type.isNumeric() ? Convention.DECIMAL_POINT : Convention.DAY_FIRST;
    convention = usual.rival().isChosenBy(options) ? usual.rival() : usual;
    settled = convention.isChosenBy(options);
  }

  /** Gives a String, Boolean, Long, BigDecimal, Double, LocalDate, LocalDateTime or byte[]. */
  @Nullable Object parse(Cell cell) throws IOException {
    if (type.isText()) {
      return cell.isNull() ? null : cell.text();
    }
    if (cell.isMissing(options)) {
      return null;
    }
    String text = cell.text().strip();
    Amount amount = type.isNumeric() ? Amount.of(text) : Amount.NONE;
    Object value = value(cell, text, amount);
    if (type.isNumeric()) {
      checkUnit(cell, text, amount, value);
    }
    return value;
  }

  /** How the first value that was no plain number has been read. */
  Optional<String> note() {
    return Optional.ofNullable(note);
  }

  private void checkUnit(Cell cell, String text, Amount amount, Object value) {
    if (unit != null && !unit.equals(amount.unit())) {
      throw error(cell, "has another unit than the values above it. Write them all alike.");
    }
    unit = amount.unit();
    if (note == null && !amount.number().equals(text)) {
      note =
          describe.apply(
              cell, "is read as %s, and the column's other values likewise.".formatted(value));
    }
  }

  private Object value(Cell cell, String text, Amount amount) throws IOException {
    return switch (type.kind()) {
      case BOOLEAN -> parseBoolean(cell, text);
      case TINYINT -> integer(cell, text, amount, Byte.MAX_VALUE);
      case SMALLINT -> integer(cell, text, amount, Short.MAX_VALUE);
      case INTEGER -> integer(cell, text, amount, Integer.MAX_VALUE);
      case BIGINT -> integer(cell, text, amount, Long.MAX_VALUE);
      case DECIMAL -> decimal(cell, (BigDecimal) read(cell, text, amount));
      case FLOAT, DOUBLE -> floating(cell, text, amount);
      case DATE -> date(cell, dateTime(cell, text));
      case TIMESTAMP -> timestamp(cell, dateTime(cell, text));
      default -> bytes(cell, text);
    };
  }

  /** The first value on which the rival conventions differ settles the column's. */
  private Object read(Cell cell, String text, Amount amount) throws IOException {
    Object value = convention.read(text, amount, options.earliestYear());
    if (!settled && !convention.agreesWithRivalOn(text)) {
      Object other = convention.rival().read(text, amount, options.earliestYear());
      if (!Objects.equals(value, other)) {
        settled = true;
        if (value == null || (other != null && arbiter.settle(convention, cell) != convention)) {
          convention = convention.rival();
          value = other;
        }
      }
    }
    if (value != null) {
      return value;
    }
    if (convention.rival().read(text, amount, options.earliestYear()) != null) {
      throw error(
          cell,
          "is not %s, which the column's other values or the options call for. Write them all alike."
              .formatted(convention.description()));
    }
    Optional<String> century =
        type.isNumeric() ? Optional.empty() : Dates.askForCentury(text, options);
    if (century.isPresent()) {
      throw error(cell, "has no century. " + century.get());
    }
    if (!type.isNumeric() && Dates.isDayNumber(text)) {
      throw error(
          cell,
          "is not of type %s. If it is a spreadsheet's day number, %s %s=%1$s."
              .formatted(type, Remedy.TYPE.in(options.wording()), cell.column()));
    }
    throw unreadable(
        cell,
        type.isNumeric()
            ? "a plain number, as -1234.5"
            : "a date as 2024-01-31 or 2024-01-31 23:59:00, with a four-digit year and no zone");
  }

  private boolean parseBoolean(Cell cell, String text) {
    boolean truth = TRUE.matcher(text).matches();
    if (!truth && !FALSE.matcher(text).matches()) {
      throw unreadable(cell, "true or false");
    }
    return truth;
  }

  private long integer(Cell cell, String text, Amount amount, long max) throws IOException {
    Long plain = Longs.tryParse(text);
    try {
      long value = plain != null ? plain : ((BigDecimal) read(cell, text, amount)).longValueExact();
      if (value > max || value < -max - 1) {
        throw inexact(cell);
      }
      return value;
    } catch (ArithmeticException e) {
      throw inexact(cell);
    }
  }

  private BigDecimal decimal(Cell cell, BigDecimal number) {
    BigDecimal scaled = number.setScale(type.scale(), RoundingMode.DOWN);
    if (scaled.compareTo(number) != 0 || scaled.precision() > type.precision()) {
      throw inexact(cell);
    }
    return scaled;
  }

  static boolean isNotFinite(String text) {
    return NOT_FINITE.matcher(text).matches();
  }

  /** A binary fraction counts as exact if it gives back every digit that was written. */
  private double floating(Cell cell, String text, Amount amount) throws IOException {
    if (!Character.isDigit(text.charAt(text.length() - 1)) && isNotFinite(text)) {
      double infinity = text.startsWith("-") ? Double.NEGATIVE_INFINITY : Double.POSITIVE_INFINITY;
      return text.equalsIgnoreCase("nan") ? Double.NaN : infinity;
    }
    BigDecimal number = (BigDecimal) read(cell, text, amount);
    boolean single = type.kind() == DataType.Kind.FLOAT;
    String digits = number.toString();
    double value = single ? Float.parseFloat(digits) : Double.parseDouble(digits);
    if (Double.isInfinite(value)) {
      throw inexact(cell);
    }
    if (!single
        && number.precision() <= DIGITS_IN_A_DOUBLE
        && Math.abs(value) >= Double.MIN_NORMAL) {
      return value;
    }
    MathContext written =
        new MathContext(number.stripTrailingZeros().precision(), RoundingMode.HALF_EVEN);
    String printed = single ? Float.toString((float) value) : Double.toString(value);
    if (new BigDecimal(printed).compareTo(number) != 0
        && new BigDecimal(value, written).compareTo(number) != 0) {
      throw inexact(cell);
    }
    return value;
  }

  private LocalDateTime dateTime(Cell cell, String text) throws IOException {
    if (takesDayNumbers && Dates.isDayNumber(text)) {
      LocalDateTime moment = Dates.ofDayNumber(text);
      if (note == null) {
        note =
            describe.apply(
                cell,
                "is read as a spreadsheet's day number, of %s.".formatted(moment.toLocalDate()));
      }
      return moment;
    }
    return (LocalDateTime) read(cell, Dates.withDashes(text), Amount.NONE);
  }

  private LocalDate date(Cell cell, LocalDateTime moment) {
    if (!moment.toLocalTime().equals(LocalTime.MIDNIGHT)) {
      throw inexact(cell);
    }
    return moment.toLocalDate();
  }

  static boolean isLostByOrc(LocalDateTime moment) {
    return moment.toEpochSecond(ZoneOffset.UTC) == -1
        && moment.get(ChronoField.MILLI_OF_SECOND) > 0;
  }

  private LocalDateTime timestamp(Cell cell, LocalDateTime moment) {
    if (isLostByOrc(moment)) {
      throw error(
          cell,
          "is within the last second of 1969, which ORC files give back a second late. Remove its fraction.");
    }
    return moment;
  }

  private byte[] bytes(Cell cell, String text) {
    try {
      return Base64.getDecoder().decode(text);
    } catch (IllegalArgumentException e) {
      throw unreadable(cell, "bytes in Base64");
    }
  }

  private InvalidInputException unreadable(Cell cell, String expected) {
    return error(
        cell,
        "is not of type %s. Write %s. If this text stands for NULL, %s %s."
            .formatted(type, expected, Remedy.NULL_TEXT.in(options.wording()), cell.excerpt()));
  }

  private InvalidInputException error(Cell cell, String problem) {
    return new InvalidInputException(describe.apply(cell, problem));
  }

  private InvalidInputException inexact(Cell cell) {
    return error(
        cell,
        "does not fit type %s exactly. Correct the value, or give the column a wider type."
            .formatted(type));
  }
}
