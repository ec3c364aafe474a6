package io.kylinmr.cube.kept;

import io.kylinmr.cube.block.Block;
import io.kylinmr.cube.block.CuboidReader;
import io.kylinmr.cube.block.RowRun;
import io.kylinmr.cube.definition.CubeDefinition;
import io.kylinmr.cube.stored.SegmentFiles;
import io.kylinmr.metadata.model.ColumnRef;
import java.io.IOException;
import java.util.List;
import java.util.function.Function;

/**
 * The rows that a ready segment keeps, in row groups. Each call reads storage in one trip, and
 * keeps nothing. Safe for many threads.
 */
public interface SegmentRows {
  /** One chunk. */
  record Part(ColumnIndex column, int group) {}

  /**
   * Opens a segment that keeps rows.
   *
   * @param own the segment's own definition, which has {@link CubeDefinition#rowColumns}
   * @param table where storage has the segment's blocks
   */
  static SegmentRows open(
      SegmentFiles files, CubeDefinition own, String table, CuboidReader storage)
      throws IOException {
    return own.keptRows() == null
        ? new RawCellRows(files, own, table, storage)
        : new RunRows(
            own.rowColumns(), files.rowRuns(), keys -> storage.fetch(table, keys, List.of()));
  }

  /** Rows whose runs are not in storage. {@code blocks} finds a block by its row key. */
  static SegmentRows inMemory(
      List<ColumnRef> columns, List<RowRun> runs, Function<byte[], Block> blocks) {
    return new RunRows(columns, runs, keys -> keys.stream().map(blocks).toList());
  }

  int groupCount();

  int rowsIn(int group);

  /** Of one of the kept columns, as any version of the cube declares it. */
  ColumnIndex index(ColumnRef column) throws IOException;

  /** A filter for each group. */
  List<ValueFilter> filters(ColumnIndex column) throws IOException;

  /** A chunk for each part. */
  List<Chunk> read(List<Part> parts) throws IOException;
}
