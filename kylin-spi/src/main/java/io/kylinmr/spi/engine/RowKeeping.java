package io.kylinmr.spi.engine;

import io.kylinmr.job.StepContext;
import io.kylinmr.spi.storage.StoredBlocks;
import io.kylinmr.spi.workspace.SharedFolder;
import java.io.IOException;
import java.util.List;

/** Makes the rows that a segment keeps into files that its {@link SegmentStore} can load. */
public interface RowKeeping {
  /**
   * Takes the rows of {@link DistinctColumns}, of which there must be some, and writes the
   * segment's list of runs. It fails unless those have every row once.
   */
  void keepExtracted(StepContext context) throws IOException, InterruptedException;

  /** The same for the rows of stored segments, as {@link StoredBlocks#ofRows} gives them. */
  void merge(List<StoredBlocks> parts, StepContext context)
      throws IOException, InterruptedException;

  /**
   * One stored segment's rows as the flat table of this one, for {@link DistinctColumns}. The work
   * folder must have the {@link RowLookups} for them.
   */
  SourceRows flatRows(List<StoredBlocks> parts) throws IOException;

  /** Whether the loadable files are all there, and whole. */
  boolean isLoadable() throws IOException;

  SharedFolder loadable();
}
