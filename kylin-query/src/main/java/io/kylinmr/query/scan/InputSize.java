package io.kylinmr.query.scan;

import io.kylinmr.dict.Snapshot;
import java.util.DoubleSummaryStatistics;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.calcite.sql.type.SqlTypeUtil;

/** A guess at how many rows an input has, and how many different values each of its columns. */
public record InputSize(double rows, List<Double> distinct) {
  private static final int ROWS_SAMPLED = 200;

  /** The share of the cells in the blocks that are read which pass a scan's conditions. */
  private static final double PASSING = 0.5;

  public InputSize {
    double most = Math.max(1, rows);
    rows = most;
    distinct = distinct.stream().map(values -> Math.max(1, Math.min(values, most))).toList();
  }

  public static InputSize of(PlanInput input) {
    if (input instanceof RowsInput rows) {
      return rows.size();
    }
    return input instanceof CubeInput cube ? of(cube) : of((SnapshotInput) input);
  }

  private static InputSize of(CubeInput input) {
    CubeScan scan = input.scan();
    List<OpenSegment> segments = input.segments().stream().map(SegmentScan::segment).toList();
    double read = input.cellCount() * (scan.conditions().isEmpty() ? 1 : PASSING);
    double rows =
        scan.rows() == CubeScan.Rows.CELLS
            ? read
            : read
                * segments.stream().mapToDouble(segment -> segment.contents().sourceRows()).sum()
                / Math.max(1, segments.stream().mapToLong(segment -> segment.costOf(scan)).sum());
    return new InputSize(
        rows, scan.fields().stream().map(field -> distinct(field, scan, segments)).toList());
  }

  /** No more than the cells of the smallest cuboid that could give the column. */
  private static double distinct(CubeScan.Field field, CubeScan scan, List<OpenSegment> segments) {
    if (field.source().measures().findAny().isPresent()) {
      return Double.MAX_VALUE;
    }
    CubeScan alone =
        new CubeScan(CubeScan.Rows.CELLS, scan.expandBy(), List.of(field), List.of(), null);
    DoubleSummaryStatistics cells =
        segments.stream().mapToDouble(segment -> segment.costOf(alone)).summaryStatistics();
    // Segments share no dates. How many other values they share is not known.
    return segments.isEmpty() || SqlTypeUtil.isDatetime(field.type())
        ? cells.getSum()
        : Math.sqrt(cells.getMax() * cells.getSum());
  }

  private static InputSize of(SnapshotInput input) {
    Snapshot table = input.lookup().rows();
    return new InputSize(
        table.rowCount(),
        input.columns().stream().map(name -> distinct(table, table.positionOf(name))).toList());
  }

  /** A column that seldom repeats a value in a sample is taken for a key. */
  private static double distinct(Snapshot table, int column) {
    int sampled = Math.min(table.rowCount(), ROWS_SAMPLED);
    long found =
        IntStream.range(0, sampled)
            .mapToObj(i -> table.get(column, (int) ((long) i * table.rowCount() / sampled)))
            .distinct()
            .count();
    return found < 0.9 * sampled ? (double) found : table.rowCount();
  }
}
