package io.kylinmr.query.runtime;

import com.google.common.collect.AbstractIterator;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import org.apache.calcite.linq4j.function.Function1;
import org.apache.calcite.linq4j.function.Function2;
import org.apache.calcite.linq4j.function.Predicate2;
import org.jspecify.annotations.Nullable;

/**
 * An inner or outer join that holds its right side and streams its left. Calcite's own take
 * quadratic time for a full join, and without a key run the right side again for each left row.
 */
final class HashJoin extends AbstractIterator<@Nullable Object> {
  private static final int NONE = -1;

  /**
   * One side of a join.
   *
   * @param key gives null for a row that can match no other
   * @param preserved whether its rows that match none are returned too
   */
  record Side(
      Iterator<@Nullable Object> rows,
      Function1<@Nullable Object, @Nullable Object> key,
      boolean preserved) {}

  private final Side left;
  private final Side right;
  private final @Nullable Predicate2<@Nullable Object, @Nullable Object> condition;
  private final Function2<@Nullable Object, @Nullable Object, @Nullable Object> result;
  private final Meter meter;
  private final HeldRows held;
  private final List<@Nullable Object> built = new ArrayList<>();
  private final Map<Object, Integer> firstWithKey = new HashMap<>();
  private final BitSet matched = new BitSet();
  private int[] nextWithKey = {};
  private @Nullable Object row;
  private boolean rowIsOwed;
  private int candidate = NONE;
  private int leftOver;

  HashJoin(
      Side left,
      Side right,
      @Nullable Predicate2<@Nullable Object, @Nullable Object> condition,
      Function2<@Nullable Object, @Nullable Object, @Nullable Object> result,
      Meter meter,
      HeldRows held) {
    this.left = left;
    this.right = right;
    this.condition = condition;
    this.result = result;
    this.meter = meter;
    this.held = held;
  }

  /** Reads the right side, unless it has been read. */
  HashJoin build() {
    if (right.rows().hasNext()) {
      right
          .rows()
          .forEachRemaining(
              other -> {
                held.add(other);
                built.add(other);
              });
      nextWithKey = new int[built.size()];
      for (int at = built.size() - 1; at >= 0; at--) {
        meter.check();
        Object key = right.key().apply(built.get(at));
        Integer next = key == null ? null : firstWithKey.put(key, at);
        nextWithKey[at] = next == null ? NONE : next;
        held.addBytes(next == null ? HeldRows.ENTRY_BYTES : 0);
      }
    }
    return this;
  }

  @Override
  protected @Nullable Object computeNext() {
    while (true) {
      while (candidate != NONE) {
        meter.nextRow();
        int at = candidate;
        candidate = nextWithKey[at];
        if (condition == null || condition.apply(row, built.get(at))) {
          rowIsOwed = false;
          matched.set(at);
          return result.apply(row, built.get(at));
        }
      }
      if (rowIsOwed) {
        rowIsOwed = false;
        return result.apply(row, null);
      } else if (!left.rows().hasNext()) {
        return nextLeftOver();
      }
      row = left.rows().next();
      build();
      Object key = left.key().apply(row);
      candidate = key == null ? NONE : firstWithKey.getOrDefault(key, NONE);
      rowIsOwed = left.preserved();
    }
  }

  private @Nullable Object nextLeftOver() {
    if (!right.preserved()) {
      return endOfData();
    }
    build();
    leftOver = matched.nextClearBit(leftOver);
    return leftOver < built.size() ? result.apply(null, built.get(leftOver++)) : endOfData();
  }
}
