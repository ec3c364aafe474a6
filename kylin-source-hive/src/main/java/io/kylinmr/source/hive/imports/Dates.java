package io.kylinmr.source.hive.imports;

import io.kylinmr.source.hive.imports.ImportOptions.DateOrder;
import java.time.DateTimeException;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.Month;
import java.util.Locale;
import java.util.Objects;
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
  private static final Pattern DATE =
      Pattern.compile(
          "(\\d{1,4}|[A-Za-z]{3,9})(?:[-/]|[.,]? |\\.)(\\d{1,2}|[A-Za-z]{3,9})(?:[-/]|[.,]? |\\.)(\\d{1,4})(?:(?:T|,? +)(.+))?");
  private static final Pattern TIME =
      Pattern.compile(
          "(\\d{1,2}):(\\d\\d)(?::(\\d\\d)(?:[.,](\\d{1,9}))?)?(?:\\h?([AaPp])[Mm])?(?: ?(?:Z|UTC|\\+00(?::?00)?))?");

  private Dates() {}

  /** The moment that the text spells, or null. {@code order} applies if the year comes last. */
  static @Nullable LocalDateTime read(String text, DateOrder order) {
    if (text.length() < "1/1/2000".length() || text.length() > MAX_LENGTH) {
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
      LocalDate date = date(parts.group(1), parts.group(2), parts.group(3), order);
      LocalTime time = parts.group(4) == null ? LocalTime.MIDNIGHT : time(parts.group(4));
      return date == null || time == null ? null : date.atTime(time);
    } catch (DateTimeException e) {
      return null;
    }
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
      String first, String second, String third, DateOrder order) {
    if (first.length() == 4 && !isWord(first)) {
      return date(digits(first), month(second), digits(third));
    }
    if (third.length() != 4) {
      return null; // The century would be a guess.
    }
    boolean monthFirst = isWord(first) || (order == DateOrder.MDY && !isWord(second));
    return date(
        digits(third), month(monthFirst ? first : second), digits(monthFirst ? second : first));
  }

  private static LocalDate date(int year, int month, int day) {
    if (year < 1) {
      throw new DateTimeException("SQL's years start at 1");
    }
    return LocalDate.of(year, month, day);
  }

  private static int month(String text) {
    if (!isWord(text)) {
      return digits(text);
    }
    String name = text.toUpperCase(Locale.ROOT);
    return Stream.of(Month.values())
        .filter(month -> month.name().startsWith(name))
        .mapToInt(Month::getValue)
        .findFirst()
        .orElse(-1);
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
