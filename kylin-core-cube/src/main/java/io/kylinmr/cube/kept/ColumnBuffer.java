package io.kylinmr.cube.kept;

import io.kylinmr.dict.Fingerprints;
import io.kylinmr.dict.ValueList;
import io.kylinmr.dict.ValueSet;
import io.kylinmr.dict.bytes.ByteWriter;
import io.kylinmr.metadata.type.ColumnVector;
import io.kylinmr.metadata.type.DataType;
import it.unimi.dsi.fastutil.ints.IntList;
import java.util.BitSet;
import org.jspecify.annotations.Nullable;

/** One column of the rows of a run, bit-packed in the order in which they came. */
final class ColumnBuffer {
  /** A reader holds the dictionary of every run, so texts with more values get none. */
  private static final int MOST_DICTIONARY_VALUES = 1 << 16;

  private static final int MOST_DICTIONARY_BYTES = 2 << 20;

  private final DataType type;
  private final long[] scratch;
  private final ByteWriter low = new ByteWriter();
  private final ByteWriter high = new ByteWriter();
  private final BitSet nulls = new BitSet();
  private int rows;

  /** Of text, the values. Each row's place among them is in {@link #low}. */
  private ValueList values;

  /** Null once there have been too many values, also in later runs. */
  private @Nullable ValueSet distinct;

  /** {@code scratch} has room for a batch. */
  ColumnBuffer(DataType type, long[] scratch) {
    this.type = type;
    this.scratch = scratch;
    distinct = new ValueSet(type);
    values = distinct.values();
  }

  void add(ColumnVector column, int count) {
    boolean hasNulls = column.hasNulls(count);
    for (int row = 0; hasNulls && row < count; row++) {
      if (column.nulls()[row]) {
        nulls.set(rows + row);
      }
    }
    if (type.layout() == DataType.Layout.BYTES) {
      addTexts(column, count);
    } else {
      pack(column.low(), hasNulls ? column.nulls() : null, count, low);
    }
    if (type.layout() == DataType.Layout.WIDE) {
      pack(column.high(), hasNulls ? column.nulls() : null, count, high);
    }
    rows += count;
  }

  private void addTexts(ColumnVector column, int count) {
    if (distinct != null) {
      Fingerprints.of(column, count, scratch);
      distinct.add(column, count, scratch, scratch);
      if (values.size() > MOST_DICTIONARY_VALUES || values.memoryBytes() > MOST_DICTIONARY_BYTES) {
        distinct = null;
      }
    } else {
      for (int row = 0; row < count; row++) {
        scratch[row] = column.nulls()[row] ? ValueSet.ABSENT : values.size();
        if (!column.nulls()[row]) {
          values.add(column, row);
        }
      }
    }
    low.writePacked(scratch, 0, count);
  }

  private void pack(long[] numbers, boolean @Nullable [] isNull, int count, ByteWriter out) {
    if (isNull == null) {
      out.writePacked(numbers, 0, count);
    } else {
      System.arraycopy(numbers, 0, scratch, 0, count);
      fillNulls(scratch, isNull, count);
      out.writePacked(scratch, 0, count);
    }
  }

  /** Gives each NULL the number before it, which takes the least room and widens no bounds. */
  static void fillNulls(long[] numbers, boolean[] isNull, int count) {
    int first = 0;
    while (first < count && isNull[first]) {
      first++;
    }
    long previous = first < count ? numbers[first] : 0;
    for (int row = 0; row < count; row++) {
      previous = isNull[row] ? previous : numbers[row];
      numbers[row] = previous;
    }
  }

  /** Twice what it holds, since its arrays grow by doubling, and are copied once to be read. */
  long memoryBytes() {
    return 2 * (textBytes() + low.size() + high.size()) + rows / Byte.SIZE;
  }

  long textBytes() {
    return values.memoryBytes();
  }

  /** Hands over the rows, which came in batches of these sizes, and starts again. */
  RunColumn drain(IntList batches) {
    RunColumn drained =
        new RunColumn(
            type,
            batches,
            low.drain(),
            high.drain(),
            (BitSet) nulls.clone(),
            values,
            distinct != null);
    nulls.clear();
    rows = 0;
    distinct = distinct == null ? null : new ValueSet(type);
    values = distinct == null ? new ValueList(type) : distinct.values();
    return drained;
  }
}
