package io.kylinmr.query.columnar;

import io.kylinmr.dict.Dictionaries;
import io.kylinmr.dict.Dictionary;
import io.kylinmr.query.runtime.QueryBudget;

/** What the codes of a vector stand for. Only the codes of equal codings can be compared. */
sealed interface Coding permits NumberCoding, Coding.Texts, Coding.Listed {
  Object decode(long code);

  /** The share of what it holds that counts for so many rows. */
  long memoryBytes(int rows);

  /** All that it keeps in memory, however few rows use it. */
  long pinnedBytes();

  /**
   * Ids of a dictionary whose order is that of Java's strings.
   *
   * @param bytes 0 if the dictionary is a segment's, and so not the query's to count
   */
  record Texts(Dictionary dictionary, long bytes) implements Coding {
    static Texts owning(Dictionary dictionary) {
      return new Texts(dictionary, dictionary.memoryBytes());
    }

    @Override
    public Object decode(long code) {
      return Dictionaries.valueOf(dictionary, (int) code);
    }

    @Override
    public long memoryBytes(int rows) {
      return bytes * rows / Math.max(1, Math.max(rows, dictionary.size()));
    }

    @Override
    public long pinnedBytes() {
      return dictionary.memoryBytes();
    }
  }

  /** Places in an ascending list of distinct values. */
  final class Listed implements Coding {
    private final Object[] values;
    private final long bytes;

    Listed(Object[] values) {
      this.values = values;
      bytes = QueryBudget.sizeOf(values);
    }

    @Override
    public Object decode(long code) {
      return values[(int) code];
    }

    @Override
    public long memoryBytes(int rows) {
      return bytes * rows / Math.max(1, Math.max(rows, values.length));
    }

    @Override
    public long pinnedBytes() {
      return bytes;
    }
  }
}
