package io.kylinmr.cube.measure;

import io.kylinmr.cube.cell.MeasureColumn;
import io.kylinmr.cube.cell.MeasureType;
import io.kylinmr.cube.cell.OmittedColumn;
import io.kylinmr.dict.NullableValues;
import io.kylinmr.dict.bytes.ByteReader;
import io.kylinmr.metadata.type.RowBatch;
import java.util.AbstractList;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * RAW. Its values are kept rows, so no cell is made of them. Releases up to 0.2.0 stored them in
 * the base cuboid, and those can be read.
 *
 * <pre>
 * stored = packed row counts, then the {@link NullableValues}
 * </pre>
 */
record RawType(Argument argument) implements MeasureType {
  @Override
  public MeasureColumn fromRows(RowBatch rows) {
    return new OmittedColumn();
  }

  @Override
  public MeasureColumn read(ByteReader in, int cells) {
    return new RawColumn(Offsets.read(in, cells), NullableValues.read(argument.type(), in));
  }

  @Override
  public double estimateBytes(double rowsPerCell) {
    return 0;
  }

  /** Each cell's values, one for each of its rows. Cells that are made of these have none. */
  private static final class RawColumn extends OmittedColumn {
    private final int[] offsets;
    private final NullableValues values;

    RawColumn(int[] offsets, NullableValues values) {
      this.offsets = offsets;
      this.values = values;
    }

    /** {@code verify} compares them as rows. */
    @Override
    public boolean agrees(int cell, MeasureColumn other, int otherCell) {
      return true;
    }

    /** A list that boxes each value when it is asked for. */
    @Override
    public Object get(int cell) {
      return new AbstractList<@Nullable Object>() {
        @Override
        public @Nullable Object get(int row) {
          return values.get(offsets[cell] + Objects.checkIndex(row, size()));
        }

        @Override
        public int size() {
          return offsets[cell + 1] - offsets[cell];
        }
      };
    }
  }
}
