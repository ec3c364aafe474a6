package io.kylinmr.query.plan;

import io.kylinmr.cube.definition.Measure;
import io.kylinmr.metadata.error.InvalidInputException;
import io.kylinmr.metadata.model.ColumnRef;
import io.kylinmr.query.plan.AggregatePlan.Result;
import io.kylinmr.query.runtime.Expressions;
import io.kylinmr.query.runtime.Operators;
import io.kylinmr.query.sql.Rex;
import io.kylinmr.query.sql.SqlFunctionList;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.apache.calcite.rel.core.AggregateCall;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexUtil;
import org.apache.calcite.sql.SqlAggFunction;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;
import org.apache.calcite.sql.type.SqlTypeName;
import org.apache.calcite.sql.type.SqlTypeUtil;
import org.jspecify.annotations.Nullable;

/** Aggregates over cells, each of which stands for many source rows. */
final class CellAggregates {
  /** Aggregates whose result does not depend on how often a value is repeated. */
  private static final Set<SqlKind> IGNORE_REPEATS =
      Set.of(
          SqlKind.MIN,
          SqlKind.MAX,
          SqlKind.ANY_VALUE,
          SqlKind.GROUPING,
          SqlKind.LITERAL_AGG,
          SqlKind.BIT_AND,
          SqlKind.BIT_OR);

  /** A measure's state, in the cells where {@code filter} holds. */
  private record State(RexNode value, @Nullable RexNode filter) {}

  private final AggregatePlan plan;
  private final ScanColumns columns;
  private final Rex rex;
  private final Expressions constants;
  private final CellTotals totals;
  private final RowAggregates rows;

  CellAggregates(AggregatePlan plan, ScanColumns columns, Rex rex, Expressions constants) {
    this.plan = plan;
    this.columns = columns;
    this.rex = rex;
    this.constants = constants;
    totals = new CellTotals(columns, rex);
    rows = new RowAggregates(plan, rex);
  }

  Result rewrite(AggregateCall call) {
    SqlAggFunction function = call.getAggregation();
    List<RexNode> arguments = plan.argumentsOf(call);
    RexNode filter = plan.filterOf(call);
    Measure.Kind only = SqlFunctionList.measureOf(function);
    boolean known = arguments.stream().allMatch(columns::isKnown);
    if (only == Measure.Kind.EXACT_COUNT_DISTINCT) {
      return intersectCount(arguments, filter);
    } else if (only == Measure.Kind.STDDEV_SUM) {
      return variance(SqlKind.STDDEV_POP, arguments.get(0), filter);
    } else if (only == Measure.Kind.PERCENTILE) {
      return percentile(arguments, filter);
    } else if (call.isDistinct() && function.getKind() == SqlKind.COUNT) {
      return countDistinct(call, arguments, filter);
    } else if (function.getKind() == SqlKind.MIN || function.getKind() == SqlKind.MAX) {
      return plan.add(
          function,
          List.of(totals.extreme(arguments.get(0), function.getKind() == SqlKind.MAX)),
          filter);
    } else if (call.isDistinct() || (known && IGNORE_REPEATS.contains(function.getKind()))) {
      return rows.rewrite(call);
    }
    return switch (function.getKind()) {
      case COUNT -> count(arguments, filter);
      case SUM -> sum(arguments.get(0), filter);
      case SUM0 -> rows.orZero(sum(arguments.get(0), filter));
      case AVG ->
          rows.average(sum(arguments.get(0), filter), count(arguments, filter), call.getType());
      case STDDEV_POP, STDDEV_SAMP, VAR_POP, VAR_SAMP ->
          variance(function.getKind(), arguments.get(0), filter);
      default ->
          throw new CubeMismatch(
              "has no measure for " + function.getName() + ", which needs the rows themselves");
    };
  }

  private Result sum(RexNode argument, @Nullable RexNode filter) {
    return plan.add(SqlStdOperatorTable.SUM, List.of(totals.sum(argument)), filter);
  }

  private Result count(List<RexNode> arguments, @Nullable RexNode filter) {
    RexNode others = arguments.stream().skip(1).map(rex::isNotNull).reduce(filter, rex::both);
    return plan.add(
        SqlStdOperatorTable.SUM0,
        List.of(arguments.isEmpty() ? columns.rowCount() : totals.count(arguments.get(0))),
        others);
  }

  /** Prefers an exact measure, then dimensions, and last a sketch. */
  private Result countDistinct(
      AggregateCall call, List<RexNode> arguments, @Nullable RexNode filter) {
    Optional<State> state = state(Measure.Kind.EXACT_COUNT_DISTINCT, arguments);
    if (state.isEmpty() && arguments.stream().allMatch(columns::isKnown)) {
      return rows.rewrite(call);
    }
    State found =
        state.orElseGet(
            () -> require(Measure.Kind.APPROXIMATE_COUNT_DISTINCT, "COUNT_DISTINCT", arguments));
    Result merged = merge(found, filter);
    return aggregate -> rex.call(Operators.DISTINCT_COUNT, merged.from(aggregate));
  }

  private Result intersectCount(List<RexNode> arguments, @Nullable RexNode filter) {
    List<RexNode> counted = arguments.subList(0, 1);
    State state = require(Measure.Kind.EXACT_COUNT_DISTINCT, "exact COUNT_DISTINCT", counted);
    RexNode key = arguments.get(1);
    if (!(RexUtil.removeCast(arguments.get(2)) instanceof RexCall array)
        || !array.isA(SqlKind.ARRAY_VALUE_CONSTRUCTOR)
        || !Rex.columnsOf(array).isEmpty()) {
      throw new InvalidInputException(
          "The third argument of INTERSECT_COUNT must be constants, as in ARRAY['a', 'b'].");
    }
    List<Result> sets = new ArrayList<>();
    for (RexNode value : array.getOperands()) {
      boolean numbers =
          SqlTypeUtil.isNumeric(value.getType()) && SqlTypeUtil.isNumeric(key.getType());
      RexNode wanted = numbers ? value : rex.cast(value, key.getType());
      sets.add(merge(state, rex.both(filter, rex.call(SqlStdOperatorTable.EQUALS, key, wanted))));
    }
    return aggregate ->
        rex.call(
            Operators.DISTINCT_COUNT,
            sets.stream()
                .map(set -> set.from(aggregate))
                .reduce((left, right) -> rex.call(Operators.INTERSECT, left, right))
                .orElseThrow());
  }

  private Result percentile(List<RexNode> arguments, @Nullable RexNode filter) {
    List<RexNode> measured = arguments.subList(0, 1);
    Object given =
        Rex.columnsOf(arguments.get(1)).isEmpty() ? constants.evaluate(arguments.get(1)) : null;
    if (!(given instanceof Number fraction)
        || fraction.doubleValue() < 0
        || fraction.doubleValue() > 1) {
      throw new InvalidInputException(
          "The second argument of PERCENTILE_APPROX must be a constant from 0 to 1.");
    }
    Result merged = merge(require(Measure.Kind.PERCENTILE, "PERCENTILE_APPROX", measured), filter);
    RexNode rank = rex.builder().makeApproxLiteral(BigDecimal.valueOf(fraction.doubleValue()));
    return aggregate -> rex.call(Operators.QUANTILE, merged.from(aggregate), rank);
  }

  private Result variance(SqlKind kind, RexNode argument, @Nullable RexNode filter) {
    Result merged =
        merge(require(Measure.Kind.STDDEV_SUM, "STDDEV_SUM", List.of(argument)), filter);
    RexNode ofSample = rex.literal(kind == SqlKind.STDDEV_SAMP || kind == SqlKind.VAR_SAMP);
    return aggregate -> {
      RexNode variance = rex.call(Operators.VARIANCE, merged.from(aggregate), ofSample);
      return kind == SqlKind.VAR_POP || kind == SqlKind.VAR_SAMP
          ? variance
          : rex.squareRoot(variance);
    };
  }

  private Result merge(State state, @Nullable RexNode filter) {
    return plan.add(Operators.MERGE, List.of(state.value()), rex.both(filter, state.filter()));
  }

  private State require(Measure.Kind kind, String function, List<RexNode> arguments) {
    Optional<State> state = state(kind, arguments);
    if (state.isPresent()) {
      return state.get();
    }
    throw plainColumns(arguments)
        .map(named -> columns.lacks(function, named))
        .orElseGet(
            () -> new CubeMismatch("has no measure %s of this expression".formatted(function)));
  }

  /** The measure over some columns, or over a CASE that is either one column or NULL. */
  private Optional<State> state(Measure.Kind kind, List<RexNode> arguments) {
    if (arguments.size() == 1
        && Rex.uncast(arguments.get(0)) instanceof RexCall choice
        && choice.isA(SqlKind.CASE)) {
      return stateOfCase(kind, choice);
    }
    return plainColumns(arguments)
        .flatMap(measured -> columns.measure(kind, measured))
        .map(value -> new State(value, null));
  }

  /** The CASE becomes a filter, which passes the cells whose branch is not NULL. */
  private Optional<State> stateOfCase(Measure.Kind kind, RexCall choice) {
    RexNode value = null;
    List<RexNode> filters = new ArrayList<>();
    for (RexNode branch : CellTotals.nonNullBranches(choice)) {
      State state = state(kind, List.of(branch)).orElse(null);
      if (state == null || (value != null && !value.equals(state.value()))) {
        return Optional.empty();
      }
      value = state.value();
      filters.add(Objects.requireNonNullElse(state.filter(), rex.literal(true)));
    }
    if (value == null) {
      return Optional.empty();
    }
    Iterator<RexNode> next = filters.iterator();
    UnaryOperator<RexNode> passes =
        branch -> RexUtil.isNull(branch) ? rex.literal(false) : next.next();
    RelDataType type = rex.types().nullable(SqlTypeName.BOOLEAN);
    return Optional.of(new State(value, totals.byBranch(choice, type, passes, "measure")));
  }

  /** Empty unless each argument is one of the model's columns. */
  private Optional<List<ColumnRef>> plainColumns(List<RexNode> arguments) {
    List<ColumnRef> found =
        arguments.stream().flatMap(one -> Stream.ofNullable(columns.columnOf(one))).toList();
    return found.size() == arguments.size() ? Optional.of(found) : Optional.empty();
  }
}
