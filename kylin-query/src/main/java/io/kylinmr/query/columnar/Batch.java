package io.kylinmr.query.columnar;

import java.util.ArrayList;
import java.util.List;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.apache.calcite.rel.type.RelDataType;
import org.jspecify.annotations.Nullable;

/** Some rows, by column. It never changes. */
public record Batch(int size, List<Vector> columns) {
  /** One that has no rows need have no columns either, since no operator is given it. */
  public static Batch empty() {
    return new Batch(0, List.of());
  }

  static Batch nulls(int size, List<RelDataType> types) {
    return new Batch(size, types.stream().map(type -> Vectors.repeat(null, size, type)).toList());
  }

  /** The rows of one or more batches in turn. */
  public static Batch concat(List<Batch> parts, Run run) {
    if (parts.size() == 1) {
      return parts.get(0);
    }
    List<Vector> columns = new ArrayList<>();
    for (int i = 0; i < parts.get(0).columns.size(); i++) {
      run.check();
      columns.add(Vectors.concat(columnOf(parts, i), run));
    }
    return new Batch(Math.toIntExact(rowsOf(parts)), columns);
  }

  static List<Vector> columnOf(List<Batch> parts, int column) {
    return parts.stream().map(part -> part.column(column)).toList();
  }

  static long rowsOf(List<Batch> parts) {
    return parts.stream().mapToLong(Batch::size).sum();
  }

  Vector column(int index) {
    return columns.get(index);
  }

  Batch with(List<Vector> more) {
    return new Batch(size, Stream.concat(columns.stream(), more.stream()).toList());
  }

  /** These rows, in this order. A negative one gives NULLs. */
  public Batch select(int[] rows) {
    return map(rows.length, column -> column.select(rows));
  }

  Batch slice(int from, int to) {
    return from == 0 && to == size ? this : map(to - from, column -> column.slice(from, to));
  }

  private Batch map(int rows, UnaryOperator<Vector> change) {
    List<Vector> changed = new ArrayList<>(columns);
    changed.replaceAll(change);
    return new Batch(rows, changed);
  }

  @Nullable Object[] row(int row) {
    @Nullable Object[] values = new Object[columns.size()];
    for (int i = 0; i < values.length; i++) {
      values[i] = columns.get(i).get(row);
    }
    return values;
  }

  long memoryBytes() {
    long bytes = 0;
    for (Vector column : columns) {
      bytes += column.memoryBytes();
    }
    return bytes;
  }
}
