package io.kylinmr.dict;

import io.kylinmr.metadata.type.ColumnVector;
import io.kylinmr.metadata.type.DataType;
import io.kylinmr.metadata.type.RowBatch;
import it.unimi.dsi.fastutil.longs.LongArrays;
import java.util.List;
import java.util.stream.Stream;

/** Distinct values, numbered in the order they came. NULLs are ignored. Lookups change nothing. */
public final class ValueSet {
  /** The number of a NULL, or of a value that is not in the set. */
  public static final int ABSENT = -1;

  private static final int MIN_SIZE_TO_PREFETCH = 1 << 15;

  private final ValueList values;
  private long[] fingerprints = new long[8];

  /** Open addressing; a slot holds a value's number plus one. */
  private int[] slots = new int[64];

  private int count;

  /** Only so that the compiler keeps the reads of {@link #prefetch}. */
  @SuppressWarnings("unused")
  private long fetched;

  public ValueSet(DataType type) {
    this(new ValueList(type));
  }

  private ValueSet(ValueList values) {
    this.values = values;
  }

  /** A set that shares {@code distinct}, and numbers its values as they stand. */
  static ValueSet over(ValueList distinct) {
    ValueSet set = new ValueSet(distinct);
    set.addAll(distinct);
    return set;
  }

  public ValueList values() {
    return values;
  }

  public long memoryBytes() {
    return values.memoryBytes()
        + (long) Long.BYTES * fingerprints.length
        + (long) Integer.BYTES * slots.length;
  }

  /**
   * Adds rows whose {@link Fingerprints} are {@code prints}, and fills {@code numbers}, which may
   * be the same array, with each row's number.
   */
  public void add(ColumnVector column, int rows, long[] prints, long[] numbers) {
    prefetch(prints, rows);
    boolean[] nulls = column.nulls();
    for (int row = 0; row < rows; row++) {
      int number = ABSENT;
      if (!nulls[row]) {
        int slot = slotOf(column, row, prints[row]);
        number = slots[slot] - 1;
        if (number == ABSENT) {
          number = count;
          insert(slot, column, row, prints[row]);
        }
      }
      numbers[row] = number;
    }
  }

  public void addAll(ValueList more) {
    ColumnVector column = new ColumnVector(more.type(), RowBatch.CAPACITY);
    long[] prints = new long[RowBatch.CAPACITY];
    for (int start = 0; start < more.size(); start += RowBatch.CAPACITY) {
      int rows = Math.min(RowBatch.CAPACITY, more.size() - start);
      for (int row = 0; row < rows; row++) {
        more.copyTo(start + row, column, row);
      }
      Fingerprints.of(column, rows, prints);
      add(column, rows, prints, prints);
    }
  }

  /** Partitions the values by a hash, so that a value has the same part in every set. */
  public List<ValueList> split(int parts) {
    if (parts == 1) {
      return List.of(values);
    }
    List<ValueList> lists =
        Stream.generate(() -> new ValueList(values.type())).limit(parts).toList();
    for (int number = 0; number < count; number++) {
      // The high half, because the low one picks the slots of the set that will take the part.
      long hash = Fingerprints.mix(fingerprints[number]) >>> Integer.SIZE;
      lists.get((int) ((hash * parts) >>> Integer.SIZE)).addFrom(values, number);
    }
    return lists;
  }

  /** Fills {@code numbers} with each row's number, or {@link #ABSENT}. */
  void find(ColumnVector column, int rows, long[] numbers) {
    Fingerprints.of(column, rows, numbers);
    prefetch(numbers, rows);
    boolean[] nulls = column.nulls();
    for (int row = 0; row < rows; row++) {
      numbers[row] = nulls[row] ? ABSENT : slots[slotOf(column, row, numbers[row])] - 1;
    }
  }

  /** Prefetches what the probes will read. In these plain loops the cache misses overlap. */
  private void prefetch(long[] prints, int rows) {
    if (count < MIN_SIZE_TO_PREFETCH) {
      return;
    }
    int mask = slots.length - 1;
    int[] numbers = new int[rows];
    for (int row = 0; row < rows; row++) {
      numbers[row] = Math.max(0, slots[home(prints[row]) & mask] - 1);
    }
    long read = 0;
    for (int number : numbers) {
      read += fingerprints[number];
    }
    if (values.type().layout() != DataType.Layout.LONG) {
      for (int number : numbers) {
        read += values.firstByte(number);
      }
    }
    fetched = read;
  }

  private int slotOf(ColumnVector column, int row, long print) {
    int mask = slots.length - 1;
    for (int slot = home(print) & mask; ; slot = (slot + 1) & mask) {
      int number = slots[slot] - 1;
      if (number == ABSENT
          || (fingerprints[number] == print
              && (Fingerprints.isExact(print) || values.matches(number, column, row)))) {
        return slot;
      }
    }
  }

  private static int home(long print) {
    return (int) Fingerprints.mix(print);
  }

  private void insert(int slot, ColumnVector column, int row, long print) {
    if (count == values.size()) { // A shared list has the value already.
      values.add(column, row);
    }
    fingerprints = LongArrays.grow(fingerprints, count + 1);
    fingerprints[count] = print;
    slots[slot] = ++count;
    // Small sets stay sparse: a mispredicted probe costs more than the memory does.
    if (count > slots.length / (slots.length < 1 << 14 ? 16 : 2)) {
      rehash();
    }
  }

  private void rehash() {
    slots = new int[slots.length * 2];
    int mask = slots.length - 1;
    for (int number = 0; number < count; number++) {
      int slot = home(fingerprints[number]) & mask;
      while (slots[slot] != 0) {
        slot = (slot + 1) & mask;
      }
      slots[slot] = number + 1;
    }
  }
}
