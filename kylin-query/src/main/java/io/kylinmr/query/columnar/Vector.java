package io.kylinmr.query.columnar;

import io.kylinmr.query.runtime.QueryBudget;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** One column of a {@link Batch}. It never changes, and may share its array. */
public sealed interface Vector {
  /** The code of NULL, which is also the one that measures use. */
  long NULL = Long.MIN_VALUE;

  int size();

  /** In Calcite's form. */
  @Nullable Object get(int row);

  /** These rows, in this order. A negative one gives NULL. */
  Vector select(int[] rows);

  Vector slice(int from, int to);

  long memoryBytes();

  /** Values as codes, which are equal and ordered just as the values are. */
  final class Coded implements Vector {
    final long[] codes;
    final Coding coding;

    Coded(long[] codes, Coding coding) {
      this.codes = codes;
      this.coding = coding;
    }

    @Override
    public int size() {
      return codes.length;
    }

    @Override
    public @Nullable Object get(int row) {
      return codes[row] == NULL ? null : coding.decode(codes[row]);
    }

    @Override
    public Coded select(int[] rows) {
      long[] selected = new long[rows.length];
      for (int i = 0; i < rows.length; i++) {
        selected[i] = rows[i] < 0 ? NULL : codes[rows[i]];
      }
      return new Coded(selected, coding);
    }

    @Override
    public Coded slice(int from, int to) {
      return new Coded(Arrays.copyOfRange(codes, from, to), coding);
    }

    @Override
    public long memoryBytes() {
      return (long) Long.BYTES * codes.length + coding.memoryBytes(codes.length);
    }
  }

  /** Values that have no codes yet, or can have none: made texts, wide decimals and states. */
  final class Boxed implements Vector {
    final @Nullable Object[] values;

    Boxed(@Nullable Object[] values) {
      this.values = values;
    }

    @Override
    public int size() {
      return values.length;
    }

    @Override
    public @Nullable Object get(int row) {
      return values[row];
    }

    @Override
    public Boxed select(int[] rows) {
      @Nullable Object[] selected = new Object[rows.length];
      Arrays.setAll(selected, i -> rows[i] < 0 ? null : values[rows[i]]);
      return new Boxed(selected);
    }

    @Override
    public Boxed slice(int from, int to) {
      return new Boxed(Arrays.copyOfRange(values, from, to));
    }

    @Override
    public long memoryBytes() {
      return QueryBudget.sizeOf(values);
    }
  }
}
