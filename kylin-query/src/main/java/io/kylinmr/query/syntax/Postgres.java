package io.kylinmr.query.syntax;

import io.kylinmr.query.api.PostgresDialect;
import org.apache.calcite.sql.parser.SqlParser;
import org.apache.calcite.sql.parser.impl.SqlParserImplConstants;
import org.apache.calcite.sql.validate.SqlConformanceEnum;
import org.apache.calcite.sql.validate.SqlDelegatingConformance;
import org.jspecify.annotations.Nullable;

/** Marks a dialect as PostgreSQL's, and is the pass for what only that dialect spells or means. */
public final class Postgres extends SqlDelegatingConformance {
  private final PostgresDialect session;

  public Postgres(PostgresDialect session) {
    super(SqlConformanceEnum.LENIENT);
    this.session = session;
  }

  /** Null for any other dialect. */
  public static @Nullable PostgresDialect of(SqlParser.Config dialect) {
    return dialect.conformance() instanceof Postgres postgres ? postgres.session : null;
  }

  static void apply(Tokens tokens) {
    for (int i = 0; of(tokens.dialect()) != null && i < tokens.size(); i++) {
      Token token = tokens.get(i);
      if (tokens.is(i, "OPERATOR", "(", "PG_CATALOG", ".") && tokens.partner(i + 1) == i + 5) {
        tokens.replace(i, i + 3, "");
        tokens.replace(i + 5, "");
        i += 4;
      } else if (isCatalog(tokens, i) && tokens.get(i + 2).isWord()) {
        tokens.replace(i, i + 1, "");
      } else if (tokens.is(i, "COLLATE")) {
        int name = i + (isCatalog(tokens, i + 1) ? 3 : 1);
        // Any other would sort in another order, and is left to be refused.
        if (tokens.get(name).image().matches("\"(C|POSIX|default)\"|(?i:default)")) {
          tokens.replace(i, name, "");
          i = name;
        }
      } else if (token.kind() == SqlParserImplConstants.QUOTED_IDENTIFIER) {
        String image = '"' + PostgresDialect.otherCase(token.text()) + '"';
        tokens.replace(i, new Token(token.kind(), image, "", token.start(), token.end()));
      } else if ((tokens.is(i, "ISNULL") || tokens.is(i, "NOTNULL")) && tokens.endsOperand(i - 1)) {
        tokens.replace(i, tokens.is(i, "ISNULL") ? "IS NULL" : "IS NOT NULL");
      } else if (tokens.is(i, "EXTRACT", "(") && tokens.get(i + 2).isText()) {
        tokens.replace(i + 2, tokens.get(i + 2).text().replaceAll("\\W", "_"));
      }
    }
  }

  private static boolean isCatalog(Tokens tokens, int at) {
    return tokens.is(at + 1, ".")
        && (tokens.is(at, "PG_CATALOG") || tokens.get(at).image().equals("\"pg_catalog\""));
  }
}
