package io.kylinmr.spi.source;

import io.kylinmr.job.StepContext;
import io.kylinmr.spi.workspace.SharedFolder;
import java.io.IOException;

/** A planned copy of the fact rows in range, which the engine can read and join to the lookups. */
public interface FactCopy {
  /** Makes the lookups readable, replacing what an earlier attempt left. */
  void prepareLookups(StepContext context) throws IOException, InterruptedException;

  /**
   * Makes it, replacing what an earlier attempt left.
   *
   * @param work where to keep the plan for {@link Source#factRows}
   */
  DirectReading make(SharedFolder work, StepContext context)
      throws IOException, InterruptedException;
}
