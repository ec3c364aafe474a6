package io.kylinmr.metadata.type;

import java.util.List;
import java.util.function.ObjIntConsumer;
import org.jspecify.annotations.Nullable;

/**
 * Up to {@link #CAPACITY} rows, a column at a time. Readers fill the same batch again and again.
 */
public final class RowBatch {
  public static final int CAPACITY = 1024;

  private final List<ColumnVector> columns;
  private int size;
  private @Nullable ObjIntConsumer<String> rejects;

  public RowBatch(List<DataType> types) {
    columns = types.stream().map(type -> new ColumnVector(type, CAPACITY)).toList();
  }

  private RowBatch(ColumnVector[] columns) {
    this.columns = List.of(columns);
  }

  /** A batch that shares these vectors. */
  public static RowBatch of(List<ColumnVector> columns) {
    return new RowBatch(columns.toArray(ColumnVector[]::new));
  }

  public ColumnVector column(int index) {
    return columns.get(index);
  }

  public int columnCount() {
    return columns.size();
  }

  public int size() {
    return size;
  }

  public void setSize(int size) {
    this.size = size;
  }

  /**
   * Takes the reason and the place of a row that cannot be used. If null, such a row is an error.
   */
  public @Nullable ObjIntConsumer<String> rejects() {
    return rejects;
  }

  /** For a reader that accounts for such rows, as a stream's does. */
  public void setRejects(ObjIntConsumer<String> rejects) {
    this.rejects = rejects;
  }

  /** Keeps only some rows, which must be in ascending order. */
  public void keep(int[] rows, int count) {
    if (count < size) {
      columns.forEach(column -> column.keep(rows, count));
      size = count;
    }
  }

  public boolean isFull() {
    return size == CAPACITY;
  }

  /** Appends a row of boxed values. */
  public void add(List<? extends @Nullable Object> row) {
    for (int column = 0; column < columns.size(); column++) {
      columns.get(column).set(size, row.get(column));
    }
    size++;
  }
}
