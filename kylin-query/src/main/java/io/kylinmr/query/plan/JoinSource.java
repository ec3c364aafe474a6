package io.kylinmr.query.plan;

import com.google.common.collect.Iterables;
import io.kylinmr.metadata.model.Model;
import io.kylinmr.query.plan.JoinGraph.Leaf;
import io.kylinmr.query.sql.Rex;
import java.util.ArrayList;
import java.util.List;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.util.ImmutableBitSet;

/**
 * Leaves of a join graph that are read together, and then joined to the others: a single one, or a
 * further fact table with the tables that a model joins to it. That fact table comes first.
 */
record JoinSource(List<Leaf> leaves) {
  JoinSource(Leaf leaf) {
    this(List.of(leaf));
  }

  /** Deals out some of a graph's leaves. {@code conditions} are those that are left to test. */
  static List<JoinSource> allOf(
      JoinGraph graph, List<Leaf> leaves, List<RexNode> conditions, List<Model> models) {
    List<JoinSource> sources = new ArrayList<>();
    List<Leaf> left = new ArrayList<>(leaves);
    while (true) {
      JoinGraph rest = new JoinGraph(left, conditions, List.of(), graph.width(), List.of());
      List<Leaf> largest = List.of();
      for (Model model : models) {
        for (Leaf fact : left) {
          if (fact.on() == null && fact.scans(model.fact())) {
            List<Leaf> star = new StarJoin(rest, model, fact).leaves();
            // All the leaves together have been tried already.
            boolean larger = star.size() > largest.size() && star.size() < graph.leaves().size();
            largest = larger ? star : largest;
          }
        }
      }
      if (largest.size() < 2) {
        left.forEach(leaf -> sources.add(new JoinSource(leaf)));
        return sources;
      }
      sources.add(new JoinSource(largest));
      left.removeAll(largest);
    }
  }

  Leaf first() {
    return leaves.get(0);
  }

  private ImmutableBitSet columns() {
    return ImmutableBitSet.union(leaves.stream().map(Leaf::columns).toList());
  }

  /** Its columns that some expressions read. */
  List<Integer> usedBy(Iterable<RexNode> expressions) {
    return Rex.columnsOf(expressions).intersect(columns()).asList();
  }

  /** Whether a condition reads only these leaves, and can go down to the tables in them. */
  boolean owns(RexNode condition) {
    return JoinGraph.takes(first().rel()) && columns().contains(Rex.columnsOf(condition));
  }

  /** The conditions of its left join that do not go down with it. */
  List<RexNode> sharedOn() {
    return JoinGraph.onConditions(List.of(first())).stream().filter(on -> !owns(on)).toList();
  }

  RexNode ref(int index) {
    return leaves.get(Iterables.indexOf(leaves, leaf -> leaf.columns().get(index))).ref(index);
  }
}
