package io.kylinmr.query.sql;

import io.kylinmr.cube.definition.Measure;
import io.kylinmr.metadata.error.InvalidInputException;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Aggregate;
import org.apache.calcite.rel.core.AggregateCall;
import org.apache.calcite.rel.core.JoinRelType;
import org.apache.calcite.rel.logical.LogicalAggregate;
import org.apache.calcite.rel.logical.LogicalValues;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;
import org.apache.calcite.sql.type.SqlTypeName;
import org.apache.calcite.util.ImmutableBitSet;

/**
 * Spells out Kylin's {@code STDDEV_SUM(d, x)}: the population standard deviation of {@code SUM(x)}
 * over the values of d. Each becomes two aggregates, which are joined to the query's own on its
 * keys.
 */
final class DeviationOfSums {
  private DeviationOfSums() {}

  static RelNode expand(RelNode query) {
    return Rels.transformUp(
        query,
        node ->
            node instanceof Aggregate aggregate
                    && aggregate.getAggCallList().stream().anyMatch(DeviationOfSums::isOne)
                ? expand(aggregate)
                : node);
  }

  private static RelNode expand(Aggregate aggregate) {
    Rex rex = Rex.of(aggregate);
    List<AggregateCall> others = new ArrayList<>(groupingOf(aggregate));
    int keys = aggregate.getGroupCount() + others.size();
    aggregate.getAggCallList().stream().filter(call -> !isOne(call)).forEach(others::add);
    RelNode joined =
        keys + others.size() == 0
            ? LogicalValues.createOneRow(aggregate.getCluster())
            : LogicalAggregate.create(
                aggregate.getInput(),
                List.of(),
                aggregate.getGroupSet(),
                aggregate.getGroupSets(),
                others);
    List<Integer> columns =
        new ArrayList<>(ImmutableBitSet.range(aggregate.getGroupCount()).asList());
    int nextOther = keys;
    for (AggregateCall call : aggregate.getAggCallList()) {
      if (isOne(call)) {
        RelNode deviations = deviations(aggregate, call, keys);
        RelNode product = Rels.join(joined, deviations, JoinRelType.INNER, List.of());
        int width = Rels.width(joined);
        List<RexNode> on =
            IntStream.range(0, keys)
                .mapToObj(
                    key ->
                        rex.call(
                            SqlStdOperatorTable.IS_NOT_DISTINCT_FROM,
                            Rels.column(product, key),
                            Rels.column(product, width + key)))
                .toList();
        joined = Rels.join(joined, deviations, JoinRelType.LEFT, on);
        columns.add(width + keys);
      } else {
        columns.add(nextOther++);
      }
    }
    RelNode all = joined;
    return Rels.projectAs(
        all,
        columns.stream().map(column -> Rels.column(all, column)).toList(),
        aggregate.getRowType());
  }

  private static boolean isOne(AggregateCall call) {
    return SqlFunctionList.measureOf(call.getAggregation()) == Measure.Kind.STDDEV_SUM
        && call.getArgList().size() == 2;
  }

  /** With grouping sets, one more key tells a subtotal from the group of a NULL. */
  private static List<AggregateCall> groupingOf(Aggregate aggregate) {
    return Aggregate.isSimple(aggregate)
        ? List.of()
        : List.of(
            Rels.total(
                aggregate.getInput(),
                SqlStdOperatorTable.GROUPING,
                aggregate.getGroupSet().asList().toArray(Integer[]::new)));
  }

  /** The {@code keys} first columns of the query's aggregate, and the call's result. */
  private static RelNode deviations(Aggregate aggregate, AggregateCall call, int keys) {
    if (call.isDistinct()) {
      throw new InvalidInputException(
          "STDDEV_SUM of two arguments takes no DISTINCT. Leave it out.");
    }
    RelNode input = aggregate.getInput();
    // A copy of d, since the query may group by it too.
    int by = Rels.width(input);
    RelNode rows = Rels.append(input, List.of(Rels.column(input, call.getArgList().get(0))));
    List<AggregateCall> calls = new ArrayList<>(groupingOf(aggregate));
    calls.add(
        Rels.total(rows, SqlStdOperatorTable.SUM, call.getArgList().get(1))
            .adaptTo(rows, call.getArgList().subList(1, 2), call.filterArg, true, false));
    RelNode sums =
        LogicalAggregate.create(
            rows,
            List.of(),
            aggregate.getGroupSet().set(by),
            aggregate.getGroupSets().stream().map(set -> set.set(by)).toList(),
            calls);
    Rex rex = Rex.of(aggregate);
    List<RexNode> values = Rels.columns(sums);
    values.remove(aggregate.getGroupCount());
    values.set(keys, rex.cast(values.get(keys), rex.types().nullable(SqlTypeName.DOUBLE)));
    RelNode numbers = Rels.project(sums, values);
    return LogicalAggregate.create(
        numbers,
        List.of(),
        ImmutableBitSet.range(keys),
        null,
        List.of(Rels.total(numbers, SqlStdOperatorTable.STDDEV_POP, keys)));
  }
}
