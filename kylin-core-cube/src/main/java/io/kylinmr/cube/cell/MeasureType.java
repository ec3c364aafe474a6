package io.kylinmr.cube.cell;

import io.kylinmr.dict.bytes.ByteReader;
import io.kylinmr.metadata.type.RowBatch;

/**
 * Makes and reads the columns of one measure of one segment. Each kind of measure implements this.
 */
public interface MeasureType {
  /** A cell for each row of the flat table. The column keeps nothing of the batch. */
  MeasureColumn fromRows(RowBatch rows);

  /** Reads what {@link MeasureColumn#write} wrote. */
  MeasureColumn read(ByteReader in, int cells);

  /** Translates another segment's column of this measure to this segment's ids. */
  default MeasureColumn adopt(MeasureColumn stored, Recoder recoder) {
    return stored;
  }

  /** Roughly the stored size of a cell that stands for this many rows. */
  double estimateBytes(double rowsPerCell);
}
