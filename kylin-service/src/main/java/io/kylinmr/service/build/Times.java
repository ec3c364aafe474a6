package io.kylinmr.service.build;

import com.google.common.primitives.Longs;
import io.kylinmr.metadata.error.InvalidInputException;
import io.kylinmr.metadata.model.TimeRange;
import java.time.Clock;
import java.time.DateTimeException;
import java.time.Duration;
import java.time.LocalDate;
import java.time.LocalTime;
import java.time.ZoneOffset;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads times as users type them. Partition time has no zone, so they are all taken as UTC. */
public final class Times {
  private static final Pattern DATE_AND_TIME =
      Pattern.compile("(\\d{4})[-/](\\d\\d?)[-/](\\d\\d?)(?:[ t]+(\\d\\d:[\\d:.]+)z?)?");
  private static final long DAY = Duration.ofDays(1).toMillis();

  /** Smaller numbers fall before March 1973: far more likely 20240131, or seconds. */
  private static final long PLAUSIBLE_MILLIS = 100_000_000_000L;

  private static final long EARLIEST = startOf(LocalDate.of(1, 1, 1));
  private static final long LATEST = startOf(LocalDate.of(9999, 12, 31));

  private Times() {}

  /** {@code clock}'s zone decides only which day it is. */
  public static long parse(String text, Clock clock) {
    String time = text.strip().toLowerCase(Locale.ROOT);
    if (time.equals("today") || time.equals("yesterday")) {
      return today(clock) - (time.equals("today") ? 0 : DAY);
    }
    Long millis = Longs.tryParse(time);
    if (millis != null) {
      return checkMillis(millis);
    }
    Matcher parts = DATE_AND_TIME.matcher(time);
    if (!parts.matches()) {
      throw notATime(text);
    }
    try {
      LocalDate date =
          LocalDate.of(
              Integer.parseInt(parts.group(1)),
              Integer.parseInt(parts.group(2)),
              Integer.parseInt(parts.group(3)));
      LocalTime clockTime =
          parts.group(4) == null ? LocalTime.MIDNIGHT : LocalTime.parse(parts.group(4));
      return checkYears(date.atTime(clockTime).toInstant(ZoneOffset.UTC).toEpochMilli());
    } catch (DateTimeException e) {
      throw notATime(text);
    }
  }

  public static long startOf(LocalDate day) {
    return day.toEpochDay() * DAY;
  }

  static long today(Clock clock) {
    return startOf(LocalDate.now(clock));
  }

  private static long checkMillis(long millis) {
    checkYears(millis);
    if (Math.abs(millis) < PLAUSIBLE_MILLIS && millis % DAY != 0) {
      throw new InvalidInputException(
          "As epoch milliseconds, %s is %s, which is hardly what was meant. Write a date with dashes, such as 2024-01-31, or multiply epoch seconds by 1000."
              .formatted(millis, TimeRange.format(millis)));
    }
    return millis;
  }

  private static long checkYears(long millis) {
    if (millis < EARLIEST || millis > LATEST) {
      throw new InvalidInputException(
          "The time %s is outside the years 1 to 9999. Write a date, or epoch milliseconds."
              .formatted(TimeRange.format(millis)));
    }
    return millis;
  }

  private static InvalidInputException notATime(String text) {
    return new InvalidInputException(
        "'%s' is not a time. Write 2024-01-31, '2024-01-31 16:00:00', today, yesterday or epoch milliseconds, with no zone."
            .formatted(text));
  }
}
