package io.kylinmr.advisor.fromsql;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.google.common.collect.ImmutableSet;
import com.google.common.collect.Sets;
import io.kylinmr.advisor.advice.CuboidWorth;
import io.kylinmr.cube.cuboid.CuboidRules;
import io.kylinmr.metadata.model.ColumnRef;
import io.kylinmr.metadata.model.Join;
import io.kylinmr.metadata.model.Model;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * The lookup columns that a new model's cubes take from snapshots, to keep their row keys short.
 */
final class DerivedColumns {
  private final Map<ColumnRef, List<ColumnRef>> hosts = new HashMap<>();

  /**
   * Derives those that make no query slow. Their key may enlarge the base cuboid only if the row
   * key would otherwise be too long.
   *
   * @param cuboids the dimensions of each query
   */
  DerivedColumns(Model model, List<Set<ColumnRef>> cuboids, CuboidWorth worth) {
    Set<ColumnRef> all = new LinkedHashSet<>();
    cuboids.forEach(all::addAll);
    Set<ColumnRef> foreignKeys = new HashSet<>();
    model.joins().forEach(join -> foreignKeys.addAll(join.foreignKey()));
    for (Join join : model.joins()) {
      Set<ColumnRef> key = ImmutableSet.copyOf(join.foreignKey());
      Set<ColumnRef> columns = new HashSet<>(Sets.difference(all, foreignKeys));
      columns.removeIf(
          column -> join.kind() != Join.Kind.LOOKUP || !column.alias().equals(join.alias()));
      for (Set<ColumnRef> cuboid : cuboids) {
        if (!Collections.disjoint(cuboid, columns)
            && !worth.growsLittle(cuboid, Sets.union(keysOf(cuboid), key))) {
          columns.removeAll(cuboid);
        }
      }
      Set<ColumnRef> rowKey = keysOf(all);
      if (columns.size() > Sets.difference(key, rowKey).size()
          && (rowKey.size() > CuboidRules.MAX_COLUMNS
              || worth.growsLittle(rowKey, Sets.union(rowKey, key)))) {
        columns.forEach(column -> hosts.put(column, join.foreignKey()));
      }
    }
  }

  /** The row-key columns that give these dimensions. */
  Set<ColumnRef> keysOf(Set<ColumnRef> dimensions) {
    return dimensions.stream()
        .flatMap(column -> hosts.getOrDefault(column, List.of(column)).stream())
        .collect(ImmutableSet.toImmutableSet());
  }

  /** Writes dimensions as a cube_desc has them. */
  void write(Set<ColumnRef> dimensions, ArrayNode json) {
    keysOf(dimensions).forEach(column -> json.add(column.toString()));
    Map<String, ArrayNode> byTable = new HashMap<>();
    for (ColumnRef column : Sets.intersection(dimensions, hosts.keySet())) {
      byTable
          .computeIfAbsent(
              column.alias(), alias -> json.addObject().put("table", alias).putArray("derived"))
          .add(column.name());
    }
  }
}
