package io.kylinmr.query.pushdown;

import io.kylinmr.query.sql.Rels;
import io.kylinmr.query.sql.Rex;
import java.util.ArrayList;
import java.util.List;
import org.apache.calcite.plan.RelOptUtil;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.AggregateCall;
import org.apache.calcite.rel.core.Join;
import org.apache.calcite.rel.logical.LogicalAggregate;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexUtil;
import org.apache.calcite.util.ImmutableBitSet;

/**
 * A join that a computed column brings must not multiply rows. A build checks that a lookup's keys
 * are unique, but Hive reads it as it is now.
 */
final class UniqueKeys {
  private static final String ONLY_VALUE = "IF(ASSERT_TRUE(COUNT(*) = 1) IS NULL, MIN(#0), NULL)";

  private UniqueKeys() {}

  /** The join's right side, which fails on a repeated key. It must be in Hive's terms already. */
  static RelNode lookupOf(Join join) {
    RelNode lookup = join.getRight();
    Rex rex = Rex.of(join);
    int offset = join.getLeft().getRowType().getFieldCount();
    // The keys as they are compared, since the texts '1' and '01' match the same number.
    List<RexNode> keys =
        RelOptUtil.conjunctions(join.getCondition()).stream()
            .flatMap(equality -> ((RexCall) equality).getOperands().stream())
            .filter(side -> Rex.columnsOf(side).nextSetBit(offset) >= 0)
            .map(side -> RexUtil.shift(side, -offset).accept(new HiveExpressions(rex)))
            .toList();
    List<RexNode> values = new ArrayList<>(keys);
    List<AggregateCall> calls = new ArrayList<>();
    for (RexNode column : Rels.columns(lookup)) {
      RelDataType type = column.getType();
      calls.add(HiveAggregates.call(ONLY_VALUE, List.of(values.size()), type, null));
      values.add(column);
    }
    RelNode rows = Rels.filter(lookup, keys.stream().map(rex::isNotNull).toList());
    RelNode groups =
        LogicalAggregate.create(
            Rels.projectUnnamed(rows, values),
            List.of(),
            ImmutableBitSet.range(keys.size()),
            null,
            calls);
    return Rels.projectUnnamed(groups, Rels.columns(groups, keys.size(), values.size()));
  }
}
