package io.kylinmr.cube.kept;

import io.kylinmr.metadata.model.ColumnRef;
import io.kylinmr.metadata.type.RowBatch;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

/** Goes through stored rows a batch at a time, and holds one row group. */
public final class RowBatches {
  private final SegmentRows rows;
  private final List<ColumnIndex> columns = new ArrayList<>();
  private final RowBatch into;
  private List<Chunk> chunks = List.of();
  private int group = -1;
  private int left;

  /** It fills the first columns of {@code into} with {@code wanted}. */
  public RowBatches(SegmentRows rows, List<ColumnRef> wanted, RowBatch into) throws IOException {
    this.rows = rows;
    this.into = into;
    for (ColumnRef column : wanted) {
      columns.add(rows.index(column));
    }
  }

  /** Fills the batch again. False after the last rows. */
  public boolean next() throws IOException {
    if (left == 0) {
      if (group + 1 == rows.groupCount()) {
        return false;
      }
      group++;
      left = rows.rowsIn(group);
      chunks = rows.read(columns.stream().map(it -> new SegmentRows.Part(it, group)).toList());
    }
    int count = Math.min(left, RowBatch.CAPACITY);
    for (int column = 0; column < chunks.size(); column++) {
      chunks.get(column).copyTo(rows.rowsIn(group) - left, count, into.column(column));
    }
    into.setSize(count);
    left -= count;
    return true;
  }
}
