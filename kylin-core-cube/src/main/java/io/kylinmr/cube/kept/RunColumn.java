package io.kylinmr.cube.kept;

import com.google.common.math.LongMath;
import io.kylinmr.dict.Dictionary;
import io.kylinmr.dict.ValueList;
import io.kylinmr.metadata.type.DataType;
import io.kylinmr.metadata.type.RowBatch;
import java.util.BitSet;
import org.jspecify.annotations.Nullable;

/** One column of all the rows of a run, in the order in which they came. */
final class RunColumn {
  private final DataType type;
  private final NumberBuffer low;
  private final NumberBuffer high;
  private final BitSet nulls;
  private final ValueList values;

  /** The dictionary's id of each of the {@link #values}, if there is a dictionary. */
  private final long[] ids;

  private final @Nullable Dictionary dictionary;

  /** {@code distinct} says whether no value of a text is there twice. */
  RunColumn(
      DataType type,
      NumberBuffer low,
      NumberBuffer high,
      BitSet nulls,
      ValueList values,
      boolean distinct) {
    this.type = type;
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
  void gatherLow(int[] rows, int count, long[] into) {
    low.numbers().gather(rows, count, into);
    if (dictionary != null) {
      renumber(into, count, ids);
    }
  }

  void gatherHigh(int[] rows, int count, long[] into) {
    high.numbers().gather(rows, count, into);
  }

  private static void renumber(long[] places, int count, long[] numbers) {
    for (int row = 0; row < count; row++) {
      places[row] = places[row] < 0 ? -1 : numbers[(int) places[row]];
    }
  }

  /**
   * Shifts into each row's key a number that ascends as its value does, as far as one long can, and
   * returns the bits that this took. It drops the lowest where there would be more than {@code
   * mostBits}.
   */
  int appendTo(long[] keys, int mostBits) {
    boolean isText = type.layout() == DataType.Layout.BYTES;
    NumberBuffer numbers = type.kind() == DataType.Kind.TIMESTAMP ? high : low;
    long[] ranks = ids;
    Span span = numbers.span();
    if (isText) {
      ranks = dictionary == null ? new long[values.size()] : ids;
      span =
          new Span(0, (dictionary == null ? Dictionary.of(values, ranks) : dictionary).size() - 1L);
    }
    if (!nulls.isEmpty()) {
      span = new Span(LongMath.saturatedSubtract(span.min(), 1), span.max());
    }
    int taken = Math.min(span.bits(), mostBits);
    long[] piece = new long[RowBatch.CAPACITY];
    for (int start = 0; start < keys.length; start += piece.length) {
      int count = Math.min(piece.length, keys.length - start);
      numbers.numbers().copyTo(start, count, piece);
      if (isText) {
        renumber(piece, count, ranks);
      }
      for (int row = 0; row < count && !nulls.isEmpty(); row++) {
        piece[row] = nulls.get(start + row) ? span.min() : piece[row];
      }
      shiftIn(piece, count, span, taken, keys, start);
    }
    return taken;
  }

  private static void shiftIn(long[] piece, int count, Span span, int bits, long[] keys, int at) {
    long min = span.min();
    int dropped = span.bits() - bits;
    for (int row = 0; row < count; row++) {
      keys[at + row] = (keys[at + row] << bits) | ((piece[row] - min) >>> dropped);
    }
  }
}
