package io.kylinmr.postgres.catalog;

import com.google.re2j.Matcher;
import com.google.re2j.Pattern;
import com.google.re2j.PatternSyntaxException;
import io.kylinmr.postgres.type.SqlState;
import java.util.HashMap;
import java.util.Map;

/** One query's regular expressions and LIKE patterns. RE2 matches them in linear time. */
final class Patterns {
  private static final int MAX_SIZE = 5000;
  private static final Pattern REPEAT = Pattern.compile("\\{(?:\\d*,)?(\\d{1,9}),?}");

  private record Compiled(Pattern pattern, long size) {}

  private final Budget budget;
  private final Map<String, Compiled> compiled = new HashMap<>();

  Patterns(Budget budget) {
    this.budget = budget;
  }

  Matcher matcher(String text, String regex, boolean ignoreCase) {
    Compiled known =
        compiled.computeIfAbsent((ignoreCase ? "(?si)" : "(?s)") + regex, this::compile);
    budget.allowSearch(text.length(), known.size());
    return known.pattern().matcher(text);
  }

  boolean isLike(String text, String pattern, String escape, boolean ignoreCase) {
    StringBuilder regex = new StringBuilder();
    boolean escaped = false;
    for (int code : pattern.codePoints().toArray()) {
      String next = Character.toString(code);
      if (escaped || !next.equals(escape)) {
        regex.append(
            escaped || !"%_".contains(next) ? Pattern.quote(next) : code == '%' ? ".*" : ".");
      }
      escaped = !escaped && next.equals(escape);
    }
    return matcher(text, regex.toString(), ignoreCase).matches();
  }

  private Compiled compile(String regex) {
    // Counted repeats are written out, and may stand inside each other.
    long size = regex.length();
    for (Matcher repeat = REPEAT.matcher(regex); size <= MAX_SIZE && repeat.find(); ) {
      size *= Math.max(1, Long.parseLong(repeat.group(1)));
    }
    if (size > MAX_SIZE) {
      throw SqlState.PROGRAM_LIMIT_EXCEEDED.error(
          "A pattern has more than %s characters, with its repeats written out. Shorten it.",
          MAX_SIZE);
    }
    budget.hold(200 * size);
    try {
      return new Compiled(Pattern.compile(regex), size);
    } catch (PatternSyntaxException e) {
      throw SqlState.INVALID_PARAMETER_VALUE.error(
          "A regular expression cannot be used: %s. Correct it.", e.getDescription());
    }
  }
}
