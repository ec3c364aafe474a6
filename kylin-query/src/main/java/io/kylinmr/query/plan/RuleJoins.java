package io.kylinmr.query.plan;

import static java.util.Objects.requireNonNullElse;

import com.google.common.collect.Streams;
import io.kylinmr.catalog.Restriction;
import io.kylinmr.query.plan.JoinGraph.Leaf;
import io.kylinmr.query.sql.Rels;
import io.kylinmr.query.sql.RestrictedScan;
import io.kylinmr.query.sql.Rex;
import io.kylinmr.query.sql.SafeExpressions;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.calcite.plan.RelOptCluster;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexUtil;

/**
 * Makes plain tables and conditions of a join graph's {@link RestrictedScan}s. A table that a rule
 * reaches through a model's join gets that join, unless the query has it, so that a cube takes the
 * rule as it takes any other condition.
 */
final class RuleJoins {
  private final JoinGraph graph;
  private final List<Leaf> leaves;
  private final List<RexNode> conditions;
  private final List<RexNode> rules = new ArrayList<>();

  /** By the places of the leaves that have become plain tables. */
  private final Map<Integer, Restriction> applied = new HashMap<>();

  private int width;

  private RuleJoins(JoinGraph graph) {
    this.graph = graph;
    leaves = new ArrayList<>(graph.leaves());
    conditions = new ArrayList<>(graph.conditions());
    width = graph.width();
  }

  static JoinGraph apply(JoinGraph graph) {
    return graph.leaves().stream().anyMatch(leaf -> leaf.rel() instanceof RestrictedScan)
        ? new RuleJoins(graph).restricted()
        : graph;
  }

  private JoinGraph restricted() {
    for (int place = 0; place < leaves.size(); place++) {
      if (leaves.get(place).rel() instanceof RestrictedScan scan
          && leaves.get(place).on() == null) {
        restrict(place, scan);
      }
    }
    leaves.replaceAll(leaf -> leaf.rel() instanceof RestrictedScan ? asSubquery(leaf) : leaf);
    RelOptCluster cluster = leaves.get(0).rel().getCluster();
    List<RexNode> all =
        Stream.concat(
                rules.stream(),
                conditions.stream().map(one -> SafeExpressions.withSafeConstants(one, cluster)))
            .distinct()
            .toList();
    return new JoinGraph(leaves, all, graph.outputs(), width, List.copyOf(rules));
  }

  private void restrict(int place, RestrictedScan scan) {
    Leaf table = new Leaf(scan.whole(), leaves.get(place).offset(), null);
    leaves.set(place, table);
    applied.put(place, scan.restriction());
    scan.conditions().forEach(own -> rules.add(RexUtil.shift(own, table.offset())));
    for (Restriction.Link link : scan.restriction().links()) {
      List<RexNode> foreignKey = keyOf(table, link.foreignKey());
      if (IntStream.range(0, leaves.size()).noneMatch(other -> take(other, link, foreignKey))) {
        RestrictedScan target = scan.targetOf(link);
        Leaf added =
            new Leaf(link.unique() ? target : target.distinct(link.primaryKey()), width, null);
        leaves.add(added);
        width += added.columns().cardinality();
        List<RexNode> primaryKey =
            link.unique()
                ? keyOf(added, link.primaryKey())
                : added.columns().asList().stream().<RexNode>map(added::ref).toList();
        rules.addAll(joinOn(foreignKey, primaryKey));
      }
    }
  }

  private List<RexNode> joinOn(List<RexNode> foreignKey, List<RexNode> primaryKey) {
    Rex rex = Rex.of(leaves.get(0).rel());
    return Streams.zip(foreignKey.stream(), primaryKey.stream(), rex::keysEqual).toList();
  }

  /** Uses a leaf for the link, if the query joins it just so. */
  private boolean take(int place, Restriction.Link link, List<RexNode> foreignKey) {
    Leaf leaf = leaves.get(place);
    RestrictedScan waiting = leaf.rel() instanceof RestrictedScan scan ? scan : null;
    if (!link.target().equals(waiting == null ? applied.get(place) : waiting.restriction())) {
      return false;
    }
    List<RexNode> primaryKey = keyOf(leaf, link.primaryKey());
    List<Set<Integer>> pairs = new ArrayList<>();
    for (int i = 0; i < primaryKey.size(); i++) {
      pairs.add(Rex.columnsOf(List.of(foreignKey.get(i), primaryKey.get(i))).asSet());
    }
    List<RexNode> on = requireNonNullElse(leaf.on(), conditions);
    List<RexNode> equalities =
        on.stream().filter(one -> pairs.stream().anyMatch(StarJoin.equated(one)::equals)).toList();
    if (!pairs.stream()
            .allMatch(
                pair ->
                    equalities.stream().map(StarJoin::equated).anyMatch(one -> one.equals(pair)))
        || (leaf.on() != null && equalities.size() < on.size())) {
      return false;
    }
    // The query's own casts of the keys could fail on a hidden row, or match one.
    List<RexNode> safe = joinOn(foreignKey, primaryKey);
    conditions.removeAll(equalities);
    conditions.addAll(safe);
    rules.addAll(safe);
    // Every visible row has a match, so a left join is an inner one.
    if (waiting != null) {
      restrict(place, waiting);
    }
    return true;
  }

  private static List<RexNode> keyOf(Leaf leaf, List<String> key) {
    List<String> names = leaf.rel().getRowType().getFieldNames();
    return key.stream()
        .<RexNode>map(name -> leaf.ref(leaf.offset() + names.indexOf(name)))
        .toList();
  }

  /** The optional side of a left join is restricted before it is joined. */
  private static Leaf asSubquery(Leaf leaf) {
    return new Leaf(
        Rels.projectUnnamed(leaf.rel(), Rels.columns(leaf.rel())), leaf.offset(), leaf.on());
  }
}
