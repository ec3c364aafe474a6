package io.kylinmr.query.plan;

import io.kylinmr.query.runtime.InputRel;
import io.kylinmr.query.scan.InputSize;
import io.kylinmr.query.scan.PlanInput;
import io.kylinmr.query.sql.JoinKey;
import io.kylinmr.query.sql.Rex;
import java.util.ArrayList;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.stream.Stream;
import org.apache.calcite.plan.RelOptUtil;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Aggregate;
import org.apache.calcite.rel.core.Filter;
import org.apache.calcite.rel.core.Join;
import org.apache.calcite.rel.core.Project;
import org.apache.calcite.rel.core.Sort;
import org.apache.calcite.rel.core.Union;
import org.apache.calcite.rel.core.Values;
import org.apache.calcite.rex.RexLiteral;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.util.ImmutableBitSet;

/** Guesses the sizes of a plan's steps from those of its inputs. They decide only its speed. */
final class SizeEstimates {
  /** The share of rows that pass a condition about which nothing is known. */
  private static final double PASSING = 1.0 / 3;

  private final List<PlanInput> inputs;
  private final IdentityHashMap<RelNode, InputSize> known = new IdentityHashMap<>();

  /** {@code inputs} may grow, and is read only for a node that is asked about. */
  SizeEstimates(List<PlanInput> inputs) {
    this.inputs = inputs;
  }

  double rows(RelNode node) {
    return of(node).rows();
  }

  private InputSize of(RelNode node) {
    InputSize size = known.get(node);
    if (size == null) {
      size = estimate(node);
      known.put(node, size);
    }
    return size;
  }

  private InputSize estimate(RelNode node) {
    if (node instanceof InputRel input) {
      return InputSize.of(inputs.get(input.number()));
    } else if (node instanceof Values values) {
      return withKeys(node, values.getTuples().size(), List.of());
    } else if (node instanceof Join join) {
      return ofJoin(join);
    } else if (node instanceof Union) {
      return withKeys(node, node.getInputs().stream().mapToDouble(this::rows).sum(), List.of());
    }
    InputSize below = of(node.getInput(0));
    double rows = below.rows();
    if (node instanceof Project project) {
      return new InputSize(
          rows,
          project.getProjects().stream()
              .map(value -> combinations(below, Rex.columnsOf(value)))
              .toList());
    } else if (node instanceof Aggregate aggregate) {
      return withKeys(
          node,
          aggregate.getGroupSets().stream().mapToDouble(set -> combinations(below, set)).sum(),
          aggregate.getGroupSet().asList().stream().map(below.distinct()::get).toList());
    } else if (node instanceof Filter filter) {
      for (RexNode condition : RelOptUtil.conjunctions(filter.getCondition())) {
        ImmutableBitSet read = Rex.columnsOf(condition);
        boolean oneValue = condition.isA(SqlKind.EQUALS) && read.cardinality() == 1;
        rows *= oneValue ? 1 / combinations(below, read) : PASSING;
      }
    } else if (node instanceof Sort sort && sort.fetch instanceof RexLiteral fetch) {
      rows = Math.min(rows, RexLiteral.intValue(fetch));
    }
    return new InputSize(rows, below.distinct());
  }

  /** Each value of the side with fewer keys is taken to occur on the other side. */
  private InputSize ofJoin(Join join) {
    InputSize left = of(join.getLeft());
    InputSize right = of(join.getRight());
    int width = left.distinct().size();
    List<RexNode> conditions = RelOptUtil.conjunctions(join.getCondition());
    List<JoinKey> keys =
        JoinKey.allIn(
            conditions,
            ImmutableBitSet.range(width),
            ImmutableBitSet.range(width, width + right.distinct().size()));
    double values =
        Math.max(
            combinations(left, Rex.columnsOf(keys.stream().map(JoinKey::left).toList())),
            combinations(
                right, Rex.columnsOf(keys.stream().map(JoinKey::right).toList()).shift(-width)));
    double rows =
        left.rows() * right.rows() / values * (keys.size() < conditions.size() ? PASSING : 1);
    rows = Math.max(rows, join.getJoinType().generatesNullsOnRight() ? left.rows() : 0);
    rows = Math.max(rows, join.getJoinType().generatesNullsOnLeft() ? right.rows() : 0);
    return new InputSize(
        rows, Stream.concat(left.distinct().stream(), right.distinct().stream()).toList());
  }

  /** The columns after the first may differ in every row. */
  private static InputSize withKeys(RelNode node, double rows, List<Double> first) {
    List<Double> distinct = new ArrayList<>(first);
    distinct.addAll(Collections.nCopies(node.getRowType().getFieldCount() - first.size(), rows));
    return new InputSize(rows, distinct);
  }

  private static double combinations(InputSize size, ImmutableBitSet columns) {
    double product = 1;
    for (int column : columns) {
      product *= size.distinct().get(column);
    }
    return Math.min(product, size.rows());
  }
}
