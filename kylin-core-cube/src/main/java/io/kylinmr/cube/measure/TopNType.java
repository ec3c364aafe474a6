package io.kylinmr.cube.measure;

import io.kylinmr.cube.cell.Cells;
import io.kylinmr.cube.cell.KeySchema;
import io.kylinmr.cube.cell.MeasureColumn;
import io.kylinmr.cube.cell.MeasureType;
import io.kylinmr.cube.cell.Recoder;
import io.kylinmr.dict.bytes.ByteReader;
import io.kylinmr.metadata.type.RowBatch;
import java.util.List;
import java.util.stream.IntStream;

/**
 * TOP_N: in each cell, the sums for the values of some grouping columns. They are exact until a
 * cell has more than {@code capacity} keys; it then keeps the largest, and bounds on the rest.
 */
record TopNType(KeySchema groupBy, MeasureType sum, int capacity) implements MeasureType {
  /** Keeping many more keys than are asked for lets the bounds prove most answers. */
  static final int KEYS_PER_ANSWER = 50;

  @Override
  public MeasureColumn fromRows(RowBatch rows) {
    return new TopNColumn(
        this,
        IntStream.rangeClosed(0, rows.size()).toArray(),
        new long[rows.size()],
        new Cells(groupBy.encode(rows), List.of(sum.fromRows(rows))),
        null);
  }

  @Override
  public MeasureColumn read(ByteReader in, int cells) {
    return TopNColumn.read(this, in, cells);
  }

  @Override
  public MeasureColumn adopt(MeasureColumn stored, Recoder recoder) {
    return ((TopNColumn) stored).recodedFor(this, recoder);
  }

  @Override
  public double estimateBytes(double rowsPerCell) {
    int bits = groupBy.layout().bitCount();
    double keys = Math.min(rowsPerCell, Math.min(capacity, Math.pow(2, bits)));
    return keys * (bits / 8.0 + sum.estimateBytes(rowsPerCell / keys));
  }
}
