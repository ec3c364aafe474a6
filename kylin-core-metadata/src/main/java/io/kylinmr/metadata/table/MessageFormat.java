package io.kylinmr.metadata.table;

import com.google.common.base.Splitter;
import io.kylinmr.metadata.error.InvalidInputException;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeFormatterBuilder;
import java.time.format.ResolverStyle;
import java.time.temporal.ChronoField;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;

/**
 * How a JSON message becomes a row. Names are in upper case, and match in any.
 *
 * @param timeField has the event's time
 * @param timePattern its Java pattern; empty if it is a number or ISO 8601
 * @param timeUnit what it counts since 1970, if it is a number
 * @param separator splits a column's name into the names of nested fields
 * @param strict whether a path through something other than an object makes a bad message
 * @param paths those that columns give in their comments
 */
public record MessageFormat(
    String timeField,
    String timePattern,
    TimeUnit timeUnit,
    String separator,
    boolean strict,
    Map<String, List<String>> paths) {
  public static final char PATH_SEPARATOR = '|';

  /** The columns that are worked out from the event's time, whatever the message has. */
  public enum DerivedTime {
    MINUTE_START,
    HOUR_START,
    DAY_START,
    WEEK_START,
    MONTH_START,
    QUARTER_START,
    YEAR_START;

    public static Optional<DerivedTime> named(String column) {
      return Stream.of(values()).filter(time -> time.name().equalsIgnoreCase(column)).findAny();
    }

    public boolean isDate() {
      return compareTo(DAY_START) >= 0;
    }
  }

  public MessageFormat {
    timeField = timeField.toUpperCase(Locale.ROOT);
    paths = Map.copyOf(paths);
  }

  /** Reads {@code user|id}. Text without a bar is no path. */
  public static List<String> path(String text) {
    return text.indexOf(PATH_SEPARATOR) < 0
        ? List.of()
        : Splitter.on(PATH_SEPARATOR)
            .trimResults()
            .omitEmptyStrings()
            .splitToList(text.toUpperCase(Locale.ROOT));
  }

  /** Where to look for a column, or for the time field. The first that a message has counts. */
  public List<List<String>> pathsOf(String name) {
    return Stream.of(
            List.of(name),
            paths.getOrDefault(name, path(name)),
            Splitter.on(separator.toUpperCase(Locale.ROOT)).splitToList(name))
        .filter(path -> !path.isEmpty())
        .distinct()
        .toList();
  }

  /** Whether a column reads the time field, under its name or another. */
  public boolean isEventTime(String column) {
    return !Collections.disjoint(pathsOf(column), pathsOf(timeField));
  }

  /** All that decides a column's values, in words. */
  public String meaningOf(String column) {
    boolean derived = DerivedTime.named(column).isPresent();
    String fields = pathsOf(derived ? timeField : column) + (strict ? ", strictly" : "");
    String spelling = timePattern.isEmpty() ? timeUnit.name() : timePattern;
    return derived || isEventTime(column) ? fields + " as " + spelling : fields;
  }

  /** The parser of a time pattern, which takes no date that does not exist. */
  public static DateTimeFormatter timeParser(String pattern) {
    // Week-based years, and a 12-hour clock without AM or PM, can only be typing mistakes.
    String years = pattern.replace("YYYY", "yyyy");
    try {
      return new DateTimeFormatterBuilder()
          .parseCaseInsensitive()
          .appendPattern(
              years.replaceAll("'[^']*'", "").contains("a") ? years : years.replace("hh", "HH"))
          .parseDefaulting(ChronoField.ERA, 1)
          .toFormatter(Locale.ENGLISH)
          .withResolverStyle(ResolverStyle.STRICT);
    } catch (IllegalArgumentException e) {
      throw new InvalidInputException(
          "'%s' is not a time pattern (%s). Write one like yyyy-MM-dd HH:mm:ss."
              .formatted(pattern, e.getMessage()),
          e);
    }
  }
}
