package io.kylinmr.advisor.sample;

import io.kylinmr.metadata.type.ColumnVector;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** One column of a sample. */
public final class SampledColumn {
  private final int[] ids;
  private final List<@Nullable Object> values;
  private final int[] counts;

  private SampledColumn(int[] ids, List<@Nullable Object> values, int[] counts) {
    this.ids = ids;
    this.values = values;
    this.counts = counts;
  }

  static SampledColumn of(List<List<@Nullable Object>> rows, int index) {
    Map<@Nullable Object, Integer> places = new HashMap<>();
    List<@Nullable Object> values = new ArrayList<>();
    int[] ids = new int[rows.size()];
    int[] counts = new int[rows.size()];
    for (int row = 0; row < ids.length; row++) {
      Object value = rows.get(row).get(index);
      Integer known = places.putIfAbsent(value, values.size());
      ids[row] = known == null ? values.size() : known;
      counts[ids[row]]++;
      if (known == null) {
        values.add(value);
      }
    }
    return new SampledColumn(ids, values, Arrays.copyOf(counts, values.size()));
  }

  /** For each row, the place of its value. */
  public int[] ids() {
    return ids;
  }

  /** The distinct values, boxed as {@link ColumnVector} has them. */
  public List<@Nullable Object> values() {
    return values;
  }

  /** For each value, its rows. */
  public int[] counts() {
    return counts;
  }

  public boolean hasNulls() {
    return values.contains(null);
  }

  /** The share of the rows that have the commonest value. */
  public double commonest() {
    return (double) Arrays.stream(counts).max().orElse(0) / Math.max(1, ids.length);
  }
}
