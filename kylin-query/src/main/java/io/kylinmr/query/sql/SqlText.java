package io.kylinmr.query.sql;

import io.kylinmr.metadata.error.InvalidInputException;
import io.kylinmr.metadata.settings.Setting;
import io.kylinmr.metadata.settings.Settings;
import io.kylinmr.query.api.QueryLimitException;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CancellationException;
import java.util.regex.Pattern;
import org.apache.calcite.avatica.util.Casing;
import org.apache.calcite.avatica.util.Quoting;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.SqlNodeList;
import org.apache.calcite.sql.parser.SqlParseException;
import org.apache.calcite.sql.parser.SqlParser;
import org.apache.calcite.sql.validate.SqlConformanceEnum;
import org.apache.calcite.util.SourceStringReader;
import org.jspecify.annotations.Nullable;

/** Parses a statement as Kylin's clients write it. */
public final class SqlText {
  private static final int MAX_LENGTH = 1_000_000;
  private static final String DEFAULT_CATALOG = "(?:\"defaultCatalog\"|\\bdefaultCatalog)\\.";

  /** What to rewrite, after the literals, quoted names and comments in which it means nothing. */
  private static final Pattern KYLIN_SPELLINGS =
      Pattern.compile(
          "(?<catalog>"
              + DEFAULT_CATALOG
              + ")|'[^']*+'|\"[^\"]*+\"|`[^`]*+`|--[^\\n]*+|(?s:/\\*.*?(?:\\*/|\\z))|(?<database>(?i:\\bDEFAULT)(?=\\.))"
              + "|(?<space>[\\h&&[^ \\t]])");

  private static final Pattern BARE_EXPLAIN =
      Pattern.compile("(?i)\\A\\s*+EXPLAIN\\b(?!\\s++PLAN\\b)");

  private SqlText() {}

  /** Kylin's defaults, under what a JDBC client has set. */
  public static SqlParser.Config dialect(Map<String, String> given) {
    return SqlParser.config()
        .withIdentifierMaxLength(300)
        .withCaseSensitive(Boolean.parseBoolean(given.getOrDefault("caseSensitive", "true")))
        .withUnquotedCasing(choice(given, "unquotedCasing", Casing.TO_UPPER))
        .withQuoting(choice(given, "quoting", Quoting.DOUBLE_QUOTE))
        .withConformance(choice(given, "conformance", SqlConformanceEnum.LENIENT));
  }

  private static <E extends Enum<E>> E choice(Map<String, String> given, String key, E standard) {
    return given.containsKey(key)
        ? Settings.of(given).get(Setting.choice(key, standard))
        : standard;
  }

  public static SqlNode parse(String sql, SqlParser.Config dialect) {
    if (sql.length() > MAX_LENGTH) {
      throw new QueryLimitException(
          "The SQL has %d characters, but the limit is %d. Split the query."
              .formatted(sql.length(), MAX_LENGTH));
    }
    if (sql.isBlank()) {
      throw new InvalidInputException("The SQL is empty. Give a SELECT statement.");
    }
    String standard = standardised(sql, dialect.quoting());
    TokenLimits.check(standard, dialect);
    try {
      SqlNodeList statements =
          SqlParser.create(new StoppableReader(standard), dialect).parseStmtList();
      if (statements.size() != 1) {
        throw new InvalidInputException(
            "The SQL has %d statements. Send them one at a time.".formatted(statements.size()));
      }
      TreeLimits.apply(statements.get(0));
      return statements.get(0);
    } catch (SqlParseException e) {
      if (e.getCause() instanceof StackOverflowError tooDeep) {
        throw tooDeep;
      }
      // The rest of the message lists every token that could have come next.
      throw new InvalidInputException(
          "The SQL cannot be read: %s A name that is also a keyword needs double quotes."
              .formatted(String.valueOf(e.getMessage()).lines().findFirst().orElse("")),
          e);
    }
  }

  /** The parser heeds no interrupt, but reads its text a few thousand characters at a time. */
  private static final class StoppableReader extends SourceStringReader {
    StoppableReader(String sql) {
      super(sql);
    }

    @Override
    public int read(char[] buffer, int offset, int length) throws IOException {
      if (Thread.currentThread().isInterrupted()) {
        throw new CancellationException();
      }
      return super.read(buffer, offset, length);
    }
  }

  /** The operands of a call, or the items of a list. */
  static List<SqlNode> partsOf(@Nullable SqlNode node) {
    List<SqlNode> parts = node instanceof SqlNodeList list ? list : List.of();
    return (node instanceof SqlCall call ? call.getOperandList() : parts)
        .stream().filter(Objects::nonNull).toList();
  }

  /**
   * Drops the catalog that JDBC tools put in front of names, quotes DEFAULT, which is a keyword,
   * and makes plain the no-break spaces of text that was copied from a page.
   */
  private static String standardised(String sql, Quoting quoting) {
    String quoted =
        quoting.string + "DEFAULT" + (quoting == Quoting.BRACKET ? "]" : quoting.string);
    return KYLIN_SPELLINGS
        .matcher(BARE_EXPLAIN.matcher(sql).replaceFirst("$0 PLAN FOR"))
        .replaceAll(
            match -> {
              if (match.group(1) != null) {
                return "";
              }
              if (match.group(3) != null) {
                return " ";
              }
              return match.group(2) != null ? quoted : "$0";
            });
  }
}
