package io.kylinmr.cube.measure;

import static com.google.common.base.Preconditions.checkArgument;

import com.google.common.math.IntMath;
import com.google.common.primitives.Longs;
import io.kylinmr.cube.cell.Cells;
import io.kylinmr.cube.cell.MeasureColumn;
import io.kylinmr.cube.cell.MeasureType;
import io.kylinmr.dict.bytes.ByteReader;
import io.kylinmr.dict.bytes.ByteWriter;
import io.kylinmr.metadata.type.ColumnVector;
import io.kylinmr.metadata.type.RowBatch;
import it.unimi.dsi.fastutil.longs.LongArrays;
import java.math.RoundingMode;
import java.util.Arrays;
import java.util.List;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * PERCENTILE_APPROX: a histogram in each cell. A bucket holds the doubles that differ only in some
 * last bits, and knows how many it has, the lowest and the highest. A cell ignores as few bits as
 * leave it {@code capacity} buckets, so it is exact up to that many distinct values, and it depends
 * only on its rows, never on the order in which they were merged.
 *
 * @param maxIgnoredBits bounds the error; a cell that needs more has more buckets instead
 */
record PercentileType(Argument argument, int capacity, int maxIgnoredBits) implements MeasureType {
  private static final int BUCKETS_PER_UNIT = 10;
  private static final int FRACTION_BITS = 52;

  /** For {@code percentile(size)}: no value moves by more than one {@code size}th of itself. */
  static PercentileType of(Argument argument, int size) {
    // One bit at least, which tells infinity from NaN.
    int keptBits = Math.max(1, IntMath.log2(size, RoundingMode.CEILING));
    return new PercentileType(argument, BUCKETS_PER_UNIT * size, FRACTION_BITS - keptBits);
  }

  @Override
  public MeasureColumn fromRows(RowBatch rows) {
    ColumnVector values = argument.values().apply(rows);
    int[] offsets = new int[rows.size() + 1];
    long[] bits = new long[rows.size()];
    int next = 0;
    for (int row = 0; row < rows.size(); row++) {
      if (!values.nulls()[row]) {
        bits[next++] = ColumnVector.sortableBits(Argument.doubleAt(values, row));
      }
      offsets[row + 1] = next;
    }
    long[] bounds = Arrays.copyOf(bits, next);
    long[] counts = new long[next];
    Arrays.fill(counts, 1);
    return new PercentileColumn(offsets, bounds, bounds, counts);
  }

  @Override
  public MeasureColumn read(ByteReader in, int cells) {
    int[] offsets = Offsets.read(in, cells);
    long[] lows = in.readPacked(offsets[cells]);
    for (int cell = 0; cell < cells; cell++) {
      for (int i = offsets[cell] + 1; i < offsets[cell + 1]; i++) {
        lows[i] += lows[i - 1];
      }
    }
    long[] highs = in.readPacked(lows.length);
    Arrays.setAll(highs, i -> lows[i] + highs[i]);
    return new PercentileColumn(offsets, lows, highs, in.readPacked(lows.length));
  }

  @Override
  public double estimateBytes(double rowsPerCell) {
    return rowsPerCell <= capacity ? Long.BYTES * rowsPerCell : 12.0 * capacity;
  }

  /**
   * Each cell's buckets, in ascending order. Their bounds are {@link ColumnVector#sortableBits}.
   *
   * <pre>
   * stored = packed bucket counts, then three packed lists: each bucket's lowest less that of the one
   *          before it in its cell (or 0), its highest less its lowest, and its count of values
   * </pre>
   */
  private final class PercentileColumn implements MeasureColumn {

    private final int[] offsets;
    private final long[] lows;
    private final long[] highs;
    private final long[] counts;

    PercentileColumn(int[] offsets, long[] lows, long[] highs, long[] counts) {

      this.offsets = offsets;
      this.lows = lows;
      this.highs = highs;
      this.counts = counts;
    }

    @Override
    public void write(int from, int to, ByteWriter out) {
      Offsets.write(offsets, from, to, out);
      int first = offsets[from];
      long[] steps = new long[offsets[to] - first];
      for (int cell = from; cell < to; cell++) {
        for (int i = offsets[cell]; i < offsets[cell + 1]; i++) {
          steps[i - first] = lows[i] - (i == offsets[cell] ? 0 : lows[i - 1]);
        }
      }
      out.writePacked(steps, 0, steps.length);
      Arrays.setAll(steps, i -> highs[first + i] - lows[first + i]);
      out.writePacked(steps, 0, steps.length);
      out.writePacked(counts, first, offsets[to]);
    }

    @Override
    public MeasureColumn aggregate(int[] groups, int groupCount) {
      int[] starts = Offsets.regroup(offsets, groups, groupCount);
      int[] order = Offsets.entriesByGroup(offsets, groups, starts);
      int[] buckets = new int[order.length];
      int size = 0;
      for (int group = 0; group < groupCount; group++) {
        int from = starts[group];
        int to = starts[group + 1];
        starts[group] = size;
        LongArrays.radixSortIndirect(order, lows, from, to, false);
        int ignored = bitsToIgnore(order, from, to);
        for (int i = from; i < to; i++) {
          if (i == from || differingBits(lows[order[i - 1]], lows[order[i]]) > ignored) {
            size++;
          }
          buckets[order[i]] = size - 1;
        }
      }
      starts[groupCount] = size;
      return mergedInto(buckets, starts, size);
    }

    /** For one group's buckets, sorted: enough bits to split none of them, and to fit. */
    private int bitsToIgnore(int[] order, int from, int to) {
      int ignored = 0;
      for (int i = from; i < to; i++) {
        ignored = Math.max(ignored, differingBits(lows[order[i]], highs[order[i]]));
      }
      if (to - from <= capacity) {
        return ignored;
      }
      int[] neighbours = new int[Long.SIZE + 1];
      for (int i = from + 1; i < to; i++) {
        neighbours[differingBits(lows[order[i - 1]], lows[order[i]])]++;
      }
      int left = to - from - Arrays.stream(neighbours, 0, ignored + 1).sum();
      while (left > capacity && ignored < maxIgnoredBits) {
        left -= neighbours[++ignored];
      }
      return ignored;
    }

    /** How many last bits must be ignored for these to be equal. */
    private static int differingBits(long left, long right) {
      return Long.SIZE - Long.numberOfLeadingZeros(left ^ right);
    }

    private PercentileColumn mergedInto(int[] buckets, int[] starts, int size) {
      PercentileColumn merged =
          new PercentileColumn(starts, new long[size], new long[size], new long[size]);
      Arrays.fill(merged.lows, Long.MAX_VALUE);
      Arrays.fill(merged.highs, Long.MIN_VALUE);
      for (int i = 0; i < buckets.length; i++) {
        merged.lows[buckets[i]] = Math.min(merged.lows[buckets[i]], lows[i]);
        merged.highs[buckets[i]] = Math.max(merged.highs[buckets[i]], highs[i]);
        merged.counts[buckets[i]] += counts[i];
      }
      return merged;
    }

    @Override
    public MeasureColumn slice(int from, int to) {
      return with(
          Offsets.slice(offsets, from, to),
          array -> Arrays.copyOfRange(array, offsets[from], offsets[to]));
    }

    @Override
    public MeasureColumn select(int[] cells) {
      int[] entries = Offsets.entriesOf(offsets, cells);
      return with(Offsets.select(offsets, cells), array -> Cells.select(array, entries));
    }

    private PercentileColumn with(int[] otherOffsets, UnaryOperator<long[]> part) {
      return new PercentileColumn(
          otherOffsets, part.apply(lows), part.apply(highs), part.apply(counts));
    }

    @Override
    public MeasureColumn concat(List<MeasureColumn> parts) {
      List<PercentileColumn> columns = parts.stream().map(PercentileColumn.class::cast).toList();
      return new PercentileColumn(
          Offsets.concat(columns.stream().map(column -> column.offsets).toList()),
          Longs.concat(columns.stream().map(column -> column.lows).toArray(long[][]::new)),
          Longs.concat(columns.stream().map(column -> column.highs).toArray(long[][]::new)),
          Longs.concat(columns.stream().map(column -> column.counts).toArray(long[][]::new)));
    }

    @Override
    public long memoryBytes(int from, int to) {
      return (long) Integer.BYTES * (to - from) + 3L * Long.BYTES * (offsets[to] - offsets[from]);
    }

    @Override
    public boolean agrees(int cell, MeasureColumn other, int otherCell) {
      PercentileColumn mine = (PercentileColumn) slice(cell, cell + 1);
      PercentileColumn theirs = (PercentileColumn) other.slice(otherCell, otherCell + 1);
      return Arrays.equals(mine.lows, theirs.lows)
          && Arrays.equals(mine.highs, theirs.highs)
          && Arrays.equals(mine.counts, theirs.counts);
    }

    /** The median. */
    @Override
    public @Nullable Object get(int cell) {
      return quantile(cell, 0.5);
    }

    @Override
    public Object state(int cell) {
      return new State(slice(cell, cell + 1));
    }

    private @Nullable Double quantile(int cell, double fraction) {
      checkArgument(fraction >= 0 && fraction <= 1, "%s is not from 0 to 1", fraction);
      long total = Arrays.stream(counts, offsets[cell], offsets[cell + 1]).sum();
      if (total == 0) {
        return null;
      }
      double rank = fraction * (double) (total - 1);
      long below = (long) rank;
      return between(
          valueAt(cell, below),
          valueAt(cell, Math.min(below + 1, total - 1)),
          rank - (double) below);
    }

    /** A bucket's values are taken to be evenly spaced. */
    private double valueAt(int cell, long rank) {
      int bucket = offsets[cell];
      long rest = rank;
      while (rest >= counts[bucket]) {
        rest -= counts[bucket++];
      }
      return between(
          ColumnVector.fromSortableBits(lows[bucket]),
          ColumnVector.fromSortableBits(highs[bucket]),
          (double) rest / (double) Math.max(1, counts[bucket] - 1));
    }

    /** Exact at both ends, also where one is infinite. */
    private static double between(double low, double high, double share) {
      return share == 0 || low == high ? low : low * (1 - share) + high * share;
    }
  }

  private static final class State extends CellPool implements MeasureState.Quantiles {
    State(MeasureColumn cell) {
      super(cell);
    }

    @Override
    public State copy() {
      return new State(merged());
    }

    @Override
    public @Nullable Double quantile(double fraction) {
      return ((PercentileColumn) merged()).quantile(0, fraction);
    }
  }
}
