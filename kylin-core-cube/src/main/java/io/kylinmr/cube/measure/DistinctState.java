package io.kylinmr.cube.measure;

import io.kylinmr.cube.encoding.DictionaryCodec;
import io.kylinmr.cube.encoding.DistinctValues;
import io.kylinmr.cube.measure.DistinctType.DistinctColumn;
import io.kylinmr.dict.ValuePointer;
import it.unimi.dsi.fastutil.ints.IntArrayList;
import it.unimi.dsi.fastutil.objects.ObjectHeapPriorityQueue;
import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.List;

/**
 * A set of values, as ids in the dictionary of each segment that they came from. Ids sort as their
 * values do, so sets of several dictionaries are walked together like sorted files. Counting a set
 * of one dictionary never reads it.
 */
final class DistinctState implements MeasureState.DistinctValues {
  private static final int OWN_BYTES = 160;

  private final IdentityHashMap<DictionaryCodec, CellPool> parts = new IdentityHashMap<>(1);
  private long bytes = OWN_BYTES;

  /** Takes over ascending ids of a dictionary that the set does not have yet. */
  void put(DictionaryCodec codec, int[] ids) {
    if (ids.length > 0) {
      put(codec, new CellPool(new DistinctColumn(codec, new int[] {0, ids.length}, ids)));
    }
  }

  private void put(DictionaryCodec codec, CellPool pool) {
    parts.put(codec, pool);
    bytes += pool.memoryBytes();
  }

  @Override
  public MeasureState copy() {
    DistinctState copy = new DistinctState();
    copy.add(this);
    return copy;
  }

  @Override
  public void add(MeasureState other) {
    ((DistinctState) other).parts.forEach(this::add);
  }

  private void add(DictionaryCodec codec, CellPool more) {
    CellPool pool = parts.get(codec);
    if (pool == null) {
      put(codec, more.copy());
    } else {
      bytes -= pool.memoryBytes();
      pool.add(more);
      bytes += pool.memoryBytes();
    }
  }

  @Override
  public long memoryBytes() {
    return bytes;
  }

  @Override
  public long count() {
    if (parts.size() == 1) {
      return idsOf(parts.values().iterator().next()).length;
    }
    long count = 0;
    Walk walk = new Walk(cursors());
    for (; walk.hasValue(); walk.passValue()) {
      count++;
    }
    return count;
  }

  @Override
  public DistinctValues intersect(DistinctValues other) {
    Walk mine = new Walk(cursors());
    Walk theirs = new Walk(((DistinctState) other).cursors());
    IdentityHashMap<DictionaryCodec, IntArrayList> common = new IdentityHashMap<>(1);
    while (mine.hasValue() && theirs.hasValue()) {
      Cursor least = mine.least();
      int order = least.value.compareWith(theirs.least().value);
      if (order == 0) {
        common.computeIfAbsent(least.codec, codec -> new IntArrayList()).add(least.value.id());
      }
      (order <= 0 ? mine : theirs).passValue();
    }
    DistinctState result = new DistinctState();
    common.forEach((codec, ids) -> result.put(codec, ids.toIntArray()));
    return result;
  }

  private List<Cursor> cursors() {
    List<Cursor> cursors = new ArrayList<>();
    parts.forEach((codec, pool) -> cursors.add(new Cursor(codec, idsOf(pool))));
    return cursors;
  }

  private static int[] idsOf(CellPool pool) {
    return ((DistinctColumn) pool.merged()).entries;
  }

  /** A place in the ids of one dictionary. */
  private static final class Cursor {
    private final DictionaryCodec codec;
    private final int[] ids;
    private final ValuePointer value;
    private int position;

    Cursor(DictionaryCodec codec, int[] ids) {
      this.codec = codec;
      this.ids = ids;
      value = new ValuePointer(codec.dictionary().get(), ids[0]);
    }
  }

  /** Goes through the values of some cursors in ascending order, each once. */
  private static final class Walk {
    private final ObjectHeapPriorityQueue<Cursor> heap;

    Walk(List<Cursor> cursors) {
      heap =
          new ObjectHeapPriorityQueue<>(
              cursors, (left, right) -> left.value.compareWith(right.value));
    }

    boolean hasValue() {
      return !heap.isEmpty();
    }

    Cursor least() {
      return heap.first();
    }

    void passValue() {
      ValuePointer passed = new ValuePointer(least().value);
      do {
        Cursor cursor = least();
        if (++cursor.position == cursor.ids.length) {
          heap.dequeue();
        } else {
          cursor.value.moveTo(cursor.ids[cursor.position]);
          heap.changed();
        }
      } while (hasValue() && least().value.compareWith(passed) == 0);
    }
  }
}
