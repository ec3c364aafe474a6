package io.kylinmr.spi.engine;

import io.kylinmr.cube.join.LookupJoins;
import io.kylinmr.cube.statistics.Statistics;
import io.kylinmr.job.StepContext;
import java.io.IOException;
import java.util.Map;

/** One segment's first pass over its rows. It saves them, so cubing does not read the source. */
public interface DistinctColumns {
  /** Returns the counters of {@link LookupJoins}; none for rows that come joined. */
  Map<String, Long> extract(SourceRows rows, StepContext context)
      throws IOException, InterruptedException;

  /** How many joined rows it read. */
  long rows() throws IOException;

  /** The size of their values. */
  long bytes() throws IOException;

  /** Writes each key column's dictionary or bounds into the segment's files. */
  void saveColumns() throws IOException;

  Statistics statistics() throws IOException;
}
