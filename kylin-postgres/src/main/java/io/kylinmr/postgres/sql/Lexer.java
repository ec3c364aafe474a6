package io.kylinmr.postgres.sql;

import com.google.common.base.Ascii;
import io.kylinmr.postgres.sql.Token.Kind;
import io.kylinmr.postgres.type.PgException;
import io.kylinmr.postgres.type.SqlState;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Cuts text into tokens by PostgreSQL's rules, one at a time, and passes by its comments. */
public final class Lexer {
  private static final Pattern NUMBER =
      Pattern.compile("(?:\\d++\\.?+\\d*+|\\.\\d++)(?:[eE][+-]?+\\d++)?+");
  private static final Pattern DOLLAR =
      Pattern.compile("\\$(?:(\\d++)|[\\w\\x{80}-\\x{10FFFF}]*+\\$)");
  private static final Pattern ESCAPE =
      Pattern.compile(
          "''|\\\\(?:([0-7]{1,3})|x(\\p{XDigit}{1,2})|(u\\p{XDigit}{4}|U00(?:0\\p{XDigit}|10)\\p{XDigit}{4})|(.))",
          Pattern.DOTALL);

  private final String sql;
  private int at;

  public Lexer(String sql) {
    this.sql = sql;
  }

  /** At the end of the text it gives END, again and again. */
  public Token next() {
    skipSpace();
    int start = at;
    if (at == sql.length()) {
      return new Token(Kind.END, "", at, at);
    }
    char first = sql.charAt(at);
    if (first == '\'' || first == '"') {
      String quote = String.valueOf(first);
      String text = quoted(first, false).replace(quote + quote, quote);
      return new Token(first == '"' ? Kind.QUOTED_NAME : Kind.STRING, text, start, at);
    } else if ((first == 'e' || first == 'E') && sql.startsWith("'", at + 1)) {
      at++;
      String text = ESCAPE.matcher(quoted('\'', true)).replaceAll(this::unescaped);
      return new Token(Kind.STRING, text, start, at);
    } else if (isLetter(first)) {
      while (at < sql.length() && continuesWord(sql.charAt(at))) {
        at++;
      }
      return new Token(Kind.WORD, Ascii.toLowerCase(sql.substring(start, at)), start, at);
    } else if (first == '$' || first == '.' || Character.isDigit(first)) {
      Matcher found = (first == '$' ? DOLLAR : NUMBER).matcher(sql).region(at, sql.length());
      if (found.lookingAt()) {
        at = found.end();
        return first == '$' ? dollar(found) : new Token(Kind.NUMBER, found.group(), start, at);
      }
    }
    return new Token(Kind.SYMBOL, String.valueOf(first), start, ++at);
  }

  private Token dollar(Matcher opening) {
    if (opening.group(1) != null) {
      return new Token(Kind.PARAMETER, opening.group(1), opening.start(), at);
    }
    int closing = sql.indexOf(opening.group(), at);
    if (closing < 0) {
      throw unclosed("quoted text", opening.start());
    }
    at = closing + opening.group().length();
    return new Token(Kind.STRING, sql.substring(opening.end(), closing), opening.start(), at);
  }

  private String quoted(char quote, boolean hasEscapes) {
    int start = at++;
    while (at < sql.length()) {
      char next = sql.charAt(at++);
      if (next == quote && (at == sql.length() || sql.charAt(at) != quote)) {
        return sql.substring(start + 1, at - 1);
      } else if (next == quote || (hasEscapes && next == '\\')) {
        at++;
      }
    }
    throw unclosed(quote == '"' ? "quoted name" : "quoted text", start);
  }

  private String unescaped(MatchResult escape) {
    int code = '\'';
    if (escape.group(3) != null) {
      code = Integer.parseInt(escape.group(3).substring(1), 16);
    } else if (escape.group(4) != null) {
      int letter = "bfnrt".indexOf(escape.group(4));
      code = letter < 0 ? escape.group(4).codePointAt(0) : "\b\f\n\r\t".charAt(letter);
    } else if (!escape.group().equals("''")) {
      boolean octal = escape.group(1) != null;
      code = Integer.parseInt(escape.group(octal ? 1 : 2), octal ? 8 : 16);
      if (code > Ascii.MAX) {
        throw SqlState.FEATURE_NOT_SUPPORTED
            .error("%s is a byte, not a character. Write it as \\uXXXX.", escape.group())
            .at(at - 1);
      }
    }
    return Matcher.quoteReplacement(Character.toString(code));
  }

  private void skipSpace() {
    while (at < sql.length()) {
      if (Character.isWhitespace(sql.charAt(at)) || Character.isSpaceChar(sql.charAt(at))) {
        at++;
      } else if (sql.startsWith("--", at)) {
        while (at < sql.length() && sql.charAt(at) != '\n' && sql.charAt(at) != '\r') {
          at++;
        }
      } else if (sql.startsWith("/*", at)) {
        skipComment();
      } else {
        return;
      }
    }
  }

  private void skipComment() {
    int start = at;
    int depth = 0;
    do {
      if (at >= sql.length()) {
        throw unclosed("comment", start);
      }
      int change = sql.startsWith("/*", at) ? 1 : sql.startsWith("*/", at) ? -1 : 0;
      depth += change;
      at += change == 0 ? 1 : 2;
    } while (depth > 0);
  }

  private static boolean isLetter(char next) {
    return next == '_'
        || Character.isLetter(next)
        || (next > Ascii.MAX && !Character.isSpaceChar(next));
  }

  private static boolean continuesWord(char next) {
    return isLetter(next) || next == '$' || Character.isDigit(next);
  }

  private static PgException unclosed(String what, int start) {
    return SqlState.SYNTAX_ERROR.error("The %s that begins here has no end.", what).at(start);
  }
}
