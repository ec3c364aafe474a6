package io.kylinmr.engine.storage;

import io.kylinmr.cube.block.CuboidReader;
import io.kylinmr.engine.workspace.HadoopFolder;
import java.io.IOException;
import java.util.List;
import org.apache.hadoop.mapreduce.Job;

/** Keeps each segment's blocks in a table of its own. It changes only tables that it created. */
public interface SegmentStore extends CuboidReader {
  /** The name under which {@link #read} finds a segment's blocks. */
  String tableName(String segmentId);

  /** Creates an empty table, in place of any that an earlier attempt left. */
  void createTable(SegmentTable table) throws IOException;

  /** Gives a job a mapper for each part, whose input is its segment's id as Text, and Blocks. */
  void configureInput(List<StoredBlocks> parts, Job job) throws IOException;

  /** Gives a job the {@link LoadableFormat} of this table. */
  void configureOutput(SegmentTable table, Job job);

  /** Moves the files in these folders into the table. They are durable once this returns. */
  void load(SegmentTable table, List<HadoopFolder> folders) throws IOException;

  /** Drops a segment's table, if it has one. */
  void dropTable(String segmentId) throws IOException;
}
