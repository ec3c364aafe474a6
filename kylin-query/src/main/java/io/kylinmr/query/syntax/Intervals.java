package io.kylinmr.query.syntax;

import com.google.common.base.Ascii;
import io.kylinmr.query.api.InvalidQueryException.Kind;
import java.math.BigDecimal;
import java.time.Duration;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads PostgreSQL's intervals, such as '1 year 2 months' and '3 days 04:30'. */
final class Intervals {
  private static final Pattern PART =
      Pattern.compile(
          "\\G\\s*+(?<sign>[-+]?)(?<amount>\\d{1,15}+(?:\\.\\d{1,9}+)?+)"
              + "(?::(?<minutes>[0-5]\\d)(?::(?<seconds>[0-5]\\d(?:\\.\\d{1,9})?))?|\\s*+(?<unit>[a-z]++))\\s*+");
  private static final long DAY = Duration.ofDays(1).toMillis();
  private static final BigDecimal MOST_UNITS = BigDecimal.valueOf(999_999_999);

  private Intervals() {}

  /** The standard literal for the text at this index. */
  static String literalOf(Tokens tokens, int at) {
    String text = Ascii.toLowerCase(tokens.get(at).text());
    BigDecimal months = BigDecimal.ZERO;
    BigDecimal millis = BigDecimal.ZERO;
    int end = 0;
    for (Matcher part = PART.matcher(text); part.find(); end = part.end()) {
      String sign = part.group("sign");
      String unit = part.group("unit") == null ? "hour" : part.group("unit");
      if (monthsIn(unit) == 0 && millisIn(unit) == 0) {
        break;
      }
      months = months.add(times(sign, part.group("amount"), monthsIn(unit)));
      millis = millis.add(times(sign, part.group("amount"), millisIn(unit)));
      if (part.group("minutes") != null) {
        String seconds = part.group("seconds") == null ? "0" : part.group("seconds");
        millis =
            millis.add(times(sign, part.group("minutes"), 60_000)).add(times(sign, seconds, 1000));
      }
    }
    if (end == 0 || end < text.length()) {
      throw tokens.error(
          Kind.BAD_TIME, at, "This is no interval. Write it as '3 days' or '1 hour 30 minutes'.");
    } else if (months.signum() != 0 && millis.signum() != 0) {
      throw tokens.error(
          Kind.NOT_SUPPORTED, at, "An interval cannot have both months and days. Add two of them.");
    } else if (months.add(millis).stripTrailingZeros().scale() > 0
        || months.abs().compareTo(MOST_UNITS) > 0
        || millis.abs().compareTo(MOST_UNITS.multiply(BigDecimal.valueOf(DAY))) > 0) {
      throw tokens.error(
          Kind.OUT_OF_RANGE,
          at,
          "An interval must be whole months or whole milliseconds, and under a billion months or days.");
    }
    return months.signum() != 0 ? ofMonths(months.longValue()) : ofMillis(millis.longValue());
  }

  private static String ofMonths(long months) {
    long length = Math.abs(months);
    return length < 12
        ? "INTERVAL '%d' MONTH".formatted(months)
        : "INTERVAL '%s%d-%d' YEAR TO MONTH"
            .formatted(months < 0 ? "-" : "", length / 12, length % 12);
  }

  private static String ofMillis(long millis) {
    if (millis % DAY == 0) {
      return "INTERVAL '%d' DAY".formatted(millis / DAY);
    }
    Duration length = Duration.ofMillis(Math.abs(millis));
    return String.format(
        Locale.ROOT,
        "INTERVAL '%s%d %02d:%02d:%02d.%03d' DAY TO SECOND",
        millis < 0 ? "-" : "",
        length.toDays(),
        length.toHoursPart(),
        length.toMinutesPart(),
        length.toSecondsPart(),
        length.toMillisPart());
  }

  private static BigDecimal times(String sign, String amount, long size) {
    return new BigDecimal(sign + amount).multiply(BigDecimal.valueOf(size));
  }

  private static long monthsIn(String unit) {
    return switch (unit) {
      case "century", "centuries" -> 1200;
      case "decade", "decades" -> 120;
      case "y", "yr", "yrs", "year", "years" -> 12;
      case "quarter", "quarters" -> 3;
      case "mon", "mons", "month", "months" -> 1;
      default -> 0;
    };
  }

  private static long millisIn(String unit) {
    return switch (unit) {
      case "w", "week", "weeks" -> 7 * DAY;
      case "d", "day", "days" -> DAY;
      case "h", "hr", "hrs", "hour", "hours" -> 3_600_000;
      case "m", "min", "mins", "minute", "minutes" -> 60_000;
      case "s", "sec", "secs", "second", "seconds" -> 1000;
      case "ms", "millisecond", "milliseconds" -> 1;
      default -> 0;
    };
  }
}
