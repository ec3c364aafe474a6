package io.kylinmr.query.syntax;

import static java.util.Objects.requireNonNullElse;

import com.google.common.base.Strings;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Respells the dates and timestamps that people and tools write, such as 20240131 and
 * 2024-01-31T12:00Z, as SQL has them. Any other text stays as it is, for its reader to refuse.
 */
public final class TimeText {
  private static final Pattern WRITTEN =
      Pattern.compile(
          " *+(\\d{4})(?:([-/])(\\d\\d?)\\2(\\d\\d?)|(\\d\\d)(\\d\\d))"
              + "(?:[ T](\\d\\d?):(\\d\\d)(?::(\\d\\d)(\\.\\d{1,9})?)?)?"
              + " ?(?:Z|UTC|[-+]00(?::?00)?)? *+");

  private TimeText() {}

  /** Drops the time of day, if that is one. */
  public static String asDate(String text) {
    String timestamp = asTimestamp(text);
    return timestamp.matches(".{10} ([01]\\d|2[0-3]):[0-5]\\d:[0-5]\\d(\\.\\d+)?")
        ? timestamp.substring(0, 10)
        : text;
  }

  public static String asTimestamp(String text) {
    Matcher parts = WRITTEN.matcher(text);
    if (!parts.matches()) {
      return text;
    }
    int month = parts.group(2) == null ? 5 : 3;
    String fraction = requireNonNullElse(parts.group(10), "");
    return "%s-%s-%s %s:%s:%s%s"
        .formatted(
            parts.group(1),
            field(parts, month),
            field(parts, month + 1),
            field(parts, 7),
            field(parts, 8),
            field(parts, 9),
            fraction.matches("\\.\\d{3}0+") ? fraction.substring(0, 4) : fraction);
  }

  /** Whether it is a day, with no time or with midnight. */
  public static boolean isDay(String text) {
    return asTimestamp(text).matches(".{10} 00:00:00(\\.0+)?");
  }

  public static boolean hasTimeOfDay(String text) {
    return text.length() > 10 && WRITTEN.matcher(text).matches() && !isDay(text);
  }

  private static String field(Matcher parts, int group) {
    return Strings.padStart(requireNonNullElse(parts.group(group), ""), 2, '0');
  }
}
