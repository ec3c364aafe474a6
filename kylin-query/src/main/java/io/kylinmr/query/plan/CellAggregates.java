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
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.function.Supplier;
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
import org.jspecify.annotations.Nullable;

/** Aggregates over cells, each of which stands for many source rows. */
final class CellAggregates {
  /** Aggregates whose result does not depend on how often a value is repeated. */
  static final Set<SqlKind> IGNORE_REPEATS =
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
  private boolean estimatesUnasked;

  CellAggregates(AggregatePlan plan, ScanColumns columns, Rex rex, Expressions constants) {
    this.plan = plan;
    this.columns = columns;
    this.rex = rex;
    this.constants = constants;
    totals = new CellTotals(columns, rex);
    rows = new RowAggregates(plan, rex);
  }

  /** Whether a sketch has stood in for a call that asks for an exact count. */
  boolean estimatesUnasked() {
    return estimatesUnasked;
  }

  Result rewrite(AggregateCall call) {
    SqlAggFunction function = call.getAggregation();
    List<RexNode> arguments = plan.argumentsOf(call);
    RexNode filter = plan.filterOf(call);
    Measure.Kind only = SqlFunctionList.measureOf(function);
    boolean known = arguments.stream().allMatch(columns::isKnown);
    if (only != null && call.isDistinct()) {
      return rows.rewrite(call);
    } else if (only == Measure.Kind.EXACT_COUNT_DISTINCT) {
      State state = require(only, arguments.subList(0, 1));
      return rows.intersectCount(arguments, filter, where -> merge(state, where));
    } else if (only == Measure.Kind.STDDEV_SUM) {
      return variance(SqlKind.STDDEV_POP, arguments.get(0), filter);
    } else if (only == Measure.Kind.PERCENTILE) {
      return percentile(arguments, filter);
    } else if (call.isDistinct() && function.getKind() == SqlKind.COUNT) {
      return countDistinct(call, arguments, filter);
    } else if (function.getKind() == SqlKind.MIN || function.getKind() == SqlKind.MAX) {
      return extreme(function, arguments.get(0), filter);
    } else if (call.isDistinct() || (known && IGNORE_REPEATS.contains(function.getKind()))) {
      return rows.rewrite(call);
    } else if (known
        && Statistics.has(function)
        && (arguments.size() > 1 || state(Measure.Kind.STDDEV_SUM, arguments).isEmpty())) {
      return rows.statistic(call, columns.rowCount());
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
    return total(SqlStdOperatorTable.SUM, CellTotals::sum, argument, filter);
  }

  private Result count(List<RexNode> arguments, @Nullable RexNode filter) {
    RexNode others = arguments.stream().skip(1).map(rex::isNotNull).reduce(filter, rex::both);
    return arguments.isEmpty() && (others == null || columns.isKnown(others))
        ? plan.add(SqlStdOperatorTable.SUM0, List.of(columns.rowCount()), others)
        : total(
            SqlStdOperatorTable.SUM0,
            CellTotals::count,
            arguments.isEmpty() ? rex.integer(1) : arguments.get(0),
            others);
  }

  private Result extreme(SqlAggFunction function, RexNode argument, @Nullable RexNode filter) {
    boolean largest = function.getKind() == SqlKind.MAX;
    return total(function, (cell, value) -> cell.extreme(value, largest), argument, filter);
  }

  /** Aggregates by {@code function} what {@code ofCell} makes of each cell's rows. */
  private Result total(
      SqlAggFunction function,
      BiFunction<CellTotals, RexNode, RexNode> ofCell,
      RexNode argument,
      @Nullable RexNode filter) {
    if (filter != null && !columns.isKnown(filter)) {
      return total(function, ofCell, rex.onlyIf(filter, argument), null);
    }
    return columns
        .attempt(() -> ofTotals(function, ofCell, argument, filter))
        .or(
            () ->
                lackingMeasure(function, argument)
                    .map(total -> plan.add(function, List.of(total), filter)))
        // This throws what went wrong the first time.
        .orElseGet(() -> ofTotals(function, ofCell, argument, filter));
  }

  /** A stand-in for the measure over a whole expression, if a definition could have that. */
  private Optional<RexNode> lackingMeasure(SqlAggFunction function, RexNode argument) {
    Measure.Kind kind =
        function.getKind() == SqlKind.SUM0
            ? Measure.Kind.COUNT
            : Measure.Kind.valueOf(function.getName());
    return columns
        .possibleColumnOf(argument)
        .filter(column -> kind == Measure.Kind.COUNT || column.type().isNumeric())
        .map(column -> columns.lacking(kind, List.of(column)));
  }

  private Result ofTotals(
      SqlAggFunction function,
      BiFunction<CellTotals, RexNode, RexNode> ofCell,
      RexNode argument,
      @Nullable RexNode filter) {
    Supplier<Result> whole =
        () -> plan.add(function, List.of(ofCell.apply(totals, argument)), filter);
    ColumnRef tested = firstNullTested(argument);
    if (tested == null) {
      return whole.get();
    }
    Function<ScanColumns, Result> ofPart =
        part ->
            plan.add(
                function,
                List.of(ofCell.apply(new CellTotals(part, rex), part.withKnownNulls(argument))),
                rex.both(filter, part.hasRows()));
    return columns
        .attempt(whole)
        .orElseGet(
            () ->
                combined(
                    function,
                    ofPart.apply(columns.where(tested, true)),
                    ofPart.apply(columns.where(tested, false))));
  }

  private @Nullable ColumnRef firstNullTested(RexNode expression) {
    ColumnRef own = columns.nullTested(expression);
    return own != null || !(expression instanceof RexCall call)
        ? own
        : call.getOperands().stream()
            .flatMap(operand -> Stream.ofNullable(firstNullTested(operand)))
            .findFirst()
            .orElse(null);
  }

  /** A total, from those of two sets of rows. */
  private Result combined(SqlAggFunction function, Result one, Result other) {
    return aggregate -> {
      RexNode left = one.from(aggregate);
      RexNode right = rex.cast(other.from(aggregate), rex.types().nullable(left.getType()));
      RexNode both =
          switch (function.getKind()) {
            case MIN ->
                rex.ifElse(rex.call(SqlStdOperatorTable.LESS_THAN, left, right), left, right);
            case MAX ->
                rex.ifElse(rex.call(SqlStdOperatorTable.LESS_THAN, left, right), right, left);
            default -> rex.cast(rex.call(SqlStdOperatorTable.PLUS, left, right), right.getType());
          };
      return rex.ifElse(rex.isNotNull(left), rex.ifElse(rex.isNotNull(right), both, left), right);
    };
  }

  /** Prefers an exact measure, then dimensions, and last a sketch. */
  private Result countDistinct(
      AggregateCall call, List<RexNode> arguments, @Nullable RexNode filter) {
    Optional<State> state = state(Measure.Kind.EXACT_COUNT_DISTINCT, arguments);
    if (state.isEmpty() && arguments.stream().allMatch(columns::isKnown)) {
      return rows.rewrite(call);
    }
    Measure.Kind wanted =
        arguments.size() == 1
            ? Measure.Kind.EXACT_COUNT_DISTINCT
            : Measure.Kind.APPROXIMATE_COUNT_DISTINCT;
    State found =
        state
            .or(() -> state(Measure.Kind.APPROXIMATE_COUNT_DISTINCT, arguments))
            .orElseGet(() -> require(wanted, arguments));
    estimatesUnasked |= state.isEmpty() && !call.isApproximate();
    Result merged = merge(found, filter);
    return aggregate -> rex.call(Operators.DISTINCT_COUNT, merged.from(aggregate));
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
    Result merged = merge(require(Measure.Kind.PERCENTILE, measured), filter);
    RexNode rank = rex.builder().makeApproxLiteral(BigDecimal.valueOf(fraction.doubleValue()));
    return aggregate -> rex.call(Operators.QUANTILE, merged.from(aggregate), rank);
  }

  private Result variance(SqlKind kind, RexNode argument, @Nullable RexNode filter) {
    Result merged = merge(require(Measure.Kind.STDDEV_SUM, List.of(argument)), filter);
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

  private State require(Measure.Kind kind, List<RexNode> arguments) {
    Function<List<ColumnRef>, Optional<RexNode>> lacking =
        measured ->
            columns.measure(kind, measured).or(() -> Optional.of(columns.lacking(kind, measured)));
    return columns
        .attempt(() -> state(kind, arguments).or(() -> state(lacking, arguments)))
        .flatMap(found -> found)
        .or(
            () ->
                columns
                    .possibleColumnOf(arguments.get(0))
                    .filter(column -> arguments.size() == 1)
                    .map(column -> new State(columns.lacking(kind, List.of(column)), null)))
        .orElseThrow(() -> new CubeMismatch("has no measure for an aggregate of this expression"));
  }

  private Optional<State> state(Measure.Kind kind, List<RexNode> arguments) {
    return state(measured -> columns.measure(kind, measured), arguments);
  }

  /** The measure over some columns, or over a CASE that is either one column or NULL. */
  private Optional<State> state(
      Function<List<ColumnRef>, Optional<RexNode>> measure, List<RexNode> arguments) {
    Optional<State> whole =
        plainColumns(arguments).flatMap(measure).map(value -> new State(value, null));
    return whole.isEmpty()
            && arguments.size() == 1
            && Rex.uncast(arguments.get(0)) instanceof RexCall choice
            && choice.isA(SqlKind.CASE)
        ? stateOfCase(measure, choice)
        : whole;
  }

  /** The CASE becomes a filter, which passes the cells whose branch is not NULL. */
  private Optional<State> stateOfCase(
      Function<List<ColumnRef>, Optional<RexNode>> measure, RexCall choice) {
    RexNode value = null;
    List<RexNode> filters = new ArrayList<>();
    for (RexNode branch : CellTotals.nonNullBranches(choice)) {
      State state = state(measure, List.of(branch)).orElse(null);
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
