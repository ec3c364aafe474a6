package io.kylinmr.advisor.fromsql;

import io.kylinmr.metadata.table.Table;
import io.kylinmr.query.api.QueryPart;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * How one part of a query joins its tables, from the fact table outwards.
 *
 * @param edges each after the one that it hangs from
 */
record JoinTree(Table fact, List<Edge> edges) {
  /**
   * A way to a table. Parts that reach a table the same way share one join of the model.
   *
   * @param parent null for the fact table
   * @param unique whether no two of the table's rows have the same primary key
   */
  record Path(
      @Nullable Path parent,
      Table table,
      List<String> foreignKey,
      List<String> primaryKey,
      boolean unique) {}

  record Edge(Path path, boolean optional) {}

  /** The fact table is the one from which the most joins meet unique keys, or else the largest. */
  static Optional<JoinTree> of(QueryPart part, TableSamples samples) {
    List<QueryPart.Use> uses = part.uses();
    return IntStream.range(0, uses.size())
        .filter(use -> !uses.get(use).optional())
        .mapToObj(root -> from(root, part, samples))
        .max(
            Comparator.<JoinTree>comparingLong(
                    tree -> tree.edges.stream().filter(edge -> edge.path().unique()).count())
                .thenComparingDouble(tree -> uses.size() == 1 ? 0 : samples.rows(tree.fact)));
  }

  private static JoinTree from(int root, QueryPart part, TableSamples samples) {
    List<QueryPart.Use> uses = part.uses();
    Map<Integer, @Nullable Path> reached = new LinkedHashMap<>();
    reached.put(root, null);
    List<Edge> edges = new ArrayList<>();
    while (true) {
      List<Map.Entry<Integer, Path>> steps = new ArrayList<>();
      for (int to = 0; to < uses.size(); to++) {
        for (int from : reached.containsKey(to) ? Set.<Integer>of() : reached.keySet()) {
          int target = to;
          step(part, from, reached.get(from), to, samples)
              .ifPresent(path -> steps.add(Map.entry(target, path)));
        }
      }
      Optional<Map.Entry<Integer, Path>> next =
          steps.stream().max(Comparator.comparing(step -> step.getValue().unique()));
      if (next.isEmpty()) {
        return new JoinTree(uses.get(root).table(), edges);
      }
      reached.put(next.get().getKey(), next.get().getValue());
      edges.add(new Edge(next.get().getValue(), uses.get(next.get().getKey()).optional()));
    }
  }

  private static Optional<Path> step(
      QueryPart part, int from, @Nullable Path parent, int to, TableSamples samples) {
    SortedMap<String, String> keys = new TreeMap<>();
    for (QueryPart.Equality equal : part.equalities()) {
      if (equal.leftUse() == from && equal.rightUse() == to) {
        keys.put(equal.rightColumn(), equal.leftColumn());
      } else if (equal.leftUse() == to && equal.rightUse() == from) {
        keys.put(equal.leftColumn(), equal.rightColumn());
      }
    }
    Table table = part.uses().get(to).table();
    List<String> primary = List.copyOf(keys.keySet());
    return keys.isEmpty()
        ? Optional.empty()
        : Optional.of(
            new Path(
                parent,
                table,
                List.copyOf(keys.values()),
                primary,
                samples.isUnique(table, primary)));
  }

  /** Parts can share a model only if these are equal, as such a join repeats rows. */
  Set<Edge> repeating() {
    return edges.stream().filter(edge -> !edge.path().unique()).collect(Collectors.toSet());
  }
}
