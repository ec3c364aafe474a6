package io.kylinmr.job;

import java.io.IOException;

/** Turns requests into steps. */
public interface JobPlanner {
  /** Changes nothing, so that a job can be planned again after a restart. */
  JobPlan plan(JobRequest request) throws IOException;

  /** Frees what a cancelled job holds. None of its steps is running. Safe to call twice. */
  void discard(JobRequest request) throws IOException;

  /**
   * Frees what a request holds whose submission failed, as opposed to one that a user cancelled.
   */
  default void withdraw(JobRequest request) throws IOException {
    discard(request);
  }
}
