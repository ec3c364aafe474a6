package io.kylinmr.query.plan;

import io.kylinmr.query.sql.Rels;
import io.kylinmr.query.sql.Rex;
import java.util.ArrayList;
import java.util.List;
import java.util.function.UnaryOperator;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Aggregate;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexUtil;
import org.jspecify.annotations.Nullable;

/**
 * The part of a query that one cube answers: a join graph, and any aggregate directly above it.
 *
 * @param aggregate null where the graph's rows themselves are wanted, as {@code rowType}
 * @param top what an ORDER BY SUM(x) DESC LIMIT n directly above the aggregate takes
 */
record JoinQuery(
    JoinGraph graph, @Nullable Aggregate aggregate, RelDataType rowType, TopNLimit top, Rex rex) {
  /**
   * How the result is made of the graph's rows.
   *
   * @param values over the graph's columns
   * @param finish builds the result on a node that has those values
   */
  record Output(List<RexNode> values, UnaryOperator<RelNode> finish) {}

  /** {@code node} is an aggregate, or one that a {@link JoinGraph} takes. */
  static JoinQuery of(RelNode node, TopNLimit top) {
    Aggregate aggregate = node instanceof Aggregate found ? found : null;
    JoinGraph graph = JoinGraph.of(aggregate == null ? node : aggregate.getInput());
    return new JoinQuery(graph, aggregate, node.getRowType(), top, Rex.of(node));
  }

  /** The rows of some of the graph's tables, read apart from the others. */
  JoinQuery rowsOf(JoinSource tables, List<RexNode> conditions, List<RexNode> values) {
    List<JoinGraph.Leaf> leaves = new ArrayList<>(tables.leaves());
    leaves.set(0, tables.first().asInner());
    JoinGraph alone = new JoinGraph(leaves, conditions, values, graph.width(), graph.rules());
    return new JoinQuery(alone, null, rex.types().row(RexUtil.types(values)), TopNLimit.NONE, rex);
  }

  /** The arguments of its aggregate's calls, over the graph's columns. */
  List<RexNode> aggregated() {
    return aggregate == null
        ? List.of()
        : aggregate.getAggCallList().stream()
            .flatMap(call -> call.getArgList().stream())
            .map(graph.outputs()::get)
            .toList();
  }

  /** The output where each input row is one source row, not a cell. */
  Output fromRows(List<RexNode> outputs) {
    if (aggregate == null) {
      return new Output(outputs, input -> Rels.projectAs(input, Rels.columns(input), rowType));
    }
    AggregatePlan plan = new AggregatePlan(aggregate, outputs, rex);
    return plan.build(new RowAggregates(plan, rex)::rewrite);
  }
}
