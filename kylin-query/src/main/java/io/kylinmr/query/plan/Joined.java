package io.kylinmr.query.plan;

import io.kylinmr.query.sql.Rels;
import io.kylinmr.query.sql.Rex;
import java.util.List;
import java.util.stream.Stream;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.JoinRelType;
import org.apache.calcite.rel.logical.LogicalFilter;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexUtil;
import org.apache.calcite.util.ImmutableBitSet;

/**
 * A node, and which of the join graph's columns its own are.
 *
 * @param columns negative for one that nothing reads
 */
record Joined(RelNode rel, List<Integer> columns) {
  ImmutableBitSet columnSet() {
    return ImmutableBitSet.of(columns.stream().filter(column -> column >= 0).toList());
  }

  List<RexNode> resolve(List<RexNode> expressions) {
    return expressions.stream()
        .map(one -> Rex.substitute(one, column -> Rels.column(rel, columns.indexOf(column))))
        .toList();
  }

  Joined filter(List<RexNode> conditions) {
    if (conditions.isEmpty()) {
      return this;
    }
    Rex rex = Rex.of(rel);
    RexNode condition = RexUtil.flatten(rex.builder(), rex.and(resolve(conditions)));
    return new Joined(LogicalFilter.create(rel, condition), columns);
  }

  Joined join(Joined right, JoinRelType type, List<RexNode> conditions) {
    List<Integer> both = Stream.concat(columns.stream(), right.columns.stream()).toList();
    // The condition sees the columns' types as they are before an outer join makes them nullable.
    RelNode product = Rels.join(rel, right.rel, JoinRelType.INNER, List.of());
    List<RexNode> on = new Joined(product, both).resolve(conditions);
    return new Joined(Rels.join(rel, right.rel, type, on), both);
  }
}
