package io.kylinmr.dict;

import io.kylinmr.metadata.type.ColumnVector;
import io.kylinmr.metadata.type.DataType;
import java.util.Arrays;
import java.util.List;
import java.util.LongSummaryStatistics;
import org.jspecify.annotations.Nullable;

/** Finds rows by their place in an array, where the keys are numbers or dates with few gaps. */
final class DenseIndex {
  /** Up to this, the array is smaller than a hash table. */
  private static final int MOST_PLACES_PER_ROW = 6;

  private final long first;
  private final int[] rows;

  private DenseIndex(long first, int places) {
    this.first = first;
    rows = new int[places];
    Arrays.fill(rows, -1);
  }

  /** Null unless the key is dense. Of the rows that share one, it finds the first. */
  static @Nullable DenseIndex of(Snapshot snapshot, List<String> key) {
    if (key.size() > 1
        || snapshot.table().column(key.get(0)).orElseThrow().type().layout()
            != DataType.Layout.LONG) {
      return null;
    }
    LongSummaryStatistics keys = new LongSummaryStatistics();
    forEachKey(snapshot, key, (value, row) -> keys.accept(value));
    long span = keys.getMax() - keys.getMin();
    if (Long.compareUnsigned(span, Math.min(1 << 30, MOST_PLACES_PER_ROW * keys.getCount())) >= 0) {
      return null;
    }
    DenseIndex index = new DenseIndex(keys.getMin(), (int) span + 1);
    forEachKey(snapshot, key, index::add);
    return index;
  }

  @FunctionalInterface
  private interface Keys {
    void accept(long key, int row);
  }

  private static void forEachKey(Snapshot snapshot, List<String> key, Keys keys) {
    snapshot.forEachBatch(
        key,
        (vectors, start, count) -> {
          ColumnVector column = vectors.get(0);
          for (int row = 0; row < count; row++) {
            if (!column.nulls()[row]) {
              keys.accept(column.low()[row], start + row);
            }
          }
        });
  }

  private void add(long key, int row) {
    int place = (int) (key - first);
    rows[place] = rows[place] < 0 ? row : rows[place];
  }

  long memoryBytes() {
    return (long) Integer.BYTES * rows.length;
  }

  void find(ColumnVector key, int count, int[] found) {
    boolean[] nulls = key.nulls();
    long[] values = key.low();
    for (int row = 0; row < count; row++) {
      long place = values[row] - first;
      found[row] = nulls[row] || place < 0 || place >= rows.length ? -1 : rows[(int) place];
    }
  }
}
