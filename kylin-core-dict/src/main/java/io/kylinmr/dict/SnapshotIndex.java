package io.kylinmr.dict;

import io.kylinmr.metadata.type.ColumnVector;
import io.kylinmr.metadata.type.RowBatch;
import it.unimi.dsi.fastutil.ints.IntArrayList;
import it.unimi.dsi.fastutil.longs.Long2IntMap;
import it.unimi.dsi.fastutil.longs.Long2IntOpenHashMap;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Finds a snapshot's rows by a key; the first, where several have it. Safe for many threads. */
public final class SnapshotIndex {
  /** A long and an int, in a table that may be over half empty. */
  private static final long PAIR_BYTES = 32;

  private final List<ValueSet> columns = new ArrayList<>();

  /** For each further column, numbers the pairs of (the key so far, that column's number). */
  private final List<Long2IntMap> pairs = new ArrayList<>();

  private final int[] rowOfNumber;

  /** If there is one, it stands for all the above. */
  private final @Nullable DenseIndex dense;

  public SnapshotIndex(Snapshot snapshot, List<String> key) {
    dense = DenseIndex.of(snapshot, key);
    long[] combined = dense != null ? new long[0] : numberColumn(snapshot, key.get(0));
    for (String name : key.subList(1, key.size())) {
      long[] numbers = numberColumn(snapshot, name);
      Long2IntMap known = new Long2IntOpenHashMap();
      known.defaultReturnValue(ValueSet.ABSENT);
      for (int row = 0; row < combined.length; row++) {
        // A key with a NULL joins nothing.
        if (combined[row] != ValueSet.ABSENT && numbers[row] != ValueSet.ABSENT) {
          known.putIfAbsent(pair(combined[row], numbers[row]), known.size());
        }
        combined[row] = known.get(pair(combined[row], numbers[row]));
      }
      pairs.add(known);
    }
    rowOfNumber = new int[combined.length];
    for (int row = combined.length - 1; row >= 0; row--) {
      if (combined[row] != ValueSet.ABSENT) {
        rowOfNumber[(int) combined[row]] = row;
      }
    }
  }

  public long memoryBytes() {
    return (dense == null ? 0 : dense.memoryBytes())
        + (long) Integer.BYTES * rowOfNumber.length
        + columns.stream().mapToLong(ValueSet::memoryBytes).sum()
        + pairs.stream().mapToLong(known -> PAIR_BYTES * known.size()).sum();
  }

  private long[] numberColumn(Snapshot snapshot, String name) {
    ValueSet values = new ValueSet(snapshot.table().column(name).orElseThrow().type());
    long[] batch = new long[RowBatch.CAPACITY];
    long[] numbers = new long[snapshot.rowCount()];
    snapshot.forEachBatch(
        List.of(name),
        (vectors, start, count) -> {
          Fingerprints.of(vectors.get(0), count, batch);
          values.add(vectors.get(0), count, batch, batch);
          System.arraycopy(batch, 0, numbers, start, count);
        });
    columns.add(values);
    return numbers;
  }

  private static long pair(long before, long number) {
    return before << Integer.SIZE | (number & 0xFFFFFFFFL);
  }

  /** The rows of another snapshot whose key, of the same types, has no NULL and is not here. */
  public int[] rowsNotFound(Snapshot other, List<String> key) {
    int[] found = new int[RowBatch.CAPACITY];
    IntArrayList missing = new IntArrayList();
    other.forEachBatch(
        key,
        (vectors, start, count) -> {
          find(vectors, count, found);
          IntStream.range(0, count)
              .filter(
                  row ->
                      found[row] < 0 && vectors.stream().noneMatch(vector -> vector.nulls()[row]))
              .forEach(row -> missing.add(start + row));
        });
    return missing.toIntArray();
  }

  /** Fills {@code found} with the snapshot's row for each of these keys, or -1. */
  public void find(List<ColumnVector> key, int rows, int[] found) {
    if (dense != null) {
      dense.find(key.get(0), rows, found);
      return;
    }
    long[] combined = new long[rows];
    columns.get(0).find(key.get(0), rows, combined);
    for (int column = 1; column < key.size(); column++) {
      long[] numbers = new long[rows];
      columns.get(column).find(key.get(column), rows, numbers);
      Long2IntMap known = pairs.get(column - 1);
      Arrays.setAll(combined, row -> known.get(pair(combined[row], numbers[row])));
    }
    for (int row = 0; row < rows; row++) {
      found[row] = combined[row] == ValueSet.ABSENT ? -1 : rowOfNumber[(int) combined[row]];
    }
  }
}
