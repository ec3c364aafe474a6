package io.kylinmr.query.plan;

import java.util.List;
import org.apache.calcite.rel.core.Aggregate;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rex.RexNode;
import org.jspecify.annotations.Nullable;

/**
 * What is above a block.
 *
 * @param aggregate null where the block's rows themselves are wanted, as {@code rowType}
 * @param top what an ORDER BY SUM(x) DESC LIMIT n directly above the aggregate takes
 */
record Demand(@Nullable Aggregate aggregate, RelDataType rowType, TopCount top) {
  /** From input rows that each count once. */
  Output fromRows(List<RexNode> outputs, Rex rex) {
    if (aggregate == null) {
      return new Output(
          outputs,
          input ->
              rex.projectAs(
                  input, List.copyOf(rex.builder().identityProjects(input.getRowType())), rowType));
    }
    AggregatePlan plan = new AggregatePlan(aggregate, outputs, rex);
    return plan.build(new RowAggregates(plan, rex)::rewrite);
  }
}
