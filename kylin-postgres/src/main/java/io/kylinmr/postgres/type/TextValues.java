package io.kylinmr.postgres.type;

import static com.google.common.base.Preconditions.checkArgument;

import com.google.common.base.Ascii;
import java.math.BigDecimal;
import java.time.DateTimeException;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.Locale;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads and writes the text forms of values. */
public final class TextValues {
  private static final int MAX_DIGITS = 1000;
  private static final Pattern TRUE = Pattern.compile("(?i)t|true|y|yes|on|1");
  private static final Pattern FALSE = Pattern.compile("(?i)f|false|n|no|off|0");
  private static final Pattern MOMENT =
      Pattern.compile(
          "(?:((?!0000)\\d{4}-\\d\\d-\\d\\d)[ T]?)?(\\d\\d:\\d\\d(?::\\d\\d(?:\\.\\d{1,9})?)?)? ?(Z|[+-][\\d:]{2,8})?");

  private TextValues() {}

  /** From the spelling that the query service gives. */
  public static String of(PgType type, String text) {
    return switch (type) {
      case BOOL -> text.equals("true") ? "t" : "f";
      case FLOAT4, FLOAT8 -> ofDouble(text);
      default -> text;
    };
  }

  private static String ofDouble(String text) {
    if (text.indexOf('E') < 0) {
      return text.endsWith(".0") ? text.substring(0, text.length() - 2) : text;
    }
    BigDecimal number = new BigDecimal(text).stripTrailingZeros();
    int exponent = number.precision() - number.scale() - 1;
    return exponent >= -4 && exponent < 15
        ? number.toPlainString()
        : number.scaleByPowerOfTen(-exponent).toPlainString()
            + String.format(Locale.ROOT, "e%+03d", exponent);
  }

  /**
   * Gives a Boolean, Long, BigDecimal, Double, LocalDate, LocalTime or LocalDateTime, or else the
   * text. A timestamp with a zone becomes the local time of {@code zone}.
   */
  public static Object parse(PgType type, String given, Supplier<ZoneId> zone) {
    String text = given.strip();
    try {
      return switch (type) {
        case BOOL -> {
          checkArgument(TRUE.matcher(text).matches() || FALSE.matcher(text).matches());
          yield TRUE.matcher(text).matches();
        }
        case INT2, INT4, INT8, OID -> Long.valueOf(text);
        case FLOAT4 -> Double.valueOf(Float.parseFloat(text));
        case FLOAT8 -> Double.valueOf(text);
        case NUMERIC -> decimal(text);
        case DATE, TIME, TIMESTAMP, TIMESTAMPTZ -> moment(type, text, zone);
        default -> given;
      };
    } catch (IllegalArgumentException | DateTimeException e) {
      throw (e instanceof DateTimeException
              ? SqlState.INVALID_DATETIME_FORMAT
              : SqlState.INVALID_TEXT_REPRESENTATION)
          .error(
              "'%s' is no value of the type %s. Correct it, or cast the parameter to another type.",
              Ascii.truncate(text, 60, "..."), type.sqlName());
    }
  }

  /** A number such as 1e999999999 is short to send, and takes minutes to spell out. */
  private static BigDecimal decimal(String text) {
    checkArgument(text.length() <= MAX_DIGITS);
    BigDecimal number = new BigDecimal(text);
    checkArgument(Math.abs((long) number.scale()) <= MAX_DIGITS);
    return number;
  }

  /** As in PostgreSQL, a part that the type lacks is dropped. */
  private static Object moment(PgType type, String text, Supplier<ZoneId> zone) {
    Matcher parts = MOMENT.matcher(text);
    if (!parts.matches() || parts.group(type == PgType.TIME ? 2 : 1) == null) {
      throw new DateTimeException(text);
    }
    LocalTime time = parts.group(2) == null ? LocalTime.MIDNIGHT : LocalTime.parse(parts.group(2));
    if (type == PgType.TIME) {
      return time;
    }
    LocalDateTime moment = LocalDate.parse(parts.group(1)).atTime(time);
    if (type == PgType.TIMESTAMPTZ && parts.group(3) != null) {
      return LocalDateTime.ofInstant(moment.toInstant(ZoneOffset.of(parts.group(3))), zone.get());
    }
    return type == PgType.DATE ? moment.toLocalDate() : moment;
  }
}
