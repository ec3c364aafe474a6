package io.kylinmr.query.runtime;

import com.google.common.base.Ascii;
import io.kylinmr.metadata.error.InvalidInputException;
import io.kylinmr.query.api.InvalidQueryException;
import org.apache.calcite.linq4j.function.Strict;

/**
 * The functions that look for one text in another. At worst they take the product of the two
 * lengths, so each checks a {@link Meter} as it goes.
 */
public final class TextSearch {
  private static final int NO_ESCAPE = -1;

  /** Java's own search is left to find no more than this many characters. */
  private static final int LONGEST_UNCHECKED = 16;

  private TextSearch() {}

  @Strict
  public static boolean like(Object meter, String text, String pattern) {
    return isLike((Meter) meter, text, pattern, NO_ESCAPE);
  }

  @Strict
  public static boolean likeEscaped(Object meter, String text, String pattern, String escape) {
    char mark = escapeOf(escape);
    for (int at = pattern.indexOf(mark); at >= 0; at = pattern.indexOf(mark, at + 2)) {
      if (at + 1 == pattern.length()
          || (pattern.charAt(at + 1) != mark && "_%".indexOf(pattern.charAt(at + 1)) < 0)) {
        throw invalidEscape(pattern, at);
      }
    }
    return isLike((Meter) meter, text, pattern, mark);
  }

  /** After a mismatch only the last % takes more text, since no earlier one could do better. */
  private static boolean isLike(Meter meter, String text, String pattern, int escape) {
    int at = 0;
    int next = 0;
    int afterPercent = -1;
    int takenByPercent = 0;
    while (at < text.length()) {
      int wanted = next < pattern.length() ? pattern.charAt(next++) : Integer.MAX_VALUE;
      boolean escaped = wanted == escape;
      if (escaped) {
        wanted = pattern.charAt(next++);
      }
      if (!escaped && wanted == '%') {
        if (next == pattern.length()) {
          return true;
        }
        afterPercent = next;
        takenByPercent = at;
      } else if (!escaped && wanted == '_') {
        at += Character.charCount(text.codePointAt(at));
      } else if (wanted == text.charAt(at)) {
        at++;
      } else if (afterPercent < 0) {
        return false;
      } else {
        meter.check();
        takenByPercent += Character.charCount(text.codePointAt(takenByPercent));
        at = takenByPercent;
        next = afterPercent;
      }
    }
    while (next < pattern.length() && pattern.charAt(next) == '%' && escape != '%') {
      next++;
    }
    return next == pattern.length();
  }

  @Strict
  public static boolean similar(Object meter, String text, String pattern) {
    return ((Meter) meter).patterns().matches((Meter) meter, text, pattern, NO_ESCAPE);
  }

  @Strict
  public static boolean similarEscaped(Object meter, String text, String pattern, String escape) {
    return ((Meter) meter).patterns().matches((Meter) meter, text, pattern, escapeOf(escape));
  }

  private static char escapeOf(String escape) {
    if (escape.length() != 1) {
      throw invalidPattern(
          "Invalid escape character '%s'".formatted(Ascii.truncate(escape, 100, "...")));
    }
    return escape.charAt(0);
  }

  static InvalidInputException invalidEscape(String pattern, int at) {
    return invalidPattern(
        "Invalid escape sequence in '%s', at character %d"
            .formatted(Ascii.truncate(pattern, 100, "..."), at + 1));
  }

  static InvalidInputException invalidPattern(String cause) {
    return new InvalidQueryException(
        InvalidQueryException.Kind.BAD_PATTERN,
        "The query failed on a value: %s. Correct the pattern.".formatted(cause),
        null);
  }

  private static int find(Object meter, String text, String part, int from) {
    String start = part.substring(0, Math.min(part.length(), LONGEST_UNCHECKED));
    for (int at = text.indexOf(start, from); at >= 0; at = text.indexOf(start, at + 1)) {
      ((Meter) meter).check();
      if (text.startsWith(part, at)) {
        return at;
      }
    }
    return -1;
  }

  /** The occurrences of a part that is not empty, from the left and without overlap. */
  private static int count(Object meter, String text, String part) {
    int count = 0;
    for (int at = 0; (at = find(meter, text, part, at)) >= 0; at += part.length()) {
      count++;
    }
    return count;
  }

  @Strict
  public static String replace(Object meter, String text, String part, String replacement) {
    long count = part.isEmpty() ? 0 : count(meter, text, part);
    if (count == 0) {
      return text;
    }
    long length = text.length() + count * (replacement.length() - part.length());
    ((Meter) meter).countText(length);
    StringBuilder result = new StringBuilder((int) length);
    int done = 0;
    for (int at; (at = find(meter, text, part, done)) >= 0; done = at + part.length()) {
      result.append(text, done, at).append(replacement);
    }
    return result.append(text, done, text.length()).toString();
  }

  /** A negative {@code number} counts from the end. */
  @Strict
  public static String splitPart(Object meter, String text, String delimiter, long number) {
    long parts = delimiter.isEmpty() ? 1 : count(meter, text, delimiter) + 1L;
    long wanted = number < 0 ? parts + number + 1 : number;
    if (wanted < 1 || wanted > parts) {
      return "";
    }
    int start = 0;
    for (long part = 1; part < wanted; part++) {
      start = find(meter, text, delimiter, start) + delimiter.length();
    }
    return text.substring(
        start, wanted == parts ? text.length() : find(meter, text, delimiter, start));
  }

  @Strict
  public static int position(Object meter, String part, String text) {
    int index = find(meter, text, part, 0);
    return index < 0 ? 0 : text.codePointCount(0, index) + 1;
  }

  @Strict
  public static int positionFrom(Object meter, String part, String text, long from) {
    return nthPosition(meter, part, text, from, 1);
  }

  /** A negative {@code from} counts from the end, and searches backwards. */
  @Strict
  public static int nthPosition(
      Object meter, String part, String text, long from, long occurrence) {
    if (from == 0 || occurrence < 1) {
      throw new InvalidInputException(
          "POSITION or INSTR was given the start %d and the occurrence %d. Both count from 1."
              .formatted(from, occurrence));
    }
    int length = TextFunctions.length(text);
    long skipped = from > 0 ? from - 1 : length + from;
    if (skipped < 0 || skipped > length) {
      return 0;
    }
    int step = Long.signum(from);
    int index = text.offsetByCodePoints(0, (int) skipped);
    for (long left = occurrence; index >= 0 && index <= text.length(); index += step) {
      ((Meter) meter).check();
      if (text.startsWith(part, index) && --left == 0) {
        return text.codePointCount(0, index) + 1;
      }
    }
    return 0;
  }
}
