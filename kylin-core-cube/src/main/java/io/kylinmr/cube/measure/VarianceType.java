package io.kylinmr.cube.measure;

import io.kylinmr.cube.cell.MeasureColumn;
import io.kylinmr.cube.cell.MeasureType;
import io.kylinmr.dict.bytes.ByteReader;
import io.kylinmr.metadata.type.RowBatch;

/** STDDEV_SUM: the variance of a column over a cell's source rows. */
record VarianceType(Argument argument) implements MeasureType {
  @Override
  public MeasureColumn fromRows(RowBatch rows) {
    return VarianceColumn.of(argument.values().apply(rows), rows.size());
  }

  @Override
  public MeasureColumn read(ByteReader in, int cells) {
    return VarianceColumn.read(in, cells);
  }

  @Override
  public double estimateBytes(double rowsPerCell) {
    return 1 + Double.BYTES * Math.min(3, rowsPerCell);
  }
}
