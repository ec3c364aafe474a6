package io.kylinmr.cube.kept;

import io.kylinmr.cube.encoding.DistinctValues;
import io.kylinmr.dict.Fingerprints;
import io.kylinmr.dict.ValueList;
import io.kylinmr.dict.ValueSet;
import io.kylinmr.metadata.type.ColumnVector;
import io.kylinmr.metadata.type.DataType;
import it.unimi.dsi.fastutil.ints.IntArrayList;
import java.util.BitSet;
import org.jspecify.annotations.Nullable;

/** One column of the rows of a run, in the order in which they came. */
final class ColumnBuffer {
  /** A reader holds the dictionary of every run, so texts with more values get none. */
  private static final int MOST_DICTIONARY_VALUES = 1 << 16;

  private static final int MOST_DICTIONARY_BYTES = 2 << 20;

  private static final int UNKNOWN = ValueSet.ABSENT - 1;

  private final DataType type;
  private final long[] scratch;
  private final NumberBuffer low = new NumberBuffer();
  private final NumberBuffer high = new NumberBuffer();
  private final BitSet nulls = new BitSet();
  private int rows;

  /** The lengths of all the rows' texts, however often they repeat. */
  private long rowBytes;

  /** Of text, the values. {@link #low} has each row's place among them, or -1 for NULL. */
  private ValueList values;

  /** Null once there have been too many values, also in later runs. */
  private @Nullable ValueSet distinct;

  /** At each number that a key column's values have been given, plus one: the place of that. */
  private final IntArrayList placeOfNumber = new IntArrayList();

  /** {@code scratch} has room for a batch. */
  ColumnBuffer(DataType type, long[] scratch) {
    this.type = type;
    this.scratch = scratch;
    distinct = new ValueSet(type);
    values = distinct.values();
  }

  /** {@code numbered} has been given the same rows, if anything has. That saves hashing them. */
  void add(ColumnVector column, int count, @Nullable DistinctValues numbered) {
    boolean hasNulls = column.hasNulls(count);
    for (int row = 0; hasNulls && row < count; row++) {
      if (column.nulls()[row]) {
        nulls.set(rows + row);
      }
    }
    if (type.layout() == DataType.Layout.BYTES) {
      placeTexts(column, count, numbered);
      low.add(scratch, count);
      for (int row = 0; row < count; row++) {
        rowBytes += column.nulls()[row] ? 0 : column.length()[row];
      }
    } else {
      low.add(hasNulls ? filled(column.low(), column, count) : column.low(), count);
    }
    if (type.layout() == DataType.Layout.WIDE) {
      high.add(hasNulls ? filled(column.high(), column, count) : column.high(), count);
    }
    rows += count;
  }

  private void placeTexts(ColumnVector column, int count, @Nullable DistinctValues numbered) {
    if (distinct == null) {
      for (int row = 0; row < count; row++) {
        scratch[row] = column.nulls()[row] ? ValueSet.ABSENT : values.size();
        if (!column.nulls()[row]) {
          values.add(column, row);
        }
      }
      return;
    }
    if (numbered != null && numbered.startedAfresh()) {
      placeOfNumber.clear();
    }
    if (numbered != null && areKnown(numbered.numbers(), count)) {
      return;
    }
    Fingerprints.of(column, count, scratch);
    distinct.add(column, count, scratch, scratch);
    for (int row = 0; numbered != null && row < count; row++) {
      int at = (int) numbered.numbers()[row] + 1;
      while (placeOfNumber.size() <= Math.min(at, MOST_DICTIONARY_VALUES)) {
        placeOfNumber.add(UNKNOWN);
      }
      if (at < placeOfNumber.size()) {
        placeOfNumber.set(at, (int) scratch[row]);
      }
    }
    if (values.size() > MOST_DICTIONARY_VALUES || values.memoryBytes() > MOST_DICTIONARY_BYTES) {
      distinct = null;
    }
  }

  private boolean areKnown(long[] numbers, int count) {
    int[] places = placeOfNumber.elements();
    int known = placeOfNumber.size();
    for (int row = 0; row < count; row++) {
      int at = (int) numbers[row] + 1;
      if (at >= known || places[at] == UNKNOWN) {
        return false;
      }
      scratch[row] = places[at];
    }
    return true;
  }

  private long[] filled(long[] numbers, ColumnVector column, int count) {
    System.arraycopy(numbers, 0, scratch, 0, count);
    fillNulls(scratch, column.nulls(), count);
    return scratch;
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

  long memoryBytes() {
    return low.memoryBytes() + high.memoryBytes() + 2 * values.memoryBytes() + rows / Byte.SIZE;
  }

  /** What its texts take once they are decoded. Without a dictionary, each row has its own. */
  long textBytes() {
    return Math.max(values.memoryBytes(), distinct == null ? rowBytes : 0);
  }

  /** Hands over the rows, which hold until more are added, and starts again. */
  RunColumn drain() {
    RunColumn drained =
        new RunColumn(type, low, high, (BitSet) nulls.clone(), values, distinct != null);
    low.clear();
    high.clear();
    nulls.clear();
    placeOfNumber.clear();
    rows = 0;
    rowBytes = 0;
    distinct = distinct == null ? null : new ValueSet(type);
    values = distinct == null ? new ValueList(type) : distinct.values();
    return drained;
  }
}
