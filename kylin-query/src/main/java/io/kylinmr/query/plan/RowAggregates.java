package io.kylinmr.query.plan;

import io.kylinmr.cube.definition.Measure;
import io.kylinmr.query.api.UnanswerableException;
import io.kylinmr.query.plan.AggregatePlan.Result;
import io.kylinmr.query.runtime.Operators;
import io.kylinmr.query.sql.Rex;
import io.kylinmr.query.sql.SqlFunctionList;
import java.util.List;
import java.util.function.UnaryOperator;
import org.apache.calcite.rel.core.AggregateCall;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rex.RexNode;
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
      // Under WHERE 1 = 0 the tables are gone, and their measures with them.
      if (plan.hasNoRows()) {
        return only == Measure.Kind.EXACT_COUNT_DISTINCT
            ? count(false, List.of(), null)
            : aggregate -> rex.builder().makeNullLiteral(call.getType());
      }
      throw new UnanswerableException(
          call.getAggregation().getName()
              + " works only directly on a column that a cube has that measure for.");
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
