package io.kylinmr.query.sql;

import static io.kylinmr.query.sql.SqlFunctionList.words;

import com.google.common.collect.ImmutableSet;
import com.google.common.collect.Iterables;
import io.kylinmr.metadata.error.Suggestions;
import io.kylinmr.query.api.InvalidQueryException.Kind;
import io.kylinmr.query.api.UnanswerableException;
import io.kylinmr.query.syntax.Casts;
import io.kylinmr.query.syntax.Spellings;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.stream.Stream;
import org.apache.calcite.sql.SqlAsofJoin;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlDataTypeSpec;
import org.apache.calcite.sql.SqlFunction;
import org.apache.calcite.sql.SqlIdentifier;
import org.apache.calcite.sql.SqlIntervalQualifier;
import org.apache.calcite.sql.SqlJdbcFunctionCall;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.SqlOperator;
import org.apache.calcite.sql.SqlUnknownLiteral;
import org.apache.calcite.sql.SqlUnresolvedFunction;
import org.apache.calcite.sql.SqlWindow;

/**
 * The functions, operators and types that a query may use. Calcite offers many more, but these are
 * the ones whose results the tests compare with another database's.
 */
public final class SqlAllowlist {

  /** By their {@link SqlKind}, if they have one of their own. */
  private static final String OPERATORS =
      """
      SELECT JOIN LATERAL AS WITH WITH_ITEM UNION INTERSECT EXCEPT VALUES EXPLICIT_TABLE TABLE_REF HINT PIVOT
      UNPIVOT ROLLUP CUBE GROUPING_SETS GROUP_BY_DISTINCT ORDER_BY DESCENDING NULLS_FIRST NULLS_LAST
      OVER WINDOW PRECEDING FOLLOWING RESPECT_NULLS FILTER WITHIN_GROUP
      AND OR NOT CASE EXISTS IN NOT_IN SOME ALL BETWEEN LIKE SIMILAR ROW
      EQUALS NOT_EQUALS LESS_THAN LESS_THAN_OR_EQUAL GREATER_THAN GREATER_THAN_OR_EQUAL
      IS_DISTINCT_FROM IS_NOT_DISTINCT_FROM IS_NULL IS_NOT_NULL IS_TRUE IS_NOT_TRUE IS_FALSE
      IS_NOT_FALSE
      PLUS MINUS TIMES DIVIDE % PLUS_PREFIX MINUS_PREFIX || LITERAL_CHAIN INTERVAL
      """;

  private static final String TYPES =
      """
      BOOLEAN TINYINT SMALLINT INTEGER BIGINT DECIMAL REAL FLOAT DOUBLE CHAR VARCHAR VARBINARY DATE
      TIME TIMESTAMP
      """;

  private static final String UNITS = "YEAR QUARTER MONTH WEEK DAY HOUR MINUTE SECOND";

  private static final Map<String, String> UNITS_BY_FUNCTION =
      Map.of(
          "FLOOR",
          UNITS,
          "CEIL",
          UNITS,
          "TIMESTAMPADD",
          UNITS + " MILLISECOND",
          "TIMESTAMPDIFF",
          UNITS,
          "EXTRACT",
          UNITS
              + " MILLISECOND MICROSECOND DOW DOY ISODOW ISOYEAR DECADE CENTURY MILLENNIUM EPOCH");

  public static final Set<String> ALL =
      Stream.of(
              SqlFunctionList.names(),
              words(OPERATORS),
              Spellings.ESCAPED_FUNCTIONS.stream().map("{fn %s}"::formatted),
              words(TYPES).map(SqlAllowlist::ofType),
              UNITS_BY_FUNCTION.entrySet().stream().flatMap(SqlAllowlist::withUnits))
          .flatMap(some -> some)
          .collect(ImmutableSet.toImmutableSet());

  private SqlAllowlist() {}

  private static Stream<String> withUnits(Map.Entry<String, String> function) {
    return words(function.getValue()).map(unit -> function.getKey() + " with " + unit);
  }

  private static String ofType(String name) {
    return "the type " + name;
  }

  static void check(SqlNode query) {
    forEachWord(
        query,
        (word, node) -> {
          if (node instanceof SqlIdentifier
              || ALL.contains(word)
              || PostgresMeanings.RULES.containsKey(word)) {
            return;
          } else if (word.equals(SqlKind.IGNORE_NULLS.name())) {
            throw new UnanswerableException(
                "A window function cannot have IGNORE NULLS. Write it as a join.");
          }
          Kind kind = node instanceof SqlCall ? Kind.NOT_SUPPORTED : Kind.UNKNOWN_TYPE;
          String advice = "";
          if (node instanceof SqlCall call && call.getOperator() instanceof SqlUnresolvedFunction) {
            kind = Kind.UNKNOWN_FUNCTION;
            // LOG is no misspelt LAG.
            advice =
                word.length() < 4
                    ? ""
                    : Suggestions.didYouMean(word, SqlFunctionList.names().toList());
          }
          throw Mistakes.at(
              node,
              kind,
              "Queries cannot use %s.%s"
                  .formatted(
                      word,
                      advice.isEmpty()
                          ? " The manual's page Types and functions lists what they can."
                          : advice));
        });
  }

  /**
   * Visits each function, operator, type and simple name of a query, spelled as in {@link #ALL}.
   */
  public static void forEachWord(SqlNode node, BiConsumer<String, SqlNode> action) {
    List<SqlNode> parts = SqlText.partsOf(node);
    if (node instanceof SqlCall call) {
      String word = wordOf(call.getOperator());
      action.accept(word, node);
      String function = word.replaceAll("\\{fn |}", "");
      if (UNITS_BY_FUNCTION.containsKey(function)) {
        SqlNode unit =
            function.equals("FLOOR") || function.equals("CEIL")
                ? Iterables.get(parts, 1, null)
                : Iterables.getFirst(parts, null);
        if (unit != null) {
          action.accept(function + " with " + nameOf(unit), node);
        }
      } else if (call.getKind() == SqlKind.CAST && parts.size() > 2 && !Casts.isPostgres(call)) {
        action.accept("CAST with FORMAT", node);
      } else if (call instanceof SqlWindow window
          && !SqlWindow.isExcludeNoOthers(window.getExclude())) {
        action.accept("EXCLUDE in a window", node);
      } else if (call instanceof SqlAsofJoin) {
        action.accept("ASOF JOIN", node);
      } else if (word.equals("INTERSECT_COUNT")) {
        // Its array is only a way to list values.
        parts = parts.stream().flatMap(SqlAllowlist::elementsOf).toList();
      }
    } else if (node instanceof SqlDataTypeSpec type) {
      action.accept(ofType(type.getTypeName().toString()), node);
    } else if (node instanceof SqlUnknownLiteral literal) {
      action.accept(ofType(literal.tag), node);
    } else if (node instanceof SqlIdentifier name && name.isSimple()) {
      // It may be a function without brackets, such as CURRENT_DATE.
      action.accept(name.getSimple(), node);
    }
    parts.forEach(part -> forEachWord(part, action));
  }

  private static Stream<SqlNode> elementsOf(SqlNode part) {
    boolean array = part.getKind() == SqlKind.ARRAY_VALUE_CONSTRUCTOR;
    return array ? SqlText.partsOf(part).stream() : Stream.of(part);
  }

  static String nameOf(SqlNode unit) {
    String name = "a unit that is no constant";
    if (unit instanceof SqlIntervalQualifier keyword) {
      name = Objects.requireNonNullElse(keyword.timeFrameName, keyword.getUnit().name());
    }
    return name.toUpperCase(Locale.ROOT).replace("SQL_TSI_", "");
  }

  private static String wordOf(SqlOperator operator) {
    if (operator instanceof SqlJdbcFunctionCall escaped) {
      return "{fn %s}"
          .formatted(escaped.getName().replaceAll("\\{fn |}", "").toUpperCase(Locale.ROOT));
    }
    return operator instanceof SqlFunction
            || operator.getName().matches("[IR]LIKE")
            || Set.of(SqlKind.OTHER, SqlKind.OTHER_FUNCTION, SqlKind.MOD).contains(operator.kind)
        ? operator.getName().toUpperCase(Locale.ROOT)
        : operator.kind.name();
  }
}
