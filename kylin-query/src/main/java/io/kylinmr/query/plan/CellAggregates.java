package io.kylinmr.query.plan;

import io.kylinmr.cube.definition.Measure;
import io.kylinmr.metadata.error.InvalidInputException;
import io.kylinmr.metadata.model.ColumnRef;
import io.kylinmr.query.plan.AggregatePlan.Result;
import io.kylinmr.query.runtime.Expressions;
import io.kylinmr.query.runtime.Operators;
import io.kylinmr.query.sql.SqlFunctionList;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.calcite.rel.core.AggregateCall;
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
  /** Over values that a cell's rows share, these give the same however often each comes. */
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
    boolean known = arguments.stream().allMatch(columns::isKnown);
    if (function.equals(SqlFunctionList.INTERSECT_COUNT)) {
      return intersectCount(arguments, filter);
    } else if (function.equals(SqlFunctionList.STDDEV_SUM)) {
      return spread(SqlKind.STDDEV_POP, arguments.get(0), filter);
    } else if (SqlFunctionList.needsMeasure(function)) {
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
          spread(function.getKind(), arguments.get(0), filter);
      default ->
          throw new CubeMismatch(
              "has no measure for " + function.getName() + ", which needs the rows themselves");
    };
  }

  private Result sum(RexNode argument, @Nullable RexNode filter) {
    return plan.add(SqlStdOperatorTable.SUM, List.of(totals.sum(argument)), filter);
  }

  private Result count(List<RexNode> arguments, @Nullable RexNode filter) {
    RexNode others =
        arguments.stream()
            .skip(1)
            .map(argument -> rex.call(SqlStdOperatorTable.IS_NOT_NULL, argument))
            .reduce(filter, rex::both);
    return plan.add(
        SqlStdOperatorTable.SUM0,
        List.of(arguments.isEmpty() ? columns.rowCount() : totals.count(arguments.get(0))),
        others);
  }

  /** An exact measure, else dimensions, and only then a sketch. */
  private Result countDistinct(
      AggregateCall call, List<RexNode> arguments, @Nullable RexNode filter) {
    Optional<State> state = state(Measure.Kind.EXACT_COUNT_DISTINCT, arguments);
    if (state.isEmpty() && arguments.stream().allMatch(columns::isKnown)) {
      return rows.rewrite(call);
    }
    Result merged =
        merge(
            state
                .or(() -> state(Measure.Kind.APPROXIMATE_COUNT_DISTINCT, arguments))
                .orElseThrow(() -> lacks("COUNT_DISTINCT", arguments)),
            filter);
    return aggregate -> rex.call(Operators.DISTINCT_COUNT, merged.from(aggregate));
  }

  private Result intersectCount(List<RexNode> arguments, @Nullable RexNode filter) {
    List<RexNode> counted = arguments.subList(0, 1);
    State state =
        state(Measure.Kind.EXACT_COUNT_DISTINCT, counted)
            .orElseThrow(() -> lacks("exact COUNT_DISTINCT", counted));
    RexNode key = arguments.get(1);
    if (!(RexUtil.removeCast(arguments.get(2)) instanceof RexCall array)
        || !array.isA(SqlKind.ARRAY_VALUE_CONSTRUCTOR)
        || !JoinGraph.columnsOf(array).isEmpty()) {
      throw new InvalidInputException(
          "The third argument of INTERSECT_COUNT must be constants, as in ARRAY['a', 'b'].");
    }
    List<Result> sets =
        array.getOperands().stream()
            .map(
                value ->
                    SqlTypeUtil.isNumeric(value.getType()) && SqlTypeUtil.isNumeric(key.getType())
                        ? value
                        : rex.cast(value, key.getType()))
            .map(
                value ->
                    merge(
                        state, rex.both(filter, rex.call(SqlStdOperatorTable.EQUALS, key, value))))
            .toList();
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
        JoinGraph.columnsOf(arguments.get(1)).isEmpty()
            ? constants.evaluate(arguments.get(1))
            : null;
    if (!(given instanceof Number fraction)
        || fraction.doubleValue() < 0
        || fraction.doubleValue() > 1) {
      throw new InvalidInputException(
          "The second argument of PERCENTILE_APPROX must be a constant from 0 to 1.");
    }
    Result merged =
        merge(
            state(Measure.Kind.PERCENTILE, measured)
                .orElseThrow(() -> lacks("PERCENTILE_APPROX", measured)),
            filter);
    return aggregate ->
        rex.call(
            Operators.QUANTILE,
            merged.from(aggregate),
            rex.builder().makeApproxLiteral(BigDecimal.valueOf(fraction.doubleValue())));
  }

  private Result spread(SqlKind kind, RexNode argument, @Nullable RexNode filter) {
    Result merged =
        merge(
            state(Measure.Kind.STDDEV_SUM, List.of(argument))
                .orElseThrow(() -> lacks("STDDEV_SUM", List.of(argument))),
            filter);
    return aggregate -> {
      RexNode variance =
          rex.call(
              Operators.VARIANCE,
              merged.from(aggregate),
              rex.builder().makeLiteral(kind == SqlKind.STDDEV_SAMP || kind == SqlKind.VAR_SAMP));
      return kind == SqlKind.VAR_POP || kind == SqlKind.VAR_SAMP
          ? variance
          : rex.call(
              SqlStdOperatorTable.POWER,
              variance,
              rex.builder().makeApproxLiteral(new BigDecimal("0.5")));
    };
  }

  private Result merge(State state, @Nullable RexNode filter) {
    return plan.add(Operators.MERGE, List.of(state.value()), rex.both(filter, state.filter()));
  }

  /** The measure over some columns, or over a CASE that is either one column or NULL. */
  private Optional<State> state(Measure.Kind kind, List<RexNode> arguments) {
    if (arguments.size() == 1
        && JoinGraph.uncast(arguments.get(0)) instanceof RexCall choice
        && choice.isA(SqlKind.CASE)) {
      List<State> states = new ArrayList<>();
      for (RexNode branch :
          CellTotals.branches(choice).filter(branch -> !RexUtil.isNull(branch)).toList()) {
        Optional<State> state = state(kind, List.of(branch));
        if (state.isEmpty()
            || (!states.isEmpty() && !states.get(0).value().equals(state.get().value()))) {
          return Optional.empty();
        }
        states.add(state.get());
      }
      Iterator<State> next = states.iterator();
      return states.stream()
          .findFirst()
          .map(
              first ->
                  new State(
                      first.value(),
                      totals.byBranch(
                          choice,
                          rex.types().nullable(SqlTypeName.BOOLEAN),
                          branch ->
                              RexUtil.isNull(branch)
                                  ? rex.builder().makeLiteral(false)
                                  : Objects.requireNonNullElse(
                                      next.next().filter(), rex.builder().makeLiteral(true)),
                          "measure")));
    }
    List<ColumnRef> measured =
        arguments.stream()
            .flatMap(argument -> Stream.ofNullable(columns.columnOf(argument)))
            .toList();
    return measured.size() < arguments.size()
        ? Optional.empty()
        : columns.measure(kind, measured).map(value -> new State(value, null));
  }

  private CubeMismatch lacks(String function, List<RexNode> arguments) {
    List<ColumnRef> named =
        arguments.stream()
            .flatMap(argument -> Stream.ofNullable(columns.columnOf(argument)))
            .toList();
    return named.size() == arguments.size()
        ? columns.lacks(function, named)
        : new CubeMismatch("has no measure %s of this expression".formatted(function));
  }
}
