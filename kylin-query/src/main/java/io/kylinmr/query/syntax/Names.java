package io.kylinmr.query.syntax;

import com.google.common.collect.ImmutableSet;
import java.io.StringReader;
import java.util.Set;
import org.apache.calcite.sql.parser.SqlAbstractParserImpl;
import org.apache.calcite.sql.parser.impl.SqlParserImpl;

/**
 * The pass that makes names of Calcite's reserved words, such as YEAR and VALUE, wherever they
 * cannot be keywords.
 */
final class Names {
  private static final Set<String> RESERVED_BY_CALCITE = reservedByCalcite();

  /** The calls that the grammar has rules of its own for. */
  private static final Set<String> CALLS =
      Words.of(
          """
          CEIL CEILING CONVERT CUBE EXTRACT FILTER FLOOR OVERLAY PERCENTILE_CONT PERCENTILE_DISC POSITION
          ROLLUP ROW SAFE_CAST SUBSTRING TRIM TRY_CAST
          """);

  private static final Set<String> NO_ALIASES = Words.of("SELECT FROM NULL TRUE FALSE");
  private static final Set<String> UNIT_FIRST = Words.of("EXTRACT TIMESTAMPADD TIMESTAMPDIFF");
  private static final Set<String> BEFORE_COUNT = Words.of("OFFSET FIRST NEXT");

  private final Tokens tokens;

  private Names(Tokens tokens) {
    this.tokens = tokens;
  }

  private static Set<String> reservedByCalcite() {
    SqlAbstractParserImpl.Metadata words = new SqlParserImpl(new StringReader("")).getMetadata();
    return words.getTokens().stream()
        .filter(words::isReservedWord)
        .collect(ImmutableSet.toImmutableSet());
  }

  static void apply(Tokens tokens) {
    Names names = new Names(tokens);
    for (int i = 1; i < tokens.size(); i++) {
      if (Casts.comesBeforeType(tokens, i)) {
        i = Math.max(Casts.endOfType(tokens, i + 1), tokens.partner(tokens.enclosing(i)));
      } else if (tokens.get(i).isKeyword() && names.isName(i)) {
        tokens.replace(i, tokens.get(i).asName());
      }
    }
  }

  private boolean isName(int at) {
    String word = tokens.word(at);
    String before = tokens.word(at - 1);
    Token next = tokens.get(at + 1);
    if (!RESERVED_BY_CALCITE.contains(word)) {
      // The grammar has BigQuery's, whose unit comes last.
      return word.equals("DATE_TRUNC");
    } else if (before.equals(".") || next.word().equals(".")) {
      return true;
    } else if (before.equals("AS") && !next.isText()) {
      return !NO_ALIASES.contains(word);
    } else if (word.equals("INTERVAL")) {
      return !tokens.endsOperand(at + 1) && !Set.of("(", "-", "+").contains(next.word());
    }
    return !Words.RESERVED.contains(word)
        && !before.equals("{FN")
        && !before.equals(";")
        && !isKeyword(at);
  }

  private boolean isKeyword(int at) {
    String word = tokens.word(at);
    return switch (word) {
      case "YEAR", "MONTH", "DAY", "HOUR", "MINUTE", "SECOND" -> isUnit(tokens, at);
      case "DATE", "TIME", "TIMESTAMP" -> tokens.get(at + 1).isText() || tokens.is(at + 1, "WITH");
      case "ROW" -> tokens.is(at - 1, "CURRENT") || tokens.is(at + 1, "(") || followsCount(at);
      case "ROWS", "RANGE", "GROUPS" -> followsCount(at) || startsFrame(at);
      case "CURRENT" -> tokens.is(at + 1, "ROW");
      case "PARTITION" -> tokens.is(at + 1, "BY");
      case "GROUPING" -> tokens.is(at + 1, "SETS");
      case "ALLOW", "DISALLOW" -> tokens.is(at + 1, "PARTIAL");
      case "NEXT" -> tokens.is(at - 1, "FETCH");
      case "NO" -> tokens.is(at - 1, "EXCLUDE");
      default -> CALLS.contains(word) && tokens.is(at + 1, "(");
    };
  }

  static boolean isUnit(Tokens tokens, int at) {
    if (tokens.is(at - 1, "TO")) {
      return !tokens.is(at - 2, "SIMILAR");
    } else if (!tokens.endsOperand(at - 1)) {
      return tokens.is(at - 1, "(") && UNIT_FIRST.contains(tokens.word(at - 2));
    }
    int amount = tokens.startOfOperand(at - 1);
    boolean signed = tokens.is(amount - 1, "-") || tokens.is(amount - 1, "+");
    return (tokens.is(amount, "INTERVAL") && amount < at - 1)
        || tokens.is(amount - (signed ? 2 : 1), "INTERVAL")
        || (tokens.is(amount, "(") && isDifference(tokens, amount));
  }

  private static boolean isDifference(Tokens tokens, int open) {
    return (tokens.is(open + 1, "(") && tokens.partner(open + 1) == tokens.partner(open) - 1)
        ? isDifference(tokens, open + 1)
        : tokens.holds(open, "-") && !tokens.holds(open, "SELECT");
  }

  private boolean followsCount(int at) {
    return BEFORE_COUNT.contains(tokens.word(at - 2))
        && (tokens.get(at - 1).isNumber() || tokens.is(at - 1, "?"));
  }

  private boolean startsFrame(int at) {
    int open = tokens.enclosing(at);
    boolean inWindow =
        tokens.is(open - 1, "OVER")
            || (tokens.is(open - 1, "AS")
                && !Words.STARTING_A_QUERY.contains(tokens.word(open + 1)));
    return inWindow
        && (open == at - 1
            || tokens.endsOperand(at - 1)
            || tokens.is(at - 1, "ASC")
            || tokens.is(at - 1, "DESC"));
  }
}
