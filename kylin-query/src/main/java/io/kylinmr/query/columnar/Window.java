package io.kylinmr.query.columnar;

import java.util.ArrayList;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;

/**
 * The functions of one PARTITION BY and ORDER BY. It sorts the rows, and adds a column for each.
 *
 * @param orders the partition's {@code partitionKeys} columns, then the window's order
 */
record Window(Operator input, List<Keys.Order> orders, int partitionKeys, List<Call> calls)
    implements Operator {
  /** One function. It is given the rows in order, and their partitions and peers. */
  interface Call {
    Vector apply(Batch rows, Groups partitions, Groups peers, Run run);
  }

  /** The functions that only count rows, from the start of the partition. */
  enum Ranking implements Call {
    ROW_NUMBER,
    RANK,
    DENSE_RANK,
    /** COUNT(*) in the default frame. */
    ROWS_TO_LAST_PEER;

    @Override
    public Vector apply(Batch rows, Groups partitions, Groups peers, Run run) {
      long[] numbers = new long[rows.size()];
      int[] lastPeers = this == ROWS_TO_LAST_PEER ? peers.members() : new int[0];
      int first = 0;
      int firstPeer = 0;
      for (int row = 0; row < numbers.length; row++) {
        first = partitions.ofRow[row] == partitions.ofRow[first] ? first : row;
        firstPeer = peers.ofRow[row] == peers.ofRow[firstPeer] ? firstPeer : row;
        numbers[row] =
            1L
                + switch (this) {
                  case ROW_NUMBER -> row - first;
                  case RANK -> firstPeer - first;
                  case DENSE_RANK -> peers.ofRow[row] - peers.ofRow[first];
                  case ROWS_TO_LAST_PEER -> lastPeers[peers.ofRow[row]] - first;
                };
      }
      return new Vector.Coded(numbers, NumberCoding.BIGINT);
    }
  }

  /** An aggregate whose frame is the whole partition. */
  static Call overPartition(Total total, Expression argument) {
    return (rows, partitions, peers, run) ->
        partitions.spread(total.of(argument.evaluate(rows, run), partitions, run));
  }

  @Override
  public Iterator<Task<Batch>> open(Run run) {
    HeldRows held = HeldRows.of(input, run);
    if (held.rows() == 0) {
      return Collections.emptyIterator();
    }
    Batch all = held.replace(rows -> withCalls(rows.select(Keys.sort(rows, orders, run)), run));
    return run.releasing(held.bytes(), run.split(all.size(), all::slice));
  }

  private Batch withCalls(Batch sorted, Run run) {
    Groups partitions = neighbours(sorted, orders.subList(0, partitionKeys), run);
    Groups peers = neighbours(sorted, orders, run);
    List<Vector> results = new ArrayList<>();
    for (Call call : calls) {
      run.check();
      results.add(call.apply(sorted, partitions, peers, run));
    }
    return sorted.with(results);
  }

  /** The stretches of rows that are equal in some columns. */
  private static Groups neighbours(Batch sorted, List<Keys.Order> columns, Run run) {
    int[] groups = new int[sorted.size()];
    for (Keys.Order order : columns) {
      run.check();
      long[] codes = Recoding.coded(sorted.column(order.column()), run).codes;
      for (int row = 1; row < codes.length; row++) {
        groups[row] |= codes[row] == codes[row - 1] ? 0 : 1;
      }
    }
    for (int row = 1; row < groups.length; row++) {
      groups[row] += groups[row - 1];
    }
    return new Groups(groups, groups[groups.length - 1] + 1);
  }
}
