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

  /**
   * Open addressing. A slot holds a value's number plus one, and in the bits to spare those of its
   * hash, so that a probe need not look at other values.
   */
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
    set.count = distinct.size();
    set.fingerprints = new long[set.count];
    forEachBatch(
        distinct,
        (column, start, rows, prints) ->
            System.arraycopy(prints, 0, set.fingerprints, start, rows));
    set.rehash();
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
        number = numberIn(slot);
        if (number == ABSENT) {
          number = count;
          insert(slot, column, row, prints[row]);
        }
      }
      numbers[row] = number;
    }
  }

  public void addAll(ValueList more) {
    forEachBatch(more, (column, start, rows, prints) -> add(column, rows, prints, prints));
  }

  @FunctionalInterface
  private interface Batches {
    void accept(ColumnVector column, int start, int rows, long[] prints);
  }

  private static void forEachBatch(ValueList more, Batches batches) {
    ColumnVector column = new ColumnVector(more.type(), RowBatch.CAPACITY);
    long[] prints = new long[RowBatch.CAPACITY];
    for (int start = 0; start < more.size(); start += RowBatch.CAPACITY) {
      int rows = Math.min(RowBatch.CAPACITY, more.size() - start);
      for (int row = 0; row < rows; row++) {
        more.copyTo(start + row, column, row);
      }
      Fingerprints.of(column, rows, prints);
      batches.accept(column, start, rows, prints);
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
      numbers[row] = nulls[row] ? ABSENT : numberIn(slotOf(column, row, numbers[row]));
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
      int hash = home(prints[row]);
      int held = slots[hash & mask];
      numbers[row] = ((held ^ hash) & ~mask) == 0 ? Math.max(0, (held & mask) - 1) : 0;
    }
    long read = 0;
    for (int row = 0; row < rows; row++) {
      read +=
          Fingerprints.isExact(prints[row])
              ? fingerprints[numbers[row]]
              : values.firstByte(numbers[row]);
    }
    fetched = read;
  }

  private int slotOf(ColumnVector column, int row, long print) {
    int mask = slots.length - 1;
    int hash = home(print);
    for (int slot = hash & mask; ; slot = (slot + 1) & mask) {
      int number = numberIn(slot);
      if (number == ABSENT
          || (((slots[slot] ^ hash) & ~mask) == 0
              && (Fingerprints.isExact(print)
                  ? fingerprints[number] == print
                  : values.matches(number, column, row)))) {
        return slot;
      }
    }
  }

  private int numberIn(int slot) {
    return (slots[slot] & (slots.length - 1)) - 1;
  }

  private static int home(long print) {
    return (int) Fingerprints.mix(print);
  }

  private void insert(int slot, ColumnVector column, int row, long print) {
    values.add(column, row);
    fingerprints = LongArrays.grow(fingerprints, count + 1);
    fingerprints[count] = print;
    slots[slot] = (home(print) & -slots.length) | ++count;
    if (isTooFull(slots.length)) {
      rehash();
    }
  }

  /** Small sets stay sparse: a mispredicted probe costs more than the memory does. */
  private boolean isTooFull(int slotCount) {
    return count > slotCount / (slotCount < 1 << 14 ? 16 : 2);
  }

  private void rehash() {
    int slotCount = slots.length;
    while (isTooFull(slotCount)) {
      slotCount *= 2;
    }
    slots = new int[slotCount];
    int mask = slotCount - 1;
    for (int number = 0; number < count; number++) {
      int hash = home(fingerprints[number]);
      int slot = hash & mask;
      while (slots[slot] != 0) {
        slot = (slot + 1) & mask;
      }
      slots[slot] = (hash & ~mask) | (number + 1);
    }
  }
}
