package io.kylinmr.cube.cell;

import com.google.common.primitives.Longs;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;

/**
 * A batch of cube cells: keys and measures, stored by column. It never changes, and it owns the
 * arrays that it is given.
 */
public final class Cells {
  private final long[][] keys;
  private final List<MeasureColumn> measures;

  /** {@code keys} has an array for each word of the key; no word is negative. */
  public Cells(long[][] keys, List<MeasureColumn> measures) {
    this.keys = keys;
    this.measures = measures;
  }

  /** The cells of one or more runs in turn. */
  public static Cells concat(List<Cells> parts) {
    Cells first = parts.get(0);
    if (parts.size() == 1) {
      return first;
    }
    long[][] keys = new long[first.keys.length][];
    Arrays.setAll(
        keys,
        word -> Longs.concat(parts.stream().map(part -> part.keys[word]).toArray(long[][]::new)));
    return new Cells(
        keys,
        IntStream.range(0, first.measures.size())
            .mapToObj(
                m -> first.measure(m).concat(parts.stream().map(part -> part.measure(m)).toList()))
            .toList());
  }

  public int size() {
    return keys[0].length;
  }

  public long[][] keys() {
    return keys;
  }

  public List<MeasureColumn> measures() {
    return measures;
  }

  public MeasureColumn measure(int index) {
    return measures.get(index);
  }

  public long memoryBytes() {
    return memoryBytes(0, size());
  }

  public long memoryBytes(int from, int to) {
    long bytes = (long) Long.BYTES * keys.length * (to - from);
    for (MeasureColumn measure : measures) {
      bytes += measure.memoryBytes(from, to);
    }
    return bytes;
  }

  /** The same measures under other keys. */
  public Cells withKeys(long[][] otherKeys) {
    return new Cells(otherKeys, measures);
  }

  /** One cell for each distinct key, in ascending order. */
  public Cells aggregate() {
    int[] ranks = new int[size()];
    return regroup(ranks, KeyRanks.rank(keys, ranks));
  }

  /** Combines cell i into cell {@code groups[i]}, which takes the key of its last member. */
  public Cells regroup(int[] groups, int groupCount) {
    long[][] grouped = new long[keys.length][groupCount];
    for (int word = 0; word < keys.length; word++) {
      long[] from = keys[word];
      long[] to = grouped[word];
      for (int cell = 0; cell < groups.length; cell++) {
        to[groups[cell]] = from[cell];
      }
    }
    return new Cells(
        grouped, measures.stream().map(measure -> measure.aggregate(groups, groupCount)).toList());
  }

  public Cells slice(int from, int to) {
    if (from == 0 && to == size()) {
      return this;
    }
    return new Cells(
        Arrays.stream(keys)
            .map(words -> Arrays.copyOfRange(words, from, to))
            .toArray(long[][]::new),
        measures.stream().map(measure -> measure.slice(from, to)).toList());
  }

  /** These cells, in this order. */
  public Cells select(int[] cells) {
    return new Cells(
        Arrays.stream(keys).map(words -> select(words, cells)).toArray(long[][]::new),
        measures.stream().map(measure -> measure.select(cells)).toList());
  }

  public static long[] select(long[] values, int[] cells) {
    long[] selected = new long[cells.length];
    for (int i = 0; i < cells.length; i++) {
      selected[i] = values[cells[i]];
    }
    return selected;
  }

  public int compareKey(int cell, Cells other, int otherCell) {
    for (int word = 0; word < keys.length; word++) {
      int order = Long.compare(keys[word][cell], other.keys[word][otherCell]);
      if (order != 0) {
        return order;
      }
    }
    return 0;
  }

  /** Among some sorted cells, the first whose key is not below that of a cell of {@code other}. */
  public int lowerBound(int from, int to, Cells other, int otherCell) {
    int low = from;
    int high = to;
    while (low < high) {
      int middle = (low + high) >>> 1;
      if (compareKey(middle, other, otherCell) < 0) {
        low = middle + 1;
      } else {
        high = middle;
      }
    }
    return low;
  }
}
