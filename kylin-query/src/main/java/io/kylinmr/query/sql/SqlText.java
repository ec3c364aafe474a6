package io.kylinmr.query.sql;

import io.kylinmr.metadata.error.InvalidInputException;
import io.kylinmr.metadata.settings.Setting;
import io.kylinmr.metadata.settings.Settings;
import io.kylinmr.query.api.InvalidQueryException;
import io.kylinmr.query.api.InvalidQueryException.Kind;
import io.kylinmr.query.api.PostgresDialect;
import io.kylinmr.query.api.QueryLimitException;
import io.kylinmr.query.syntax.Parser;
import io.kylinmr.query.syntax.Postgres;
import io.kylinmr.query.syntax.Tokens;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.apache.calcite.avatica.util.Casing;
import org.apache.calcite.avatica.util.Quoting;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.SqlNodeList;
import org.apache.calcite.sql.parser.SqlParser;
import org.apache.calcite.sql.validate.SqlConformance;
import org.apache.calcite.sql.validate.SqlConformanceEnum;
import org.jspecify.annotations.Nullable;

/** Parses a statement as Kylin's clients write it. */
public final class SqlText {
  private static final int MAX_LENGTH = 1_000_000;

  private SqlText() {}

  /** Kylin's defaults, under what a JDBC client has set. */
  public static SqlParser.Config dialect(Map<String, String> given) {
    return SqlParser.config()
        .withIdentifierMaxLength(300)
        .withCaseSensitive(Boolean.parseBoolean(given.getOrDefault("caseSensitive", "true")))
        .withUnquotedCasing(choice(given, "unquotedCasing", Casing.TO_UPPER))
        .withQuoting(choice(given, "quoting", Quoting.DOUBLE_QUOTE))
        .withConformance(
            PostgresDialect.of(given)
                .<SqlConformance>map(Postgres::new)
                .orElse(choice(given, "conformance", SqlConformanceEnum.LENIENT)));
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
    Parser parser = Parser.of(Tokens.of(sql, dialect));
    SqlNodeList statements = parser.statements();
    if (statements.size() != 1) {
      throw new InvalidQueryException(
          Kind.SYNTAX,
          "The SQL has %d statements. Send them one at a time.".formatted(statements.size()),
          null);
    }
    TreeLimits.apply(statements.get(0));
    return parser.numbered(statements.get(0));
  }

  /** The operands of a call, or the items of a list. */
  static List<SqlNode> partsOf(@Nullable SqlNode node) {
    List<SqlNode> parts = node instanceof SqlNodeList list ? list : List.of();
    return (node instanceof SqlCall call ? call.getOperandList() : parts)
        .stream().filter(Objects::nonNull).toList();
  }
}
