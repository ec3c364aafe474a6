package io.kylinmr.cube.measure;

import io.kylinmr.cube.cell.MeasureColumn;
import io.kylinmr.cube.cell.MeasureType;
import io.kylinmr.dict.bytes.ByteReader;
import io.kylinmr.dict.bytes.ByteWriter;
import io.kylinmr.metadata.type.ColumnVector;
import io.kylinmr.metadata.type.RowBatch;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** STDDEV_SUM: the variance of a column over a cell's source rows. */
record VarianceType(Argument argument) implements MeasureType {
  @Override
  public MeasureColumn fromRows(RowBatch rows) {
    ColumnVector values = argument.values().apply(rows);
    VarianceColumn column = new VarianceColumn(rows.size());
    for (int row = 0; row < rows.size(); row++) {
      if (!values.nulls()[row]) {
        column.counts[row] = 1;
        column.anchors[row] = Argument.doubleAt(values, row);
        column.squares[row] = Double.isFinite(column.anchors[row]) ? 0 : Double.NaN;
      }
    }
    return column;
  }

  @Override
  public MeasureColumn read(ByteReader in, int cells) {
    return new VarianceColumn(
        in.readPacked(cells), in.readDoubles(cells), in.readDoubles(cells), in.readDoubles(cells));
  }

  @Override
  public double estimateBytes(double rowsPerCell) {
    return 1 + Double.BYTES * Math.min(3, rowsPerCell);
  }

  /**
   * Each cell's count of values, their mean, and the sum of their squared distances from it, merged
   * by the formula of Chan, Golub and LeVeque. The mean is kept as one of the values, the anchor,
   * plus a shift, so that values far from zero lose no more digits than values near it.
   *
   * <pre>
   * stored = packed counts, then the packed bits of the anchors, of the shifts and of the squares
   * </pre>
   */
  private static final class VarianceColumn implements MeasureColumn {
    private static final double TOLERANCE = 1e-9;

    private final long[] counts;
    private final double[] anchors;
    private final double[] shifts;
    private final double[] squares;

    VarianceColumn(int cells) {
      this(new long[cells], new double[cells], new double[cells], new double[cells]);
    }

    VarianceColumn(long[] counts, double[] anchors, double[] shifts, double[] squares) {
      this.counts = counts;
      this.anchors = anchors;
      this.shifts = shifts;
      this.squares = squares;
    }

    @Override
    public void write(int from, int to, ByteWriter out) {
      out.writePacked(counts, from, to);
      out.writeDoubles(anchors, from, to);
      out.writeDoubles(shifts, from, to);
      out.writeDoubles(squares, from, to);
    }

    /** Only for a column that is still being made, or that a state owns. */
    private void add(int cell, VarianceColumn other, int otherCell) {
      long more = other.counts[otherCell];
      if (counts[cell] == 0) {
        anchors[cell] = other.anchors[otherCell];
        shifts[cell] = other.shifts[otherCell];
        squares[cell] = other.squares[otherCell];
      } else if (more > 0) {
        double distance = distanceTo(cell, other, otherCell);
        double step = distance * ((double) more / (double) (counts[cell] + more));
        shifts[cell] += step;
        squares[cell] += other.squares[otherCell] + distance * step * (double) counts[cell];
      }
      counts[cell] += more;
    }

    /** From one cell's mean to another's. */
    private double distanceTo(int cell, VarianceColumn other, int otherCell) {
      return (other.anchors[otherCell] - anchors[cell]) + (other.shifts[otherCell] - shifts[cell]);
    }

    @Override
    public MeasureColumn aggregate(int[] groups, int groupCount) {
      VarianceColumn merged = new VarianceColumn(groupCount);
      for (int cell = 0; cell < groups.length; cell++) {
        merged.add(groups[cell], this, cell);
      }
      return merged;
    }

    @Override
    public VarianceColumn slice(int from, int to) {
      return select(IntStream.range(from, to).toArray());
    }

    @Override
    public VarianceColumn select(int[] cells) {
      VarianceColumn selected = new VarianceColumn(cells.length);
      for (int i = 0; i < cells.length; i++) {
        selected.add(i, this, cells[i]);
      }
      return selected;
    }

    @Override
    public MeasureColumn concat(List<MeasureColumn> parts) {
      List<VarianceColumn> columns = parts.stream().map(VarianceColumn.class::cast).toList();
      VarianceColumn all =
          new VarianceColumn(columns.stream().mapToInt(column -> column.counts.length).sum());
      int next = 0;
      for (VarianceColumn column : columns) {
        for (int cell = 0; cell < column.counts.length; cell++) {
          all.add(next++, column, cell);
        }
      }
      return all;
    }

    @Override
    public long memoryBytes(int from, int to) {
      return 4L * Long.BYTES * (to - from);
    }

    @Override
    public boolean agrees(int cell, MeasureColumn other, int otherCell) {
      VarianceColumn theirs = (VarianceColumn) other;
      if (counts[cell] != theirs.counts[otherCell]) {
        return false;
      }
      if (!Double.isFinite(squares[cell])) {
        return !Double.isFinite(theirs.squares[otherCell]);
      }
      return Math.abs(squares[cell] - theirs.squares[otherCell]) <= TOLERANCE * squares[cell]
          && Math.abs(distanceTo(cell, theirs, otherCell)) <= TOLERANCE * Math.sqrt(squares[cell]);
    }

    /** The variance of the values as a whole population. */
    @Override
    public @Nullable Object get(int cell) {
      return variance(cell, false);
    }

    @Override
    public Object state(int cell) {
      return new State(slice(cell, cell + 1));
    }

    private @Nullable Double variance(int cell, boolean ofSample) {
      long divisor = counts[cell] - (ofSample ? 1 : 0);
      return divisor <= 0 ? null : squares[cell] / (double) divisor;
    }
  }

  private record State(VarianceColumn cell) implements MeasureState.Variance {
    private static final int BYTES = 144;

    @Override
    public MeasureState copy() {
      return new State(cell.slice(0, 1));
    }

    @Override
    public void add(MeasureState other) {
      cell.add(0, ((State) other).cell, 0);
    }

    @Override
    public long memoryBytes() {
      return BYTES;
    }

    @Override
    public @Nullable Double variance(boolean ofSample) {
      return cell.variance(0, ofSample);
    }
  }
}
