package io.kylinmr.query.syntax;

import org.apache.calcite.sql.parser.impl.SqlParserImplConstants;

/**
 * A piece of SQL.
 *
 * @param kind one of {@link SqlParserImplConstants}
 * @param word a symbol, keyword or unquoted name in upper case; empty for anything else
 * @param start with {@code end}, the part of the user's text that it stands for
 */
public record Token(int kind, String image, String word, int start, int end) {
  /** The kind of a token that Calcite's parser takes nowhere. */
  static final int FOREIGN = SqlParserImplConstants.BEL;

  public boolean isKeyword() {
    return kind > SqlParserImplConstants.EOF && kind <= SqlParserImplConstants.ZONE;
  }

  /** A keyword, or a name with or without quotes. */
  public boolean isWord() {
    return isKeyword()
        || (kind >= SqlParserImplConstants.BRACKET_QUOTED_IDENTIFIER
            && kind <= SqlParserImplConstants.UNICODE_QUOTED_IDENTIFIER);
  }

  public boolean isNumber() {
    return kind >= SqlParserImplConstants.UNSIGNED_INTEGER_LITERAL
        && kind <= SqlParserImplConstants.DECIMAL_NUMERIC_LITERAL;
  }

  /** Text in plain single quotes. */
  public boolean isText() {
    return kind == SqlParserImplConstants.QUOTED_STRING;
  }

  /** What stands between the quotes. */
  public String text() {
    return image.substring(1, image.length() - 1);
  }

  /** The same word, which no pass and no rule of the grammar takes for a keyword. */
  Token asName() {
    return new Token(SqlParserImplConstants.IDENTIFIER, image, "", start, end);
  }

  Token at(int otherStart, int otherEnd) {
    return new Token(kind, image, word, otherStart, otherEnd);
  }
}
