package io.kylinmr.metadata.model;

import static java.util.stream.Collectors.joining;

import com.google.common.base.Suppliers;
import io.kylinmr.metadata.error.InvalidInputException;
import java.time.DateTimeException;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeFormatterBuilder;
import java.time.format.ResolverStyle;
import java.time.temporal.ChronoField;
import java.time.temporal.ChronoUnit;
import java.time.temporal.TemporalAccessor;
import java.time.temporal.TemporalQueries;
import java.util.Locale;
import java.util.Objects;
import java.util.function.Supplier;
import java.util.regex.Pattern;

/** A Java date or time pattern in which a partition column is written. */
public final class TimePattern {
  private static final String QUOTED = "'[^']*'";

  private static final Pattern TOKEN = Pattern.compile("'([^']*)'|([A-Za-z])\\2*|[^\\[\\]]");
  private static final String YEAR = "(?!0000)[0-9]{4}";
  private static final String LEAP_YEAR =
      "(?:[0-9]{2}(?:0[48]|[2468][048]|[13579][26])|(?:0[48]|[2468][048]|[13579][26])00)";
  private static final String MONTH = "(?:0[1-9]|1[0-2])";

  private final String pattern;
  private final String letters;
  private final DateTimeFormatter formatter;
  private final Supplier<DateTimeFormatter> parser = Suppliers.memoize(this::newParser);

  public TimePattern(String given) {
    // Week-based years, and a 12-hour clock without AM or PM, can only be typing mistakes.
    String years = given.replace("YYYY", "yyyy");
    pattern = lettersOf(years).contains("a") ? years : years.replace("hh", "HH");
    letters = lettersOf(pattern);
    try {
      formatter = DateTimeFormatter.ofPattern(pattern, Locale.ENGLISH).withZone(ZoneOffset.UTC);
    } catch (IllegalArgumentException e) {
      throw new InvalidInputException(
          "The partition format '%s' is not a date pattern (%s). Write one like yyyy-MM-dd."
              .formatted(given, e.getMessage()),
          e);
    }
  }

  private static String lettersOf(String pattern) {
    return pattern.replaceAll(QUOTED, "").replaceAll("[^A-Za-z]", "");
  }

  public String format(LocalDateTime time) {
    return formatter.format(time);
  }

  /** Whether text in this pattern sorts in time order: fixed widths, and larger units first. */
  public boolean sortsAsText() {
    return letters.matches("yyyy(MM(dd(HH(mm(ssS*)?)?)?)?)?|HH(mm(ssS*)?)?");
  }

  /**
   * For a pattern that sorts as text: a regular expression for the real dates in it. Hive and our
   * own readers both go by it, so they cannot disagree.
   */
  public String realDates() {
    String usual = regex(YEAR, MONTH, "(?:0[1-9]|1[0-9]|2[0-8])");
    return has("d")
        ? "(?:%s|%s|%s|%s)"
            .formatted(
                usual,
                regex(YEAR, "(?!02)" + MONTH, "(?:29|30)"),
                regex(YEAR, "(?:0[13578]|1[02])", "31"),
                regex(LEAP_YEAR, "02", "29"))
        : usual;
  }

  private String regex(String year, String month, String day) {
    return TOKEN
        .matcher(pattern)
        .results()
        .map(
            token ->
                switch (token.group().charAt(0)) {
                  case 'y' -> year;
                  case 'M' -> month;
                  case 'd' -> day;
                  case 'H' -> "(?:[01][0-9]|2[0-3])";
                  case 'm', 's' -> "[0-5][0-9]";
                  case 'S' -> "[0-9]{" + token.group().length() + "}";
                  case '\'' -> Pattern.quote(token.group(1).isEmpty() ? "'" : token.group(1));
                  default -> Pattern.quote(token.group());
                })
        .collect(joining());
  }

  public boolean isAllDigits() {
    return pattern.matches("(yyyy|yy|MM|dd|HH|mm|ss|SSS)+");
  }

  public int width() {
    return pattern.length();
  }

  public boolean has(String anyOfLetters) {
    return letters.chars().anyMatch(letter -> anyOfLetters.indexOf(letter) >= 0);
  }

  /** Whether a time read to the second gives the same text again, but for case and zeros. */
  public boolean writesWhatItReads() {
    return letters.matches("[yuMdDHhamsE]*");
  }

  /** The pattern for parsing, which also takes 1/2/2024 for 01/02/2024. */
  public String lenient() {
    return pattern.replaceAll("(?<![A-Za-z])([dMHh])\\1(?![A-Za-z])", "$1");
  }

  /**
   * Reads a value as a build does.
   *
   * @throws DateTimeException also for patterns that Hive might read otherwise
   */
  public LocalDateTime parse(String text) {
    if (!letters.matches("[yuMdDHhamsSE]*")) {
      throw new DateTimeException("Only Hive can read " + pattern);
    }
    TemporalAccessor parsed = parser.get().parse(text);
    return LocalDate.from(parsed)
        .atTime(
            Objects.requireNonNullElse(parsed.query(TemporalQueries.localTime()), LocalTime.MIN))
        .truncatedTo(ChronoUnit.SECONDS);
  }

  private DateTimeFormatter newParser() {
    DateTimeFormatterBuilder builder =
        new DateTimeFormatterBuilder().parseCaseInsensitive().appendPattern(lenient());
    if (!has("yu")) {
      builder.parseDefaulting(ChronoField.EPOCH_DAY, 0);
    } else if (!has("D")) {
      builder
          .parseDefaulting(ChronoField.MONTH_OF_YEAR, 1)
          .parseDefaulting(ChronoField.DAY_OF_MONTH, 1);
    }
    return builder
        .parseDefaulting(ChronoField.ERA, 1)
        .toFormatter(Locale.ENGLISH)
        .withResolverStyle(writesWhatItReads() ? ResolverStyle.STRICT : ResolverStyle.SMART);
  }

  /** Drops what the pattern cannot show. */
  public LocalDateTime truncate(LocalDateTime time) {
    if (has("s")) {
      return time.truncatedTo(ChronoUnit.SECONDS);
    }
    if (has("m")) {
      return time.truncatedTo(ChronoUnit.MINUTES);
    }
    if (has("HhKk")) {
      return time.truncatedTo(ChronoUnit.HOURS);
    }
    LocalDateTime day = time.truncatedTo(ChronoUnit.DAYS);
    if (has("dD")) {
      return day;
    }
    return has("M") ? day.withDayOfMonth(1) : day.withDayOfYear(1);
  }
}
