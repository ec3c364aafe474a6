package io.kylinmr.query.runtime;

import com.google.re2j.Matcher;
import io.kylinmr.query.api.InvalidQueryException;
import io.kylinmr.query.api.InvalidQueryException.Kind;
import org.apache.calcite.linq4j.function.Strict;
import org.jspecify.annotations.Nullable;

/** The REGEXP functions. Starts and occurrences count from 1, and group 0 is the whole match. */
public final class RegexFunctions {
  private RegexFunctions() {}

  private static Matcher matcher(
      Object meter, String text, String regex, String flags, boolean byLength) {
    return ((Meter) meter).patterns().matcher((Meter) meter, text, regex, flags, byLength);
  }

  @Strict
  public static boolean isFound(Object meter, String text, String regex, String flags) {
    return matcher(meter, text, regex, flags, false).find();
  }

  @Strict
  public static int count(Object meter, String text, String regex, long start, String flags) {
    Matcher matcher = matcher(meter, text, regex, flags, true);
    int count = 0;
    for (int at = indexOf(text, start); finds(matcher, text, at); at = after(matcher, text)) {
      count++;
    }
    return count;
  }

  /** NULL if there is no such occurrence or group. */
  public static @Nullable String group(
      Object meter,
      @Nullable String text,
      @Nullable String regex,
      @Nullable Object start,
      @Nullable Object occurrence,
      @Nullable String flags,
      @Nullable Object group) {
    if (text == null
        || regex == null
        || start == null
        || occurrence == null
        || flags == null
        || group == null) {
      return null;
    }
    Matcher matcher = matcher(meter, text, regex, flags, true);
    long left = atLeast(1, ((Number) occurrence).longValue());
    long wanted = atLeast(0, ((Number) group).longValue());
    // To PostgreSQL, a pattern without groups is its own first.
    wanted = wanted == 1 ? Math.min(1, matcher.groupCount()) : wanted;
    int at = indexOf(text, ((Number) start).longValue());
    for (; wanted <= matcher.groupCount() && finds(matcher, text, at); at = after(matcher, text)) {
      if (--left == 0) {
        return matcher.group((int) wanted);
      }
    }
    return null;
  }

  /** Hive's: empty if nothing matches, and NULL for a group that has no part in the match. */
  public static @Nullable String extract(
      Object meter, @Nullable String text, @Nullable String regex, @Nullable Object group) {
    if (text == null || regex == null || group == null) {
      return null;
    }
    Matcher matcher = matcher(meter, text, regex, "p", false);
    long wanted = atLeast(0, ((Number) group).longValue());
    if (wanted > matcher.groupCount()) {
      throw Regexes.invalid(
          regex, "it has no group %d; group 0 is the whole match".formatted(wanted));
    }
    return matcher.find() ? matcher.group((int) wanted) : "";
  }

  @Strict
  public static String replace(
      Object meter, String text, String regex, String replacement, String flags) {
    Matcher matcher = matcher(meter, text, regex, flags, true);
    StringBuilder result = new StringBuilder();
    int done = 0;
    int at = 0;
    while (finds(matcher, text, at)) {
      result.append(text, done, matcher.start());
      append((Meter) meter, result, replacement, matcher);
      done = matcher.end();
      at = flags.contains("g") ? after(matcher, text) : Integer.MAX_VALUE;
    }
    return result.append(text, done, text.length()).toString();
  }

  /** In a replacement \1 to \9 are groups, \& is the match, and \\ is a backslash. */
  private static void append(Meter meter, StringBuilder to, String replacement, Matcher match) {
    for (int at = 0; at < replacement.length(); at++) {
      meter.check();
      Meter.checkLength(to.length());
      char next = replacement.charAt(at);
      int group =
          next == '\\' && at + 1 < replacement.length()
              ? "&123456789\\".indexOf(replacement.charAt(at + 1))
              : -1;
      at += group < 0 ? 0 : 1;
      if (group < 0 || group > 9) {
        to.append(next);
      } else if (group <= match.groupCount() && match.start(group) >= 0) {
        to.append(match.group(group));
      }
    }
  }

  private static boolean finds(Matcher matcher, String text, int from) {
    return from <= text.length() && matcher.find(from);
  }

  /** After an empty match, the next is looked for one character on. */
  private static int after(Matcher match, String text) {
    int end = match.end();
    return end > match.start()
        ? end
        : end + (end < text.length() ? Character.charCount(text.codePointAt(end)) : 1);
  }

  private static int indexOf(String text, long start) {
    return atLeast(1, start) > TextFunctions.length(text) + 1
        ? Integer.MAX_VALUE
        : text.offsetByCodePoints(0, (int) start - 1);
  }

  private static long atLeast(long least, long number) {
    if (number < least) {
      throw new InvalidQueryException(
          Kind.BAD_VALUE,
          "A REGEXP function was given %d. Starts and occurrences count from 1, and groups from 0."
              .formatted(number),
          null);
    }
    return number;
  }
}
