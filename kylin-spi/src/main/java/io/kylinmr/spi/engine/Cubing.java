package io.kylinmr.spi.engine;

import io.kylinmr.cube.cubing.CuboidTotals;
import io.kylinmr.cube.plan.Workload;
import io.kylinmr.job.Step;
import io.kylinmr.job.StepContext;
import io.kylinmr.spi.storage.SegmentStore;
import io.kylinmr.spi.storage.StoredBlocks;
import io.kylinmr.spi.workspace.SharedFolder;
import java.io.IOException;
import java.util.List;
import java.util.Map;

/** Makes one segment's cells, as files that its {@link SegmentStore} can load. */
public interface Cubing {
  /** The steps that cube the rows of {@link DistinctColumns}. Listing them reads nothing. */
  List<Step> steps();

  /** Does the work of all those steps as one. */
  void build(StepContext context) throws IOException, InterruptedException;

  /** Makes the cells from stored segments instead. */
  void merge(List<StoredBlocks> parts, Workload workload, StepContext context)
      throws IOException, InterruptedException;

  /** Converts the cells into loadable files. Returns false if no conversion was needed. */
  boolean convert(StepContext context) throws IOException, InterruptedException;

  /** Whether all that {@link #convert} would read is there. */
  boolean canConvert() throws IOException;

  /** The totals of every cuboid. It fails unless each accounts for every row. */
  Map<Long, CuboidTotals> totals() throws IOException;

  /** Whether the loadable files are all there, and whole. */
  boolean isLoadable() throws IOException;

  List<SharedFolder> loadable() throws IOException;
}
