package io.kylinmr.cube.kept;

import io.kylinmr.dict.Dictionary;
import io.kylinmr.dict.Fingerprints;
import io.kylinmr.dict.ValueList;
import io.kylinmr.dict.bytes.ByteWriter;
import io.kylinmr.metadata.type.ColumnVector;
import io.kylinmr.metadata.type.DataType;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** Makes the chunks, the filters and the index of one column of a run. */
final class ColumnEncoder {
  /** A longer text is cut for the index. */
  private static final int LONGEST_BOUND = 64;

  /** Integers get a filter where there are so many between their bounds for each row. */
  private static final long LEAST_SPARSENESS = 32;

  /** Texts that are longer than this on average are taken for prose, which nobody looks up. */
  private static final int LONGEST_FILTERED = 64;

  private final RunColumn column;
  private final DataType type;
  private final boolean mayFilter;
  private final long[] low;
  private final long[] high;
  private final boolean[] nulls;
  private final ColumnVector bound;

  private final List<byte[]> chunks = new ArrayList<>();
  private final ByteWriter chunk = new ByteWriter();
  private final ByteWriter filters = new ByteWriter();
  private final ByteWriter index = new ByteWriter();
  private final ValueList bounds;
  private ValueFilter filter = ValueFilter.NONE;

  ColumnEncoder(RunColumn column, int groupRows, boolean mayFilter) {
    this.column = column;
    this.mayFilter = mayFilter;
    type = column.type();
    low = new long[groupRows];
    high = new long[type.layout() == DataType.Layout.WIDE ? groupRows : 0];
    nulls = new boolean[groupRows];
    bound = new ColumnVector(type, 1);
    bounds = new ValueList(type);
    Dictionary dictionary = column.dictionary();
    index.writeFlag(dictionary != null);
    if (dictionary != null) {
      Compression.write(dictionary.values(), index);
    }
  }

  /** Adds a group of the first {@code count} of these rows. */
  void addGroup(int[] rows, int count) {
    column.gatherLow(rows, count, low);
    int nullCount = column.nulls().isEmpty() ? 0 : findNulls(rows, count);
    chunk.writeFlag(nullCount > 0);
    if (nullCount > 0) {
      long[] flags = new long[count];
      Arrays.setAll(flags, row -> nulls[row] ? 1 : 0);
      NumberCodec.write(flags, count, Span.of(flags, count), chunk);
    }
    filter = ValueFilter.NONE;
    boolean hasValues = nullCount < count;
    long decodedBytes;
    if (type.layout() == DataType.Layout.BYTES && column.dictionary() == null) {
      decodedBytes = writeTexts(count, hasValues);
    } else {
      if (high.length > 0) {
        column.gatherHigh(rows, count, high);
      }
      if (nullCount > 0) {
        ColumnBuffer.fillNulls(low, nulls, count);
        ColumnBuffer.fillNulls(high, nulls, Math.min(count, high.length));
      }
      decodedBytes = high.length > 0 ? writeWide(count, hasValues) : writeLongs(count, hasValues);
    }
    filter.write(filters);
    index.writeFlag(nullCount > 0);
    index.writeVarint(chunk.size());
    index.writeVarint(filter.memoryBytes());
    index.writeVarint(decodedBytes + (nullCount > 0 ? count : 0));
    index.writeFlag(hasValues);
    chunks.add(chunk.drain());
  }

  private int findNulls(int[] rows, int count) {
    int found = 0;
    for (int row = 0; row < count; row++) {
      nulls[row] = column.nulls().get(rows[row]);
      found += nulls[row] ? 1 : 0;
    }
    return found;
  }

  /** This and its like return the size of the decoded chunk. */
  private long writeLongs(int count, boolean hasValues) {
    Span span = Span.of(low, count);
    if (hasValues && column.dictionary() != null) {
      addTextBounds(column.values(), (int) span.min(), (int) span.max());
    } else if (hasValues) {
      addBound(0, span.min());
      addBound(0, span.max());
    }
    if (mayFilter && type.isInteger() && span.bits() > Span.bitsOf(LEAST_SPARSENESS * count - 1L)) {
      filter = ValueFilter.of(low, count);
    }
    if (type.isFloatingPoint()) {
      NumberCodec.writeDoubles(low, count, chunk);
    } else {
      NumberCodec.write(low, count, span, chunk);
    }
    return (long) count * Numbers.bytesFor(span.bits());
  }

  private long writeWide(int count, boolean hasValues) {
    int min = 0;
    int max = 0;
    for (int row = 1; row < count; row++) {
      min = isBelow(row, min) ? row : min;
      max = isBelow(max, row) ? row : max;
    }
    if (hasValues) {
      addBound(high[min], low[min]);
      addBound(high[max], low[max]);
    }
    long decodedBytes = 0;
    for (long[] half : List.of(low, high)) {
      Span span = Span.of(half, count);
      NumberCodec.write(half, count, span, chunk);
      decodedBytes += (long) count * Numbers.bytesFor(span.bits());
    }
    return decodedBytes;
  }

  private boolean isBelow(int row, int other) {
    return high[row] == high[other]
        ? Long.compareUnsigned(low[row], low[other]) < 0
        : high[row] < high[other];
  }

  private void addBound(long highHalf, long lowHalf) {
    Arrays.fill(bound.high(), highHalf);
    bound.low()[0] = lowHalf;
    bounds.add(bound, 0);
  }

  private long writeTexts(int count, boolean hasValues) {
    int[] places = new int[count];
    Arrays.setAll(places, row -> (int) low[row]);
    ValueList texts = column.values().select(places);
    Compression.write(texts, chunk);
    int min = -1;
    int max = -1;
    for (int row = 0; row < count; row++) {
      if (places[row] >= 0) {
        min = min < 0 || texts.compare(row, texts, min) < 0 ? row : min;
        max = max < 0 || texts.compare(row, texts, max) > 0 ? row : max;
      }
    }
    if (hasValues) {
      addTextBounds(texts, min, max);
    }
    if (mayFilter && hasValues && texts.memoryBytes() <= (long) LONGEST_FILTERED * count) {
      ColumnVector vector = new ColumnVector(type, count);
      for (int row = 0; row < count; row++) {
        texts.copyTo(row, vector, row);
      }
      Fingerprints.of(vector, count, low);
      filter = ValueFilter.of(low, count);
    }
    return texts.memoryBytes() + (long) Character.BYTES * count;
  }

  private void addTextBounds(ValueList texts, int min, int max) {
    texts.copyTo(min, bound, 0);
    bound.length()[0] = Math.min(LONGEST_BOUND, bound.length()[0]);
    bounds.add(bound, 0);
    texts.copyTo(max, bound, 0);
    int start = bound.start()[0];
    int kept = LONGEST_BOUND;
    // The first byte that is cut off must be below the one that takes its place.
    while (kept < bound.length()[0] && bound.bytes()[0][start + kept] == (byte) 0xFF) {
      kept++;
    }
    if (kept < bound.length()[0]) {
      bound.bytes()[0] = Arrays.copyOfRange(bound.bytes()[0], start, start + kept + 1);
      bound.bytes()[0][kept] = (byte) 0xFF;
      bound.start()[0] = 0;
      bound.length()[0] = kept + 1;
    }
    bounds.add(bound, 0);
  }

  /** The contents of the column's blocks, in the order of their slots. */
  List<byte[]> finish() {
    bounds.write(index);
    chunks.addAll(0, List.of(index.drain(), filters.drain()));
    return chunks;
  }
}
