package io.kylinmr.hadoop.jobs.task;

import io.kylinmr.hadoop.HadoopSettings;
import io.kylinmr.hadoop.JobOutcome;
import io.kylinmr.job.StepContext;
import io.kylinmr.metadata.settings.Settings;
import java.io.IOException;
import java.util.Map;
import java.util.Optional;
import org.apache.hadoop.mapreduce.Job;

/**
 * Runs jobs on an engine. A job has an owner, which is the id of its work folder, and each attempt
 * at it has an id of its own.
 */
public interface Launcher {
  /** The values of {@link HadoopSettings#HADOOP_OVERRIDES} that count here. */
  Map<String, String> overrides(Settings settings);

  /**
   * Runs a job to its end. An interrupt kills it, unless the server is stopping and the job can
   * outlive it.
   */
  JobOutcome run(Job job, String owner, String attempt, StepContext context)
      throws IOException, InterruptedException;

  /** Follows an attempt that an earlier server began. Empty unless it is running or succeeded. */
  Optional<JobOutcome> rejoin(String attempt, StepContext context)
      throws IOException, InterruptedException;

  /** Kills whatever an earlier server has left running for this owner, Hive's jobs too. */
  void stop(String owner) throws IOException;

  /** Gives back what it keeps ready for this owner's next job. */
  default void release(String owner) {}
}
