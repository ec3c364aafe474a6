package io.kylinmr.dict;

import io.kylinmr.dict.bytes.ByteReader;
import io.kylinmr.dict.bytes.ByteWriter;
import io.kylinmr.metadata.type.ColumnVector;
import io.kylinmr.metadata.type.DataType;
import java.util.BitSet;
import java.util.List;
import java.util.function.IntUnaryOperator;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * A list of values of one type, any of which may be NULL. It never changes.
 *
 * <pre>
 * stored = bytes of a bit set of the NULLs, then a {@link ValueList} with no bytes for each NULL
 * </pre>
 */
public final class NullableValues {
  private final ValueList values;
  private final BitSet nulls;

  private NullableValues(ValueList values, BitSet nulls) {
    this.values = values;
    this.nulls = nulls;
  }

  /** A copy of the first rows of a column. */
  public static NullableValues of(ColumnVector column, int rows) {
    return of(column, rows, IntUnaryOperator.identity());
  }

  /** A copy of {@code count} rows of a column, the ith of which is {@code rowAt} i. */
  public static NullableValues of(ColumnVector column, int count, IntUnaryOperator rowAt) {
    ValueList values = new ValueList(column.type());
    BitSet nulls = new BitSet();
    for (int i = 0; i < count; i++) {
      int row = rowAt.applyAsInt(i);
      if (column.nulls()[row]) {
        nulls.set(i);
        values.addGap();
      } else {
        values.add(column, row);
      }
    }
    return new NullableValues(values, nulls);
  }

  /** The values of one or more lists in turn. */
  public static NullableValues concat(List<NullableValues> parts) {
    BitSet nulls = new BitSet();
    int size = 0;
    for (NullableValues part : parts) {
      int first = size;
      part.nulls.stream().forEach(index -> nulls.set(first + index));
      size += part.size();
    }
    return new NullableValues(
        ValueList.concat(parts.stream().map(part -> part.values).toList()), nulls);
  }

  public static NullableValues read(DataType type, ByteReader in) {
    BitSet nulls = BitSet.valueOf(in.readBytes());
    return new NullableValues(ValueList.read(type, in), nulls);
  }

  public void write(ByteWriter out) {
    out.writeBytes(nulls.toByteArray());
    values.write(out);
  }

  /** All the values, with no bytes for a NULL. */
  public ValueList withGaps() {
    return values;
  }

  public int size() {
    return values.size();
  }

  public long memoryBytes(int from, int to) {
    return values.memoryBytes(from, to);
  }

  /** These values, in this order. A negative index gives a NULL. */
  public NullableValues select(int[] indexes) {
    BitSet selectedNulls = new BitSet();
    for (int i = 0; i < indexes.length; i++) {
      if (indexes[i] < 0 || nulls.get(indexes[i])) {
        selectedNulls.set(i);
      }
    }
    return new NullableValues(values.select(indexes), selectedNulls);
  }

  public NullableValues slice(int from, int to) {
    return select(IntStream.range(from, to).toArray());
  }

  /** Compares two of the values in the type's order, with NULL first. */
  public int compare(int left, int right) {
    return nulls.get(left) || nulls.get(right)
        ? Boolean.compare(nulls.get(right), nulls.get(left))
        : values.compare(left, values, right);
  }

  /** Puts a value into a row of a vector, which may then share this list's bytes. */
  public void copyTo(int index, ColumnVector column, int row) {
    if (nulls.get(index)) {
      column.nulls()[row] = true;
    } else {
      values.copyTo(index, column, row);
    }
  }

  public @Nullable Object get(int index) {
    return nulls.get(index) ? null : values.get(index);
  }
}
