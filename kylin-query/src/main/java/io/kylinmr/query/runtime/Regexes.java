package io.kylinmr.query.runtime;

import com.google.common.base.Ascii;
import com.google.re2j.Matcher;
import com.google.re2j.PatternSyntaxException;
import io.kylinmr.query.api.QueryLimitException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.regex.Pattern;

/** One thread's compiled patterns. RE2/J never backtracks, so a match takes linear time. */
public final class Regexes {
  /** RE2/J writes repeats out, and has no limit of its own. */
  static final int MAX_SIZE = 100_000;

  /** Each thread of a match has a copy of the groups' bounds. */
  public static final int MAX_GROUPS = 100;

  private static final Pattern REPEAT = Pattern.compile("\\{(?:\\d{1,9},)?(\\d{1,9}),?}");
  private static final Pattern IGNORES_CASE = Pattern.compile("\\(\\?[a-zA-Z]*i");

  /** RE2/J loops for ever on the cases of U+1C80 to U+1C88. These are the ways to write them. */
  private static final Pattern OLD_CYRILLIC =
      Pattern.compile("[\\u1C80-\\u1C88]|\\\\x\\{\\w{4}|[\\x00-\\u1C7F]-\\\\?[^\\x00-\\u1C7F]");

  /** RE2/J's flag of this name. */
  private static final int LONGEST_MATCH = 16;

  /** Group 1 is a repeat, and group 2 makes it lazy. The rest are what may look like one. */
  private static final Pattern PART =
      Pattern.compile(
          "(?s)([*+?]|\\{\\d++,\\d*+})(\\?)?|\\{\\d++}\\??|\\\\Q.*?(?:\\\\E|\\z)|\\\\.|\\(\\??"
              + "|\\[\\^?+]?+(?:\\[:\\^?\\w++:]|\\\\.|[^]])*+]?|.");

  /** {@code size} is with the repeats written out. */
  public record Sized(String regex, long size) {}

  private final Map<List<Object>, com.google.re2j.Pattern> compiled = new HashMap<>();
  private long sizeKept;

  /** SIMILAR TO. {@code escape} is negative if there is none. */
  boolean matches(Meter meter, String text, String pattern, int escape) {
    return matcher(
            meter, text, pattern, escape, false, () -> SimilarPatterns.translate(pattern, escape))
        .matches();
  }

  /**
   * With PostgreSQL's flags, of which g is for the caller to heed.
   *
   * @param byLength whether a match is to end where PostgreSQL's does, and not where Java's does
   */
  Matcher matcher(Meter meter, String text, String regex, String flags, boolean byLength) {
    Matcher matcher = matcher(meter, text, regex, flags, byLength, () -> sized(regex, flags));
    if (matcher.groupCount() > MAX_GROUPS) {
      throw new QueryLimitException(
          "A regular expression has more than %d groups. Write them as (?:...)."
              .formatted(MAX_GROUPS));
    }
    return matcher;
  }

  private Matcher matcher(
      Meter meter,
      String text,
      String written,
      Object options,
      boolean byLength,
      Supplier<Sized> translation) {
    List<Object> key = List.of(written, options, byLength);
    var pattern = compiled.get(key);
    if (pattern == null) {
      meter.budget().check();
      Sized sized = translation.get();
      try {
        pattern =
            com.google.re2j.Pattern.compile(
                sized.regex(), byLength && takesLongest(written) ? LONGEST_MATCH : 0);
      } catch (PatternSyntaxException e) {
        throw invalid(written, e.getDescription());
      }
      sizeKept += sized.size() + 1;
      if (sizeKept > MAX_SIZE) {
        compiled.clear();
        sizeKept = sized.size();
      }
      compiled.put(key, pattern);
    }
    return pattern.matcher(new MeteredText(text, meter));
  }

  /**
   * PostgreSQL takes the longest match, or the shortest if a lazy repeat comes before any other
   * choice. RE2/J's first match is the shortest only if no choice is greedy, or the end is fixed.
   */
  private static boolean takesLongest(String regex) {
    boolean lazy = false;
    boolean greedy = false;
    int depth = 0;
    String last = "";
    for (var part = PART.matcher(regex); part.find(); ) {
      last = part.group();
      depth += last.startsWith("(") ? 1 : last.equals(")") ? -1 : 0;
      if (depth == 0 && last.equals("|")) {
        return true;
      }
      lazy |= !greedy && part.group(2) != null;
      greedy |= last.equals("|") || (part.group(1) != null && part.group(2) == null);
    }
    if (lazy && greedy && !last.equals("$")) {
      throw invalid(
          regex,
          "a greedy repeat or a | cannot follow a lazy repeat. End it with $, or write [^x]*x for .*?x");
    }
    return !lazy;
  }

  /** Refuses an expression that RE2/J could not compile in bounded time and memory. */
  public static Sized sized(String written, String flags) {
    if (!flags.matches("[cgips]{0,9}")) {
      throw invalid(written, "its flags may only be c, g, i, p and s");
    }
    String regex =
        (flags.lastIndexOf('i') > flags.lastIndexOf('c') ? "(?i)" : "")
            + (flags.lastIndexOf('p') > flags.lastIndexOf('s') ? "" : "(?s)")
            + written;
    // An upper bound: the repeat of a group counts as one of the whole pattern.
    double length = regex.length();
    double copies = 1;
    for (var repeat = REPEAT.matcher(regex); repeat.find(); ) {
      int count = Math.max(1, Integer.parseInt(repeat.group(1)));
      if (repeat.start() > 0 && ")}E".indexOf(regex.charAt(repeat.start() - 1)) >= 0) {
        copies *= count;
      } else {
        length += count;
      }
    }
    if (length * copies > MAX_SIZE) {
      throw new QueryLimitException(
          "A regular expression may have more than %d characters, with its repeats written out. Shorten it, or test the text's length apart."
              .formatted(MAX_SIZE));
    } else if (IGNORES_CASE.matcher(regex).find() && OLD_CYRILLIC.matcher(regex).find()) {
      throw invalid(written, "it cannot ignore case in a range or code that may reach U+1C80");
    }
    return new Sized(regex, (long) (length * copies));
  }

  static RuntimeException invalid(String pattern, String why) {
    return TextSearch.invalidPattern(
        "Invalid regular expression '%s': %s".formatted(Ascii.truncate(pattern, 100, "..."), why));
  }

  /** The only way to interrupt a match is through the text that it reads. */
  private record MeteredText(String text, Meter meter) implements CharSequence {
    @Override
    public char charAt(int index) {
      meter.check();
      return text.charAt(index);
    }

    @Override
    public int length() {
      return text.length();
    }

    @Override
    public CharSequence subSequence(int start, int end) {
      return text.subSequence(start, end);
    }

    @Override
    public String toString() {
      return text;
    }
  }
}
