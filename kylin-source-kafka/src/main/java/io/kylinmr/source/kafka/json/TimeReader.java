package io.kylinmr.source.kafka.json;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Ascii;
import io.kylinmr.metadata.table.MessageFormat;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.time.DateTimeException;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.time.temporal.ChronoField;
import java.time.temporal.TemporalAccessor;
import java.time.temporal.TemporalQueries;
import java.time.zone.ZoneOffsetTransition;
import java.time.zone.ZoneRules;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Reads a time as the clock of one zone shows it. A number, or a text with an offset, is an
 * instant. Any other text is taken as it stands.
 */
final class TimeReader {
  static final long DAY_SECONDS = 86_400;
  private static final long FIRST = LocalDate.of(1, 1, 1).toEpochDay() * DAY_SECONDS;
  private static final long END = LocalDate.of(10_000, 1, 1).toEpochDay() * DAY_SECONDS;
  private static final long YEAR_2100 = LocalDate.of(2100, 1, 1).toEpochDay() * DAY_SECONDS;
  private static final int SECONDS_DIGITS = 10;
  private static final int NANO_DIGITS = 9;
  private static final int SECOND_NANOS = 1_000_000_000;
  private static final int DATE_LENGTH = "yyyy-MM-dd".length();

  /** Since 1970 on the zone's clock. */
  long seconds;

  int nanos;

  private final ZoneRules zone;
  private final @Nullable DateTimeFormatter pattern;
  private final long unitNanos;

  /** The zone's offset holds between these instants, in which the next time is likely to lie. */
  private long offsetFrom;

  private long offsetTo;
  private int offset;

  /** {@code pattern} is empty for numbers of this unit, and ISO 8601. */
  TimeReader(ZoneId zone, String pattern, TimeUnit unit) {
    this.zone = zone.getRules();
    this.pattern = pattern.isEmpty() ? null : MessageFormat.timeParser(pattern);
    unitNanos = unit.toNanos(1);
  }

  /** Says whether the text is a time of the years 1 to 9999. */
  boolean read(byte[] text, int start, int end) {
    try {
      boolean read;
      if (pattern != null) {
        read = readParsed(pattern.parse(new String(text, start, end - start, UTF_8)));
      } else if (end - start >= DATE_LENGTH && text[start + 4] == '-') {
        read = readIso(text, start, end);
      } else {
        read = readCount(text, start, end);
      }
      return read && seconds >= FIRST && seconds < END;
    } catch (DateTimeException | ArithmeticException e) {
      return false;
    }
  }

  /** Whether a text is a count of seconds of this century, which as milliseconds falls in 1970. */
  static boolean looksLikeSeconds(byte[] text, int start, int end) {
    int length = end - start;
    if (length < SECONDS_DIGITS
        || (length > SECONDS_DIGITS && text[start + SECONDS_DIGITS] != '.')) {
      return false;
    }
    long count = digits(text, start, SECONDS_DIGITS);
    return count >= 0 && count < YEAR_2100;
  }

  private boolean readParsed(TemporalAccessor parsed) {
    LocalTime time = parsed.query(TemporalQueries.localTime());
    nanos = time == null ? 0 : time.get(ChronoField.NANO_OF_SECOND);
    if (parsed.isSupported(ChronoField.INSTANT_SECONDS)) {
      return setInstant(parsed.getLong(ChronoField.INSTANT_SECONDS));
    }
    seconds =
        LocalDate.from(parsed).toEpochSecond(time == null ? LocalTime.MIN : time, ZoneOffset.UTC);
    // Hours that make no time, as without AM or PM, must not pass for midnight.
    return time != null || !parsed.isSupported(ChronoField.HOUR_OF_AMPM);
  }

  private boolean readCount(byte[] text, int start, int end) {
    long count = end - start <= 18 ? digits(text, start, end - start) : -1;
    if (count >= 0) {
      long perSecond = SECOND_NANOS / unitNanos;
      nanos = (int) (count % perSecond * unitNanos);
      return setInstant(count / perSecond);
    }
    BigDecimal number = NumberReader.parse(text, start, end);
    if (number == null || !NumberReader.fits(number, 21, NANO_DIGITS)) {
      return false;
    }
    BigDecimal exact = number.multiply(BigDecimal.valueOf(unitNanos, NANO_DIGITS));
    BigDecimal whole = exact.setScale(0, RoundingMode.FLOOR);
    nanos = exact.subtract(whole).movePointRight(NANO_DIGITS).intValueExact();
    return setInstant(whole.longValueExact());
  }

  /** yyyy-MM-dd, then perhaps HH:mm, :ss, a fraction and an offset. */
  private boolean readIso(byte[] text, int start, int end) {
    if (text[start + 7] != '-') {
      return false;
    }
    int year = (int) digits(text, start, 4);
    LocalDate date =
        LocalDate.of(year, (int) digits(text, start + 5, 2), (int) digits(text, start + 8, 2));
    seconds = date.toEpochDay() * DAY_SECONDS;
    nanos = 0;
    int at = start + DATE_LENGTH;
    if (at == end) {
      return true;
    }
    if (end - at < 6 || " Tt".indexOf(text[at]) < 0 || text[at + 3] != ':') {
      return false;
    }
    boolean hasSeconds = end - at >= 9 && text[at + 6] == ':';
    seconds +=
        LocalTime.of(
                (int) digits(text, at + 1, 2),
                (int) digits(text, at + 4, 2),
                hasSeconds ? (int) digits(text, at + 7, 2) : 0)
            .toSecondOfDay();
    at += hasSeconds ? 9 : 6;
    if (hasSeconds
        && end - at >= 2
        && (text[at] == '.' || text[at] == ',')
        && digits(text, at + 1, 1) >= 0) {
      at++;
      for (int place = SECOND_NANOS / 10;
          place > 0 && at < end && digits(text, at, 1) >= 0;
          place /= 10) {
        nanos += place * (text[at++] - '0');
      }
    }
    if (at == end) {
      return true;
    }
    ZoneOffset given =
        at + 1 == end && text[at] == 'Z'
            ? ZoneOffset.UTC
            : offsetOf(new String(text, at, end - at, UTF_8));
    return setInstant(seconds - given.getTotalSeconds());
  }

  /** Ruby and Python put a space before it, and Java the name of its zone after it. */
  private static ZoneOffset offsetOf(String text) {
    int name = text.endsWith("]") ? text.indexOf('[') : -1;
    String offset = Ascii.toUpperCase((name < 0 ? text : text.substring(0, name)).strip());
    return offset.equals("UTC") || offset.equals("GMT") ? ZoneOffset.UTC : ZoneOffset.of(offset);
  }

  /** Negative unless all are digits. */
  private static long digits(byte[] text, int start, int count) {
    long value = 0;
    for (int at = start; at < start + count; at++) {
      if (text[at] < '0' || text[at] > '9') {
        return -1;
      }
      value = value * 10 + text[at] - '0';
    }
    return value;
  }

  private boolean setInstant(long instant) {
    if (instant < FIRST - DAY_SECONDS || instant > END + DAY_SECONDS) {
      return false;
    }
    if (instant < offsetFrom || instant >= offsetTo) {
      Instant at = Instant.ofEpochSecond(instant);
      ZoneOffsetTransition last = zone.previousTransition(at.plusSeconds(1));
      ZoneOffsetTransition next = zone.nextTransition(at);
      offset = zone.getOffset(at).getTotalSeconds();
      offsetFrom = last == null ? Long.MIN_VALUE : last.toEpochSecond();
      offsetTo = next == null ? Long.MAX_VALUE : next.toEpochSecond();
    }
    seconds = instant + offset;
    return true;
  }
}
