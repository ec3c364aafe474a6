package io.kylinmr.query.sql;

import io.kylinmr.metadata.error.Suggestions;
import io.kylinmr.metadata.table.Column;
import io.kylinmr.metadata.table.Table;
import io.kylinmr.query.api.InvalidQueryException;
import io.kylinmr.query.api.InvalidQueryException.Kind;
import io.kylinmr.query.api.PostgresDialect;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.calcite.runtime.CalciteContextException;
import org.apache.calcite.runtime.CalciteException;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlIdentifier;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.SqlNodeList;
import org.apache.calcite.sql.SqlWithItem;
import org.apache.calcite.sql.parser.SqlParserPos;

/** Gives the validator's errors their kind and place, and suggests the name that was meant. */
final class Mistakes {
  /** Calcite tells its errors apart only by their words. The first that fits counts. */
  private static final List<Map.Entry<Pattern, Kind>> KINDS =
      List.of(
          kind(
              "(?:Column|Unknown identifier|Unknown field) '(.*?)'(?: not found.*)?",
              Kind.UNKNOWN_COLUMN),
          kind("(?:Object|Table) '(.*?)' not found.*", Kind.UNKNOWN_TABLE),
          kind("(?:Column|Column name) '.*' is ambiguous", Kind.AMBIGUOUS_COLUMN),
          kind(
              "No match found for function.*|Cannot apply.*|Invalid number of arg.*",
              Kind.UNKNOWN_FUNCTION),
          kind(".* is not being grouped|Aggregate expression.*", Kind.GROUPING),
          kind("Illegal (?:DATE|TIME|TIMESTAMP|interval) literal.*", Kind.BAD_TIME),
          kind("Numeric literal .* out of range|Interval field value .*", Kind.OUT_OF_RANGE),
          kind(
              "Cast function cannot.*|Illegal mixing.*|Type mismatch.*|.* must be a condition",
              Kind.TYPE_MISMATCH));

  private static final Pattern QUOTED = Pattern.compile("'[^']*+'");

  private final List<Table> tables;

  /** In upper case, each name that the query has. */
  private final Set<String> used = new HashSet<>();

  private final Set<String> aliases = new HashSet<>();

  /** The names in double quotes that something is compared with, as it would be with text. */
  private final Set<String> compared = new HashSet<>();

  private Mistakes(List<Table> tables) {
    this.tables = tables;
  }

  private static Map.Entry<Pattern, Kind> kind(String message, Kind kind) {
    return Map.entry(Pattern.compile(message, Pattern.DOTALL), kind);
  }

  static InvalidQueryException at(SqlNode node, Kind kind, String message) {
    SqlParserPos at = node.getParserPosition();
    return new InvalidQueryException(kind, at.getLineNum(), at.getColumnNum(), message, null);
  }

  /** {@code tables} are those that the caller may see, so no suggestion gives another away. */
  static InvalidQueryException explain(
      CalciteException error, SqlNode query, List<Table> tables, boolean postgres) {
    CalciteContextException placed = error instanceof CalciteContextException found ? found : null;
    Throwable cause = placed == null || placed.getCause() == null ? error : placed.getCause();
    String message = String.valueOf(cause.getMessage());
    Kind kind = Kind.INVALID;
    for (Map.Entry<Pattern, Kind> known : KINDS) {
      Matcher words = known.getKey().matcher(message);
      if (kind == Kind.INVALID && words.matches()) {
        kind = known.getValue();
        if (words.groupCount() > 0 && !message.endsWith("?")) {
          message += "." + new Mistakes(tables).suggestion(words.group(1), kind, query);
        }
      }
    }
    if (kind == Kind.AMBIGUOUS_COLUMN) {
      message += ". Put its table or alias before it.";
    } else if (message.endsWith(" is not being grouped")) {
      message += ". Add it to GROUP BY, or aggregate it.";
    }
    if (postgres && message.matches("(?s)(Column|Object|Table|Expression) '.*")) {
      message =
          QUOTED
              .matcher(message)
              .replaceAll(
                  name -> Matcher.quoteReplacement(PostgresDialect.otherCase(name.group())));
    }
    return placed == null
        ? new InvalidQueryException(kind, message, error)
        : new InvalidQueryException(
            kind, placed.getPosLine(), placed.getPosColumn(), message, error);
  }

  private String suggestion(String given, Kind kind, SqlNode query) {
    collect(query);
    Stream<String> known =
        kind == Kind.UNKNOWN_TABLE
            ? tables.stream()
                .flatMap(table -> Stream.of(table.name().name(), table.name().database()))
            : tables.stream()
                .filter(table -> used.contains(table.name().name().toUpperCase(Locale.ROOT)))
                .flatMap(table -> table.columns().stream().map(Column::name));
    List<String> others =
        Stream.concat(known, aliases.stream()).filter(name -> !name.equals(given)).toList();
    // Any two names of one letter are one typing mistake apart.
    String nearest = given.length() < 2 ? "" : Suggestions.didYouMean(given, others);
    return compared.contains(given) ? " Text goes in single quotes." + nearest : nearest;
  }

  private void collect(SqlNode node) {
    if (node instanceof SqlIdentifier name) {
      name.names.forEach(part -> used.add(part.toUpperCase(Locale.ROOT)));
    } else if (node instanceof SqlWithItem item) {
      aliases.add(item.name.getSimple());
    } else if (node.getKind() == SqlKind.AS) {
      ((SqlCall) node)
          .getOperandList().stream().skip(1).forEach(name -> aliases.add(name.toString()));
    } else if (node.isA(SqlKind.COMPARISON) || node.getKind() == SqlKind.LIKE) {
      List<SqlNode> operands = ((SqlCall) node).getOperandList();
      SqlNode last = operands.get(operands.size() - 1);
      for (SqlNode value : last instanceof SqlNodeList list ? list : List.of(last)) {
        if (value instanceof SqlIdentifier name && name.isSimple() && name.isComponentQuoted(0)) {
          compared.add(name.getSimple());
        }
      }
    }
    SqlText.partsOf(node).forEach(this::collect);
  }
}
