package io.kylinmr.query.runtime;

import io.kylinmr.query.api.QueryLimitException;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Spells a pattern of SIMILAR TO as a regular expression, and works out its size. */
final class SimilarPatterns {

  private static final String SPECIALS = "[]()|^-+*_%?{}";
  private static final Pattern REPEAT = Pattern.compile("\\{(?:\\d{1,9},)?(\\d{1,9}),?}");
  private static final Map<String, String> CLASSES =
      Map.of(
          "[:alpha:]", "A-Za-z",
          "[:upper:]", "A-Z",
          "[:lower:]", "a-z",
          "[:digit:]", "\\d",
          "[:space:]", " ",
          "[:whitespace:]", "\\s\\v",
          "[:alnum:]", "A-Za-z\\d");

  private final String pattern;
  private final int escape;
  private final StringBuilder regex = new StringBuilder();
  private final Deque<Long> sizesAtOpenGroups = new ArrayDeque<>();
  private int at;
  private long size;
  private long sizeOfLast;

  private SimilarPatterns(String pattern, int escape) {
    this.pattern = pattern;
    this.escape = escape;
  }

  static Regexes.Sized translate(String pattern, int escape) {
    return new SimilarPatterns(pattern, escape).translate();
  }

  private Regexes.Sized translate() {
    while (at < pattern.length()) {
      take();
      if (size > Regexes.MAX_SIZE || at > Regexes.MAX_SIZE) {
        throw new QueryLimitException(
            "A pattern of SIMILAR TO has more than %d characters, with its repeats written out. Shorten it, or test the text's length apart."
                .formatted(Regexes.MAX_SIZE));
      }
    }
    return new Regexes.Sized(regex.toString(), size);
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
    return Regexes.invalid(pattern, why);
  }
}
