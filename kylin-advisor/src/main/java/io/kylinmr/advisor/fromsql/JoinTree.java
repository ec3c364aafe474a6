package io.kylinmr.advisor.fromsql;

import io.kylinmr.advisor.sample.Sampler;
import io.kylinmr.metadata.model.ColumnRef;
import io.kylinmr.metadata.model.Join;
import io.kylinmr.metadata.model.JoinKeys;
import io.kylinmr.metadata.table.Table;
import io.kylinmr.query.api.QueryPart;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The joins of one part of a query that a model can make, from the fact table outwards. Each meets
 * a unique key, so none repeats a row. The planner makes the others when it answers.
 *
 * @param edges each after the one that it hangs from
 */
record JoinTree(Table fact, List<Edge> edges) {
  /**
   * A way to a table. Parts that reach a table the same way share one join of the model.
   *
   * @param parent null for the fact table
   * @param kind FACT for a table that is too large for a snapshot
   */
  record Path(
      @Nullable Path parent,
      Table table,
      List<String> foreignKey,
      List<String> primaryKey,
      Join.Kind kind) {}

  record Edge(Path path, boolean optional) {}

  /** The fact table is the one from which the most tables are reached, or else the largest. */
  static Optional<JoinTree> of(QueryPart part, TableSamples samples)
      throws IOException, InterruptedException {
    List<JoinTree> trees = new ArrayList<>();
    for (int root = 0; root < part.uses().size(); root++) {
      if (!part.uses().get(root).optional()) {
        trees.add(from(root, part, samples));
      }
    }
    return trees.stream()
        .max(
            Comparator.<JoinTree>comparingInt(tree -> tree.edges.size())
                .thenComparingDouble(tree -> samples.rows(tree.fact))
                .thenComparing(tree -> tree.fact.name().toString()));
  }

  private static JoinTree from(int root, QueryPart part, TableSamples samples)
      throws IOException, InterruptedException {
    List<QueryPart.Use> uses = part.uses();
    List<Integer> reached = new ArrayList<>(List.of(root));
    List<Edge> edges = new ArrayList<>();
    for (int next = 0; next < reached.size(); next++) {
      Path parent = next == 0 ? null : edges.get(next - 1).path();
      for (int to = 0; to < uses.size(); to++) {
        Path path =
            reached.contains(to) ? null : step(part, reached.get(next), parent, to, samples);
        if (path != null) {
          reached.add(to);
          edges.add(new Edge(path, uses.get(to).optional()));
        }
      }
    }
    return new JoinTree(uses.get(root).table(), edges);
  }

  private static @Nullable Path step(
      QueryPart part, int from, @Nullable Path parent, int to, TableSamples samples)
      throws IOException, InterruptedException {
    SortedMap<String, String> keys = new TreeMap<>();
    for (QueryPart.Equality equal : part.equalities()) {
      if (equal.leftUse() == from && equal.rightUse() == to) {
        keys.put(equal.rightColumn(), equal.leftColumn());
      } else if (equal.leftUse() == to && equal.rightUse() == from) {
        keys.put(equal.leftColumn(), equal.rightColumn());
      }
    }
    Table source = part.uses().get(from).table();
    Table table = part.uses().get(to).table();
    keys.entrySet()
        .removeIf(
            pair ->
                !canJoin(
                    Sampler.column(source, pair.getValue()), Sampler.column(table, pair.getKey())));
    List<String> primary = List.copyOf(keys.keySet());
    if (keys.isEmpty() || !samples.isUnique(table, primary)) {
      return null;
    }
    Join.Kind kind = samples.fitsSnapshot(table) ? Join.Kind.LOOKUP : Join.Kind.FACT;
    return new Path(parent, table, List.copyOf(keys.values()), primary, kind);
  }

  /** Text that is unique may not be so as numbers or dates: '1' and '01' both meet 1. */
  private static boolean canJoin(ColumnRef foreign, ColumnRef primary) {
    return JoinKeys.faultOf(foreign, primary).isEmpty()
        && (foreign.type().isText() || !primary.type().isText());
  }

  Stream<Table> tables() {
    return Stream.concat(Stream.of(fact), edges.stream().map(edge -> edge.path().table()));
  }
}
