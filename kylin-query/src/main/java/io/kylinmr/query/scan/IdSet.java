package io.kylinmr.query.scan;

import io.kylinmr.cube.block.BlockSummary;
import it.unimi.dsi.fastutil.longs.LongArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.function.IntToLongFunction;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/** Some of a field's ids, as sorted ranges. */
final class IdSet {
  private static final int LARGEST_TABLE = 1 << 20;

  /** The start of each range, then the id after its last. */
  private final long[] edges;

  /** A bit for each id, where there are several ranges of few enough ids. */
  private final long[] table;

  /** Takes ranges in ascending order. */
  static final class Builder {
    private final LongArrayList edges = new LongArrayList();

    void add(long start, long end) {
      if (!edges.isEmpty() && start == edges.topLong()) {
        edges.set(edges.size() - 1, end);
      } else if (start < end) {
        edges.add(start);
        edges.add(end);
      }
    }

    IdSet build() {
      return new IdSet(edges.toLongArray());
    }
  }

  private IdSet(long[] edges) {
    this.edges = edges;
    long end = edges.length == 0 ? 0 : edges[edges.length - 1];
    BitSet bits = new BitSet();
    for (int i = edges.length - 2; i >= 0 && edges.length > 2 && end <= LARGEST_TABLE; i -= 2) {
      bits.set((int) edges[i], (int) edges[i + 1]);
    }
    table = bits.toLongArray();
  }

  boolean contains(long id) {
    return table.length > 0
        ? id >>> 6 < table.length && (table[(int) (id >>> 6)] >>> id & 1) == 1
        : edgesUpTo(id) % 2 == 1;
  }

  /** False only if a field of a block has none of these ids. */
  boolean mayBeIn(BlockSummary block, int field) {
    for (int i = edgesUpTo(block.min(field)) & ~1;
        i < edges.length && edges[i] <= block.max(field);
        i += 2) {
      if (block.mayHave(field, edges[i], edges[i + 1] - 1)) {
        return true;
      }
    }
    return false;
  }

  /** Moves to the front of a range of cells those whose id it has, and returns their end. */
  int keep(IntToLongFunction ids, int[] cells, int from, int to) {
    int kept = from;
    if (edges.length == 2) {
      long first = edges[0];
      long last = edges[1] - 1;
      for (int i = from; i < to; i++) {
        long id = ids.applyAsLong(cells[i]);
        cells[kept] = cells[i];
        kept += (int) (~(id - first | last - id) >>> 63);
      }
      return kept;
    }
    for (int i = from; i < to; i++) {
      cells[kept] = cells[i];
      kept += contains(ids.applyAsLong(cells[i])) ? 1 : 0;
    }
    return kept;
  }

  boolean hasAll(long min, long max) {
    return contains(min) && edgesUpTo(min) == edgesUpTo(max);
  }

  long size() {
    long size = 0;
    for (int i = 0; i < edges.length; i += 2) {
      size += edges[i + 1] - edges[i];
    }
    return size;
  }

  LongStream ids() {
    return IntStream.range(0, edges.length / 2)
        .boxed()
        .flatMapToLong(range -> LongStream.range(edges[2 * range], edges[2 * range + 1]));
  }

  private int edgesUpTo(long id) {
    int found = Arrays.binarySearch(edges, id);
    return found >= 0 ? found + 1 : -found - 1;
  }
}
