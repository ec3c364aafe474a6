package io.kylinmr.query.columnar;

import it.unimi.dsi.fastutil.ints.IntComparator;
import it.unimi.dsi.fastutil.ints.IntHeaps;
import java.util.Arrays;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.stream.IntStream;

/**
 * ORDER BY. Rows that tie keep their order.
 *
 * @param wanted how many of the first rows will be read; the others are dropped as they come
 */
record Sorting(Operator input, List<Keys.Order> orders, long wanted) implements Operator {
  /** A heap beats sorting while no more than one row in this many is wanted. */
  private static final int ROWS_PER_WANTED = 8;

  @Override
  public Iterator<Task<Batch>> open(Run run) {
    HeldRows held = new HeldRows(run);
    for (Iterator<Batch> batches = run.batches(input.then(this::leaders)); batches.hasNext(); ) {
      held.add(batches.next());
      if (held.bytes() > run.batchBytes() && isWorthAHeap(held.rows())) {
        held.replace(all -> leaders(all, run));
      }
    }
    if (held.rows() == 0) {
      return Collections.emptyIterator();
    }
    Batch all = held.replace(rows -> leaders(rows, run));
    int[] order = Keys.sort(all, orders, run);
    return run.releasing(
        held.bytes(),
        run.split(
            (int) Math.min(wanted, order.length),
            (from, to) -> all.select(Arrays.copyOfRange(order, from, to))));
  }

  private boolean isWorthAHeap(long rows) {
    return wanted <= rows / ROWS_PER_WANTED;
  }

  /** Some of the rows, as they stand, among which are all that are wanted. */
  private Batch leaders(Batch batch, Run run) {
    if (!isWorthAHeap(batch.size())) {
      return batch;
    }
    long[][] codes =
        orders.stream()
            .map(order -> Recoding.coded(batch.column(order.column()), run).codes)
            .toArray(long[][]::new);
    IntComparator lastFirst = (left, right) -> -compare(codes, left, right);
    int[] rows = IntStream.range(0, (int) wanted).toArray();
    IntHeaps.makeHeap(rows, rows.length, lastFirst);
    Keys.Order first = orders.get(0);
    long bar = codes[0][rows[0]];
    for (int row = rows.length; row < batch.size(); row++) {
      if (first.compare(codes[0][row], bar) <= 0 && compare(codes, row, rows[0]) < 0) {
        run.budget().countRow();
        rows[0] = row;
        IntHeaps.downHeap(rows, rows.length, 0, lastFirst);
        bar = codes[0][rows[0]];
      }
    }
    Arrays.sort(rows);
    return batch.select(rows);
  }

  private int compare(long[][] codes, int left, int right) {
    for (int key = 0; key < codes.length; key++) {
      if (codes[key][left] != codes[key][right]) {
        return orders.get(key).compare(codes[key][left], codes[key][right]);
      }
    }
    return Integer.compare(left, right);
  }
}
