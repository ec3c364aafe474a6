package io.kylinmr.query.columnar;

import io.kylinmr.cube.cell.KeyLayout;
import io.kylinmr.cube.cell.KeySorter;
import io.kylinmr.query.columnar.Vector.Coded;
import it.unimi.dsi.fastutil.ints.IntArrayList;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.LongUnaryOperator;

/** Packs columns into the keys of the cubing kernel, with only the bits that their codes need. */
final class Keys {
  /** For each row: its key, and what the kernel takes to sort it. */
  static final int WORKING_BYTES = 40;

  private static final long WIDEST_SPAN = 1L << 62;

  /** How one column sorts. */
  record Order(int column, boolean descending, boolean nullsFirst) {
    static Order ascending(int column) {
      return new Order(column, false, true);
    }

    int compare(long left, long right) {
      if (left == Vector.NULL || right == Vector.NULL) {
        return left == right ? 0 : (left == Vector.NULL) == nullsFirst ? -1 : 1;
      }
      return descending ? Long.compare(right, left) : Long.compare(left, right);
    }
  }

  private final int rows;
  private final List<long[]> fields = new ArrayList<>();
  private final IntArrayList bits = new IntArrayList();

  Keys(int rows) {
    this.rows = rows;
  }

  /** The rows of a batch in order. Equal ones keep theirs. */
  static int[] sort(Batch batch, List<Order> orders, Run run) {
    return run.working(
        (long) batch.size() * (WORKING_BYTES + Long.BYTES * orders.size()),
        () -> {
          Keys keys = new Keys(batch.size());
          for (Order order : orders) {
            run.check();
            keys.add(Recoding.coded(batch.column(order.column()), run), order);
          }
          return KeySorter.order(keys.words(), run.budget()::countRow);
        });
  }

  void add(Coded column, Order order) {
    add(column.codes, order);
  }

  private void add(long[] codes, Order order) {
    long lessOne = Long.MAX_VALUE;
    long max = Vector.NULL;
    boolean hasNulls = false;
    for (long code : codes) {
      // Less one, NULL wraps round to the highest long and so loses to every value.
      lessOne = Math.min(lessOne, code - 1);
      max = Math.max(max, code);
      hasNulls |= code == Vector.NULL;
    }
    long min = lessOne + 1;
    long span = max - min;
    if (span < 0 || span >= WIDEST_SPAN) {
      add(half(codes, code -> code >> Integer.SIZE), order);
      add(half(codes, code -> code & 0xFFFFFFFFL), order);
      return;
    }
    long first = hasNulls && order.nullsFirst() ? 1 : 0;
    long ofNull = order.nullsFirst() ? 0 : span + 1;
    long sign = order.descending() ? -1 : 1;
    long origin = order.descending() ? max : min;
    long[] field = new long[rows];
    for (int row = 0; row < field.length; row++) {
      field[row] = codes[row] == Vector.NULL ? ofNull : first + sign * (codes[row] - origin);
    }
    fields.add(field);
    bits.add(Long.SIZE - Long.numberOfLeadingZeros(span + (hasNulls ? 1 : 0)));
  }

  private static long[] half(long[] codes, LongUnaryOperator part) {
    long[] half = new long[codes.length];
    Arrays.setAll(
        half, row -> codes[row] == Vector.NULL ? Vector.NULL : part.applyAsLong(codes[row]));
    return half;
  }

  long[][] words() {
    return fields.size() == 1
        ? new long[][] {fields.get(0)}
        : new KeyLayout(bits.toIntArray()).pack(fields, rows);
  }
}
