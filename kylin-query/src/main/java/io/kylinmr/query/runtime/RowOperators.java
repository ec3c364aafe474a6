package io.kylinmr.query.runtime;

import com.google.common.collect.AbstractIterator;
import com.google.common.collect.HashMultiset;
import com.google.common.collect.Iterators;
import com.google.common.collect.Multiset;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.apache.calcite.linq4j.AbstractEnumerable;
import org.apache.calcite.linq4j.Enumerable;
import org.apache.calcite.linq4j.Enumerator;
import org.apache.calcite.linq4j.JoinType;
import org.apache.calcite.linq4j.Linq4j;
import org.apache.calcite.linq4j.function.Function0;
import org.apache.calcite.linq4j.function.Function1;
import org.apache.calcite.linq4j.function.Function2;
import org.apache.calcite.linq4j.function.Predicate2;
import org.apache.calcite.runtime.SortedMultiMap;
import org.jspecify.annotations.NullUnmarked;

/**
 * The operators that hold rows, for one run of a plan. {@link MeteredCode} has generated code call
 * these in place of Calcite's, which have the same names but neither count memory nor stop.
 *
 * <p>A row is an array, or the bare value of its one column, which may be null.
 */
@NullUnmarked
public final class RowOperators {
  private static final int FEWEST_SORTED_AT_ONCE = 1024;

  private record Keyed(Object key, Object row) {}

  private final Meter meter;

  /** For the collections that a window's code fills. */
  private final IdentityHashMap<Object, HeldRows> collections = new IdentityHashMap<>();

  public RowOperators(Object meter) {
    this.meter = (Meter) meter;
  }

  public void nextRow() {
    meter.nextRow();
  }

  public Enumerable<Object> hashJoin(
      Enumerable<Object> left,
      Enumerable<Object> right,
      Function1<Object, Object> leftKey,
      Function1<Object, Object> rightKey,
      Function2<Object, Object, Object> result,
      boolean keepsRight,
      boolean keepsLeft,
      Predicate2<Object, Object> condition) {
    return holding(
        held ->
            new HashJoin(
                    new HashJoin.Side(rowsOf(left), leftKey, keepsLeft),
                    new HashJoin.Side(rowsOf(right), rightKey, keepsRight),
                    condition,
                    result,
                    meter,
                    held)
                .build());
  }

  /** The right side is read only if it is needed, since it may be a subquery that would fail. */
  public Enumerable<Object> nestedLoopJoin(
      Enumerable<Object> left,
      Enumerable<Object> right,
      Predicate2<Object, Object> condition,
      Function2<Object, Object, Object> result,
      JoinType type) {
    return holding(
        held ->
            new HashJoin(
                new HashJoin.Side(rowsOf(left), row -> true, type.generatesNullsOnRight()),
                new HashJoin.Side(rowsOf(right), row -> true, type.generatesNullsOnLeft()),
                condition,
                result,
                meter,
                held));
  }

  public Object aggregate(
      Enumerable<Object> source,
      Object group,
      Function2<Object, Object, Object> adder,
      Function1<Object, Object> result) {
    HeldRows held = new HeldRows(meter.budget());
    Accumulators accumulators = new Accumulators(group, adder, held);
    rowsOf(source).forEachRemaining(row -> accumulators.add(group, row));
    Object row = result.apply(group);
    held.release();
    held.add(row);
    return row;
  }

  public Enumerable<Object> groupBy(
      Enumerable<Object> source,
      Function1<Object, Object> key,
      Function0<Object> start,
      Function2<Object, Object, Object> adder,
      Function2<Object, Object, Object> result) {
    return groupByMultiple(source, List.of(key), start, adder, result);
  }

  public Enumerable<Object> groupByMultiple(
      Enumerable<Object> source,
      List<Function1<Object, Object>> keys,
      Function0<Object> start,
      Function2<Object, Object, Object> adder,
      Function2<Object, Object, Object> result) {
    return holding(
        held -> {
          Map<Object, Object> groups = new HashMap<>();
          Accumulators accumulators = new Accumulators(start.apply(), adder, held);
          Function<Object, Object> newGroup = key -> accumulators.start(key, start.apply());
          rowsOf(source)
              .forEachRemaining(
                  row -> {
                    for (Function1<Object, Object> key : keys) {
                      accumulators.add(groups.computeIfAbsent(key.apply(row), newGroup), row);
                    }
                  });
          return Iterators.transform(
              groups.entrySet().iterator(),
              group -> result.apply(group.getKey(), group.getValue()));
        });
  }

  public Enumerable<Object> orderBy(
      Enumerable<Object> source, Function1<Object, Object> key, Comparator<Object> order) {
    return orderBy(source, key, order, 0, Integer.MAX_VALUE);
  }

  /** A stable sort that holds at most twice the rows that it must. */
  public Enumerable<Object> orderBy(
      Enumerable<Object> source,
      Function1<Object, Object> key,
      Comparator<Object> order,
      int offset,
      int fetch) {
    long needed = (long) offset + fetch;
    Comparator<Keyed> byKey =
        (left, right) -> {
          meter.check();
          return order.compare(left.key(), right.key());
        };
    return holding(
        held -> {
          List<Keyed> kept = new ArrayList<>();
          Keyed firstDropped = null;
          for (Iterator<Object> rows = rowsOf(source); rows.hasNext(); ) {
            Object row = rows.next();
            Keyed next = new Keyed(key.apply(row), row);
            if (firstDropped == null || byKey.compare(next, firstDropped) < 0) {
              held.add(row);
              kept.add(next);
            }
            if (kept.size() >= Math.max(2 * needed, FEWEST_SORTED_AT_ONCE)) {
              kept.sort(byKey);
              List<Keyed> dropped = kept.subList((int) needed, kept.size());
              firstDropped = dropped.get(0);
              dropped.forEach(one -> held.remove(one.row()));
              dropped.clear();
            }
          }
          kept.sort(byKey);
          int end = (int) Math.min(needed, kept.size());
          return Iterators.transform(
              kept.subList(Math.min(offset, end), end).iterator(), Keyed::row);
        });
  }

  public Enumerable<Object> distinct(Enumerable<Object> source) {
    return new Distinct(source, except(source, Linq4j.emptyEnumerable(), false));
  }

  /** Calcite unites many inputs two at a time, which would hold the first ones many times. */
  public Enumerable<Object> union(Enumerable<Object> left, Enumerable<Object> right) {
    return distinct((left instanceof Distinct distinct ? distinct.source : left).concat(right));
  }

  private static final class Distinct extends AbstractEnumerable<Object> {
    private final Enumerable<Object> source;
    private final Enumerable<Object> rows;

    Distinct(Enumerable<Object> source, Enumerable<Object> rows) {
      this.source = source;
      this.rows = rows;
    }

    @Override
    public Enumerator<Object> enumerator() {
      return rows.enumerator();
    }
  }

  public Enumerable<Object> except(Enumerable<Object> left, Enumerable<Object> right, boolean all) {
    return holding(
        held -> {
          Multiset<Object> excluded = countsOf(right, held);
          return Iterators.filter(
              rowsOf(left),
              row -> all ? !excluded.remove(comparable(row)) : addsNew(excluded, row, held));
        });
  }

  public Enumerable<Object> intersect(
      Enumerable<Object> left, Enumerable<Object> right, boolean all) {
    return holding(
        held -> {
          Multiset<Object> wanted = countsOf(right, held);
          return Iterators.filter(
              rowsOf(left), row -> wanted.remove(comparable(row), all ? 1 : Integer.MAX_VALUE) > 0);
        });
  }

  private Multiset<Object> countsOf(Enumerable<Object> source, HeldRows held) {
    Multiset<Object> counts = HashMultiset.create();
    rowsOf(source).forEachRemaining(row -> addsNew(counts, row, held));
    return counts;
  }

  private static boolean addsNew(Multiset<Object> counts, Object row, HeldRows held) {
    boolean isNew = counts.add(comparable(row), 1) == 0;
    if (isNew) {
      held.add(row);
      held.addBytes(HeldRows.ENTRY_BYTES);
    }
    return isNew;
  }

  private static Object comparable(Object row) {
    return row instanceof Object[] values ? Arrays.asList(values) : row;
  }

  /** A window's input, by partition. */
  public void putMulti(SortedMultiMap<Object, Object> partitions, Object key, Object row) {
    int before = partitions.size();
    partitions.putMulti(key, row);
    heldBy(partitions).add(row);
    if (partitions.size() > before) {
      heldBy(partitions).add(key);
    }
  }

  /** A window's input, where it has no partitions. */
  public List<Object> into(Enumerable<Object> source, List<Object> rows) {
    rowsOf(source).forEachRemaining(row -> add(rows, row));
    return rows;
  }

  public boolean add(List<Object> rows, Object row) {
    heldBy(rows).add(row);
    return rows.add(row);
  }

  public void clear(Map<?, ?> partitions) {
    partitions.clear();
    release(partitions);
  }

  public void clear(Collection<?> rows) {
    rows.clear();
    release(rows);
  }

  /** A window's output. */
  public Enumerable<Object> asEnumerable(List<Object> rows) {
    return holding(
        held ->
            new AbstractIterator<>() {
              private int next;

              @Override
              protected Object computeNext() {
                if (next < rows.size()) {
                  return rows.get(next++);
                }
                clear(rows);
                return endOfData();
              }
            });
  }

  private HeldRows heldBy(Object collection) {
    return collections.computeIfAbsent(collection, same -> new HeldRows(meter.budget()));
  }

  private void release(Object collection) {
    heldBy(collection).release();
    collections.remove(collection);
  }

  /** An operator that starts when its first row is asked for, and frees its memory at its last. */
  private Enumerable<Object> holding(Function<HeldRows, Iterator<Object>> operator) {
    Iterable<Object> output =
        () ->
            new AbstractIterator<>() {
              private final HeldRows held = new HeldRows(meter.budget());
              private Iterator<Object> rows;

              @Override
              protected Object computeNext() {
                meter.nextRow();
                if (rows == null) {
                  rows = operator.apply(held);
                }
                if (rows.hasNext()) {
                  return rows.next();
                }
                rows = Collections.emptyIterator();
                held.release();
                return endOfData();
              }
            };
    return Linq4j.asEnumerable(output);
  }

  /** Unlike the source's own iterator, it makes no row before that is asked for. */
  private Iterator<Object> rowsOf(Enumerable<Object> source) {
    return new AbstractIterator<>() {
      private Enumerator<Object> rows;

      @Override
      protected Object computeNext() {
        meter.nextRow();
        if (rows == null) {
          rows = source.enumerator();
        }
        if (rows.moveNext()) {
          return rows.current();
        }
        rows.close();
        return endOfData();
      }
    };
  }
}
