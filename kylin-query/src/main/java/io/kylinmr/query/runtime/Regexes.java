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

  /** {@code size} is with the repeats written out. */
  public record Sized(String regex, long size) {}

  private final Map<List<Object>, com.google.re2j.Pattern> compiled = new HashMap<>();
  private long sizeKept;

  /** SIMILAR TO. {@code escape} is negative if there is none. */
  boolean matches(Meter meter, String text, String pattern, int escape) {
    return matcher(meter, text, pattern, escape, () -> SimilarPatterns.translate(pattern, escape))
        .matches();
  }

  /** With PostgreSQL's flags, of which g is for the caller to heed. */
  Matcher matcher(Meter meter, String text, String regex, String flags) {
    Matcher matcher = matcher(meter, text, regex, flags, () -> sized(regex, flags));
    if (matcher.groupCount() > MAX_GROUPS) {
      throw new QueryLimitException(
          "A regular expression has more than %d groups. Write them as (?:...)."
              .formatted(MAX_GROUPS));
    }
    return matcher;
  }

  private Matcher matcher(
      Meter meter, String text, String written, Object options, Supplier<Sized> translation) {
    List<Object> key = List.of(written, options);
    var pattern = compiled.get(key);
    if (pattern == null) {
      meter.budget().check();
      Sized sized = translation.get();
      try {
        pattern = com.google.re2j.Pattern.compile(sized.regex());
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
