package io.kylinmr.cube.measure;

import com.google.common.primitives.Doubles;
import io.kylinmr.cube.cell.MeasureColumn;
import io.kylinmr.cube.cell.MeasureType;
import io.kylinmr.dict.bytes.ByteReader;
import io.kylinmr.dict.bytes.ByteWriter;
import io.kylinmr.metadata.error.InvalidInputException;
import io.kylinmr.metadata.type.ColumnVector;
import io.kylinmr.metadata.type.RowBatch;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * SUM of floating-point numbers. Each total carries its rounding error in a second double, so the
 * order of adding, and with it the algorithm, all but never shows in the result.
 *
 * <pre>
 * stored = packed bits of the totals, packed bits of the errors; an error of NaN marks NULL
 * </pre>
 */
record DoubleSumType(Argument argument) implements MeasureType {
  private static final double TOLERANCE = 1e-12;

  @Override
  public MeasureColumn fromRows(RowBatch rows) {
    ColumnVector values = argument.values().apply(rows);
    Totals totals = new Totals(new double[rows.size()], new double[rows.size()]);
    for (int row = 0; row < rows.size(); row++) {
      totals.sums[row] = values.nulls()[row] ? 0 : ColumnVector.fromSortableBits(values.low()[row]);
      totals.errors[row] = values.nulls()[row] ? Double.NaN : 0;
    }
    return totals;
  }

  @Override
  public MeasureColumn read(ByteReader in, int cells) {
    return new Totals(in.readDoubles(cells), in.readDoubles(cells));
  }

  @Override
  public double estimateBytes(double rowsPerCell) {
    return 2 * Double.BYTES;
  }

  private final class Totals implements SumColumn {

    private final double[] sums;
    private final double[] errors;

    Totals(double[] sums, double[] errors) {

      this.sums = sums;
      this.errors = errors;
    }

    @Override
    public MeasureColumn aggregate(int[] groups, int groupCount) {
      Totals totals = new Totals(new double[groupCount], new double[groupCount]);
      Arrays.fill(totals.errors, Double.NaN);
      for (int cell = 0; cell < groups.length; cell++) {
        if (!isNull(cell)) {
          totals.add(groups[cell], sums[cell], errors[cell]);
        }
      }
      return totals;
    }

    /** Knuth's two-sum: {@code lost} is exactly what rounding took from {@code sum}. */
    private void add(int group, double value, double valueError) {
      double sum = sums[group] + value;
      if (Double.isInfinite(sum) && Double.isFinite(sums[group]) && Double.isFinite(value)) {
        throw new InvalidInputException(
            "The sum of %s overflows: %s plus %s is more than a double can hold. Correct the rows."
                .formatted(argument.label(), sums[group], value));
      }
      double taken = sum - sums[group];
      double lost = (sums[group] - (sum - taken)) + (value - taken);
      errors[group] =
          Double.isFinite(lost) ? (isNull(group) ? 0 : errors[group]) + valueError + lost : 0;
      sums[group] = sum;
    }

    private boolean isNull(int cell) {
      return Double.isNaN(errors[cell]);
    }

    @Override
    public MeasureColumn slice(int from, int to) {
      return new Totals(Arrays.copyOfRange(sums, from, to), Arrays.copyOfRange(errors, from, to));
    }

    @Override
    public MeasureColumn select(int[] cells) {
      return new Totals(
          Arrays.stream(cells).mapToDouble(cell -> sums[cell]).toArray(),
          Arrays.stream(cells).mapToDouble(cell -> errors[cell]).toArray());
    }

    @Override
    public MeasureColumn concat(List<MeasureColumn> parts) {
      return new Totals(
          Doubles.concat(parts.stream().map(part -> ((Totals) part).sums).toArray(double[][]::new)),
          Doubles.concat(
              parts.stream().map(part -> ((Totals) part).errors).toArray(double[][]::new)));
    }

    @Override
    public long memoryBytes(int from, int to) {
      return 2L * Double.BYTES * (to - from);
    }

    @Override
    public void write(int from, int to, ByteWriter out) {
      out.writeDoubles(sums, from, to);
      out.writeDoubles(errors, from, to);
    }

    @Override
    public boolean agrees(int cell, MeasureColumn other, int otherCell) {
      Object mine = get(cell);
      Object theirs = other.get(otherCell);
      return Objects.equals(mine, theirs)
          || (mine instanceof Double a
              && theirs instanceof Double b
              && Math.abs(a - b) <= TOLERANCE * Math.min(Math.abs(a), Math.abs(b))
              && Double.isFinite(a - b));
    }

    @Override
    public @Nullable Object get(int cell) {
      return isNull(cell) ? null : sums[cell] + errors[cell];
    }

    @Override
    public long[] longs() {
      long[] bits = new long[sums.length];
      for (int cell = 0; cell < bits.length; cell++) {
        bits[cell] =
            isNull(cell) ? ExactColumn.NULL : ColumnVector.sortableBits(sums[cell] + errors[cell]);
      }
      return bits;
    }

    @Override
    public double rankOf(int cell) {
      return isNull(cell) ? Double.NEGATIVE_INFINITY : sums[cell] + errors[cell];
    }
  }
}
