package io.kylinmr.query.columnar;

import com.google.common.collect.Iterators;
import io.kylinmr.query.runtime.Operators;
import io.kylinmr.query.sql.Rels;
import io.kylinmr.query.sql.Rex;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.function.IntPredicate;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.apache.calcite.rel.core.Aggregate;
import org.apache.calcite.rel.core.AggregateCall;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rex.RexInputRef;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.sql.SqlAggFunction;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;
import org.apache.calcite.sql.type.SqlTypeName;
import org.jspecify.annotations.Nullable;

/** Turns aggregate calls into {@link Total}s. */
final class AggregatePlanner {
  /**
   * A call as the total of one value.
   *
   * @param orZero whether it gives 0 where the total is NULL
   */
  record Summed(Total total, RexNode value, boolean orZero) {
    RexNode result(int column, Rex rex) {
      RexNode sum = new RexInputRef(column, rex.types().nullable(total.type()));
      return orZero ? rex.orZero(sum) : sum;
    }
  }

  private AggregatePlanner() {}

  /** Null if the function is no total. */
  static @Nullable Summed summed(
      SqlAggFunction function, List<RexNode> arguments, RelDataType type, Rex rex) {
    SqlKind kind = function.getKind();
    if (kind == SqlKind.COUNT) {
      List<RexNode> present =
          arguments.stream()
              .filter(argument -> argument.getType().isNullable())
              .map(rex::isNotNull)
              .toList();
      RexNode one = present.isEmpty() ? rex.count(1) : rex.onlyIf(rex.and(present), rex.count(1));
      return new Summed(new Total(Total.Kind.SUM, type), one, true);
    } else if (arguments.size() != 1) {
      return null;
    }
    RexNode value = arguments.get(0);
    Total.Kind total = null;
    if (function.equals(Operators.MERGE)) {
      total = Total.Kind.MERGE;
    } else if ((kind == SqlKind.MIN || kind == SqlKind.MAX) && Vectors.isOrdered(type)) {
      total = kind == SqlKind.MIN ? Total.Kind.MIN : Total.Kind.MAX;
    } else if ((kind == SqlKind.SUM || kind == SqlKind.SUM0)
        && Set.of(SqlTypeName.BIGINT, SqlTypeName.DECIMAL, SqlTypeName.DOUBLE)
            .contains(type.getSqlTypeName())
        && Objects.equals(NumberCoding.of(type), NumberCoding.of(value.getType()))) {
      total = Total.Kind.SUM;
    }
    return total == null ? null : new Summed(new Total(total, type), value, kind == SqlKind.SUM0);
  }

  /** Null for grouping sets, and for calls that are no totals. */
  static @Nullable Relation plan(Aggregate aggregate, Relation input) {
    Rex rex = input.rex();
    List<RexNode> columns = Rels.columns(aggregate.getInput());
    List<RexNode> keys = aggregate.getGroupSet().asList().stream().map(columns::get).toList();
    List<Summed> calls = new ArrayList<>();
    // For each call, the value whose distinct ones it counts, if it does.
    List<@Nullable RexNode> counted = new ArrayList<>();
    for (AggregateCall call : aggregate.getAggCallList()) {
      UnaryOperator<RexNode> filtered =
          value -> call.hasFilter() ? rex.onlyIf(columns.get(call.filterArg), value) : value;
      List<RexNode> arguments = call.getArgList().stream().map(columns::get).toList();
      boolean distinct = call.getAggregation().equals(Operators.COUNT_DISTINCT);
      SqlAggFunction function = distinct ? SqlStdOperatorTable.COUNT : call.getAggregation();
      Summed sum = call.isDistinct() ? null : summed(function, arguments, call.getType(), rex);
      if (sum == null) {
        return null;
      }
      counted.add(distinct ? filtered.apply(arguments.get(0)) : null);
      calls.add(new Summed(sum.total(), filtered.apply(sum.value()), sum.orZero()));
    }
    List<RexNode> values = counted.stream().filter(Objects::nonNull).distinct().toList();
    if (!Aggregate.isSimple(aggregate)
        || !Stream.concat(keys.stream(), values.stream())
            .map(RexNode::getType)
            .allMatch(Vectors::isOrdered)) {
      return null;
    }
    List<RexNode> results = Rels.columns(aggregate, 0, keys.size());
    calls.forEach(call -> results.add(call.result(results.size(), rex)));
    if (values.isEmpty()) {
      return new Relation(group(input, keys, calls), results, rex);
    }
    // Each counted value takes a pass over the input. The first also makes the other totals.
    List<Operator> passes = new ArrayList<>();
    for (RexNode value : values) {
      IntPredicate counts = call -> value.equals(counted.get(call));
      boolean first = passes.isEmpty();
      passes.add(
          byValue(input, keys, value, calls, counts, call -> first && counted.get(call) == null));
    }
    Operator all =
        run -> Iterators.concat(Iterators.transform(passes.iterator(), one -> one.open(run)));
    return new Relation(
        new Aggregation(all, keys.size(), calls.stream().map(Summed::total).toList()),
        results,
        rex);
  }

  /**
   * The keys and a column for each call, in a row for each counted value. There a call that {@code
   * counts} it has 1, one that {@code totals} has its total, and any other NULL.
   */
  private static Operator byValue(
      Relation input,
      List<RexNode> keys,
      RexNode value,
      List<Summed> calls,
      IntPredicate counts,
      IntPredicate totals) {
    Rex rex = input.rex();
    List<RexNode> finest = Stream.concat(keys.stream(), Stream.of(value)).toList();
    List<RexNode> columns = new ArrayList<>();
    keys.forEach(key -> columns.add(new RexInputRef(columns.size(), key.getType())));
    RexNode once =
        rex.onlyIf(rex.isNotNull(new RexInputRef(keys.size(), value.getType())), rex.count(1));
    List<Summed> own = new ArrayList<>();
    for (int call = 0; call < calls.size(); call++) {
      RelDataType type = rex.types().nullable(calls.get(call).total().type());
      if (totals.test(call)) {
        columns.add(new RexInputRef(finest.size() + own.size(), type));
        own.add(calls.get(call));
      } else {
        columns.add(counts.test(call) ? once : rex.builder().makeNullLiteral(type));
      }
    }
    return new Relation(group(input, finest, own), columns, rex).operator();
  }

  private static Operator group(Relation input, List<RexNode> keys, List<Summed> calls) {
    List<RexNode> read = Stream.concat(keys.stream(), calls.stream().map(Summed::value)).toList();
    return new Aggregation(
        input.project(read).operator(), keys.size(), calls.stream().map(Summed::total).toList());
  }
}
