package io.kylinmr.query.plan;

import io.kylinmr.metadata.table.Table;
import io.kylinmr.metadata.table.TableName;
import io.kylinmr.query.plan.JoinGraph.Leaf;
import io.kylinmr.query.sql.RestrictedScan;
import io.kylinmr.query.sql.Rex;
import io.kylinmr.query.sql.SourceTable;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import org.apache.calcite.rex.RexInputRef;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexShuttle;
import org.jspecify.annotations.Nullable;

/**
 * A computed column brings its own joins to the lookups that it reads. Where the query has the same
 * join, the two become one, as a cube's model has it only once.
 */
final class ImpliedJoins {
  private ImpliedJoins() {}

  /** {@code implied} has the offsets of those leaves, each after the one that it hangs from. */
  static JoinGraph merge(JoinGraph whole, List<Integer> implied) {
    JoinGraph graph = whole;
    for (int offset : implied) {
      for (Leaf candidate : whole.leaves()) {
        Leaf own = leafAt(graph, offset);
        Leaf other = leafAt(graph, candidate.offset());
        if (own != null
            && other != null
            && other.offset() != offset
            && joinsAlike(graph, own, other)) {
          graph = merged(graph, own, other);
        }
      }
    }
    return graph;
  }

  private static @Nullable Leaf leafAt(JoinGraph graph, int offset) {
    return graph.leaves().stream().filter(leaf -> leaf.offset() == offset).findAny().orElse(null);
  }

  private static boolean joinsAlike(JoinGraph graph, Leaf own, Leaf other) {
    if (own.on() == null
        || !tableOf(own).equals(tableOf(other))
        || !namesOf(own).containsAll(namesOf(other))) {
      return false;
    }
    Set<Set<Integer>> wanted = own.on().stream().map(StarJoin::equated).collect(Collectors.toSet());
    Set<Set<Integer>> found =
        Objects.requireNonNullElse(other.on(), graph.conditions()).stream()
            .filter(
                condition ->
                    other.on() != null || Rex.columnsOf(condition).intersects(other.columns()))
            .map(condition -> StarJoin.equated(moved(condition, other, own)))
            .collect(Collectors.toSet());
    return wanted.stream().allMatch(pair -> pair.size() == 2)
        && (other.on() == null ? found.containsAll(wanted) : found.equals(wanted));
  }

  /** The implied leaf stays, since it may have columns that the query cannot name. */
  private static JoinGraph merged(JoinGraph graph, Leaf own, Leaf other) {
    UnaryOperator<List<RexNode>> move =
        all -> all.stream().map(one -> moved(one, other, own)).toList();
    List<Leaf> leaves = new ArrayList<>();
    for (Leaf leaf : graph.leaves()) {
      if (leaf.offset() != own.offset() && leaf.offset() != other.offset()) {
        leaves.add(
            new Leaf(leaf.rel(), leaf.offset(), leaf.on() == null ? null : move.apply(leaf.on())));
      } else if (leaves.stream().noneMatch(earlier -> earlier.offset() == own.offset())) {
        leaves.add(other.on() == null ? own.asInner() : own);
      }
    }
    return new JoinGraph(
        leaves,
        move.apply(graph.conditions()),
        move.apply(graph.outputs()),
        graph.width(),
        graph.rules());
  }

  private static RexNode moved(RexNode expression, Leaf from, Leaf to) {
    return expression.accept(
        new RexShuttle() {
          @Override
          public RexNode visitInputRef(RexInputRef column) {
            return from.columns().get(column.getIndex())
                ? to.ref(
                    to.offset()
                        + namesOf(to).indexOf(namesOf(from).get(column.getIndex() - from.offset())))
                : column;
          }
        });
  }

  private static Optional<TableName> tableOf(Leaf leaf) {
    return SourceTable.scannedBy(
            leaf.rel() instanceof RestrictedScan rows ? rows.whole() : leaf.rel())
        .map(Table::name);
  }

  private static List<String> namesOf(Leaf leaf) {
    return leaf.rel().getRowType().getFieldNames();
  }
}
