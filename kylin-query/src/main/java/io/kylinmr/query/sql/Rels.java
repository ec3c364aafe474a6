package io.kylinmr.query.sql;

import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.apache.calcite.rel.RelCollations;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.AggregateCall;
import org.apache.calcite.rel.core.JoinRelType;
import org.apache.calcite.rel.logical.LogicalAggregate;
import org.apache.calcite.rel.logical.LogicalFilter;
import org.apache.calcite.rel.logical.LogicalJoin;
import org.apache.calcite.rel.logical.LogicalProject;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rex.RexBuilder;
import org.apache.calcite.rex.RexInputRef;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexShuttle;
import org.apache.calcite.rex.RexUtil;
import org.apache.calcite.sql.SqlAggFunction;
import org.apache.calcite.sql.parser.SqlParserPos;
import org.apache.calcite.util.ImmutableBitSet;

/** Makes nodes exactly as they are asked for, where Calcite's builder would rearrange them. */
final class Rels {
  private Rels() {}

  static int width(RelNode rel) {
    return rel.getRowType().getFieldCount();
  }

  static RexNode column(RelNode rel, int index) {
    return RexInputRef.of(index, rel.getRowType());
  }

  /** In a list that the caller may add to. */
  static List<RexNode> columns(RelNode rel, int from, int to) {
    return new ArrayList<>(IntStream.range(from, to).mapToObj(i -> column(rel, i)).toList());
  }

  /** The same node over other inputs. */
  static RelNode over(RelNode node, List<RelNode> inputs) {
    return inputs.equals(node.getInputs()) ? node : node.copy(node.getTraitSet(), inputs);
  }

  static RelNode project(RelNode input, List<RexNode> values) {
    return LogicalProject.create(input, List.of(), values, (List<String>) null, Set.of());
  }

  static RelNode append(RelNode input, List<RexNode> more) {
    List<RexNode> values = columns(input, 0, width(input));
    values.addAll(more);
    return project(input, values);
  }

  static RelNode filter(RelNode input, List<RexNode> conditions) {
    RexBuilder rex = input.getCluster().getRexBuilder();
    RexNode all = RexUtil.flatten(rex, RexUtil.composeConjunction(rex, conditions));
    return all.isAlwaysTrue() ? input : LogicalFilter.create(input, all);
  }

  static RelNode join(RelNode left, RelNode right, JoinRelType type, List<RexNode> conditions) {
    RexNode on = RexUtil.composeConjunction(left.getCluster().getRexBuilder(), conditions);
    return LogicalJoin.create(left, right, List.of(), on, Set.of(), type);
  }

  static RelNode distinct(RelNode input, List<RexNode> values) {
    return LogicalAggregate.create(
        project(input, values), List.of(), ImmutableBitSet.range(values.size()), null, List.of());
  }

  /** One row, with these calls over all rows. */
  static RelNode totals(RelNode input, AggregateCall... calls) {
    return LogicalAggregate.create(input, List.of(), ImmutableBitSet.of(), null, List.of(calls));
  }

  /** A call for {@link #totals}. */
  static AggregateCall total(RelNode input, SqlAggFunction function, Integer... columns) {
    return AggregateCall.create(
        SqlParserPos.ZERO,
        function,
        false,
        false,
        false,
        List.of(),
        List.of(columns),
        -1,
        null,
        RelCollations.EMPTY,
        true,
        input,
        null,
        null);
  }

  /** The expression with each column replaced. */
  static RexNode moved(RexNode expression, IntFunction<RexNode> columns) {
    return expression.accept(
        new RexShuttle() {
          @Override
          public RexNode visitInputRef(RexInputRef column) {
            return columns.apply(column.getIndex());
          }
        });
  }

  static RexNode typed(RexBuilder rex, RexNode value, RelDataType type) {
    return value.getType().equals(type) ? value : rex.makeAbstractCast(type, value, false);
  }
}
