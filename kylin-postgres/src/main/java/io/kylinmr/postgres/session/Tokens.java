package io.kylinmr.postgres.session;

import com.google.common.base.Ascii;
import com.google.common.primitives.Ints;
import io.kylinmr.postgres.sql.Lexer;
import io.kylinmr.postgres.sql.Token;
import io.kylinmr.postgres.type.PgException;
import io.kylinmr.postgres.type.SqlState;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** Reads the statements of one message, a token at a time. */
final class Tokens {
  /** A query's text, and where it begins in the message. */
  record Query(String sql, int offset, int parameters) {}

  private static final int MAX_PARAMETERS = 65_535;
  private static final int MAX_NAME_LENGTH = 63;

  private final String text;
  private final Lexer lexer;
  private Token next;

  Tokens(String text) {
    this.text = text;
    lexer = new Lexer(text);
    next = lexer.next();
  }

  String text() {
    return text;
  }

  /** Passes by semicolons, and says whether another statement follows. */
  boolean hasStatement() {
    while (next.is(";")) {
      take();
    }
    return next.kind() != Token.Kind.END;
  }

  boolean isAtEnd() {
    return next.is(";") || next.kind() == Token.Kind.END;
  }

  Token peek() {
    return next;
  }

  Token take() {
    Token taken = next;
    next = lexer.next();
    return taken;
  }

  /** Takes the next token if it is one of these. */
  boolean skip(String... words) {
    boolean found = Stream.of(words).anyMatch(next::is);
    if (found) {
      take();
    }
    return found;
  }

  /** Takes these, one after the other. */
  void expect(String... words) {
    for (String word : words) {
      if (!skip(word)) {
        throw unexpected();
      }
    }
  }

  /** Cut short, as PostgreSQL does. */
  String name() {
    if (!next.isName() || next.text().isEmpty()) {
      throw unexpected();
    }
    return Ascii.truncate(take().text(), MAX_NAME_LENGTH, "");
  }

  /** A string, a name or a number with any sign. */
  String constant() {
    String sign = next.is("-") || next.is("+") ? take().text() : "";
    if (next.kind() != Token.Kind.NUMBER
        && !(sign.isEmpty() && (next.isName() || next.kind() == Token.Kind.STRING))) {
      throw unexpected();
    }
    return sign + take().text();
  }

  /** One or more, with commas between them. */
  <T> List<T> list(Supplier<T> item) {
    List<T> items = new ArrayList<>();
    do {
      if (items.size() == MAX_PARAMETERS) {
        throw SqlState.PROGRAM_LIMIT_EXCEEDED.error("A list may have %d items.", MAX_PARAMETERS);
      }
      items.add(item.get());
    } while (skip(","));
    return items;
  }

  /** All from {@code start} to the end of the statement. */
  Query query(int start) {
    int end = next.start();
    int parameters = 0;
    while (!isAtEnd()) {
      Token token = take();
      end = token.end();
      if (token.kind() == Token.Kind.PARAMETER) {
        Integer number = Ints.tryParse(token.text());
        if (number == null || number < 1 || number > MAX_PARAMETERS) {
          throw SqlState.UNDEFINED_PARAMETER
              .error("Parameters are numbered from $1 to $%d.", MAX_PARAMETERS)
              .at(token.start());
        }
        parameters = Math.max(parameters, number);
      }
    }
    return new Query(text.substring(start, end), start, parameters);
  }

  PgException unexpected() {
    String found = text.substring(next.start(), next.end());
    return SqlState.SYNTAX_ERROR
        .error(
            "The statement cannot be read at %s.",
            isAtEnd() ? "its end" : "'" + Ascii.truncate(found, 60, "...") + "'")
        .at(next.start());
  }
}
