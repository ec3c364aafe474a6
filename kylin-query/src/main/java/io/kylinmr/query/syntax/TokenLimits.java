package io.kylinmr.query.syntax;

import io.kylinmr.query.api.QueryLimitException;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Set;

/**
 * Refuses text that would keep Calcite's parser for minutes, which nothing can interrupt. Its time
 * grows with the square of an expression's operators, and with the cube if some are like LIKE.
 */
public final class TokenLimits {
  private static final int MAX_PARENTHESES = 500;
  private static final int MAX_OPERATORS = 10_000;
  private static final int MAX_OPERATORS_BESIDE_LIKE = 600;
  public static final int MAX_DIGITS = 1000;

  private static final Set<String> OPERATORS =
      Words.of("AND OR NOT IS IN = == <=> <> != < <= > >= + - * / % || ::");
  private static final Set<String> LIKE_OPERATORS =
      Words.of("LIKE ILIKE RLIKE REGEXP SIMILAR BETWEEN ~ ~* !~ !~* ~~ ~~* !~~ !~~*");

  /** The operators of one expression, without those inside its parentheses. */
  private static final class Chain {
    private int operators;
    private boolean hasLike;

    void add(boolean like) {
      hasLike |= like;
      int limit = hasLike ? MAX_OPERATORS_BESIDE_LIKE : MAX_OPERATORS;
      if (++operators > limit) {
        throw new QueryLimitException(
            "An expression has more than %d operators in a row%s. Group its terms in parentheses, or write a chain of OR as IN."
                .formatted(limit, hasLike ? ", with LIKE or BETWEEN among them" : ""));
      }
    }
  }

  private final Deque<Chain> outer = new ArrayDeque<>();
  private Chain chain = new Chain();

  TokenLimits() {}

  void take(Token token) {
    switch (token.word()) {
      case "(", "[" -> {
        if (token.word().equals("[")) {
          chain.add(true);
        }
        outer.push(chain);
        chain = new Chain();
        if (outer.size() > MAX_PARENTHESES) {
          throw new QueryLimitException(
              "The query is nested too deeply: it has more than %d levels of parentheses. Split it."
                  .formatted(MAX_PARENTHESES));
        }
      }
      case ")", "]" -> chain = outer.isEmpty() ? chain : outer.pop();
      case ",", "WHEN", "SELECT", "JOIN" -> chain = new Chain();
      default -> {
        if (OPERATORS.contains(token.word()) || LIKE_OPERATORS.contains(token.word())) {
          chain.add(LIKE_OPERATORS.contains(token.word()));
        } else if (token.isNumber() && token.image().length() > MAX_DIGITS) {
          throw new QueryLimitException(
              "The number that starts with %s has more than %d digits. Shorten it."
                  .formatted(token.image().substring(0, 20), MAX_DIGITS));
        }
      }
    }
  }
}
