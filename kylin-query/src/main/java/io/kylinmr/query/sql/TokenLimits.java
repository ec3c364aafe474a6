package io.kylinmr.query.sql;

import static org.apache.calcite.sql.parser.impl.SqlParserImplConstants.AND;
import static org.apache.calcite.sql.parser.impl.SqlParserImplConstants.APPROX_NUMERIC_LITERAL;
import static org.apache.calcite.sql.parser.impl.SqlParserImplConstants.BETWEEN;
import static org.apache.calcite.sql.parser.impl.SqlParserImplConstants.COMMA;
import static org.apache.calcite.sql.parser.impl.SqlParserImplConstants.CONCAT;
import static org.apache.calcite.sql.parser.impl.SqlParserImplConstants.DECIMAL_NUMERIC_LITERAL;
import static org.apache.calcite.sql.parser.impl.SqlParserImplConstants.EOF;
import static org.apache.calcite.sql.parser.impl.SqlParserImplConstants.EQ;
import static org.apache.calcite.sql.parser.impl.SqlParserImplConstants.GE;
import static org.apache.calcite.sql.parser.impl.SqlParserImplConstants.GT;
import static org.apache.calcite.sql.parser.impl.SqlParserImplConstants.ILIKE;
import static org.apache.calcite.sql.parser.impl.SqlParserImplConstants.IN;
import static org.apache.calcite.sql.parser.impl.SqlParserImplConstants.IS;
import static org.apache.calcite.sql.parser.impl.SqlParserImplConstants.JOIN;
import static org.apache.calcite.sql.parser.impl.SqlParserImplConstants.LBRACKET;
import static org.apache.calcite.sql.parser.impl.SqlParserImplConstants.LE;
import static org.apache.calcite.sql.parser.impl.SqlParserImplConstants.LIKE;
import static org.apache.calcite.sql.parser.impl.SqlParserImplConstants.LPAREN;
import static org.apache.calcite.sql.parser.impl.SqlParserImplConstants.LT;
import static org.apache.calcite.sql.parser.impl.SqlParserImplConstants.MINUS;
import static org.apache.calcite.sql.parser.impl.SqlParserImplConstants.NE;
import static org.apache.calcite.sql.parser.impl.SqlParserImplConstants.NE2;
import static org.apache.calcite.sql.parser.impl.SqlParserImplConstants.NOT;
import static org.apache.calcite.sql.parser.impl.SqlParserImplConstants.OR;
import static org.apache.calcite.sql.parser.impl.SqlParserImplConstants.PERCENT_REMAINDER;
import static org.apache.calcite.sql.parser.impl.SqlParserImplConstants.PLUS;
import static org.apache.calcite.sql.parser.impl.SqlParserImplConstants.RBRACKET;
import static org.apache.calcite.sql.parser.impl.SqlParserImplConstants.RLIKE;
import static org.apache.calcite.sql.parser.impl.SqlParserImplConstants.RPAREN;
import static org.apache.calcite.sql.parser.impl.SqlParserImplConstants.SELECT;
import static org.apache.calcite.sql.parser.impl.SqlParserImplConstants.SIMILAR;
import static org.apache.calcite.sql.parser.impl.SqlParserImplConstants.SLASH;
import static org.apache.calcite.sql.parser.impl.SqlParserImplConstants.STAR;
import static org.apache.calcite.sql.parser.impl.SqlParserImplConstants.UNSIGNED_INTEGER_LITERAL;
import static org.apache.calcite.sql.parser.impl.SqlParserImplConstants.WHEN;

import io.kylinmr.query.api.QueryLimitException;
import java.io.StringReader;
import java.util.ArrayDeque;
import java.util.Deque;
import org.apache.calcite.sql.parser.SqlAbstractParserImpl;
import org.apache.calcite.sql.parser.SqlParser;
import org.apache.calcite.sql.parser.impl.SqlParserImpl;
import org.apache.calcite.sql.parser.impl.Token;
import org.apache.calcite.sql.parser.impl.TokenMgrError;

/**
 * Refuses text that would keep Calcite's parser for minutes, which nothing can interrupt. Its time
 * grows with the square of an expression's operators, and with the cube if some are like LIKE.
 */
final class TokenLimits {
  private static final int MAX_PARENTHESES = 500;
  private static final int MAX_OPERATORS = 10_000;
  private static final int MAX_OPERATORS_BESIDE_LIKE = 600;
  static final int MAX_DIGITS = 1000;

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

  private TokenLimits() {}

  static void check(String sql, SqlParser.Config dialect) {
    if (sql.length() <= MAX_PARENTHESES) {
      return;
    }
    SqlParserImpl lexer = (SqlParserImpl) SqlParserImpl.FACTORY.getParser(new StringReader(sql));
    lexer.switchTo(SqlAbstractParserImpl.LexicalState.forConfig(dialect));
    TokenLimits limits = new TokenLimits();
    try {
      Token token;
      do {
        token = lexer.token_source.getNextToken();
        limits.take(token);
      } while (token.kind != EOF);
    } catch (TokenMgrError unreadable) {
      // The parser stops at the same place, and says why.
    }
  }

  private void take(Token token) {
    switch (token.kind) {
      case LPAREN, LBRACKET -> {
        if (token.kind == LBRACKET) {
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
      case RPAREN, RBRACKET -> chain = outer.isEmpty() ? chain : outer.pop();
      case COMMA, WHEN, SELECT, JOIN -> chain = new Chain();
      case LIKE, ILIKE, RLIKE, SIMILAR, BETWEEN -> chain.add(true);
      case AND,
          OR,
          NOT,
          IS,
          IN,
          EQ,
          NE,
          NE2,
          LT,
          LE,
          GT,
          GE,
          PLUS,
          MINUS,
          STAR,
          SLASH,
          PERCENT_REMAINDER,
          CONCAT ->
          chain.add(false);
      case UNSIGNED_INTEGER_LITERAL, DECIMAL_NUMERIC_LITERAL, APPROX_NUMERIC_LITERAL -> {
        if (token.image.length() > MAX_DIGITS) {
          throw new QueryLimitException(
              "The number at line %d, column %d has more than %d digits. Shorten it."
                  .formatted(token.beginLine, token.beginColumn, MAX_DIGITS));
        }
      }
      default -> {}
    }
  }
}
