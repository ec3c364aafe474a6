package io.kylinmr.cube.lookup;

import io.kylinmr.dict.Snapshot;
import io.kylinmr.dict.SnapshotIndex;
import io.kylinmr.metadata.model.ColumnRef;
import io.kylinmr.metadata.model.Join;
import io.kylinmr.metadata.table.Table;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Collects the last row of each key that has left a lookup. */
final class FormerRows {
  private final Snapshot current;
  private final Set<List<String>> keys;
  private final Table keyColumns;
  private final Map<List<String>, SnapshotIndex> indexes = new HashMap<>();
  private final Snapshot rows;

  /** {@code joins} are those to the table of {@code current}. */
  FormerRows(Snapshot current, List<Join> joins) {
    this.current = current;
    keys = keysOf(joins);
    keyColumns =
        current
            .table()
            .keeping(column -> keys.stream().anyMatch(key -> key.contains(column.name())));
    rows = new Snapshot(current.table());
  }

  static Set<List<String>> keysOf(List<Join> joins) {
    return joins.stream()
        .map(join -> join.primaryKey().stream().map(ColumnRef::name).toList())
        .collect(Collectors.toSet());
  }

  /** Snapshots must come newest first. */
  void add(Snapshot older) {
    if (older.rowCount() == 0) {
      return;
    }
    Snapshot theirKeys = older.as(keyColumns);
    rows.addRows(
        older,
        keys.stream()
            .flatMapToInt(key -> rowsWithUnknown(key, theirKeys))
            .distinct()
            .sorted()
            .toArray());
  }

  /** Most keys are current, so only the others are sorted, to compare them with the former ones. */
  private IntStream rowsWithUnknown(List<String> key, Snapshot theirKeys) {
    int[] left =
        indexes
            .computeIfAbsent(key, same -> new SnapshotIndex(current, key))
            .rowsNotFound(theirKeys, key);
    if (left.length == 0) {
      return IntStream.empty();
    }
    Snapshot leftKeys = new Snapshot(keyColumns);
    leftKeys.addRows(theirKeys, left);
    return Arrays.stream(leftKeys.rowsMissingFrom(rows.as(keyColumns), key)).map(row -> left[row]);
  }

  Snapshot rows() {
    return rows;
  }
}
