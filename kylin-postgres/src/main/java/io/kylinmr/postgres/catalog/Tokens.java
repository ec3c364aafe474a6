package io.kylinmr.postgres.catalog;

import com.google.common.base.Ascii;
import com.google.common.base.CharMatcher;
import com.google.common.base.Splitter;
import com.google.common.collect.ImmutableSet;
import io.kylinmr.postgres.sql.Lexer;
import io.kylinmr.postgres.sql.Token;
import io.kylinmr.postgres.type.PgException;
import io.kylinmr.postgres.type.SqlState;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** A statement's tokens, with the parsers' place in them. */
final class Tokens {
  /** The words that cannot be a name without quotes. */
  static final Set<String> RESERVED =
      ImmutableSet.copyOf(
          Splitter.on(CharMatcher.whitespace())
              .split(
                  """
                  all analyse analyze and any array as asc asymmetric authorization binary both case cast
                  check collate collation column concurrently constraint create cross current_catalog
                  current_date current_role current_schema current_time current_timestamp current_user
                  default deferrable desc distinct do else end except false fetch for foreign freeze from
                  full grant group having ilike in initially inner intersect into is isnull join lateral
                  leading left like limit localtime localtimestamp natural not notnull null offset on only
                  or order outer overlaps placing primary references returning right select session_user
                  similar some symmetric table tablesample then to trailing true union unique user using
                  variadic verbose when where window with"""));

  private static final List<String> OPERATORS =
      List.of(
          "!~~*", "!~~", "~~*", "!~*", "::", "<>", "!=", "<=", ">=", "||", "~~", "!~", "~*", "@>",
          "<@", "&&", "<<", ">>");
  private static final int MAX_DEPTH = 200;

  private final List<Token> tokens = new ArrayList<>();

  /** For the index of each opening parenthesis, that of its closing one. */
  private final Map<Integer, Integer> closing = new HashMap<>();

  private int next;
  private int depth;

  Tokens(String sql) {
    Lexer lexer = new Lexer(sql);
    Deque<Integer> open = new ArrayDeque<>();
    Token token;
    do {
      token = lexer.next();
      for (String operator : token.kind() == Token.Kind.SYMBOL ? OPERATORS : List.<String>of()) {
        if (sql.startsWith(operator, token.start())) {
          operator.chars().skip(1).forEach(unused -> lexer.next());
          token =
              new Token(token.kind(), operator, token.start(), token.start() + operator.length());
          break;
        }
      }
      if (token.is("(")) {
        open.push(tokens.size());
      } else if (token.is(")") && !open.isEmpty()) {
        closing.put(open.pop(), tokens.size());
      }
      tokens.add(token);
    } while (token.kind() != Token.Kind.END);
  }

  Token peek() {
    return peek(0);
  }

  Token peek(int ahead) {
    return tokens.get(Math.min(next + ahead, tokens.size() - 1));
  }

  Token take() {
    Token token = peek();
    next++;
    return token;
  }

  /** Takes these keywords or symbols, if they all come next. */
  boolean accept(String... words) {
    for (int i = 0; i < words.length; i++) {
      if (!peek(i).is(words[i])) {
        return false;
      }
    }
    next += words.length;
    return true;
  }

  void expect(String... words) {
    if (!accept(words)) {
      throw unexpected();
    }
  }

  boolean atName() {
    return peek().kind() == Token.Kind.QUOTED_NAME
        || (peek().kind() == Token.Kind.WORD && !RESERVED.contains(peek().text()));
  }

  /** A name, which may be any keyword. */
  String label() {
    if (!peek().isName()) {
      throw unexpected();
    }
    return take().text();
  }

  /** Whether a query in parentheses comes next, as opposed to a join or an expression. */
  boolean atQuery() {
    int at = next;
    while (tokens.get(at).is("(") && tokens.get(at + 1).is("(")) {
      Token after = tokens.get(closing.getOrDefault(++at, tokens.size() - 2) + 1);
      if (Stream.of(")", "union", "intersect", "except", "order", "limit").noneMatch(after::is)) {
        return false;
      }
    }
    return tokens.get(at).is("(")
        && Stream.of("select", "with", "values", "table").anyMatch(tokens.get(at + 1)::is);
  }

  <T> List<T> list(Supplier<T> item) {
    List<T> items = new ArrayList<>();
    do {
      items.add(item.get());
    } while (accept(","));
    return items;
  }

  <T> T inParentheses(Supplier<T> content) {
    expect("(");
    T result = nested(content);
    expect(")");
    return result;
  }

  /** Parses a part of the tree, and gives back the levels that it has gone down by. */
  <T> T nested(Supplier<T> part) {
    int before = depth;
    descend();
    T result = part.get();
    depth = before;
    return result;
  }

  /** Counts a level of the tree, as for each link of a chain of operators. */
  void descend() {
    if (++depth > MAX_DEPTH) {
      throw Budget.tooDeep();
    }
  }

  PgException unexpected() {
    return SqlState.SYNTAX_ERROR
        .error(
            "The catalog query cannot be read at %s. Check its syntax, or write it more simply.",
            peek().kind() == Token.Kind.END
                ? "its end"
                : "'" + Ascii.truncate(peek().text(), 50, "...") + "'")
        .at(peek().start());
  }
}
