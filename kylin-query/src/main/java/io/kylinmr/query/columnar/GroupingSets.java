package io.kylinmr.query.columnar;

import io.kylinmr.query.runtime.Operators;
import io.kylinmr.query.sql.Rels;
import java.util.ArrayList;
import java.util.List;
import java.util.function.UnaryOperator;
import org.apache.calcite.rel.RelCollations;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Aggregate;
import org.apache.calcite.rel.core.AggregateCall;
import org.apache.calcite.rel.logical.LogicalAggregate;
import org.apache.calcite.sql.SqlAggFunction;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;
import org.apache.calcite.sql.parser.SqlParserPos;
import org.apache.calcite.util.ImmutableBitSet;
import org.jspecify.annotations.Nullable;

/**
 * Makes grouping sets in two steps. Operators group the rows by all the keys, which leaves Calcite
 * only those groups to roll up.
 */
final class GroupingSets {
  private GroupingSets() {}

  /** The first step; null unless each call's totals can be added up again. */
  static @Nullable Aggregate finest(Aggregate sets) {
    List<AggregateCall> totals = new ArrayList<>();
    for (AggregateCall call : sets.getAggCallList()) {
      if (call.isDistinct() || call.getAggregation().equals(Operators.COUNT_DISTINCT)) {
        return null;
      } else if (!isGrouping(call)) {
        totals.add(
            call.adaptTo(
                sets.getInput(), call.getArgList(), call.filterArg, sets.hasEmptyGroup(), false));
      }
    }
    return Aggregate.isSimple(sets) || sets.getGroupCount() == 0
        ? null
        : LogicalAggregate.create(sets.getInput(), List.of(), sets.getGroupSet(), null, totals);
  }

  private static boolean isGrouping(AggregateCall call) {
    return call.getAggregation().getKind() == SqlKind.GROUPING;
  }

  /** The second step, over the rows of the first. */
  static RelNode rollUp(Aggregate sets, RelNode finest) {
    UnaryOperator<List<Integer>> asKeys =
        columns -> columns.stream().map(sets.getGroupSet()::indexOf).toList();
    List<AggregateCall> calls = new ArrayList<>();
    int column = sets.getGroupCount();
    for (AggregateCall call : sets.getAggCallList()) {
      SqlAggFunction function = call.getAggregation();
      calls.add(
          AggregateCall.create(
              SqlParserPos.ZERO,
              function.getKind() == SqlKind.COUNT ? SqlStdOperatorTable.SUM0 : function,
              false,
              false,
              false,
              List.of(),
              isGrouping(call) ? asKeys.apply(call.getArgList()) : List.of(column++),
              -1,
              null,
              RelCollations.EMPTY,
              sets.hasEmptyGroup(),
              finest,
              null,
              null));
    }
    RelNode all =
        LogicalAggregate.create(
            finest,
            List.of(),
            ImmutableBitSet.range(sets.getGroupCount()),
            sets.getGroupSets().stream()
                .map(set -> ImmutableBitSet.of(asKeys.apply(set.asList())))
                .toList(),
            calls);
    return Rels.projectAs(all, Rels.columns(all), sets.getRowType());
  }
}
