package io.kylinmr.cube.kept;

import static java.util.Objects.requireNonNull;

import io.kylinmr.dict.Dictionary;
import io.kylinmr.dict.NullableValues;
import io.kylinmr.dict.ValueList;
import io.kylinmr.dict.bytes.ByteReader;
import io.kylinmr.metadata.type.ColumnVector;
import io.kylinmr.metadata.type.DataType;
import java.util.Arrays;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/** One column of one row group, decoded. It never changes, and nobody may change its arrays. */
public final class Chunk {
  private static final int OBJECT_BYTES = 200;

  private final int rows;
  private final boolean @Nullable [] nulls;
  private final Numbers low;
  private final @Nullable Numbers high;
  private final @Nullable ValueList values;
  private final @Nullable Dictionary dictionary;
  private final boolean ownsValues;

  private Chunk(
      int rows,
      boolean @Nullable [] nulls,
      Numbers low,
      @Nullable Numbers high,
      @Nullable ValueList values,
      @Nullable Dictionary dictionary,
      boolean ownsValues) {
    this.rows = rows;
    this.nulls = nulls;
    this.low = low;
    this.high = high;
    this.values = values;
    this.dictionary = dictionary;
    this.ownsValues = ownsValues;
  }

  /** {@code dictionary} is the run's, if it has one. {@code scratch} has room for the rows. */
  static Chunk read(
      DataType type, int rows, @Nullable Dictionary dictionary, ByteReader in, long[] scratch) {
    boolean[] nulls = null;
    if (in.readFlag()) {
      nulls = new boolean[rows];
      NumberCodec.read(in, rows, scratch);
      for (int row = 0; row < rows; row++) {
        nulls[row] = scratch[row] != 0;
      }
    }
    if (type.layout() == DataType.Layout.BYTES && dictionary == null) {
      return inRowOrder(nulls, Compression.readValues(type, in));
    }
    NumberCodec.read(in, rows, scratch);
    Numbers low = Numbers.of(scratch, rows);
    Numbers high = null;
    if (type.layout() == DataType.Layout.WIDE) {
      NumberCodec.read(in, rows, scratch);
      high = Numbers.of(scratch, rows);
    }
    ValueList values = dictionary == null ? null : dictionary.values();
    return new Chunk(rows, nulls, low, high, values, dictionary, false);
  }

  /** A copy of the first rows of a vector, of which there must be some. */
  static Chunk of(ColumnVector column, int rows) {
    boolean[] nulls = column.hasNulls(rows) ? Arrays.copyOf(column.nulls(), rows) : null;
    if (column.type().layout() == DataType.Layout.BYTES) {
      return inRowOrder(nulls, NullableValues.of(column, rows).withGaps());
    }
    Numbers high = column.high().length == 0 ? null : Numbers.of(column.high(), rows);
    return new Chunk(rows, nulls, Numbers.of(column.low(), rows), high, null, null, false);
  }

  private static Chunk inRowOrder(boolean @Nullable [] nulls, ValueList values) {
    int rows = values.size();
    Numbers places = Numbers.of(LongStream.range(0, rows).toArray(), rows);
    return new Chunk(rows, nulls, places, null, values, null, true);
  }

  public int rows() {
    return rows;
  }

  /** Null if no row is NULL. Under a NULL, the numbers hold any that is valid. */
  public boolean @Nullable [] nulls() {
    return nulls;
  }

  /** As {@link ColumnVector#low}; for text and binary, each row's place in {@link #values}. */
  public Numbers low() {
    return low;
  }

  /** As {@link ColumnVector#high}, of a type that has it. */
  public Numbers high() {
    return requireNonNull(high);
  }

  /** Of text or binary. Without a {@link #dictionary}, they are in any order and may repeat. */
  public ValueList values() {
    return requireNonNull(values);
  }

  /** The {@link #values}, if they are sorted and distinct. It may have some that no row has. */
  public @Nullable Dictionary dictionary() {
    return dictionary;
  }

  /** Puts consecutive rows at the start of a vector, which may then share this chunk's bytes. */
  public void copyTo(int from, int count, ColumnVector into) {
    if (values != null) {
      for (int row = 0; row < count; row++) {
        copyTo(from + row, into, row);
      }
      return;
    }
    if (nulls == null) {
      Arrays.fill(into.nulls(), 0, count, false);
    } else {
      System.arraycopy(nulls, from, into.nulls(), 0, count);
    }
    low.copyTo(from, count, into.low());
    if (high != null) {
      high.copyTo(from, count, into.high());
    }
  }

  /** The same for one row. */
  public void copyTo(int row, ColumnVector into, int at) {
    if (values != null) {
      values.copyTo((int) low.get(row), into, at);
    } else {
      into.low()[at] = low.get(row);
      if (high != null) {
        into.high()[at] = high.get(row);
      }
    }
    into.nulls()[at] = nulls != null && nulls[row];
  }

  /** Without a dictionary that it shares with its {@link ColumnIndex}. */
  public long memoryBytes() {
    return OBJECT_BYTES
        + (nulls == null ? 0 : rows)
        + low.memoryBytes()
        + (high == null ? 0 : high.memoryBytes())
        + (ownsValues ? values().memoryBytes() : 0);
  }
}
