package io.kylinmr.cube.lookup;

import io.kylinmr.dict.Snapshot;
import io.kylinmr.metadata.model.ColumnRef;
import io.kylinmr.metadata.model.Join;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;

/** Collects the last row of each key that has left a lookup. */
final class FormerRows {
  private final Set<List<String>> keys;
  private final Snapshot knownKeys;
  private final Snapshot rows;

  /** {@code joins} are those to the table of {@code current}. */
  FormerRows(Snapshot current, List<Join> joins) {
    keys =
        keysOf(joins).stream()
            .filter(key -> key.stream().allMatch(name -> current.table().column(name).isPresent()))
            .collect(Collectors.toSet());
    knownKeys =
        current.as(
            current
                .table()
                .keeping(column -> keys.stream().anyMatch(key -> key.contains(column.name()))));
    rows = new Snapshot(current.table());
  }

  static Set<List<String>> keysOf(List<Join> joins) {
    return joins.stream()
        .map(join -> join.primaryKey().stream().map(ColumnRef::name).toList())
        .collect(Collectors.toSet());
  }

  /** Snapshots must come newest first. */
  void add(Snapshot older) {
    if (older.rowCount() == 0 || keys.isEmpty()) {
      return;
    }
    Snapshot theirKeys = older.as(knownKeys.table());
    int[] missing =
        keys.stream()
            .flatMapToInt(key -> Arrays.stream(theirKeys.rowsMissingFrom(knownKeys, key)))
            .distinct()
            .sorted()
            .toArray();
    knownKeys.addRows(theirKeys, missing);
    rows.addRows(older, missing);
  }

  Snapshot rows() {
    return rows;
  }
}
