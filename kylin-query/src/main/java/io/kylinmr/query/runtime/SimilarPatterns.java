package io.kylinmr.query.runtime;

import com.google.common.base.Ascii;
import com.google.re2j.Pattern;
import com.google.re2j.PatternSyntaxException;
import io.kylinmr.query.api.QueryLimitException;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Matcher;

/** Matches SIMILAR TO with RE2/J, which never backtracks. It keeps one thread's patterns. */
final class SimilarPatterns {
  /** RE2/J writes repeats out, and has no limit of its own. */
  private static final int MAX_SIZE = 100_000;

  private static final String SPECIALS = "[]()|^-+*_%?{}";
  private static final java.util.regex.Pattern REPEAT =
      java.util.regex.Pattern.compile("\\{(?:\\d{1,9},)?(\\d{1,9}),?}");
  private static final Map<String, String> CLASSES =
      Map.of(
          "[:alpha:]", "A-Za-z",
          "[:upper:]", "A-Z",
          "[:lower:]", "a-z",
          "[:digit:]", "\\d",
          "[:space:]", " ",
          "[:whitespace:]", "\\s\\v",
          "[:alnum:]", "A-Za-z\\d");

  private record Written(String pattern, int escape) {}

  private final Map<Written, Pattern> compiled = new HashMap<>();
  private long sizeKept;

  /** {@code escape} is negative if there is none. */
  boolean matches(Meter meter, String text, String pattern, int escape) {
    Written written = new Written(pattern, escape);
    Pattern regex = compiled.get(written);
    if (regex == null) {
      meter.budget().check();
      Translation translation = new Translation(pattern, escape);
      regex = translation.compile();
      sizeKept += translation.size;
      if (sizeKept > MAX_SIZE) {
        compiled.clear();
        sizeKept = translation.size;
      }
      compiled.put(written, regex);
    }
    return regex.matcher(new MeteredText(text, meter)).matches();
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

  /** Spells a pattern as a regular expression, and works out its size with repeats written out. */
  private static final class Translation {
    private final String pattern;
    private final int escape;
    private final StringBuilder regex = new StringBuilder();
    private final Deque<Long> sizesAtOpenGroups = new ArrayDeque<>();
    private int at;
    private long size;
    private long sizeOfLast;

    Translation(String pattern, int escape) {
      this.pattern = pattern;
      this.escape = escape;
    }

    Pattern compile() {
      while (at < pattern.length()) {
        take();
        if (size > MAX_SIZE || at > MAX_SIZE) {
          throw new QueryLimitException(
              "A pattern of SIMILAR TO has more than %d characters, with its repeats written out. Shorten it, or test the text's length apart."
                  .formatted(MAX_SIZE));
        }
      }
      try {
        return Pattern.compile(regex.toString());
      } catch (PatternSyntaxException e) {
        throw invalid(e.getDescription());
      }
    }

    private void take() {
      char next = pattern.charAt(at++);
      long before = size++;
      if (next == escape) {
        takeEscaped();
      } else if (next == '{') {
        Matcher repeat = REPEAT.matcher(pattern).region(at - 1, pattern.length());
        if (!repeat.lookingAt()) {
          throw invalid("a { that starts no repeat");
        }
        regex.append(repeat.group());
        at = repeat.end();
        before -= sizeOfLast;
        size += sizeOfLast * Math.max(0, Long.parseLong(repeat.group(1)) - 1);
      } else if (next == '[') {
        takeClass();
      } else {
        switch (next) {
          case '_' -> regex.append("(?s:.)");
          case '%' -> regex.append("(?s:.*)");
          case '\\', '$', '.' -> regex.append('\\').append(next);
          case '^' -> throw invalid("a ^ outside brackets with no escape before it");
          case ']' -> throw invalid("a ] with no [");
          default -> regex.append(next);
        }
        if (next == '(') {
          if (pattern.startsWith("?", at) && escape != '?') {
            throw invalid("a ? with nothing before it to repeat");
          }
          sizesAtOpenGroups.push(before);
        } else if (next == ')' && !sizesAtOpenGroups.isEmpty()) {
          before = sizesAtOpenGroups.pop();
        } else if ("*+?".indexOf(next) >= 0) {
          before -= sizeOfLast;
        }
      }
      sizeOfLast = size - before;
    }

    private void takeEscaped() {
      if (at == pattern.length()
          || (pattern.charAt(at) != escape && SPECIALS.indexOf(pattern.charAt(at)) < 0)) {
        throw TextSearch.invalidEscape(pattern, at - 1);
      }
      regex.append("\\x{%x}".formatted((int) pattern.charAt(at++)));
    }

    private void takeClass() {
      regex.append('[');
      while (at < pattern.length() && pattern.charAt(at) != ']') {
        char next = pattern.charAt(at++);
        if (next == escape) {
          takeEscaped();
        } else if (pattern.startsWith("[:", at - 1)) {
          int end = Math.max(at, pattern.indexOf(']', at) + 1);
          String members = CLASSES.get(pattern.substring(at - 1, end).toLowerCase(Locale.ROOT));
          if (members == null) {
            throw invalid("an unknown class of characters");
          }
          regex.append(members);
          at = end;
        } else if (next != '-' && next != '^' && SPECIALS.indexOf(next) >= 0) {
          throw invalid("a %s in brackets with no escape before it".formatted(next));
        } else {
          regex.append(next == '\\' ? "\\\\" : String.valueOf(next));
        }
      }
      if (at++ == pattern.length()) {
        throw invalid("a [ with no ]");
      }
      regex.append(']');
    }

    private RuntimeException invalid(String why) {
      return TextSearch.invalidPattern(
          "Invalid regular expression '%s': %s"
              .formatted(Ascii.truncate(pattern, 100, "..."), why));
    }
  }
}
