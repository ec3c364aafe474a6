package io.kylinmr.postgres.catalog;

import com.google.re2j.Matcher;
import com.google.re2j.Pattern;
import com.google.re2j.PatternSyntaxException;
import io.kylinmr.postgres.type.SqlState;
import io.kylinmr.query.runtime.Regexes;
import java.util.HashMap;
import java.util.Map;

/** One query's regular expressions and LIKE patterns. RE2 matches them in linear time. */
final class Patterns {
  private record Compiled(Pattern pattern, long size) {}

  private final Budget budget;
  private final Map<String, Compiled> compiled = new HashMap<>();

  Patterns(Budget budget) {
    this.budget = budget;
  }

  Matcher matcher(String text, String regex, boolean ignoreCase) {
    Compiled known = compiled.computeIfAbsent((ignoreCase ? "(?i)" : "") + regex, this::compile);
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
    Regexes.Sized sized = Regexes.sized(regex, "");
    budget.hold(200 * sized.size());
    try {
      Pattern pattern = Pattern.compile(sized.regex());
      if (pattern.groupCount() > Regexes.MAX_GROUPS) {
        throw new PatternSyntaxException("too many groups");
      }
      return new Compiled(pattern, sized.size());
    } catch (PatternSyntaxException e) {
      throw SqlState.INVALID_PARAMETER_VALUE.error(
          "A regular expression cannot be used: %s. Correct it.", e.getDescription());
    }
  }
}
