package io.kylinmr.dict;

import io.kylinmr.dict.bytes.BinaryFormat;
import io.kylinmr.dict.bytes.ByteReader;
import io.kylinmr.metadata.table.Column;
import io.kylinmr.metadata.table.Table;
import io.kylinmr.metadata.type.ColumnVector;
import io.kylinmr.metadata.type.RowBatch;
import it.unimi.dsi.fastutil.ints.IntArrayList;
import it.unimi.dsi.fastutil.ints.IntArrays;
import it.unimi.dsi.fastutil.longs.LongOpenHashSet;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** A lookup table's rows, as they were when a segment was built. */
public final class Snapshot {
  private static final BinaryFormat FORMAT = new BinaryFormat("snapshot", 1);
  private static final int MOST_SHARED_BYTES = 1 << 20;

  /** Takes {@code count} rows from row {@code start} on, as a vector for each column. */
  @FunctionalInterface
  public interface BatchConsumer {
    void accept(List<ColumnVector> columns, int start, int count);
  }

  private final Table table;
  private final List<ValueList> values = new ArrayList<>();

  /** For each column and row, the index of its value, or -1 for NULL. */
  private final List<IntArrayList> indexes = new ArrayList<>();

  /** An empty snapshot, to be filled by {@link #add}. */
  public Snapshot(Table table) {
    this.table = table;
    for (Column column : table.columns()) {
      values.add(new ValueList(column.type()));
      indexes.add(new IntArrayList());
    }
  }

  /** Reads the row count, then for each column its packed NULL flags and its other values. */
  public static Snapshot fromFile(Table table, byte[] file, String source) throws IOException {
    ByteReader in = FORMAT.read(file, source);
    Snapshot snapshot = new Snapshot(table);
    int rows = in.readCount();
    for (int column = 0; column < table.columns().size(); column++) {
      int next = 0;
      snapshot.indexes.get(column).ensureCapacity(rows);
      for (long isNull : in.readPacked(rows)) {
        snapshot.indexes.get(column).add(isNull != 0 ? -1 : next++);
      }
      snapshot.values.set(column, ValueList.read(table.columns().get(column).type(), in));
    }
    return snapshot;
  }

  public byte[] toFile() throws IOException {
    return FORMAT.write(
        out -> {
          out.writeVarint(rowCount());
          for (int column = 0; column < values.size(); column++) {
            out.writePacked(
                indexes.get(column).intStream().mapToLong(index -> index < 0 ? 1 : 0).toArray(),
                0,
                rowCount());
            int[] held = indexes.get(column).intStream().filter(index -> index >= 0).toArray();
            ValueList list = values.get(column);
            (held.length == list.size() ? list : list.select(held)).write(out);
          }
        });
  }

  public void add(RowBatch batch) {
    for (int column = 0; column < values.size(); column++) {
      ColumnVector vector = batch.column(column);
      ValueList list = values.get(column);
      for (int row = 0; row < batch.size(); row++) {
        indexes.get(column).add(vector.nulls()[row] ? -1 : list.size());
        if (!vector.nulls()[row]) {
          list.add(vector, row);
        }
      }
    }
  }

  public Table table() {
    return table;
  }

  /** The same rows, with only the columns of {@code narrower}. */
  public Snapshot as(Table narrower) {
    Snapshot copy = new Snapshot(narrower);
    copy.addRows(this, IntStream.range(0, rowCount()).toArray());
    return copy;
  }

  /**
   * The same rows, where those of these columns that have few values hold each once. Rows that are
   * read in any order then find their values in the processor's cache.
   */
  public Snapshot withSharedValues(Collection<String> columnNames) {
    Snapshot copy = new Snapshot(table);
    for (int column = 0; column < values.size(); column++) {
      copy.values.set(column, values.get(column));
      copy.indexes.set(column, indexes.get(column));
      if (columnNames.contains(table.columns().get(column).name())) {
        copy.shareValues(column);
      }
    }
    return copy;
  }

  private void shareValues(int column) {
    Column declared = table.columns().get(column);
    ValueSet distinct = new ValueSet(declared.type());
    IntArrayList shared = new IntArrayList(rowCount());
    long[] numbers = new long[RowBatch.CAPACITY];
    forEachBatch(
        List.of(declared.name()),
        (vectors, start, count) -> {
          if (distinct.memoryBytes() <= MOST_SHARED_BYTES) {
            Fingerprints.of(vectors.get(0), count, numbers);
            distinct.add(vectors.get(0), count, numbers, numbers);
            for (int row = 0; row < count; row++) {
              shared.add((int) numbers[row]);
            }
          }
        });
    if (shared.size() == rowCount()) {
      values.set(column, distinct.values());
      indexes.set(column, shared);
    }
  }

  /** Appends rows of another snapshot, by the names of the columns. Those it lacks are NULL. */
  public void addRows(Snapshot other, int[] rows) {
    for (int column = 0; column < values.size(); column++) {
      Column wanted = table.columns().get(column);
      int source = other.table.holds(wanted) ? other.positionOf(wanted.name()) : -1;
      ValueList list = values.get(column);
      for (int row : rows) {
        int index = source < 0 ? -1 : other.indexes.get(source).getInt(row);
        indexes.get(column).add(index < 0 ? -1 : list.size());
        if (index >= 0) {
          list.addFrom(other.values.get(source), index);
        }
      }
    }
  }

  public int rowCount() {
    return indexes.get(0).size();
  }

  /** The size of the values themselves, with four bytes for each one's place. */
  public long dataBytes() {
    return values.stream().mapToLong(ValueList::memoryBytes).sum();
  }

  public long memoryBytes() {
    return dataBytes() + (long) Integer.BYTES * rowCount() * values.size();
  }

  /** Puts one value into a row of a vector, or NULL for a row of -1. */
  public void copyTo(int column, int row, ColumnVector into, int at) {
    int index = row < 0 ? -1 : indexes.get(column).getInt(row);
    into.nulls()[at] = index < 0;
    if (index >= 0) {
      values.get(column).copyTo(index, into, at);
    }
  }

  /** One value, or NULL for a row of -1. */
  public @Nullable Object get(int column, int row) {
    int index = row < 0 ? -1 : indexes.get(column).getInt(row);
    return index < 0 ? null : values.get(column).get(index);
  }

  /** Fills a vector with a column's values in some rows, and with NULL for a row of -1. */
  public void copyTo(int column, int[] rows, int count, ColumnVector into) {
    int[] places = indexes.get(column).elements();
    ValueList list = values.get(column);
    for (int row = 0; row < count; row++) {
      int index = rows[row] < 0 ? -1 : places[rows[row]];
      if (index < 0) {
        into.nulls()[row] = true;
      } else {
        list.copyTo(index, into, row);
      }
    }
  }

  /** The named columns of one row. */
  public List<@Nullable Object> row(int row, List<String> columns) {
    List<@Nullable Object> result = new ArrayList<>();
    for (int column : positionsOf(columns)) {
      result.add(get(column, row));
    }
    return result;
  }

  /** A row whose key another row has too. A key with a NULL joins nothing, so it may repeat. */
  public OptionalInt duplicateKey(List<String> keyColumns) {
    if (new LongOpenHashSet(hashesOfKeys(keyColumns)).size() == rowCount()) {
      return OptionalInt.empty();
    }
    int[] columns = positionsOf(keyColumns);
    int[] rows = rowsSortedBy(columns);
    return IntStream.range(1, rows.length)
        .filter(i -> compare(rows[i - 1], this, rows[i], columns) == 0)
        .map(i -> rows[i])
        .filter(
            row -> Arrays.stream(columns).allMatch(column -> indexes.get(column).getInt(row) >= 0))
        .findFirst();
  }

  /** The rows whose values in these columns no row of {@code other}, of the same table, has. */
  public int[] rowsMissingFrom(Snapshot other, List<String> columnNames) {
    int[] columns = positionsOf(columnNames);
    int[] theirs = other.rowsSortedBy(columns);
    IntArrayList missing = new IntArrayList();
    int next = 0;
    for (int row : rowsSortedBy(columns)) {
      while (next < theirs.length && compare(row, other, theirs[next], columns) > 0) {
        next++;
      }
      if (next == theirs.length || compare(row, other, theirs[next], columns) != 0) {
        missing.add(row);
      }
    }
    return missing.toIntArray();
  }

  public boolean hasNulls(String column) {
    return indexes.get(positionOf(column)).contains(-1);
  }

  /**
   * For each column's name, a hash of which value goes with which key. It is the same in any
   * process, and for any order of the rows.
   */
  public Map<String, Long> digests(List<String> keyColumns) {
    long[] keys = hashesOfKeys(keyColumns);
    Map<String, Long> digests = new HashMap<>();
    for (Column column : table.columns()) {
      long[] hashes = hashesOf(column.name());
      digests.put(
          column.name(),
          IntStream.range(0, keys.length)
              .mapToLong(row -> Fingerprints.mix(keys[row] + hashes[row]))
              .sum());
    }
    return digests;
  }

  private long[] hashesOfKeys(List<String> keyColumns) {
    long[] keys = new long[rowCount()];
    for (String column : keyColumns) {
      long[] hashes = hashesOf(column);
      Arrays.setAll(keys, row -> Fingerprints.mix(keys[row] + hashes[row]));
    }
    return keys;
  }

  private long[] hashesOf(String column) {
    long[] batch = new long[RowBatch.CAPACITY];
    long[] hashes = new long[rowCount()];
    forEachBatch(
        List.of(column),
        (vectors, start, count) -> {
          Fingerprints.of(vectors.get(0), count, batch);
          boolean[] nulls = vectors.get(0).nulls();
          for (int row = 0; row < count; row++) {
            hashes[start + row] = nulls[row] ? 0 : Fingerprints.mix(batch[row]);
          }
        });
    return hashes;
  }

  /** Reads some columns of all rows. The vectors are reused for each batch. */
  public void forEachBatch(List<String> columnNames, BatchConsumer consumer) {
    int[] columns = positionsOf(columnNames);
    List<ColumnVector> vectors =
        Arrays.stream(columns)
            .mapToObj(column -> new ColumnVector(values.get(column).type(), RowBatch.CAPACITY))
            .toList();
    for (int start = 0; start < rowCount(); start += RowBatch.CAPACITY) {
      int[] rows =
          IntStream.range(start, Math.min(rowCount(), start + RowBatch.CAPACITY)).toArray();
      for (int i = 0; i < columns.length; i++) {
        copyTo(columns[i], rows, rows.length, vectors.get(i));
      }
      consumer.accept(vectors, start, rows.length);
    }
  }

  private int[] positionsOf(List<String> names) {
    return names.stream().mapToInt(this::positionOf).toArray();
  }

  public int positionOf(String name) {
    return table.columns().indexOf(table.column(name).orElseThrow());
  }

  private int[] rowsSortedBy(int[] columns) {
    int[] rows = IntStream.range(0, rowCount()).toArray();
    IntArrays.quickSort(rows, (left, right) -> compare(left, this, right, columns));
    return rows;
  }

  private int compare(int row, Snapshot other, int otherRow, int[] columns) {
    for (int column : columns) {
      int mine = indexes.get(column).getInt(row);
      int theirs = other.indexes.get(column).getInt(otherRow);
      int order =
          mine < 0 || theirs < 0
              ? Integer.compare(mine, theirs)
              : values.get(column).compare(mine, other.values.get(column), theirs);
      if (order != 0) {
        return order;
      }
    }
    return 0;
  }
}
