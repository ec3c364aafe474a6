package io.kylinmr.query.syntax;

import io.kylinmr.query.api.InvalidQueryException;
import io.kylinmr.query.api.InvalidQueryException.Kind;
import java.io.Reader;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.apache.calcite.runtime.CalciteContextException;
import org.apache.calcite.sql.SqlDynamicParam;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.SqlNodeList;
import org.apache.calcite.sql.parser.SqlParser;
import org.apache.calcite.sql.parser.SqlParserPos;
import org.apache.calcite.sql.parser.impl.ParseException;
import org.apache.calcite.sql.parser.impl.SimpleCharStream;
import org.apache.calcite.sql.parser.impl.SqlParserImpl;
import org.apache.calcite.sql.parser.impl.SqlParserImplTokenManager;
import org.apache.calcite.sql.util.SqlShuttle;
import org.jspecify.annotations.Nullable;

/** Takes tokens through the passes, and hands them to Calcite's parser. */
public final class Parser {
  private static final List<Consumer<Tokens>> PASSES =
      List.of(Postgres::apply, Spellings::apply, Casts::apply, Names::apply, Concatenations::apply);

  private final Tokens tokens;
  private final @Nullable SqlParserPos place;

  /** The index of the value of each parameter, in the order of the text. */
  private final List<Integer> parameters = new ArrayList<>();

  private int taken;
  private int marks;

  private Parser(Tokens tokens, @Nullable SqlParserPos place) {
    this.tokens = tokens;
    this.place = place;
  }

  public static Parser of(Tokens written) {
    return new Parser(respelled(written), null);
  }

  /** Parses an expression of ours, all of which is given one place in the user's text. */
  public static SqlNode expression(String sql, SqlParser.Config dialect, SqlParserPos place) {
    Parser parser = new Parser(respelled(Tokens.of(sql, dialect)), place);
    try {
      return parser.numbered(parser.calcite().SqlExpressionEof());
    } catch (ParseException e) {
      throw new IllegalArgumentException(sql, e);
    }
  }

  private static Tokens respelled(Tokens written) {
    Tokens tokens = written;
    for (Consumer<Tokens> pass : PASSES) {
      pass.accept(tokens);
      tokens = tokens.edited();
    }
    return tokens;
  }

  /** Their parameters count in the order of the text, until they have been {@link #numbered}. */
  public SqlNodeList statements() {
    try {
      return calcite().SqlStmtList();
    } catch (ParseException e) {
      throw new SyntaxErrors(tokens, taken - 1).explain();
    } catch (CalciteContextException e) {
      String cause = Objects.requireNonNullElse(e.getCause(), e).getMessage() + ".";
      if (cause.startsWith("Non-query expression")) {
        SqlParserPos start = new SqlParserPos(e.getPosLine(), e.getPosColumn());
        int first =
            IntStream.range(0, taken)
                .filter(i -> tokens.placeOf(i).startsAt(start))
                .findFirst()
                .orElse(0);
        throw new SyntaxErrors(tokens, first).explainNoQuery();
      }
      throw new InvalidQueryException(Kind.SYNTAX, e.getPosLine(), e.getPosColumn(), cause, e);
    } catch (RuntimeException | AssertionError e) {
      // The parser makes literals and calls as it goes, whose own checks throw anything.
      Lexer.checkInterrupt();
      throw tokens.error(Kind.SYNTAX, taken - 2, "The SQL cannot be read here: " + e.getMessage());
    }
  }

  /** Gives each {@code $1} its own number. */
  public SqlNode numbered(SqlNode statement) {
    SqlShuttle numbering =
        new SqlShuttle() {
          @Override
          public SqlNode visit(SqlDynamicParam mark) {
            return new SqlDynamicParam(parameters.get(mark.getIndex()), mark.getParserPosition());
          }
        };
    return marks == parameters.size()
        ? statement
        : Objects.requireNonNull(statement.accept(numbering));
  }

  /** The index of the first token that cannot stand where it does; past the end if all can. */
  static int reach(Tokens tokens) {
    Parser parser = new Parser(tokens, null);
    try {
      parser.calcite().SqlStmtList();
      return Integer.MAX_VALUE;
    } catch (ParseException | RuntimeException | AssertionError e) {
      Lexer.checkInterrupt();
      return parser.taken - 1;
    }
  }

  private SqlParserImpl calcite() {
    SqlParserImplTokenManager source =
        new SqlParserImplTokenManager(new SimpleCharStream(Reader.nullReader(), 1, 1, 1)) {
          @Override
          public org.apache.calcite.sql.parser.impl.Token getNextToken() {
            return next();
          }
        };
    SqlParserImpl parser =
        new SqlParserImpl(source) {
          /** Its own takes long to list every token that could have come. */
          @Override
          public ParseException generateParseException() {
            return new ParseException();
          }
        };
    SqlParser.Config dialect = tokens.dialect();
    parser.setQuotedCasing(dialect.quotedCasing());
    parser.setUnquotedCasing(dialect.unquotedCasing());
    parser.setIdentifierMaxLength(dialect.identifierMaxLength());
    parser.setConformance(dialect.conformance());
    return parser;
  }

  /** The parser asks for a token only if some rule has taken all that come before it. */
  private org.apache.calcite.sql.parser.impl.Token next() {
    Lexer.checkInterrupt();
    SqlParserPos at = place == null ? tokens.placeOf(taken) : place;
    Token token = tokens.get(taken++);
    if (token.word().equals("?")) {
      String image = token.image();
      parameters.add(image.equals("?") ? marks++ : Integer.parseInt(image.substring(1)) - 1);
    }
    var next = new org.apache.calcite.sql.parser.impl.Token();
    next.kind = token.kind();
    next.image = token.image();
    next.beginLine = at.getLineNum();
    next.beginColumn = at.getColumnNum();
    next.endLine = at.getEndLineNum();
    next.endColumn = at.getEndColumnNum();
    return next;
  }
}
