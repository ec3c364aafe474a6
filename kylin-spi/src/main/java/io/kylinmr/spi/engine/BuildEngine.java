package io.kylinmr.spi.engine;

import io.kylinmr.cube.block.CuboidReader;
import io.kylinmr.metadata.type.RowBatch;
import io.kylinmr.spi.storage.SegmentStore;
import java.io.IOException;
import java.util.function.Consumer;

/**
 * Runs the steps of a build whose work grows with the rows. What a step makes lies in the work
 * folder, so a later step finds it in any process, and every step is safe to run twice.
 */
public interface BuildEngine {
  /** The pass over the rows that finds each key column's values, and estimates the cuboids. */
  DistinctColumns distinctColumns(SegmentWork work);

  /** Makes a segment's cells, once it has its dictionaries and its plan. */
  Cubing cubing(SegmentWork work, SegmentStore store);

  /** Stores the rows of a segment whose definition keeps them, once it has its plan. */
  RowKeeping rowKeeping(SegmentWork work, SegmentStore store);

  /** Reads joined rows on the calling thread. A batch may be filled again. */
  void read(SegmentWork work, SourceRows rows, Consumer<RowBatch> batches)
      throws IOException, InterruptedException;

  /**
   * Cubes joined rows under the ids of a stored segment, and gives the blocks in storage order.
   *
   * @throws InvalidInputException if the segment's ids or types cannot hold them
   */
  CuboidReader.Blocks recompute(SegmentWork work, SourceRows rows)
      throws IOException, InterruptedException;

  /** Kills whatever an earlier server has left running for the work folder with this id. */
  void stop(String workId) throws IOException;
}
