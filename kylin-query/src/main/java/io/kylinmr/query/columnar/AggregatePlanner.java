package io.kylinmr.query.columnar;

import io.kylinmr.query.runtime.Operators;
import io.kylinmr.query.sql.Rels;
import io.kylinmr.query.sql.Rex;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.apache.calcite.rel.core.Aggregate;
import org.apache.calcite.rel.core.AggregateCall;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rex.RexInputRef;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexUtil;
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

  /**
   * Null for grouping sets, for calls that are no totals, and for distinct counts of two things.
   */
  static @Nullable Relation plan(Aggregate aggregate, Relation input) {
    Rex rex = input.rex();
    List<RexNode> columns = Rels.columns(aggregate.getInput());
    List<RexNode> keys = aggregate.getGroupSet().asList().stream().map(columns::get).toList();
    Set<RexNode> counted = new HashSet<>();
    List<Summed> calls = new ArrayList<>();
    BitSet distinct = new BitSet();
    for (AggregateCall call : aggregate.getAggCallList()) {
      UnaryOperator<RexNode> filtered =
          value -> call.hasFilter() ? rex.onlyIf(columns.get(call.filterArg), value) : value;
      List<RexNode> arguments = call.getArgList().stream().map(columns::get).toList();
      SqlAggFunction function = call.getAggregation();
      if (function.equals(Operators.COUNT_DISTINCT)) {
        distinct.set(calls.size());
        counted.add(filtered.apply(arguments.get(0)));
        function = SqlStdOperatorTable.COUNT;
      }
      Summed sum = call.isDistinct() ? null : summed(function, arguments, call.getType(), rex);
      if (sum == null) {
        return null;
      }
      calls.add(new Summed(sum.total(), filtered.apply(sum.value()), sum.orZero()));
    }
    List<RexNode> finest = Stream.concat(keys.stream(), counted.stream()).toList();
    if (!Aggregate.isSimple(aggregate)
        || counted.size() > 1
        || !RexUtil.types(finest).stream().allMatch(Vectors::isOrdered)) {
      return null;
    }
    List<RexNode> results = Rels.columns(aggregate, 0, keys.size());
    calls.forEach(call -> results.add(call.result(results.size(), rex)));
    if (counted.isEmpty()) {
      return new Relation(group(input, keys, calls), results, rex);
    }
    // Once the counted value is a key too, each row that has one counts once.
    List<RexNode> between = new ArrayList<>();
    finest.forEach(key -> between.add(new RexInputRef(between.size(), key.getType())));
    calls.forEach(
        call ->
            between.add(
                new RexInputRef(between.size(), rex.types().nullable(call.total().type()))));
    RexNode once = rex.onlyIf(rex.isNotNull(between.get(keys.size())), rex.count(1));
    List<Summed> again = new ArrayList<>();
    for (Summed call : calls) {
      RexNode value = distinct.get(again.size()) ? once : between.get(finest.size() + again.size());
      again.add(new Summed(call.total(), value, call.orZero()));
    }
    Relation byValue = new Relation(group(input, finest, calls), between, rex);
    return new Relation(group(byValue, between.subList(0, keys.size()), again), results, rex);
  }

  private static Operator group(Relation input, List<RexNode> keys, List<Summed> calls) {
    List<RexNode> read = Stream.concat(keys.stream(), calls.stream().map(Summed::value)).toList();
    return new Aggregation(
        input.project(read).operator(), keys.size(), calls.stream().map(Summed::total).toList());
  }
}
