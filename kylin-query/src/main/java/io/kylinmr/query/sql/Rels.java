package io.kylinmr.query.sql;

import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.UnaryOperator;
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
import org.apache.calcite.rex.RexUtil;
import org.apache.calcite.sql.SqlAggFunction;
import org.apache.calcite.sql.parser.SqlParserPos;
import org.apache.calcite.util.ImmutableBitSet;

/** Makes nodes exactly as they are asked for, where Calcite's builder would rearrange them. */
public final class Rels {
  private Rels() {}

  static int width(RelNode rel) {
    return rel.getRowType().getFieldCount();
  }

  public static RexNode column(RelNode rel, int index) {
    return RexInputRef.of(index, rel.getRowType());
  }

  /** In a list that the caller may add to. */
  public static List<RexNode> columns(RelNode rel, int from, int to) {
    return new ArrayList<>(IntStream.range(from, to).mapToObj(i -> column(rel, i)).toList());
  }

  public static List<RexNode> columns(RelNode rel) {
    return columns(rel, 0, width(rel));
  }

  /** The same node over other inputs. */
  public static RelNode over(RelNode node, List<RelNode> inputs) {
    return inputs.equals(node.getInputs()) ? node : node.copy(node.getTraitSet(), inputs);
  }

  /** Rewrites each node of a tree after its inputs. */
  public static RelNode transformUp(RelNode node, UnaryOperator<RelNode> rewrite) {
    List<RelNode> inputs = new ArrayList<>();
    for (RelNode input : node.getInputs()) {
      inputs.add(transformUp(input, rewrite));
    }
    return rewrite.apply(over(node, inputs));
  }

  /** A projection with the column names that generated code needs. */
  public static RelNode projectUnnamed(RelNode input, List<RexNode> values) {
    return LogicalProject.create(
        input, List.of(), values, SqlTypes.safeNames(values.size()), Set.of());
  }

  /** The same, with exactly the types of the node that it replaces. */
  public static RelNode projectAs(RelNode input, List<RexNode> values, RelDataType rowType) {
    List<RexNode> typed = new ArrayList<>();
    for (RexNode value : values) {
      typed.add(Rex.of(input).retype(value, rowType.getFieldList().get(typed.size()).getType()));
    }
    return projectUnnamed(input, typed);
  }

  public static RelNode project(RelNode input, List<RexNode> values) {
    return LogicalProject.create(input, List.of(), values, (List<String>) null, Set.of());
  }

  static RelNode append(RelNode input, List<RexNode> more) {
    List<RexNode> values = columns(input);
    values.addAll(more);
    return project(input, values);
  }

  public static RelNode filter(RelNode input, List<RexNode> conditions) {
    RexBuilder rex = input.getCluster().getRexBuilder();
    RexNode all = RexUtil.flatten(rex, RexUtil.composeConjunction(rex, conditions));
    return all.isAlwaysTrue() ? input : LogicalFilter.create(input, all);
  }

  public static RelNode join(
      RelNode left, RelNode right, JoinRelType type, List<RexNode> conditions) {
    RexNode on = Rex.of(left).and(conditions);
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
}
