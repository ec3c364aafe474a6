package io.kylinmr.service.build;

import io.kylinmr.metadata.error.InvalidInputException;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.temporal.ChronoUnit;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The length of each segment of a backfill, such as 1d or 3mo. */
record SegmentLength(int count, ChronoUnit unit) {
  private static final Pattern SPELLING = Pattern.compile("([1-9]\\d{0,4})? ?([a-z]+?)s?");

  static SegmentLength parse(String text) {
    Matcher parts = SPELLING.matcher(text.strip().toLowerCase(Locale.ROOT));
    ChronoUnit unit =
        switch (parts.matches() ? parts.group(2) : "") {
          case "min", "minute" -> ChronoUnit.MINUTES;
          case "h", "hour" -> ChronoUnit.HOURS;
          case "d", "day" -> ChronoUnit.DAYS;
          case "w", "week" -> ChronoUnit.WEEKS;
          case "mo", "month" -> ChronoUnit.MONTHS;
          case "y", "year" -> ChronoUnit.YEARS;
          default ->
              throw new InvalidInputException(
                  "'%s' is not a length of time. Write a whole number and min, h, d, w, mo or y, such as 1d or 3mo."
                      .formatted(text));
        };
    return new SegmentLength(parts.group(1) == null ? 1 : Integer.parseInt(parts.group(1)), unit);
  }

  /** Always counted from the start, so that a short month does not shift the later ones. */
  long after(long start, long segments) {
    return Instant.ofEpochMilli(start)
        .atOffset(ZoneOffset.UTC)
        .plus(segments * count, unit)
        .toInstant()
        .toEpochMilli();
  }
}
