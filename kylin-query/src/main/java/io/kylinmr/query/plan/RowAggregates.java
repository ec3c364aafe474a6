package io.kylinmr.query.plan;

import static java.util.Objects.requireNonNull;

import io.kylinmr.cube.definition.Measure;
import io.kylinmr.metadata.error.InvalidInputException;
import io.kylinmr.query.api.UnanswerableException;
import io.kylinmr.query.plan.AggregatePlan.Result;
import io.kylinmr.query.runtime.Operators;
import io.kylinmr.query.sql.Rex;
import io.kylinmr.query.sql.SqlFunctionList;
import io.kylinmr.query.sql.Statistic;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import org.apache.calcite.rel.core.AggregateCall;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexUtil;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;
import org.apache.calcite.sql.type.SqlTypeUtil;
import org.jspecify.annotations.Nullable;

/** Aggregates over rows that each count once. Sums are widened, so that none wraps round. */
record RowAggregates(AggregatePlan plan, Rex rex) {
  Result rewrite(AggregateCall call) {
    List<RexNode> arguments = plan.argumentsOf(call);
    RexNode filter = plan.filterOf(call);
    Measure.Kind only = SqlFunctionList.measureOf(call.getAggregation());
    if (only != null) {
      return withoutMeasure(call, only);
    }
    return switch (call.getAggregation().getKind()) {
      case COUNT -> count(call.isDistinct(), arguments, filter);
      case SUM -> sum(call.isDistinct(), arguments.get(0), filter);
      case SUM0 -> orZero(sum(call.isDistinct(), arguments.get(0), filter));
      case AVG ->
          average(
              sum(call.isDistinct(), arguments.get(0), filter),
              count(call.isDistinct(), arguments, filter),
              call.getType());
      case LISTAGG ->
          plan.keep(
              call, Operators.LISTING, Operators.restOfListing(rex, arguments, call.isDistinct()));
      case BIT_XOR, MODE, REGR_COUNT -> {
        if (call.isDistinct()) {
          throw noDistinct(call);
        }
        yield plan.keep(call);
      }
      default ->
          Statistics.has(call.getAggregation()) ? statistic(call, rex.count(1)) : plan.keep(call);
    };
  }

  /** One of Kylin's functions that are named after a measure, worked out exactly. */
  private Result withoutMeasure(AggregateCall call, Measure.Kind kind) {
    List<RexNode> arguments = plan.argumentsOf(call);
    RexNode filter = plan.filterOf(call);
    RexNode value = arguments.get(0);
    if (call.isDistinct()) {
      throw noDistinct(call);
    } else if (kind == Measure.Kind.EXACT_COUNT_DISTINCT) {
      // Under WHERE 1 = 0 the constants of its array are gone with the tables.
      return plan.hasNoRows()
          ? count(false, List.of(), null)
          : intersectCount(
              arguments,
              filter,
              where -> plan.add(Operators.DISTINCT_VALUES, List.of(value), where));
    }
    Statistics exact =
        kind == Measure.Kind.PERCENTILE
            ? Statistics.of(
                Statistic.PERCENTILE_CONT,
                List.of(value, arguments.get(1), rex.literal(false)),
                false,
                rex.count(1),
                rex)
            : Statistics.of(SqlStdOperatorTable.STDDEV_POP, arguments, false, rex.count(1), rex);
    return plan.add(exact.function(), exact.arguments(), filter);
  }

  /** {@code setWhere} gives the set of the counted values in the rows that pass a condition. */
  Result intersectCount(
      List<RexNode> arguments, @Nullable RexNode filter, Function<RexNode, Result> setWhere) {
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
      RexNode equal = rex.call(SqlStdOperatorTable.EQUALS, key, wanted);
      sets.add(setWhere.apply(requireNonNull(rex.both(filter, equal))));
    }
    return aggregate ->
        rex.call(
            Operators.DISTINCT_COUNT,
            sets.stream()
                .map(set -> set.from(aggregate))
                .reduce((left, right) -> rex.call(Operators.INTERSECT, left, right))
                .orElseThrow());
  }

  Result statistic(AggregateCall call, RexNode weight) {
    if (call.isDistinct() && call.getArgList().size() > 1) {
      throw noDistinct(call);
    }
    Statistics ours =
        Statistics.of(
            call.getAggregation(), plan.argumentsOf(call), call.isDistinct(), weight, rex);
    return plan.add(ours.function(), ours.arguments(), plan.filterOf(call));
  }

  private static UnanswerableException noDistinct(AggregateCall call) {
    return new UnanswerableException(
        call.getAggregation().getName() + " cannot have DISTINCT. Use it over a SELECT DISTINCT.");
  }

  private Result count(boolean distinct, List<RexNode> arguments, @Nullable RexNode filter) {
    return distinct
        ? plan.add(Operators.COUNT_DISTINCT, List.of(Operators.tuple(rex, arguments)), filter)
        : plan.add(SqlStdOperatorTable.COUNT, arguments, filter);
  }

  private Result sum(boolean distinct, RexNode argument, @Nullable RexNode filter) {
    return plan.add(
        distinct ? Operators.SUM_DISTINCT : SqlStdOperatorTable.SUM,
        List.of(rex.widen(argument)),
        filter);
  }

  Result orZero(Result sum) {
    return aggregate -> rex.orZero(sum.from(aggregate));
  }

  /** Where the count is 0 the sum is NULL, and so is the quotient. */
  Result average(Result sum, Result count, RelDataType type) {
    RelDataType quotient = rex.types().nullable(type);
    UnaryOperator<RexNode> typed =
        part -> SqlTypeUtil.isDecimal(type) ? part : rex.cast(part, quotient);
    return aggregate ->
        rex.call(
            quotient,
            SqlStdOperatorTable.DIVIDE,
            typed.apply(sum.from(aggregate)),
            typed.apply(count.from(aggregate)));
  }
}
