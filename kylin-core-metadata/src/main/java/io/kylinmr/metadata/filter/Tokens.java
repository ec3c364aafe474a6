package io.kylinmr.metadata.filter;

import io.kylinmr.metadata.error.InvalidInputException;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** A filter's text, cut up by Hive's rules, and the place that a parser has reached in it. */
final class Tokens {
  enum Kind {
    WORD,
    QUOTED_NAME,
    TEXT,
    NUMBER,
    SYMBOL,
    END
  }

  /** {@code text} is as written, with any quotes. */
  record Token(Kind kind, String text) {
    /** Empty unless it could be a keyword or an operator. */
    String key() {
      return kind == Kind.WORD || kind == Kind.SYMBOL ? text.toUpperCase(Locale.ROOT) : "";
    }
  }

  private static final Pattern TOKEN =
      Pattern.compile(
          """
          (?isx) \\s++ | --[^\\r\\n]*+ | /\\*.*?\\*/
          | (?<date> (?: \\d{4}-\\d\\d?-\\d\\d? | \\d{4}/\\d\\d?/\\d\\d? | \\d\\d?[-/.]\\d\\d?[-/.]\\d{4} ) (?![\\w.]) )
          | (?<NUMBER> (?: \\d++[LSY] | (?: \\d++(?:\\.\\d*+)? | \\.\\d++ ) (?:E[-+]?\\d++)? (?:BD|D|F)? ) (?!\\w) )
          | (?<WORD> \\w++ )
          | (?<QUOTED> `(?:[^`]++|``)*+` )
          | (?<TEXT> '(?:[^'\\\\]++|\\\\.|'')*+' | "(?:[^"\\\\]++|\\\\.)*+" )
          | (?!/\\*) (?<SYMBOL> <=> | [<>=!]= | <> | \\|\\| | [-+*/%&|^~!<>=(),.\\[\\]] )
          """);

  private static final Pattern ESCAPE =
      Pattern.compile("(?s)\\\\(u\\p{XDigit}{4}|[01][0-7]{2}|.)|''");
  private static final Token END = new Token(Kind.END, "its end");

  private final List<Token> tokens = new ArrayList<>();
  private int next;

  Tokens(String text) {
    Matcher token = TOKEN.matcher(text);
    for (int at = 0; at < text.length(); at = token.end()) {
      if (!token.region(at, text.length()).lookingAt()) {
        throw unreadable(
            "'\"`".indexOf(text.charAt(at)) >= 0
                ? "a quote is not closed"
                : text.startsWith("/*", at)
                    ? "a comment is not closed"
                    : "it has " + Character.toString(text.codePointAt(at)));
      } else if (token.group("date") != null) {
        throw new InvalidInputException(
            "has %s without quotes, which is arithmetic and no date. Write a date as '2024-02-01'."
                .formatted(token.group()));
      }
      add(Kind.NUMBER, token.group("NUMBER"));
      add(Kind.WORD, token.group("WORD"));
      add(Kind.QUOTED_NAME, token.group("QUOTED"));
      add(Kind.TEXT, token.group("TEXT"));
      add(Kind.SYMBOL, token.group("SYMBOL"));
    }
  }

  private void add(Kind kind, @Nullable String text) {
    if (text != null) {
      tokens.add(new Token(kind, text));
    }
  }

  Token peek(int ahead) {
    return next + ahead < tokens.size() ? tokens.get(next + ahead) : END;
  }

  Token take() {
    Token token = peek(0);
    next++;
    return token;
  }

  /** Takes these keywords or symbols if they come next, in this order. */
  boolean skip(String... keys) {
    for (int i = 0; i < keys.length; i++) {
      if (!peek(i).key().equals(keys[i])) {
        return false;
      }
    }
    next += keys.length;
    return true;
  }

  Optional<String> takeAnyOf(List<String> keys) {
    return keys.contains(peek(0).key()) ? Optional.of(take().key()) : Optional.empty();
  }

  void expect(String key) {
    if (!skip(key)) {
      throw expected(key);
    }
  }

  Token expect(Kind kind, String what) {
    if (peek(0).kind() != kind) {
      throw expected(what);
    }
    return take();
  }

  String name() {
    if (peek(0).kind() != Kind.QUOTED_NAME) {
      return expect(Kind.WORD, "a name").text();
    }
    String quoted = take().text();
    return quoted.substring(1, quoted.length() - 1).replace("``", "`");
  }

  /** Texts that follow each other are one. */
  Expression.Text text() {
    StringBuilder value = new StringBuilder();
    boolean doubledQuote = false;
    do {
      String quoted = expect(Kind.TEXT, "text in quotes").text();
      Matcher escape = ESCAPE.matcher(quoted.substring(1, quoted.length() - 1));
      while (escape.find()) {
        String code = escape.group(1);
        boolean doubled = code == null && quoted.startsWith("'");
        doubledQuote |= doubled;
        escape.appendReplacement(value, "");
        value.append(code != null ? unescape(code) : doubled ? "'" : escape.group());
      }
      escape.appendTail(value);
    } while (peek(0).kind() == Kind.TEXT);
    return new Expression.Text(value.toString(), doubledQuote);
  }

  private static String unescape(String code) {
    if (code.matches("u....|\\d{3}")) {
      boolean hex = code.startsWith("u");
      return Character.toString(Integer.parseInt(hex ? code.substring(1) : code, hex ? 16 : 8));
    }
    return switch (code) {
      case "0" -> "\0";
      case "b" -> "\b";
      case "n" -> "\n";
      case "r" -> "\r";
      case "t" -> "\t";
      case "Z" -> "\032";
      case "%", "_" -> "\\" + code; // These stay for LIKE.
      default -> code;
    };
  }

  InvalidInputException expected(String what) {
    return unreadable("%s was expected at %s".formatted(what, peek(0).text()));
  }

  private static InvalidInputException unreadable(String why) {
    return new InvalidInputException("is not one Hive SQL expression: " + why + ".");
  }
}
