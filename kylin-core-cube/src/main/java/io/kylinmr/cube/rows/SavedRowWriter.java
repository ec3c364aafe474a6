package io.kylinmr.cube.rows;

import io.kylinmr.cube.definition.CubeDefinition;
import io.kylinmr.cube.encoding.DistinctValues;
import io.kylinmr.dict.bytes.ByteWriter;
import io.kylinmr.metadata.type.ColumnVector;
import io.kylinmr.metadata.type.DataType;
import io.kylinmr.metadata.type.RowBatch;
import java.util.List;

/** Turns the batches of one mapper into records, which must be read back in the same order. */
public final class SavedRowWriter {
  private final SavedColumns columns;
  private final List<DistinctValues> distinctValues;
  private final ByteWriter out = new ByteWriter();
  private final long[] flags = new long[RowBatch.CAPACITY];

  /** {@code distinctValues} has one for each key column. */
  public SavedRowWriter(CubeDefinition definition, List<DistinctValues> distinctValues) {
    this.distinctValues = distinctValues;
    columns = SavedColumns.of(definition);
  }

  /** Encodes a batch, which must be the one last added to the distinct values. */
  public byte[] write(RowBatch rows) {
    out.writeVarint(SavedColumns.VERSION);
    out.writeVarint(rows.size());
    for (int key : columns.numbered()) {
      distinctValues.get(key).writeNumbers(rows.size(), out);
    }
    for (int column : columns.plain()) {
      writeValues(rows.column(column), rows.size());
    }
    return out.drain();
  }

  private void writeValues(ColumnVector column, int rows) {
    boolean[] nulls = column.nulls();
    boolean hasNulls = column.hasNulls(rows);
    out.writeFlag(hasNulls);
    if (hasNulls) {
      for (int row = 0; row < rows; row++) {
        flags[row] = nulls[row] ? 1 : 0;
      }
      out.writePacked(flags, 0, rows);
    }
    if (column.type().layout() == DataType.Layout.BYTES) {
      for (int row = 0; row < rows; row++) {
        if (!nulls[row]) {
          out.writeBytes(column.bytes()[row], column.start()[row], column.length()[row]);
        }
      }
      return;
    }
    out.writePacked(column.low(), 0, rows);
    if (column.type().layout() == DataType.Layout.WIDE) {
      out.writePacked(column.high(), 0, rows);
    }
  }
}
