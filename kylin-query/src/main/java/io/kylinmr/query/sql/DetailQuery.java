package io.kylinmr.query.sql;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import com.google.common.collect.HashMultiset;
import com.google.common.collect.Multiset;
import io.kylinmr.metadata.error.InvalidInputException;
import io.kylinmr.query.syntax.Clauses;
import io.kylinmr.query.syntax.Tokens;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.OptionalInt;
import java.util.Set;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rel.type.RelDataTypeField;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.SqlOrderBy;
import org.apache.calcite.sql.SqlSelect;
import org.apache.calcite.sql.SqlUtil;
import org.apache.calcite.sql.SqlWith;
import org.apache.calcite.sql.parser.SqlParser;
import org.apache.calcite.sql.validate.SelectScope;
import org.apache.calcite.sql.validate.SqlValidator;
import org.apache.calcite.sql.validate.SqlValidatorNamespace;
import org.apache.calcite.sql.validate.SqlValidatorUtil;
import org.apache.calcite.util.Litmus;
import org.jspecify.annotations.Nullable;

/**
 * Writes the query for the rows behind one row of a grouped answer: the same FROM and WHERE, and
 * that row's value of each key. The validated tree says what the keys are, but the text is the
 * user's own, so that it means what it meant and they can read it.
 */
public final class DetailQuery {
  private static final SqlParser.Config DIALECT = SqlText.dialect(Map.of());
  private static final Pattern EXACT_NUMBER = Pattern.compile("-?\\d+(\\.\\d+)?");

  private static final Set<String> RANDOM = Set.of("RAND", "RAND_INTEGER", "RANDOM", "{FN RAND}");

  /** A column of the rows, and the item that selects it. */
  public record Column(String label, String item) {}

  private final Clauses clauses;
  private final Validator validator;
  private final SqlSelect select;
  private final List<Boolean> aliased;
  private final List<RelDataTypeField> fields;
  private final List<@Nullable String> row;
  private final List<String> conditions = new ArrayList<>();

  /** {@code sql} must be a valid query, and {@code row} has its values as an answer gives them. */
  public DetailQuery(String sql, List<@Nullable String> row, ProjectSchema schema) {
    this.row = row;
    clauses = new Clauses(sql, Tokens.of(sql, DIALECT));
    SqlNode parsed = SqlText.parse(sql, DIALECT);
    select = outerSelect(parsed);
    if (!clauses.hasFrom()) {
      throw refusal("it must be a plain SELECT with a FROM");
    }
    aliased = select.getSelectList().stream().map(item -> item.getKind() == SqlKind.AS).toList();
    SqlNode where = select.getWhere();
    if (where != null) {
      String written = clauses.after("WHERE");
      conditions.add(where.getKind() == SqlKind.OR ? "(" + written + ")" : written);
    }
    checkRepeatable(withItems(parsed));
    checkRepeatable(select.getFrom());
    checkRepeatable(where);
    SqlTypes types = new SqlTypes();
    validator =
        new Validator(
            schema.reader(types, true, null),
            types,
            SqlValidator.Config.DEFAULT
                .withConformance(DIALECT.conformance())
                .withIdentifierExpansion(true));
    fields = validator.getValidatedNodeType(validator.validate(parsed)).getFieldList();
    if (row.size() != fields.size()) {
      throw new InvalidInputException(
          "The row has %d values, but the query has %d columns. Give one row of its answer."
              .formatted(row.size(), fields.size()));
    }
    keys().forEach(this::addCondition);
  }

  private static SqlSelect outerSelect(SqlNode query) {
    if (query instanceof SqlOrderBy ordered) {
      return outerSelect(ordered.query);
    } else if (query instanceof SqlWith with) {
      return outerSelect(with.body);
    } else if (query instanceof SqlSelect select) {
      return select;
    }
    throw refusal("it must be one SELECT. Run a part of a UNION by itself");
  }

  private static @Nullable SqlNode withItems(SqlNode query) {
    SqlNode unordered = query instanceof SqlOrderBy ordered ? ordered.query : query;
    return unordered instanceof SqlWith with ? with.withList : null;
  }

  /** What chooses the rows is run again, and must then choose the same ones. */
  private static void checkRepeatable(@Nullable SqlNode part) {
    if (part instanceof SqlCall call
        && RANDOM.contains(call.getOperator().getName().toUpperCase(Locale.ROOT))) {
      throw refusal("it chooses them at random");
    } else if (part instanceof SqlCall exists
        && exists.getKind() == SqlKind.EXISTS
        && exists.operand(0) instanceof SqlOrderBy anyRows) {
      checkRepeatable(anyRows.query);
      return;
    } else if (part instanceof SqlOrderBy limited && limited.orderList.isEmpty()) {
      throw refusal("a LIMIT or OFFSET inside it may choose any rows. Give that an ORDER BY");
    }
    SqlText.partsOf(part).forEach(DetailQuery::checkRepeatable);
  }

  private Stream<SqlNode> keys() {
    if (validator.isAggregate(select)) {
      return Stream.ofNullable(select.getGroup()).flatMap(Aliases::keysIn);
    } else if (!select.isDistinct()) {
      throw refusal("its outer SELECT has no GROUP BY, DISTINCT or aggregate");
    } else if (select.getQualify() != null
        || SqlUtil.containsCall(select.getSelectList(), call -> call.getKind() == SqlKind.OVER)) {
      throw refusal("its DISTINCT comes after a window function");
    }
    return select.getSelectList().stream().map(SqlUtil::stripAs);
  }

  private void addCondition(SqlNode key) {
    checkRepeatable(key);
    int position =
        positionOf(item -> item.equalsDeep(key, Litmus.IGNORE))
            .orElseThrow(() -> refusal("it does not show every key of its GROUP BY. Select them"));
    String value = row.get(position);
    if (value == null && isRolledUp(key, position)) {
      return;
    }
    String written =
        aliased.size() == fields.size()
            ? clauses.item(position, fields.size(), aliased.get(position))
            : null;
    if (written == null || written.endsWith("*")) {
      throw refusal("it selects its keys by *. Name them");
    }
    String operand = key.getKind() == SqlKind.IDENTIFIER ? written : "(" + written + ")";
    String condition =
        value == null ? operand + " IS NULL" : equality(operand, value, fields.get(position));
    if (!conditions.contains(condition)) {
      conditions.add(condition);
    }
  }

  /** Under grouping sets, a NULL may be a value or stand for all values. Only GROUPING tells. */
  private boolean isRolledUp(SqlNode key, int position) {
    Set<SqlKind> sets = Set.of(SqlKind.ROLLUP, SqlKind.CUBE, SqlKind.GROUPING_SETS);
    SqlNode groupBy = select.getGroup();
    if (groupBy == null || !SqlUtil.containsCall(groupBy, call -> call.isA(sets))) {
      return false;
    }
    String name = fields.get(position).getName();
    int flag =
        positionOf(
                item ->
                    item instanceof SqlCall call
                        && call.getKind() == SqlKind.GROUPING
                        && call.operandCount() == 1
                        && call.operand(0).equalsDeep(key, Litmus.IGNORE))
            .orElseThrow(
                () ->
                    refusal(
                        "a NULL in %s may stand for all values. Select GROUPING of that key too"
                            .formatted(name)));
    return "1".equals(row.get(flag));
  }

  private OptionalInt positionOf(Predicate<SqlNode> wanted) {
    List<SqlNode> items = select.getSelectList();
    return IntStream.range(0, items.size())
        .filter(position -> wanted.test(SqlUtil.stripAs(items.get(position))))
        .findFirst();
  }

  private static String equality(String operand, String value, RelDataTypeField field) {
    RelDataType type = field.getType();
    String text = "'" + value.replace("'", "''") + "'";
    return switch (type.getSqlTypeName()) {
      case CHAR, VARCHAR -> operand + " = " + text;
      case BOOLEAN -> operand + (value.equals("true") ? " = TRUE" : " = FALSE");
      case DATE, TIMESTAMP -> "%s = %s %s".formatted(operand, type.getSqlTypeName(), text);
      case TINYINT, SMALLINT, INTEGER, BIGINT, DECIMAL ->
          operand + " = " + (EXACT_NUMBER.matcher(value).matches() ? value : text);
      // No number spells NaN or Infinity, and NaN is not equal to itself.
      case REAL, FLOAT, DOUBLE ->
          value.matches("NaN|-?Infinity")
              ? "CAST(%s AS VARCHAR) = %s".formatted(operand, text)
              : "%s = CAST(%s AS %s)".formatted(operand, text, type.getSqlTypeName());
      default ->
          throw refusal(
              "the key %s is of the type %s, whose text may not tell its values apart. Cast it"
                  .formatted(field.getName(), type.getSqlTypeName()));
    };
  }

  /** All that the tables of FROM have. A name that several share gets its table's in front. */
  public List<Column> columns() {
    SelectScope scope = requireNonNull(validator.getRawSelectScope(select));
    Multiset<String> names = HashMultiset.create();
    scope.getChildren().forEach(table -> names.addAll(table.getRowType().getFieldNames()));
    List<Column> columns = new ArrayList<>();
    for (SqlValidatorNamespace table : scope.getChildren()) {
      String alias = SqlValidatorUtil.alias(requireNonNull(table.getEnclosingNode()), 0);
      for (String name : table.getRowType().getFieldNames()) {
        String label = alias + "." + name;
        columns.add(
            names.count(name) == 1
                ? new Column(name, quoted(name))
                : new Column(
                    label, "%s.%s AS %s".formatted(quoted(alias), quoted(name), quoted(label))));
      }
    }
    return columns;
  }

  public String selecting(List<Column> columns) {
    return "%s\nSELECT %s\nFROM %s%s"
        .formatted(
            clauses.with(),
            columns.stream().map(Column::item).collect(joining(", ")),
            clauses.after("FROM"),
            conditions.isEmpty() ? "" : "\nWHERE " + String.join("\n  AND ", conditions))
        .stripLeading();
  }

  private static String quoted(String name) {
    return '"' + name.replace("\"", "\"\"") + '"';
  }

  private static InvalidInputException refusal(String why) {
    return new InvalidInputException(
        "The rows behind this row cannot be found from the query, since " + why + ".");
  }
}
