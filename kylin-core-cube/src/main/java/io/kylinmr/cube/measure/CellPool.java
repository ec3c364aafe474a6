package io.kylinmr.cube.measure;

import io.kylinmr.cube.cell.MeasureColumn;
import java.util.ArrayList;
import java.util.List;

/**
 * A merge state that collects columns of one cell each. They are merged whenever they have doubled,
 * so adding many small cells to a large one stays linear. Only adding changes it. A subclass adds
 * the result of its own measure.
 */
class CellPool implements MeasureState {
  /** What a column's objects and array headers take. */
  private static final int COLUMN_BYTES = 96;

  private final List<MeasureColumn> parts = new ArrayList<>(1);
  private long bytes;
  private long mergedBytes;

  CellPool(MeasureColumn cell) {
    reset(cell);
  }

  @Override
  public CellPool copy() {
    return new CellPool(merged());
  }

  @Override
  public void add(MeasureState state) {
    CellPool other = (CellPool) state;
    parts.addAll(other.parts);
    bytes += other.bytes;
    if (bytes > 2 * mergedBytes + 4 * COLUMN_BYTES) {
      reset(merged());
    }
  }

  @Override
  public long memoryBytes() {
    return COLUMN_BYTES + bytes;
  }

  /** A column of the one cell. */
  MeasureColumn merged() {
    MeasureColumn first = parts.get(0);
    return parts.size() == 1 ? first : first.concat(parts).aggregate(new int[parts.size()], 1);
  }

  private void reset(MeasureColumn cell) {
    parts.clear();
    parts.add(cell);
    bytes = COLUMN_BYTES + cell.memoryBytes(0, 1);
    mergedBytes = bytes;
  }
}
