package io.kylinmr.postgres.catalog;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** Rows that no longer change, with a hash index of each column that is looked in. */
final class Rows {
  private final List<@Nullable Object[]> all;
  private final Map<Integer, Map<Object, List<@Nullable Object[]>>> indexes =
      new ConcurrentHashMap<>();

  Rows(List<@Nullable Object[]> all) {
    this.all = all;
  }

  List<@Nullable Object[]> all() {
    return all;
  }

  List<@Nullable Object[]> with(int column, @Nullable Object value) {
    return index(column).getOrDefault(Values.key(value), List.of());
  }

  /** How many rows share a value, on average. */
  double rowsPerValue(int column) {
    return all.size() / (double) Math.max(1, index(column).size());
  }

  private Map<Object, List<@Nullable Object[]>> index(int column) {
    return indexes.computeIfAbsent(
        column,
        same -> {
          Map<Object, List<@Nullable Object[]>> index = new HashMap<>();
          for (@Nullable Object[] row : all) {
            Object key = Values.key(row[column]);
            if (key != null) {
              index.computeIfAbsent(key, unused -> new ArrayList<>(1)).add(row);
            }
          }
          return index;
        });
  }
}
