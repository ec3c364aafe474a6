package io.kylinmr.cube.kept;

import com.google.common.math.LongMath;
import io.kylinmr.dict.Dictionary;
import io.kylinmr.dict.ValueList;
import io.kylinmr.dict.bytes.ByteReader;
import io.kylinmr.metadata.type.DataType;
import io.kylinmr.metadata.type.RowBatch;
import it.unimi.dsi.fastutil.ints.IntList;
import java.util.BitSet;
import org.jspecify.annotations.Nullable;

/** One column of all the rows of a run, in the order in which they came. */
final class RunColumn {
  private final DataType type;
  private final IntList batches;
  private final byte[] low;
  private final byte[] high;
  private final BitSet nulls;
  private final ValueList values;

  /** The dictionary's id of each of the {@link #values}, if there is a dictionary. */
  private final long[] ids;

  private final @Nullable Dictionary dictionary;

  /** {@code distinct} says whether no value of a text is there twice. */
  RunColumn(
      DataType type,
      IntList batches,
      byte[] low,
      byte[] high,
      BitSet nulls,
      ValueList values,
      boolean distinct) {
    this.type = type;
    this.batches = batches;
    this.low = low;
    this.high = high;
    this.nulls = nulls;
    this.values = values;
    ids = new long[distinct ? values.size() : 0];
    dictionary = ids.length > 0 ? Dictionary.of(values, ids) : null;
  }

  DataType type() {
    return type;
  }

  BitSet nulls() {
    return nulls;
  }

  /** Only of a text, and only if it has few values. */
  @Nullable Dictionary dictionary() {
    return dictionary;
  }

  /** What the numbers of a text are places in. */
  ValueList values() {
    return dictionary == null ? values : dictionary.values();
  }

  /** Each row's number, or place in {@link #values}. A NULL text has -1. */
  void unpackLow(long[] into) {
    unpack(low, ids, into);
  }

  void unpackHigh(long[] into) {
    unpack(high, new long[0], into);
  }

  /** Gives each row a number that ascends as its value does, as far as one long can. */
  void unpackOrder(long[] into, int rows) {
    if (type.kind() == DataType.Kind.TIMESTAMP) {
      unpackHigh(into);
    } else if (type.layout() == DataType.Layout.BYTES && dictionary == null) {
      long[] ranks = new long[values.size()];
      Dictionary.of(values, ranks);
      unpack(low, ranks, into);
    } else {
      unpackLow(into);
    }
    if (!nulls.isEmpty() && nulls.nextClearBit(0) < rows) {
      long any = into[nulls.nextClearBit(0)];
      nulls.stream().forEach(row -> into[row] = any);
      long min = Span.of(into, rows).min();
      nulls.stream().forEach(row -> into[row] = LongMath.saturatedSubtract(min, 1));
    }
  }

  /** Unless {@code renumbered} is empty, each number that is not negative is looked up there. */
  private void unpack(byte[] packed, long[] renumbered, long[] into) {
    ByteReader in = new ByteReader(packed);
    long[] batch = new long[RowBatch.CAPACITY];
    int start = 0;
    for (int i = 0; i < batches.size(); i++) {
      int count = batches.getInt(i);
      in.readPacked(batch, count);
      for (int row = 0; row < count && renumbered.length > 0; row++) {
        batch[row] = batch[row] < 0 ? -1 : renumbered[(int) batch[row]];
      }
      System.arraycopy(batch, 0, into, start, count);
      start += count;
    }
  }
}
