package io.kylinmr.dict;

import io.kylinmr.metadata.table.Column;
import io.kylinmr.metadata.type.ColumnVector;
import io.kylinmr.metadata.type.RowBatch;
import it.unimi.dsi.fastutil.ints.IntArrayList;
import it.unimi.dsi.fastutil.longs.Long2IntMap;
import it.unimi.dsi.fastutil.longs.Long2IntOpenHashMap;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;

/** Finds a snapshot's rows by a key that is unique in it. Safe for many threads. */
public final class SnapshotIndex {
  private final List<ValueSet> columns = new ArrayList<>();

  /** For each column but the first, a number for each number of those before it with its own. */
  private final List<Long2IntMap> pairs = new ArrayList<>();

  private final int[] rowOfNumber;

  public SnapshotIndex(Snapshot snapshot, List<String> key) {
    long[] combined = numberColumn(snapshot, key.get(0));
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
    for (int row = 0; row < combined.length; row++) {
      if (combined[row] != ValueSet.ABSENT) {
        rowOfNumber[(int) combined[row]] = row;
      }
    }
  }

  private long[] numberColumn(Snapshot snapshot, String name) {
    Column column = snapshot.table().column(name).orElseThrow();
    int position = snapshot.table().columns().indexOf(column);
    ValueSet values = new ValueSet(column.type());
    ColumnVector vector = new ColumnVector(column.type(), RowBatch.CAPACITY);
    int[] rows = new int[RowBatch.CAPACITY];
    long[] batch = new long[RowBatch.CAPACITY];
    long[] numbers = new long[snapshot.rowCount()];
    for (int start = 0; start < numbers.length; start += RowBatch.CAPACITY) {
      int first = start;
      int count = Math.min(RowBatch.CAPACITY, numbers.length - start);
      Arrays.setAll(rows, row -> first + row);
      snapshot.copyTo(position, rows, count, vector);
      Fingerprints.of(vector, count, batch);
      values.add(vector, count, batch, batch);
      System.arraycopy(batch, 0, numbers, start, count);
    }
    columns.add(values);
    return numbers;
  }

  private static long pair(long before, long number) {
    return before << Integer.SIZE | (number & 0xFFFFFFFFL);
  }

  /** The rows of another snapshot whose key, of the same types, has no NULL and is not here. */
  public int[] rowsNotFound(Snapshot other, List<String> key) {
    List<Column> theirs =
        key.stream().map(name -> other.table().column(name).orElseThrow()).toList();
    List<ColumnVector> vectors =
        theirs.stream().map(column -> new ColumnVector(column.type(), RowBatch.CAPACITY)).toList();
    int[] rows = new int[RowBatch.CAPACITY];
    int[] found = new int[RowBatch.CAPACITY];
    IntArrayList missing = new IntArrayList();
    for (int start = 0; start < other.rowCount(); start += RowBatch.CAPACITY) {
      int first = start;
      int count = Math.min(RowBatch.CAPACITY, other.rowCount() - start);
      Arrays.setAll(rows, row -> first + row);
      for (int i = 0; i < theirs.size(); i++) {
        other.copyTo(other.table().columns().indexOf(theirs.get(i)), rows, count, vectors.get(i));
      }
      find(vectors, count, found);
      IntStream.range(0, count)
          .filter(
              row -> found[row] < 0 && vectors.stream().noneMatch(vector -> vector.nulls()[row]))
          .forEach(row -> missing.add(first + row));
    }
    return missing.toIntArray();
  }

  /** Fills {@code found} with the snapshot's row for each of these keys, or -1. */
  public void find(List<ColumnVector> key, int rows, int[] found) {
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
