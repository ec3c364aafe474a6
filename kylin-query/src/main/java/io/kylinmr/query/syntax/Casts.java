package io.kylinmr.query.syntax;

import static java.util.Map.entry;

import io.kylinmr.query.api.InvalidQueryException.Kind;
import java.util.Map;
import java.util.Set;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlCharStringLiteral;
import org.apache.calcite.sql.SqlKind;

/**
 * The pass that writes {@code x::type} and {@code type 'text'} as CAST, and gives types Calcite's
 * names. The operand of {@code ::} is only the name, literal, call or brackets before it.
 */
public final class Casts {
  private static final String MARK = "::";
  private static final Set<String> FUNCTIONS = Words.of("CAST TRY_CAST SAFE_CAST");

  private static final Map<String, String> SYNONYMS =
      Map.ofEntries(
          entry("TEXT", "VARCHAR"),
          entry("STRING", "VARCHAR"),
          entry("BPCHAR", "VARCHAR"),
          entry("INT2", "SMALLINT"),
          entry("INT4", "INTEGER"),
          entry("INT8", "BIGINT"),
          entry("FLOAT4", "REAL"),
          entry("FLOAT8", "DOUBLE"),
          entry("BOOL", "BOOLEAN"),
          entry("BYTEA", "VARBINARY"),
          entry("DATETIME", "TIMESTAMP"),
          entry("TIMESTAMPTZ", "TIMESTAMP"));

  /** PostgreSQL's casts to these differ from Calcite's. */
  private static final Set<String> DIFFERENT =
      Words.of("SMALLINT INT INTEGER BIGINT VARCHAR CHARACTER NUMERIC DECIMAL TIMESTAMP");

  /** The names that make even a CAST PostgreSQL's. */
  private static final Set<String> POSTGRES_NAMES = Words.of("TEXT INT2 INT4 INT8 NUMERIC");

  private static final Set<String> BEFORE_TEXT =
      Words.of(
          "BOOLEAN SMALLINT INT INTEGER BIGINT DECIMAL NUMERIC REAL DOUBLE VARCHAR TIMESTAMP TIMESTAMPTZ");

  private Casts() {}

  /** Whether this is a CAST that is to give PostgreSQL's result. Its FORMAT then says so. */
  public static boolean isPostgres(SqlCall call) {
    return call.getKind() == SqlKind.CAST
        && call.operandCount() == 3
        && call.operand(2) instanceof SqlCharStringLiteral format
        && format.getValueAs(String.class).equals(MARK);
  }

  static void apply(Tokens tokens) {
    int start = -1;
    int end = -1;
    for (int i = 0; i < tokens.size(); i++) {
      if (tokens.is(i, "::")
          && tokens.get(i + 1).isWord()
          && (i == end || tokens.endsOperand(i - 1))) {
        start = i == end ? start : tokens.startOfOperand(i - 1);
        end = endOfType(tokens, i + 1);
        tokens.insert(start, "CAST(");
        tokens.replace(i, "AS");
        tokens.insert(end, respell(tokens, i + 1, end, true) + ")");
        i = end - 1;
      } else if (comesBeforeType(tokens, i)) {
        int close = endOfType(tokens, i + 1);
        String format = respell(tokens, i + 1, close, Postgres.of(tokens.dialect()) != null);
        tokens.insert(close, tokens.is(close, ")") ? format : "");
        i = close - 1;
      } else if (startsTypedText(tokens, i)) {
        start = i;
        end = endOfType(tokens, i) + 1;
        tokens.insert(i, "CAST(%s AS".formatted(tokens.get(end - 1).image()));
        tokens.replace(end - 1, respell(tokens, i, end - 1, true) + ")");
        i = end - 1;
      }
    }
  }

  private static boolean startsTypedText(Tokens tokens, int at) {
    return BEFORE_TEXT.contains(tokens.word(at))
        && !tokens.is(at - 1, ".")
        && tokens.get(endOfType(tokens, at)).isText()
        && !(tokens.is(at, "TIMESTAMP") && tokens.get(at + 1).isText());
  }

  /** Whether this is the AS of a CAST. */
  static boolean comesBeforeType(Tokens tokens, int at) {
    return tokens.is(at, "AS") && FUNCTIONS.contains(tokens.word(tokens.enclosing(at) - 1));
  }

  /** The index after the type that starts here. */
  static int endOfType(Tokens tokens, int start) {
    int at = tokens.is(start + 1, ".") ? start + 3 : start + 1;
    if (tokens.is(at - 1, "INTERVAL") && Words.UNITS.contains(tokens.word(at))) {
      at = afterSizes(tokens, at + 1);
      return tokens.is(at, "TO") ? afterSizes(tokens, at + 2) : at;
    }
    boolean twoWords = tokens.is(at - 1, "DOUBLE", "PRECISION") || tokens.is(at, "VARYING");
    at = afterSizes(tokens, twoWords ? at + 1 : at);
    at += hasZoneWords(tokens, at) ? 3 : 0;
    return Math.min(tokens.size(), tokens.is(at, "[", "]") ? at + 2 : at);
  }

  private static int afterSizes(Tokens tokens, int at) {
    return tokens.is(at, "(") ? Math.max(at, tokens.partner(at) + 1) : at;
  }

  private static boolean hasZoneWords(Tokens tokens, int at) {
    return tokens.is(at, "WITH", "TIME", "ZONE") || tokens.is(at, "WITHOUT", "TIME", "ZONE");
  }

  /** Edits a type, and returns the FORMAT that its CAST needs. Every time is in UTC. */
  private static String respell(Tokens tokens, int start, int end, boolean postgres) {
    int name = start;
    if (tokens.is(start, "PG_CATALOG", ".")) {
      tokens.replace(start, start + 1, "");
      name += 2;
    }
    String written = tokens.word(name);
    String standard = SYNONYMS.getOrDefault(written, written);
    if (written.equals("INTERVAL") && end == name + 1) {
      throw tokens.error(
          Kind.NOT_SUPPORTED,
          name,
          "Only a constant can be cast to an INTERVAL with no unit. Multiply one, as in n * INTERVAL '1 day'.");
    } else if (!standard.equals(written)) {
      tokens.replace(name, standard);
    }
    if (end - 3 > name && hasZoneWords(tokens, end - 3)) {
      tokens.replace(end - 3, end - 1, "");
    } else if (tokens.is(end - 2, "[", "]")) {
      tokens.replace(end - 2, end - 1, "ARRAY");
      return "";
    }
    return (postgres || POSTGRES_NAMES.contains(written)) && DIFFERENT.contains(standard)
        ? "FORMAT '%s'".formatted(MARK)
        : "";
  }
}
