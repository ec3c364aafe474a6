package io.kylinmr.query.plan;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import io.kylinmr.cube.definition.Measure;
import io.kylinmr.metadata.model.ColumnRef;
import io.kylinmr.query.sql.Rex;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexLiteral;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexUtil;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;
import org.apache.calcite.sql.type.SqlTypeName;
import org.apache.calcite.sql.type.SqlTypeUtil;

/**
 * The sum, count and extremes of an expression over the source rows behind one cell, from the
 * cell's measures. A rule is used only where it is exact: SUM(a + b) is SUM(a) + SUM(b) only if a
 * and b are NULL in the same rows.
 */
record CellTotals(ScanColumns columns, Rex rex) {
  /** In {@link #rowsOf}, all of a cell's rows. A column's name means those where it is not NULL. */
  private static final String EVERY_ROW = "";

  /** NULL where the expression is NULL in every row. */
  RexNode sum(RexNode expression) {
    return rex.cast(uncastSum(expression), rex.types().total(expression.getType()));
  }

  private RexNode uncastSum(RexNode expression) {
    ColumnRef column = columns.columnOf(expression);
    Optional<RexNode> stored =
        column == null || !column.type().isNumeric()
            ? Optional.empty()
            : columns.measure(Measure.Kind.SUM, List.of(column));
    if (stored.isPresent()) {
      return stored.get();
    } else if (RexUtil.isNull(expression)) {
      return expression;
    } else if (columns.isKnown(expression)) {
      return times(expression, columns.rowCount());
    } else if (column != null && !column.isComputed()) {
      return columns.lacking(Measure.Kind.SUM, List.of(column));
    }
    RexCall call = callOf(expression, "SUM");
    List<RexNode> operands = call.getOperands();
    RexNode left = operands.get(0);
    RexNode right = operands.get(operands.size() - 1);
    return switch (call.getKind()) {
      case CASE ->
          isDefaulted(call)
              ? sumWithDefault(operands.get(1), right)
              : byBranch(call, rex.types().total(call.getType()), this::sum, "SUM");
      case CAST -> keepsValue(call) ? sum(left) : fail(call, "SUM");
      case PLUS_PREFIX -> sum(left);
      case MINUS_PREFIX -> rex.call(SqlStdOperatorTable.UNARY_MINUS, sum(left));
      case PLUS, MINUS ->
          rowsOf(call).size() <= 1 || columns.isKnown(left) || columns.isKnown(right)
              ? rex.call(call.getOperator(), sumBeside(left, right), sumBeside(right, left))
              : failOnNulls(call);
      case TIMES ->
          columns.isKnown(left)
              ? rex.call(call.getOperator(), rex.widen(left), sum(right))
              : columns.isKnown(right)
                  ? rex.call(call.getOperator(), sum(left), rex.widen(right))
                  : fail(call, "SUM");
      // Integers are truncated row by row, which their sum does not show.
      case DIVIDE ->
          columns.isKnown(right) && !SqlTypeUtil.isIntType(call.getType())
              ? rex.call(call.getOperator(), sum(left), rex.widen(right))
              : fail(call, "SUM");
      default -> fail(call, "SUM");
    };
  }

  /** The sum of one side of an addition, over the rows where the other side is not NULL. */
  private RexNode sumBeside(RexNode side, RexNode other) {
    return columns.isKnown(side) ? times(side, count(other)) : sum(side);
  }

  private RexNode sumWithDefault(RexNode value, RexNode fallback) {
    RexNode present = rex.orZero(sum(value));
    if (RexLiteral.value(fallback) instanceof Number number && number.doubleValue() == 0) {
      return present;
    }
    RexNode absent = rex.call(SqlStdOperatorTable.MINUS, columns.rowCount(), count(value));
    return rex.call(SqlStdOperatorTable.PLUS, present, times(fallback, absent));
  }

  private RexNode times(RexNode value, RexNode rows) {
    return rex.call(SqlStdOperatorTable.MULTIPLY, rex.widen(value), rows);
  }

  /** The rows in which the expression is not NULL. */
  RexNode count(RexNode expression) {
    ColumnRef column = columns.columnOf(expression);
    Optional<RexNode> stored =
        column == null
            ? Optional.empty()
            : columns.mayHaveNulls(column)
                ? columns.measure(Measure.Kind.COUNT, List.of(column))
                : Optional.of(columns.rowCount());
    if (stored.isPresent()) {
      return stored.get();
    } else if (columns.isKnown(expression)) {
      return rex.ifElse(
          rex.call(SqlStdOperatorTable.IS_NULL, expression), rex.count(0), columns.rowCount());
    } else if (column != null && !column.isComputed()) {
      return columns.lacking(Measure.Kind.COUNT, List.of(column));
    }
    RexCall call = callOf(expression, "COUNT");
    if (call.isA(SqlKind.CASE)) {
      return isDefaulted(call)
          ? columns.rowCount()
          : byBranch(call, rex.count(0).getType(), this::count, "COUNT");
    } else if (!call.isA(SqlKind.BINARY_ARITHMETIC)
        && !call.isA(Set.of(SqlKind.CAST, SqlKind.MINUS_PREFIX, SqlKind.PLUS_PREFIX))) {
      return fail(call, "COUNT");
    } else if (rowsOf(call).stream().filter(rows -> !rows.equals(EVERY_ROW)).count() > 1) {
      return failOnNulls(call);
    }
    // Each operand has a value in no row, in the rows where one column has one, or in all rows.
    // These sets are nested, so the smallest count is that of their intersection.
    return call.getOperands().stream()
        .map(this::count)
        .reduce(
            (left, right) ->
                rex.ifElse(rex.call(SqlStdOperatorTable.LESS_THAN, left, right), left, right))
        .orElseThrow();
  }

  /** The largest value, or else the smallest. */
  RexNode extreme(RexNode expression, boolean largest) {
    Measure.Kind kind = largest ? Measure.Kind.MAX : Measure.Kind.MIN;
    ColumnRef column = columns.columnOf(expression);
    Optional<RexNode> stored =
        column == null || !SqlTypeUtil.isNumeric(expression.getType())
            ? Optional.empty()
            : columns.measure(kind, List.of(column));
    if (stored.isPresent()) {
      return rex.cast(stored.get(), expression.getType());
    } else if (columns.isKnown(expression)) {
      return expression;
    } else if (column != null && !column.isComputed()) {
      return rex.cast(columns.lacking(kind, List.of(column)), expression.getType());
    }
    RexCall call = callOf(expression, kind.name());
    if (call.isA(SqlKind.CASE)) {
      return byBranch(call, call.getType(), branch -> extreme(branch, largest), kind.name());
    }
    List<RexNode> operands = new ArrayList<>(call.getOperands());
    int varying = columns.isKnown(operands.get(0)) ? 1 : 0;
    int direction = direction(call, varying);
    if (direction == 0) {
      return fail(call, kind.name());
    }
    operands.set(varying, extreme(operands.get(varying), largest == direction > 0));
    return call.clone(call.getType(), operands);
  }

  /** 1 if a call rises with one of its operands, -1 if it falls, and 0 if that is not known. */
  private int direction(RexCall call, int varying) {
    List<RexNode> operands = call.getOperands();
    if (!SqlTypeUtil.isNumeric(call.getType())
        || !SqlTypeUtil.isNumeric(operands.get(0).getType())) {
      return 0;
    } else if (operands.size() == 1) {
      if (call.isA(SqlKind.MINUS_PREFIX)) {
        return -1;
      }
      boolean rises =
          call.isA(Set.of(SqlKind.CAST, SqlKind.PLUS_PREFIX, SqlKind.FLOOR, SqlKind.CEIL));
      return rises || call.getOperator().equals(SqlStdOperatorTable.TRUNCATE) ? 1 : 0;
    } else if (operands.size() > 2 || varying > 1 || !columns.isKnown(operands.get(1 - varying))) {
      return 0;
    }
    int sign =
        Rex.uncast(operands.get(1 - varying)) instanceof RexLiteral literal && !literal.isNull()
            ? (int) Math.signum(requireNonNull(literal.getValueAs(Double.class)))
            : 0;
    return switch (call.getKind()) {
      case PLUS -> 1;
      case MINUS -> varying == 0 ? 1 : -1;
      case TIMES -> sign;
      case DIVIDE -> varying == 0 ? sign : 0;
      default -> 0;
    };
  }

  /** The sets of a cell's rows in which the measured parts of an expression can have a value. */
  private Set<String> rowsOf(RexNode expression) {
    ColumnRef column = columns.columnOf(expression);
    if (column != null && !columns.isKnown(expression)) {
      return Set.of(columns.mayHaveNulls(column) ? column.identity() : EVERY_ROW);
    }
    if (columns.isKnown(expression) || !(expression instanceof RexCall call) || isDefaulted(call)) {
      return RexUtil.isNull(expression) ? Set.of() : Set.of(EVERY_ROW);
    }
    Stream<RexNode> parts =
        call.isA(SqlKind.CASE)
            ? branches(call)
            : call.getOperands().stream().filter(operand -> !columns.isKnown(operand));
    return parts.flatMap(part -> rowsOf(part).stream()).collect(Collectors.toSet());
  }

  /** COALESCE(column, constant), as Calcite writes it. */
  private boolean isDefaulted(RexCall call) {
    List<RexNode> operands = call.getOperands();
    if (!call.isA(SqlKind.CASE)
        || operands.size() != 3
        || !operands.get(0).isA(SqlKind.IS_NOT_NULL)
        || !(operands.get(2) instanceof RexLiteral fallback)
        || fallback.isNull()) {
      return false;
    }
    ColumnRef column = columns.columnOf(((RexCall) operands.get(0)).getOperands().get(0));
    return column != null
        && column.equals(
            columns.columnOf(RexUtil.removeNullabilityCast(rex.types(), operands.get(1))));
  }

  static List<RexNode> nonNullBranches(RexCall choice) {
    return branches(choice).filter(branch -> !RexUtil.isNull(branch)).toList();
  }

  private static Stream<RexNode> branches(RexCall choice) {
    return IntStream.range(0, choice.getOperands().size())
        .filter(i -> !RexUtil.isCasePredicate(choice, i))
        .mapToObj(choice.getOperands()::get);
  }

  /** The same CASE, with each result replaced. All of a cell's rows must take the same branch. */
  RexNode byBranch(
      RexCall choice, RelDataType type, UnaryOperator<RexNode> result, String function) {
    List<RexNode> operands = new ArrayList<>();
    for (RexNode operand : choice.getOperands()) {
      boolean isCondition = RexUtil.isCasePredicate(choice, operands.size());
      if (isCondition && !columns.isKnown(operand)) {
        throw new CubeMismatch(
            "has no dimension %s, which the CASE in a %s tests"
                .formatted(columns.nameOf(columns.unknownColumns(operand).get(0)), function));
      }
      operands.add(
          isCondition ? operand : rex.cast(result.apply(operand), rex.types().nullable(type)));
    }
    return choice.clone(rex.types().nullable(type), operands);
  }

  static boolean keepsValue(RexCall cast) {
    RelDataType from = cast.getOperands().get(0).getType();
    RelDataType to = cast.getType();
    return SqlTypeUtil.isNumeric(from)
        && (to.getSqlTypeName() == SqlTypeName.DOUBLE
            || (SqlTypeUtil.isExactNumeric(from)
                && SqlTypeUtil.isExactNumeric(to)
                && to.getScale() >= from.getScale()));
  }

  private RexCall callOf(RexNode expression, String function) {
    return expression instanceof RexCall call ? call : (RexCall) fail(expression, function);
  }

  private RexNode fail(RexNode expression, String function) {
    throw new CubeMismatch(
        "cannot work out the %s of this expression from the totals of %s"
            .formatted(function, names(expression)));
  }

  private RexNode failOnNulls(RexNode expression) {
    throw new CubeMismatch(
        "has NULLs among %s, so it cannot tell in which rows all of them have values"
            .formatted(names(expression)));
  }

  private String names(RexNode expression) {
    return columns.unknownColumns(expression).stream().map(columns::nameOf).collect(joining(", "));
  }
}
