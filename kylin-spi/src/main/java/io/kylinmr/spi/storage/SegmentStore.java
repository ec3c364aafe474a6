package io.kylinmr.spi.storage;

import io.kylinmr.cube.block.CuboidReader;
import io.kylinmr.spi.task.TaskContext;
import io.kylinmr.spi.task.TaskInput;
import io.kylinmr.spi.workspace.SharedFolder;
import java.io.IOException;
import java.util.List;
import java.util.Map;

/**
 * Keeps each segment's blocks in a table, which need be no more than a name for some of its rows.
 * It changes only tables that it created.
 */
public interface SegmentStore extends CuboidReader {
  /** The name under which {@link #read} finds a segment's blocks. */
  String tableName(String segmentId);

  /** Creates an empty table, in place of any that an earlier attempt left. */
  void createTable(SegmentTable table) throws IOException;

  /** The blocks of these parts, with a split for each. */
  TaskInput<SegmentBlock> input(List<StoredBlocks> parts) throws IOException;

  /** How tasks write the files that {@link #load} takes. */
  Class<? extends LoadableFormat> format();

  /** What that format needs for this table. Tasks get it through {@link TaskContext#setting}. */
  Map<String, String> formatSettings(SegmentTable table);

  /**
   * Fills the empty table from the files in these folders, which it may take away. It is durable
   * once this returns.
   */
  void load(SegmentTable table, List<SharedFolder> folders) throws IOException;

  /**
   * Makes a segment's table of blocks that come in storage order, in place of any that an earlier
   * attempt left, and returns the count of their cells. It empties {@code scratch}.
   */
  long copyIn(SegmentTable table, Blocks blocks, SharedFolder scratch) throws IOException;

  /** Whether the name of this segment's table is taken, by this installation or by another. */
  boolean hasTable(String segmentId) throws IOException;

  /** Drops a segment's table, if it has one. */
  void dropTable(String segmentId) throws IOException;
}
