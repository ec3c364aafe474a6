package io.kylinmr.cube.measure;

import com.google.common.primitives.Longs;
import io.kylinmr.cube.cell.Cells;
import io.kylinmr.cube.cell.MeasureColumn;
import io.kylinmr.dict.bytes.ByteReader;
import io.kylinmr.dict.bytes.ByteWriter;
import io.kylinmr.metadata.type.ColumnVector;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Whole numbers: one long each while all fit, and 128 bits once any does not. The lowest long marks
 * NULL, in {@code low} while the column is narrow and in {@code high} once it is wide.
 *
 * <pre>
 * stored = has NULLs (flag), is wide (flag), [packed NULL flags], packed low, [packed high]
 * </pre>
 */
final class ExactColumn implements SumColumn {
  static final long NULL = Long.MIN_VALUE;

  private final ExactType type;
  private final long[] low;
  private final long @Nullable [] high;
  private final boolean mayHaveNulls;

  ExactColumn(ExactType type, long[] low, long @Nullable [] high, boolean mayHaveNulls) {
    this.type = type;
    this.low = low;
    this.high = high;
    this.mayHaveNulls = mayHaveNulls;
  }

  /** The narrowest column of these values. It takes over {@code low}, and only reads the others. */
  static ExactColumn of(ExactType type, long[] low, long @Nullable [] high, boolean[] nulls) {
    boolean anyNull = false;
    boolean wide = false;
    for (int cell = 0; cell < low.length; cell++) {
      if (nulls[cell]) {
        anyNull = true;
        low[cell] = NULL;
      } else if (low[cell] == NULL || (high != null && high[cell] != low[cell] >> 63)) {
        wide = true;
      }
    }
    if (!wide) {
      return new ExactColumn(type, low, null, anyNull);
    }
    long[] top = new long[low.length];
    Arrays.setAll(top, cell -> nulls[cell] ? NULL : high == null ? low[cell] >> 63 : high[cell]);
    return new ExactColumn(type, low, top, anyNull);
  }

  static ExactColumn read(ExactType type, ByteReader in, int cells) {
    boolean hasNulls = in.readFlag();
    boolean wide = in.readFlag();
    long[] nulls = in.readPacked(hasNulls ? cells : 0);
    long[] low = in.readPacked(cells);
    long[] high = wide ? in.readPacked(cells) : null;
    for (int cell = 0; cell < nulls.length; cell++) {
      if (nulls[cell] != 0) {
        (high == null ? low : high)[cell] = NULL;
      }
    }
    return new ExactColumn(type, low, high, hasNulls);
  }

  @Override
  public void write(int from, int to, ByteWriter out) {
    boolean hasNulls = mayHaveNulls && IntStream.range(from, to).anyMatch(this::isNull);
    out.writeFlag(hasNulls);
    out.writeFlag(high != null);
    if (hasNulls) {
      out.writePacked(
          IntStream.range(from, to).mapToLong(cell -> isNull(cell) ? 1 : 0).toArray(),
          0,
          to - from);
    }
    for (long[] half : high == null ? List.of(low) : List.of(low, high)) {
      if (hasNulls) {
        out.writePacked(withNullsHidden(half, from, to), 0, to - from);
      } else {
        out.writePacked(half, from, to);
      }
    }
  }

  /** A NULL repeats the value before it, so that it does not widen the packing. */
  private long[] withNullsHidden(long[] half, int from, int to) {
    long[] values = new long[to - from];
    long previous = 0;
    for (int cell = from; cell < to; cell++) {
      previous = isNull(cell) ? previous : half[cell];
      values[cell - from] = previous;
    }
    return values;
  }

  @Override
  public MeasureColumn aggregate(int[] groups, int groupCount) {
    if (high == null) {
      long[] result =
          switch (type.operation()) {
            case COUNT, SUM -> NarrowArithmetic.sum(low, mayHaveNulls, groups, groupCount);
            case MIN -> NarrowArithmetic.min(low, groups, groupCount);
            case MAX -> NarrowArithmetic.max(low, groups, groupCount);
          };
      if (result != null) {
        return new ExactColumn(type, result, null, mayHaveNulls);
      }
    }
    return aggregateWide(groups, groupCount);
  }

  private ExactColumn aggregateWide(int[] groups, int groupCount) {
    long[] lows = new long[groupCount];
    long[] highs = new long[groupCount];
    boolean[] nulls = new boolean[groupCount];
    Arrays.fill(nulls, true);
    int wanted = type.operation() == ExactType.Operation.MIN ? -1 : 1;
    boolean adds = wanted > 0 && type.operation() != ExactType.Operation.MAX;
    for (int cell = 0; cell < groups.length; cell++) {
      if (isNull(cell)) {
        continue;
      }
      int group = groups[cell];
      long top = highOf(cell);
      if (adds) {
        addWide(top, low[cell], highs, lows, group);
      } else if (nulls[group]
          || wanted
                  * (top == highs[group]
                      ? Long.compareUnsigned(low[cell], lows[group])
                      : Long.compare(top, highs[group]))
              > 0) {
        lows[group] = low[cell];
        highs[group] = top;
      }
      nulls[group] = false;
    }
    return of(type, lows, highs, nulls);
  }

  private void addWide(long top, long bottom, long[] highs, long[] lows, int group) {
    long newLow = lows[group] + bottom;
    long newHigh = highs[group] + top + (Long.compareUnsigned(newLow, bottom) < 0 ? 1 : 0);
    if (((highs[group] ^ newHigh) & (top ^ newHigh)) < 0 || newHigh == NULL) {
      throw type.overflow(
          ColumnVector.toBigInteger(highs[group], lows[group])
              .add(ColumnVector.toBigInteger(top, bottom)));
    }
    lows[group] = newLow;
    highs[group] = newHigh;
  }

  @Override
  public void checkFinal(int from, int to) {
    if (high == null) {
      return;
    }
    for (int cell = from; cell < to; cell++) {
      if (!isNull(cell) && high[cell] != low[cell] >> 63) {
        type.checkWide(ColumnVector.toBigInteger(high[cell], low[cell]));
      }
    }
  }

  @Override
  public MeasureColumn slice(int from, int to) {
    return new ExactColumn(
        type,
        Arrays.copyOfRange(low, from, to),
        high == null ? null : Arrays.copyOfRange(high, from, to),
        mayHaveNulls);
  }

  @Override
  public MeasureColumn select(int[] cells) {
    return new ExactColumn(
        type,
        Cells.select(low, cells),
        high == null ? null : Cells.select(high, cells),
        mayHaveNulls);
  }

  @Override
  public MeasureColumn concat(List<MeasureColumn> parts) {
    List<ExactColumn> columns = parts.stream().map(ExactColumn.class::cast).toList();
    boolean wide = columns.stream().anyMatch(column -> column.high != null);
    return new ExactColumn(
        type,
        Longs.concat(columns.stream().map(column -> column.low).toArray(long[][]::new)),
        wide
            ? columns.stream()
                .flatMapToLong(
                    column -> IntStream.range(0, column.low.length).mapToLong(column::highOf))
                .toArray()
            : null,
        columns.stream().anyMatch(column -> column.mayHaveNulls));
  }

  @Override
  public long memoryBytes(int from, int to) {
    return (to - from) * (high == null ? 1L : 2L) * Long.BYTES;
  }

  @Override
  public @Nullable Object get(int cell) {
    return isNull(cell) ? null : type.box(highOf(cell), low[cell]);
  }

  @Override
  public long @Nullable [] longs() {
    return high == null ? low : null;
  }

  @Override
  public double rankOf(int cell) {
    if (isNull(cell)) {
      return Double.NEGATIVE_INFINITY;
    }
    return high == null
        ? (double) low[cell]
        : ColumnVector.toBigInteger(high[cell], low[cell]).doubleValue();
  }

  /** The sum of some counts. */
  long total(int from, int to) {
    long total = 0;
    for (int cell = from; cell < to; cell++) {
      total += low[cell];
    }
    return total;
  }

  private boolean isNull(int cell) {
    return highOf(cell) == NULL;
  }

  private long highOf(int cell) {
    if (high != null) {
      return high[cell];
    }
    return low[cell] == NULL ? NULL : low[cell] >> 63;
  }
}
