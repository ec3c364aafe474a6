package io.kylinmr.query.syntax;

import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import org.apache.calcite.sql.parser.impl.SqlParserImplConstants;

/** The pass for what Kylin's clients, ODBC, Hive and PostgreSQL only spell differently. */
public final class Spellings {
  /** The functions of {@code {fn NAME(...)}} that Calcite has. Any other means the plain call. */
  public static final Set<String> ESCAPED_FUNCTIONS =
      Words.of(
          """
          ABS ACOS ASCII ASIN ATAN ATAN2 CBRT CEILING CHAR CONCAT COS COT CURDATE CURTIME DEGREES
          EXP FLOOR IFNULL INSERT LCASE LEFT LENGTH LOCATE LOG LOG10 LTRIM MOD PI POWER RADIANS RAND
          REPLACE REVERSE RIGHT ROUND RTRIM SIGN SIN SQRT SUBSTRING TAN TRUNCATE UCASE
          """);

  private static final Pattern PARAMETER = Pattern.compile("\\$[1-9]\\d{0,4}");

  /** In PostgreSQL's patterns a dot matches a line break too. */
  private static final Map<String, String> OPERATORS =
      Map.of(
          "==", "=",
          "<=>", "IS NOT DISTINCT FROM",
          "~", "RLIKE '(?s)' ||",
          "~*", "RLIKE '(?si)' ||",
          "!~", "NOT RLIKE '(?s)' ||",
          "!~*", "NOT RLIKE '(?si)' ||",
          "~~", "LIKE",
          "~~*", "ILIKE",
          "!~~", "NOT LIKE",
          "!~~*", "NOT ILIKE");

  private Spellings() {}

  static void apply(Tokens tokens) {
    if (tokens.is(0, "EXPLAIN") && !tokens.is(1, "PLAN")) {
      tokens.replace(0, "EXPLAIN PLAN FOR");
    }
    for (int i = 0; i < tokens.size(); i++) {
      Token token = tokens.get(i);
      if (OPERATORS.containsKey(token.word())) {
        tokens.replace(i, OPERATORS.get(token.word()));
      } else if (token.word().startsWith("{") && tokens.partner(i) > i) {
        escape(tokens, i);
      } else if (token.word().startsWith("$") && PARAMETER.matcher(token.word()).matches()) {
        tokens.replace(
            i,
            new Token(SqlParserImplConstants.HOOK, token.image(), "?", token.start(), token.end()));
      } else if (tokens.is(i + 1, ".")
          && Set.of("defaultCatalog", "\"defaultCatalog\"").contains(token.image())) {
        tokens.replace(i, i + 1, "");
      } else if (token.isText()) {
        literal(tokens, i);
      } else {
        word(tokens, i);
      }
    }
  }

  private static void escape(Tokens tokens, int open) {
    int close = tokens.partner(open);
    if (tokens.is(open, "{FN", "CONVERT", "(")
        && tokens.is(close - 3, ",")
        && tokens.get(close - 2).isWord()) {
      tokens.replace(open, open + 1, "CAST");
      tokens.replace(close - 3, close, "AS %s)".formatted(odbcType(tokens.word(close - 2))));
    } else if (tokens.is(open, "{FN") && !ESCAPED_FUNCTIONS.contains(tokens.word(open + 1))) {
      tokens.replace(open, "(");
      tokens.replace(close, ")");
    } else if (tokens.is(open, "{")
        && Set.of("OJ", "ESCAPE", "INTERVAL", "LIMIT").contains(tokens.word(open + 1))) {
      tokens.replace(open, tokens.is(open + 1, "OJ") ? open + 1 : open, "");
      tokens.replace(close, "");
    }
  }

  private static String odbcType(String word) {
    String name = word.replaceFirst("^SQL_(TYPE_|W?LONG|[NW](?=\\w*CHAR))?", "");
    return switch (name) {
      case "NUMERIC" -> "DECIMAL";
      case "BIT" -> "BOOLEAN";
      default -> name.replace('_', ' ');
    };
  }

  private static void word(Tokens tokens, int at) {
    switch (tokens.word(at)) {
      case "CURRENT_DATE", "CURRENT_TIME", "CURRENT_TIMESTAMP", "LOCALTIME", "LOCALTIMESTAMP" -> {
        if (tokens.is(at + 1, "(", ")")) {
          tokens.replace(at + 1, at + 2, "");
        }
      }
      case "BOTH", "LEADING", "TRAILING" -> {
        if (tokens.is(at - 2, "TRIM", "(") && !tokens.holds(at - 1, "FROM")) {
          tokens.insert(at + 1, "FROM");
        }
      }
      case "ANY", "SOME", "ALL" -> {
        int close = tokens.partner(at + 3);
        if (tokens.is(at + 1, "(", "ARRAY", "[") && tokens.partner(at + 1) == close + 1) {
          tokens.replace(at + 2, at + 3, "");
          tokens.replace(close, "");
        }
      }
      case "REGEXP" -> {
        if ((tokens.get(at + 1).isText() || tokens.is(at + 1, "?"))
            && (tokens.endsOperand(at - 1) || tokens.is(at - 1, "NOT"))) {
          tokens.replace(at, "RLIKE");
        }
      }
      default -> {}
    }
  }

  private static void literal(Tokens tokens, int at) {
    String before = tokens.word(at - 1);
    int kind = tokens.get(at - 1).kind();
    String text = tokens.get(at).text();
    if (before.equals("DATE") || kind == SqlParserImplConstants.LBRACE_D) {
      tokens.replace(at, "'%s'".formatted(TimeText.asDate(text)));
    } else if (before.equals("TIMESTAMP") || kind == SqlParserImplConstants.LBRACE_TS) {
      tokens.replace(at, "'%s'".formatted(TimeText.asTimestamp(text)));
    } else if (before.equals("INTERVAL") && !Words.UNITS.contains(tokens.word(at + 1))) {
      tokens.replace(at - 1, at, Intervals.literalOf(tokens, at));
    } else if (tokens.is(at + 1, "::", "INTERVAL") && !Words.UNITS.contains(tokens.word(at + 3))) {
      tokens.replace(at, at + 2, "(%s)".formatted(Intervals.literalOf(tokens, at)));
    } else if (tokens.is(at - 2, "CAST", "(") && tokens.is(at + 1, "AS", "INTERVAL", ")")) {
      tokens.replace(at - 2, at + 3, "(%s)".formatted(Intervals.literalOf(tokens, at)));
    }
  }
}
