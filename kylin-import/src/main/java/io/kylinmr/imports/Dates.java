package io.kylinmr.imports;

import io.kylinmr.imports.FileOptions.DateOrder;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.time.DateTimeException;
import java.time.Duration;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Dates, with or without a time of day, as people write them. */
final class Dates {
  private static final int MAX_LENGTH = 60;
  private static final int ISO_DATE = "2024-01-31".length();
  private static final int ISO_TIMESTAMP = "2024-01-31 23:59:00".length();
  private static final int NANO_DIGITS = 9;
  private static final int CENTURY = 100;
  private static final String WEEKDAY =
      "(?i:(?:mon|tues?|wed(?:nes)?|thu(?:rs)?|fri|sat(?:ur)?|sun)(?:day)?,? )?";
  private static final String GAP = "(?:(?<=\\d)(?:st|nd|rd|th))?(?:[-/]|[.,]? (?:de )?|\\.)";
  private static final Pattern DATE =
      Pattern.compile(
          WEEKDAY
              + "(\\d{1,4}|\\p{L}{3,9})(?:%s|(?<=\\d{4})[年년] ?)".formatted(GAP)
              + "(\\d{1,2}|\\p{L}{3,10})(?:%s|[月월] ?)".formatted(GAP)
              + "(\\d{1,4})[.日일]?(?:(?:T|,? +)(.+))?");
  private static final Pattern COMPACT = Pattern.compile("(\\d{4})(\\d\\d)(\\d\\d)");
  private static final Pattern TIME =
      Pattern.compile(
          "(\\d{1,2}):(\\d\\d)(?::(\\d\\d)(?:[.,](\\d{1,9}))?)?(?:\\h?([AaPp])[Mm])?(?: ?(?:Z|UTC|\\+00(?::?00)?))?");

  /** A spreadsheet's unformatted date: 45292.5 is noon on 2024-01-01. It covers 1927 to 2173. */
  private static final Pattern DAY_NUMBER = Pattern.compile("[1-9]\\d{4}(?:[.,]\\d{1,20})?");

  private static final LocalDateTime DAY_ZERO = LocalDate.of(1899, 12, 30).atStartOfDay();
  private static final BigDecimal DAY_SECONDS = BigDecimal.valueOf(Duration.ofDays(1).toSeconds());

  private Dates() {}

  /**
   * The moment that the text spells, or null. If the year comes last, {@code order} applies, and
   * {@code earliestYear} lets it have two digits.
   */
  static @Nullable LocalDateTime read(
      String text, DateOrder order, @Nullable Integer earliestYear) {
    if (text.length() < "1/1/24".length() || text.length() > MAX_LENGTH) {
      return null;
    }
    try {
      LocalDateTime iso = readIso(text);
      if (iso != null) {
        return iso;
      }
      Matcher parts = DATE.matcher(text);
      if (!parts.matches()) {
        return null;
      }
      LocalDate date = date(parts.group(1), parts.group(2), parts.group(3), order, earliestYear);
      LocalTime time = parts.group(4) == null ? LocalTime.MIDNIGHT : time(parts.group(4));
      return date == null || time == null ? null : date.atTime(time);
    } catch (DateTimeException e) {
      return null;
    }
  }

  /** The advice for a text that would be a date if its year had a century; else empty. */
  static Optional<String> askForCentury(String text, FileOptions options) {
    boolean lacksIt =
        options.earliestYear() == null
            && Stream.of(DateOrder.values()).allMatch(order -> read(text, order, null) == null)
            && Stream.of(DateOrder.values()).anyMatch(order -> read(text, order, 2000) != null);
    return lacksIt
        ? Optional.of(
            "If it ends in its year, %s: with 1950, 50 is 1950 and 49 is 2049."
                .formatted(Remedy.EARLIEST_YEAR.in(options.wording())))
        : Optional.empty();
  }

  /** Makes 2024-01-31 of 20240131, which is a date only where one is expected. */
  static String withDashes(String text) {
    return text.length() == "20240131".length()
        ? COMPACT.matcher(text).replaceFirst("$1-$2-$3")
        : text;
  }

  static boolean isDayNumber(String text) {
    return DAY_NUMBER.matcher(text).matches();
  }

  /** Few times are exact fractions of a day, so this gives the roundest that has those digits. */
  static LocalDateTime ofDayNumber(String text) {
    BigDecimal days = new BigDecimal(text.replace(',', '.'));
    BigDecimal seconds = days.multiply(DAY_SECONDS);
    BigDecimal whole = seconds.setScale(0, RoundingMode.HALF_UP);
    boolean roundsBack =
        whole.divide(DAY_SECONDS, days.scale(), RoundingMode.HALF_UP).compareTo(days) == 0;
    BigDecimal millis = (roundsBack ? whole : seconds).movePointRight(3);
    return DAY_ZERO.plus(Duration.ofMillis(millis.setScale(0, RoundingMode.HALF_UP).longValue()));
  }

  static boolean startsAsIso(String text) {
    return text.length() >= ISO_DATE
        && text.charAt(4) == '-'
        && text.charAt(7) == '-'
        && digits(text, 5, 7) >= 0;
  }

  /** The two commonest forms, which need no regular expression. */
  private static @Nullable LocalDateTime readIso(String text) {
    boolean timed =
        text.length() == ISO_TIMESTAMP
            && " T".indexOf(text.charAt(10)) >= 0
            && text.charAt(13) == ':'
            && text.charAt(16) == ':';
    if (!startsAsIso(text) || !(timed || text.length() == ISO_DATE)) {
      return null;
    }
    LocalDate date = date(digits(text, 0, 4), digits(text, 5, 7), digits(text, 8, 10));
    return timed
        ? date.atTime(digits(text, 11, 13), digits(text, 14, 16), digits(text, 17, 19))
        : date.atStartOfDay();
  }

  private static @Nullable LocalDate date(
      String first, String second, String third, DateOrder order, @Nullable Integer earliestYear) {
    if (first.length() == 4 && !isWord(first)) {
      return date(digits(first), month(second), digits(third));
    }
    int year = digits(third);
    if (third.length() == 2 && earliestYear != null) {
      year = earliestYear + Math.floorMod(year - earliestYear, CENTURY);
    } else if (third.length() != 4) {
      return null; // The century would be a guess.
    }
    boolean monthFirst = isWord(first) || (order == DateOrder.MDY && !isWord(second));
    return date(year, month(monthFirst ? first : second), digits(monthFirst ? second : first));
  }

  private static LocalDate date(int year, int month, int day) {
    if (year < 1) {
      throw new DateTimeException("SQL's years start at 1");
    }
    return LocalDate.of(year, month, day);
  }

  private static int month(String text) {
    return isWord(text) ? MonthNames.number(text) : digits(text);
  }

  private static @Nullable LocalTime time(String text) {
    Matcher parts = TIME.matcher(text);
    if (!parts.matches()) {
      return null;
    }
    int hour = digits(parts.group(1));
    if (parts.group(5) != null) {
      if (hour > 12) {
        return null;
      }
      hour = hour % 12 + (parts.group(5).equalsIgnoreCase("P") ? 12 : 0);
    }
    String fraction = Objects.toString(parts.group(4), "");
    return LocalTime.of(
        hour,
        digits(parts.group(2)),
        digits(Objects.toString(parts.group(3), "0")),
        digits(fraction + "0".repeat(NANO_DIGITS - fraction.length())));
  }

  private static boolean isWord(String part) {
    return Character.isLetter(part.charAt(0));
  }

  private static int digits(String text) {
    return digits(text, 0, text.length());
  }

  /** The value of these digits, or -1, which no part of a date can be. */
  private static int digits(String text, int from, int to) {
    int value = 0;
    for (int i = from; i < to; i++) {
      char digit = text.charAt(i);
      if (digit < '0' || digit > '9') {
        return -1;
      }
      value = value * 10 + (digit - '0');
    }
    return value;
  }
}
