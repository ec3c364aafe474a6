package io.kylinmr.query.plan;

import io.kylinmr.query.runtime.Input;
import io.kylinmr.query.runtime.InputRel;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Aggregate;
import org.apache.calcite.rel.core.Project;
import org.apache.calcite.rel.core.SetOp;
import org.apache.calcite.util.ImmutableBitSet;

/** What Calcite has to do, and the inputs that it does it on. */
public record QueryPlan(RelNode rel, List<Input> inputs) {
  /** The result's columns that a sketch had a part in. It is final only once the plan has run. */
  public ImmutableBitSet approximateColumns() {
    return approximateColumns(rel);
  }

  /** Whether a sketch had any part, if only in choosing or ordering rows. */
  public boolean isApproximate() {
    return isApproximate(rel);
  }

  private boolean isApproximate(RelNode node) {
    return node instanceof InputRel
        ? !approximateColumns(node).isEmpty()
        : node.getInputs().stream().anyMatch(this::isApproximate);
  }

  private ImmutableBitSet approximateColumns(RelNode node) {
    // The inputs' columns end to end, as a join has them, or on top of each other for a union.
    ImmutableBitSet below = ImmutableBitSet.of();
    int offset = 0;
    for (RelNode input : node.getInputs()) {
      below = below.union(approximateColumns(input).shift(offset));
      offset += node instanceof SetOp ? 0 : input.getRowType().getFieldCount();
    }
    ImmutableBitSet found = below;
    return ImmutableBitSet.of(
        IntStream.range(0, node.getRowType().getFieldCount())
            .filter(column -> isApproximate(node, column, found))
            .toArray());
  }

  private boolean isApproximate(RelNode node, int column, ImmutableBitSet below) {
    if (node instanceof InputRel input) {
      return inputs.get(input.number()).isApproximate(column);
    } else if (node instanceof Project project) {
      return !below.isEmpty()
          && JoinGraph.columnsOf(project.getProjects().get(column)).intersects(below);
    } else if (node instanceof Aggregate aggregate) {
      int keys = aggregate.getGroupCount();
      return column < keys
          ? below.get(aggregate.getGroupSet().nth(column))
          : aggregate.getAggCallList().get(column - keys).getArgList().stream()
              .anyMatch(below::get);
    }
    return below.get(column);
  }
}
