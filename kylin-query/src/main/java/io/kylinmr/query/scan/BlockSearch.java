package io.kylinmr.query.scan;

import io.kylinmr.cube.cell.KeyLayout;
import java.util.Arrays;
import java.util.function.IntToLongFunction;
import org.jspecify.annotations.Nullable;

/**
 * Finds the cells of a block whose ids pass. The cells are sorted, so those that share their
 * leading fields are a run, which is found by search and passes or fails as one.
 */
final class BlockSearch {
  /** Testing this many cells costs about as much as a search for the end of a run. */
  private static final int SHORTEST_RUN = 16;

  private final @Nullable IdSet[] wanted;
  private final IntToLongFunction[] fields;
  private final int[] kept;
  private int count;

  private BlockSearch(KeyLayout layout, long[][] keys, @Nullable IdSet[] wanted) {
    this.wanted = wanted;
    fields = new IntToLongFunction[wanted.length];
    Arrays.setAll(fields, field -> layout.reader(keys, field));
    kept = new int[keys[0].length];
  }

  /**
   * In ascending order. {@code wanted} is for the leading fields, with null where any id will do.
   */
  static int[] passing(KeyLayout layout, long[][] keys, @Nullable IdSet[] wanted) {
    BlockSearch search = new BlockSearch(layout, keys, wanted);
    search.search(0, 0, keys[0].length);
    return Arrays.copyOf(search.kept, search.count);
  }

  /** These cells have the same ids in all earlier fields, and those pass. */
  private void search(int field, int from, int to) {
    if (field == wanted.length || !hasLongRuns(fields[field], from, to)) {
      testEach(field, from, to);
      return;
    }
    IdSet ids = wanted[field];
    int start = from;
    while (start < to) {
      long id = fields[field].applyAsLong(start);
      int end = firstAbove(fields[field], id, start, to);
      if (ids == null || ids.contains(id)) {
        search(field + 1, start, end);
      }
      start = end;
    }
  }

  private static boolean hasLongRuns(IntToLongFunction ids, int from, int to) {
    return from < to
        && ids.applyAsLong(to - 1) - ids.applyAsLong(from) < (to - from) / SHORTEST_RUN;
  }

  private static int firstAbove(IntToLongFunction ids, long id, int from, int to) {
    int low = from;
    int high = to;
    while (low < high) {
      int middle = (low + high) >>> 1;
      if (ids.applyAsLong(middle) > id) {
        high = middle;
      } else {
        low = middle + 1;
      }
    }
    return low;
  }

  private void testEach(int firstField, int from, int to) {
    int end = count;
    for (int cell = from; cell < to; cell++) {
      kept[end++] = cell;
    }
    for (int field = firstField; field < wanted.length; field++) {
      IdSet ids = wanted[field];
      end = ids == null ? end : ids.keep(fields[field], kept, count, end);
    }
    count = end;
  }
}
