package io.kylinmr.cube.encoding;

import io.kylinmr.cube.definition.KeyColumn;
import io.kylinmr.dict.ValueList;
import io.kylinmr.metadata.error.InvalidInputException;

/** The memory that one segment's dictionaries may take together in this process. */
public final class DictionaryBudget {
  /** The bytes of a value's offset, its fingerprint and its hash slots. */
  private static final int INDEX_BYTES_PER_VALUE = 26;

  private static final long IDLE_SERVER_BYTES = 128 << 20;

  private final long limit;
  private long taken;

  public DictionaryBudget(long limit) {
    this.limit = limit;
  }

  /** Making or reading a dictionary takes up to three times its size, beside all else that runs. */
  public static DictionaryBudget inServer() {
    return new DictionaryBudget(
        Math.max(0, Runtime.getRuntime().maxMemory() - IDLE_SERVER_BYTES) / 6);
  }

  /** For a task that has its process to itself. */
  public static DictionaryBudget inTask() {
    return new DictionaryBudget(Runtime.getRuntime().maxMemory() / 3);
  }

  /** Fails unless there is room for these values of a column. */
  void check(KeyColumn key, ValueList values) {
    if (taken + bytesOf(values) > limit) {
      throw new InvalidInputException(
          "Column %s has too many distinct values: the segment's dictionaries would take more than %d MB, the limit with a heap of %d MB. Give it the encoding fixed_length:N or integer:N, count it approximately, build or merge a shorter range, or give Java a larger heap."
              .formatted(key.column(), limit >> 20, Runtime.getRuntime().maxMemory() >> 20));
    }
  }

  /** Checks that the values fit, and charges them to the budget. */
  ValueList take(KeyColumn key, ValueList values) {
    check(key, values);
    taken += bytesOf(values);
    return values;
  }

  private static long bytesOf(ValueList values) {
    return values.memoryBytes() + (long) INDEX_BYTES_PER_VALUE * values.size();
  }
}
