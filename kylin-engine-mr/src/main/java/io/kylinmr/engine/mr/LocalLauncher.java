package io.kylinmr.engine.mr;

import io.kylinmr.hadoop.HadoopSettings;
import io.kylinmr.hadoop.JobOutcome;
import io.kylinmr.hadoop.jobs.task.Launcher;
import io.kylinmr.job.StepContext;
import io.kylinmr.metadata.settings.Settings;
import java.io.IOException;
import java.util.Map;
import java.util.Optional;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.mapreduce.Job;
import org.apache.hadoop.mapreduce.MRConfig;
import org.apache.hadoop.mapreduce.MRJobConfig;
import org.apache.hadoop.mapreduce.lib.output.FileOutputFormat;

/** Runs jobs in this process, so none outlives it. */
final class LocalLauncher implements Launcher {
  private static final long POLL_MILLIS = 10;

  /** Ignores a cube's overrides: they concern YARN, or would size buffers in the server's heap. */
  @Override
  public Map<String, String> overrides(Settings settings) {
    return HadoopSettings.HADOOP_OVERRIDES.ofServer(settings);
  }

  @Override
  public JobOutcome run(Job job, String owner, String attempt, StepContext context)
      throws IOException, InterruptedException {
    Configuration conf = job.getConfiguration();
    conf.unset("tmpjars");
    // The local runner leaves its spill folders behind; beside the output they go with the attempt.
    Path spills = new Path(FileOutputFormat.getOutputPath(job).getParent(), "spills");
    conf.set(MRConfig.LOCAL_DIR, spills.toUri().getPath());
    try (job) {
      job.submit();
      context.info("mr_job_id", job.getJobID());
      await(job, context);
      return job.isSuccessful()
          ? JobOutcome.succeeded(job.getCounters(), conf.getInt(MRJobConfig.NUM_MAPS, 0))
          : JobOutcome.failed(
              job.getStatus().getState() + " with no cause, as when the disk is full");
    } catch (ClassNotFoundException e) {
      throw new IOException(e);
    }
  }

  @Override
  public Optional<JobOutcome> rejoin(String attempt, StepContext context) {
    return Optional.empty();
  }

  @Override
  public void stop(String owner) {}

  private static void await(Job job, StepContext context) throws IOException, InterruptedException {
    try {
      while (!job.isComplete()) {
        context.progress(
            job.getNumReduceTasks() == 0
                ? job.mapProgress()
                : (job.mapProgress() + job.reduceProgress()) / 2);
        Thread.sleep(POLL_MILLIS);
      }
    } catch (InterruptedException e) {
      job.killJob();
      throw e;
    }
  }
}
