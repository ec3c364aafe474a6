package io.kylinmr.query.syntax;

import com.google.common.base.Ascii;
import java.io.StringReader;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CancellationException;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.calcite.sql.parser.SqlAbstractParserImpl.LexicalState;
import org.apache.calcite.sql.parser.SqlParser;
import org.apache.calcite.sql.parser.impl.SimpleCharStream;
import org.apache.calcite.sql.parser.impl.SqlParserImplConstants;
import org.apache.calcite.sql.parser.impl.SqlParserImplTokenManager;
import org.apache.calcite.sql.parser.impl.TokenMgrError;

/** Calcite's lexer, with the operators that it lacks. */
final class Lexer {
  private static final Pattern OPERATOR = Pattern.compile("::|==|<=>|!?~~?\\*?");

  /** What it would fail on: those operators, and the no-break spaces of text copied from a page. */
  private static final Pattern UNREADABLE = Pattern.compile("~|!(?=~)|[\\h&&[^ \\t]]");

  private static final Pattern BLANK =
      Pattern.compile("(?:[\\s\\h]++|(?:--|//)[^\\r\\n]*+|(?s:/\\*.*?\\*/))*+");

  private Lexer() {}

  /** A character that starts no token is the last one, so that the parser fails there. */
  static List<Token> tokensOf(String sql, SqlParser.Config dialect) {
    // The lexer sees a stand-in of the same length, and the tokens get the user's own text.
    String masked =
        UNREADABLE.matcher(sql).replaceAll(found -> "!~".contains(found.group()) ? "\u0007" : " ");
    SimpleCharStream stream =
        new SimpleCharStream(new StringReader(masked), 1, 1, sql.length() + 1);
    SqlParserImplTokenManager lexer =
        new SqlParserImplTokenManager(
            stream,
            List.of(SqlParserImplTokenManager.lexStateNames)
                .indexOf(LexicalState.forConfig(dialect).name()));
    Matcher operator = OPERATOR.matcher(sql);
    TokenLimits limits = new TokenLimits();
    List<Token> tokens = new ArrayList<>();
    int done = 0;
    try {
      for (var next = lexer.getNextToken(); next.kind != 0; next = lexer.getNextToken()) {
        checkInterrupt();
        int end = stream.bufpos + 1;
        int start = end - next.image.length();
        if (start >= done) {
          Token token =
              operator.region(start, sql.length()).lookingAt()
                  ? token(sql, Token.FOREIGN, start, operator.end())
                  : token(sql, next.kind, start, end);
          limits.take(token);
          tokens.add(token);
          done = token.end();
        }
      }
    } catch (TokenMgrError unreadable) {
      Matcher blank = BLANK.matcher(sql).region(done, sql.length());
      int start = Math.min(sql.length() - 1, blank.lookingAt() ? blank.end() : done);
      int length = sql.startsWith("/*", start) ? 2 : Character.charCount(sql.codePointAt(start));
      tokens.add(token(sql, Token.FOREIGN, start, start + length));
    }
    return tokens;
  }

  private static Token token(String sql, int kind, int start, int end) {
    String image = sql.substring(start, end);
    boolean quoted = image.length() > 1 && "'\"`]".indexOf(image.charAt(image.length() - 1)) >= 0;
    String word = kind == SqlParserImplConstants.LBRACE_FN ? "{FN" : Ascii.toUpperCase(image);
    return new Token(kind, image, quoted ? "" : word, start, end);
  }

  /** Neither Calcite's lexer nor its parser heeds one. */
  static void checkInterrupt() {
    if (Thread.currentThread().isInterrupted()) {
      throw new CancellationException();
    }
  }
}
