package io.kylinmr.query.sql;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Sets;
import java.math.BigDecimal;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.UnaryOperator;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rex.RexBuilder;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexDynamicParam;
import org.apache.calcite.rex.RexLiteral;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexShuttle;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlDynamicParam;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlLiteral;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.SqlNodeList;
import org.apache.calcite.sql.SqlOrderBy;
import org.apache.calcite.sql.SqlSelect;
import org.apache.calcite.sql.parser.SqlParserPos;
import org.apache.calcite.sql.type.SqlTypeName;
import org.apache.calcite.sql.type.SqlTypeUtil;
import org.apache.calcite.util.DateString;
import org.apache.calcite.util.TimestampString;
import org.jspecify.annotations.Nullable;

/**
 * Puts placeholders in the algebra for the values that a WHERE compares with, so that its plan
 * holds for others of their kinds. Validation sees the real values. A value gets a placeholder only
 * if {@link #bind} gives back just what Calcite made of it.
 */
public final class Placeholders {
  private static final Set<SqlKind> CONNECTIVES = Set.of(SqlKind.AND, SqlKind.OR, SqlKind.NOT);

  private final List<@Nullable Object> values;
  private final Map<SqlParserPos, Integer> wanted = new HashMap<>();
  private final Set<Integer> made = new HashSet<>();
  private final Set<Integer> refused = new HashSet<>();

  private Placeholders(List<@Nullable Object> values) {
    this.values = values;
  }

  public static Placeholders none() {
    return new Placeholders(List.of());
  }

  /** For the parameters of a parsed statement, other than those whose numbers are {@code kept}. */
  public static Placeholders of(
      SqlNode statement, List<@Nullable Object> values, Set<Integer> kept) {
    Placeholders placeholders = new Placeholders(values);
    placeholders.findInQuery(statement);
    placeholders.wanted.values().removeAll(kept);
    return placeholders;
  }

  /** The numbers of the values that the converted query does not depend on. */
  public Set<Integer> made() {
    return Set.copyOf(Sets.difference(made, refused));
  }

  /** Replaces placeholders with these values. For one thread. */
  public static UnaryOperator<RexNode> bind(RexBuilder rex, List<@Nullable Object> values) {
    Map<RexNode, RexNode> constants = new HashMap<>();
    RexShuttle binder =
        new RexShuttle() {
          @Override
          public RexNode visitDynamicParam(RexDynamicParam place) {
            return constants.computeIfAbsent(
                place,
                same ->
                    rex.makeCast(
                        place.getType(),
                        requireNonNull(literal(rex, values.get(place.getIndex())))));
          }
        };
    return binder::apply;
  }

  /** The numbers of those that an expression has. */
  public static Set<Integer> in(RexNode expression) {
    Set<Integer> found = new HashSet<>();
    expression.accept(finder(found));
    return found;
  }

  /** The same for a whole tree. */
  public static Set<Integer> in(RelNode node) {
    Set<Integer> found = new HashSet<>();
    node.accept(finder(found));
    node.getInputs().forEach(input -> found.addAll(in(input)));
    return found;
  }

  private static RexShuttle finder(Set<Integer> found) {
    return new RexShuttle() {
      @Override
      public RexNode visitDynamicParam(RexDynamicParam place) {
        found.add(place.getIndex());
        return place;
      }
    };
  }

  /** Passes by the clauses whose expressions Calcite matches with each other by their text. */
  private void findInQuery(@Nullable SqlNode node) {
    if (node instanceof SqlSelect select) {
      findInQuery(select.getFrom());
      findInQuery(select.getWhere());
      findInCondition(select.getWhere());
    } else if (node instanceof SqlOrderBy ordered) {
      findInQuery(ordered.query);
    } else {
      SqlText.partsOf(node).forEach(this::findInQuery);
    }
  }

  private void findInCondition(@Nullable SqlNode node) {
    if (node != null && node.isA(CONNECTIVES)) {
      SqlText.partsOf(node).forEach(this::findInCondition);
    } else if (node != null
        && (isComparison(node) || node.isA(Set.of(SqlKind.IN, SqlKind.NOT_IN)))) {
      List<SqlNode> operands = SqlText.partsOf(node);
      List<SqlNode> compared =
          operands.get(1) instanceof SqlNodeList list ? list : operands.subList(1, operands.size());
      for (SqlNode operand : compared) {
        if (operand instanceof SqlDynamicParam parameter) {
          wanted.put(parameter.getParserPosition(), parameter.getIndex());
        }
      }
    }
  }

  private static boolean isComparison(SqlNode node) {
    return node.isA(SqlKind.BINARY_COMPARISON) || node.getKind() == SqlKind.BETWEEN;
  }

  /** Whether a validated call compares with a value that is to get a placeholder. */
  boolean areIn(SqlCall call) {
    return !wanted.isEmpty()
        && isComparison(call)
        && call.getOperandList().stream().skip(1).anyMatch(operand -> numberOf(operand) != null);
  }

  /** Under the cast that validation may have added. */
  private @Nullable Integer numberOf(SqlNode operand) {
    SqlNode value = operand.getKind() == SqlKind.CAST ? ((SqlCall) operand).operand(0) : operand;
    return value instanceof SqlLiteral ? wanted.get(value.getParserPosition()) : null;
  }

  /** Puts them into what Calcite has made of such a call. */
  RexNode putInto(SqlCall call, RexNode converted, Rex rex) {
    if (call.getKind() != SqlKind.BETWEEN) {
      return comparingWith(call.operand(1), converted, rex);
    } else if (converted instanceof RexCall not && not.isA(SqlKind.NOT)) {
      return not.clone(not.getType(), List.of(putInto(call, not.getOperands().get(0), rex)));
    } else if (converted instanceof RexCall both
        && both.isA(SqlKind.AND)
        && both.getOperands().size() == 2) {
      return both.clone(
          both.getType(),
          List.of(
              comparingWith(call.operand(1), both.getOperands().get(0), rex),
              comparingWith(call.operand(2), both.getOperands().get(1), rex)));
    }
    return converted;
  }

  private RexNode comparingWith(SqlNode operand, RexNode converted, Rex rex) {
    Integer number = numberOf(operand);
    if (number == null) {
      return converted;
    }
    if (converted instanceof RexCall comparison && comparison.isA(SqlKind.BINARY_COMPARISON)) {
      RexNode left = comparison.getOperands().get(0);
      RelDataType type = typeFor(values.get(number), left, comparison.getOperands().get(1), rex);
      if (type != null) {
        made.add(number);
        return comparison.clone(
            comparison.getType(), List.of(left, rex.builder().makeDynamicParam(type, number)));
      }
    }
    refused.add(number);
    return converted;
  }

  /** Null if another value of its kind might be converted in another way. */
  private static @Nullable RelDataType typeFor(
      @Nullable Object value, RexNode left, RexNode constant, Rex rex) {
    RexNode literal = literal(rex.builder(), value);
    if (literal == null || Rex.columnsOf(left).isEmpty()) {
      return null;
    }
    if (SqlTypeUtil.isCharacter(constant.getType())) {
      // Texts of one kind differ in length, which matters to CHAR and to casts that cut.
      RexNode text = Rex.uncast(left);
      return text.getType().getSqlTypeName() == SqlTypeName.VARCHAR
              && !text.isA(SqlKind.CAST)
              && constant instanceof RexLiteral given
              && Objects.equals(given.getValueAs(String.class), value)
          ? rex.types().createSqlType(SqlTypeName.VARCHAR)
          : null;
    }
    boolean isRead = !(value instanceof String text) || SqlShape.spellsAValue(text);
    return isRead && rex.builder().makeCast(constant.getType(), literal).equals(constant)
        ? constant.getType()
        : null;
  }

  /** Null for a kind of value that gets no placeholder. */
  private static @Nullable RexNode literal(RexBuilder rex, @Nullable Object value) {
    if (value instanceof Long whole) {
      return rex.makeExactLiteral(BigDecimal.valueOf(whole));
    } else if (value instanceof BigDecimal exact && exact.scale() > 0) {
      return rex.makeExactLiteral(exact);
    } else if (value instanceof LocalDate day) {
      return rex.makeDateLiteral(DateString.fromDaysSinceEpoch((int) day.toEpochDay()));
    } else if (value instanceof LocalDateTime time) {
      return rex.makeTimestampLiteral(
          TimestampString.fromMillisSinceEpoch(time.toInstant(ZoneOffset.UTC).toEpochMilli()), 3);
    }
    return value instanceof String text ? rex.makeLiteral(text) : null;
  }
}
