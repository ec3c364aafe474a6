package io.kylinmr.cube.definition;

import io.kylinmr.cube.cuboid.CuboidTree;
import io.kylinmr.metadata.model.ColumnRef;
import io.kylinmr.metadata.model.Join;
import io.kylinmr.metadata.model.Model;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.TreeMap;

/** What segments of different definitions all hold, in the names and types of today's model. */
public final class SharedContent {
  private SharedContent() {}

  /**
   * A definition with only the joins, dimensions, measures and rows that all of {@code stored}
   * have. It says nothing of cuboids or storage. There is at least one, and all have {@code
   * wanted}'s rows.
   */
  public static CubeDefinition of(CubeDefinition wanted, List<CubeDefinition> stored) {
    Model model = sharedModel(wanted.model(), stored);
    List<KeyColumn> rowKey = new ArrayList<>(keysIn(stored.get(0).rowKey(), model));
    List<Measure> measures = new ArrayList<>(measuresOf(stored.get(0), model));
    // Stored rows are read only as far as the cube still asks for them.
    List<ColumnRef> kept = new ArrayList<>(wanted.rowColumns());
    for (CubeDefinition other : stored) {
      List<ColumnRef> keys = keysIn(other.rowKey(), model).stream().map(KeyColumn::column).toList();
      List<Measure> held = measuresOf(other, model);
      rowKey.removeIf(key -> !keys.contains(key.column()));
      measures.removeIf(measure -> held.stream().noneMatch(measure::holdsTheSameAs));
      kept.retainAll(
          other.rowColumns().stream().flatMap(it -> model.currentColumn(it).stream()).toList());
    }
    return new CubeDefinition(
        wanted.name(),
        model,
        rowKey,
        null,
        wanted.derived(),
        measures,
        List.of(),
        new CuboidTree(rowKey.size(), new TreeMap<>()),
        wanted.nullStrings(),
        wanted.queryRules(),
        new KeptRows(kept, List.of(), List.of()));
  }

  private static Model sharedModel(Model wanted, List<CubeDefinition> stored) {
    Set<String> aliases = new HashSet<>(Set.of(wanted.factAlias()));
    List<Join> joins = new ArrayList<>();
    for (Join join : wanted.joins()) {
      if (aliases.contains(join.foreignKey().get(0).alias())
          && stored.stream()
              .allMatch(old -> old.model().join(join.alias()).filter(join::joinsAs).isPresent())) {
        aliases.add(join.alias());
        joins.add(join);
      }
    }
    return joins.size() == wanted.joins().size() ? wanted : wanted.withJoins(joins);
  }

  private static List<KeyColumn> keysIn(List<KeyColumn> keys, Model model) {
    return keys.stream()
        .flatMap(
            key ->
                model
                    .currentColumn(key.column())
                    .map(now -> new KeyColumn(now, key.encoding()))
                    .stream())
        .toList();
  }

  private static List<Measure> measuresOf(CubeDefinition stored, Model model) {
    List<Measure> usable = new ArrayList<>();
    for (Measure old : stored.measures()) {
      List<ColumnRef> columns =
          old.columns().stream().flatMap(column -> model.currentColumn(column).stream()).toList();
      List<KeyColumn> groupBy = keysIn(old.groupBy(), model);
      if (columns.size() == old.columns().size() && groupBy.size() == old.groupBy().size()) {
        usable.add(
            new Measure(old.name(), old.kind(), columns, old.constant(), groupBy, old.size()));
      }
    }
    return usable;
  }
}
