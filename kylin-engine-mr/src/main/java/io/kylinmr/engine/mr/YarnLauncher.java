package io.kylinmr.engine.mr;

import io.kylinmr.hadoop.HadoopSettings;
import io.kylinmr.hadoop.JobOutcome;
import io.kylinmr.hadoop.cluster.Application;
import io.kylinmr.hadoop.cluster.Yarn;
import io.kylinmr.hadoop.jobs.task.Launcher;
import io.kylinmr.job.StepContext;
import io.kylinmr.metadata.settings.Settings;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import org.apache.hadoop.mapreduce.Job;

/** Runs jobs on YARN, where they outlive a server that stops or dies. */
record YarnLauncher(Yarn yarn) implements Launcher {

  @Override
  public Map<String, String> overrides(Settings settings) {
    Map<String, String> values = new TreeMap<>(HadoopSettings.HADOOP_OVERRIDES.ofServer(settings));
    values.putAll(HadoopSettings.HADOOP_OVERRIDES.ofCube(settings));
    return values;
  }

  @Override
  public JobOutcome run(Job job, String owner, String attempt, StepContext context)
      throws IOException, InterruptedException {
    // HBase asks for its jars to be uploaded with every job.
    job.getConfiguration().unset("tmpjars");
    yarn.prepare(job.getConfiguration(), List.of(owner, attempt));
    try {
      submit(job);
      return follow(yarn.submitted(attempt), context);
    } catch (IOException | InterruptedException | RuntimeException e) {
      abandon(attempt, context, e);
      throw e;
    }
  }

  @Override
  public Optional<JobOutcome> rejoin(String attempt, StepContext context)
      throws IOException, InterruptedException {
    Optional<Application> earlier =
        yarn.tagged(attempt).stream().filter(found -> !found.isLost()).findFirst();
    if (earlier.isEmpty()) {
      return Optional.empty();
    }
    context.log("Re-attached to " + earlier.get().id());
    try {
      return Optional.of(follow(earlier.get(), context));
    } catch (IOException | InterruptedException | RuntimeException e) {
      if (e instanceof IOException
          && earlier.get().hasEnded()
          && !Thread.currentThread().isInterrupted()) {
        context.log("The job history server does not have its counters, so it runs again.");
        return Optional.empty();
      }
      abandon(attempt, context, e);
      throw e;
    }
  }

  @Override
  public void stop(String owner) throws IOException {
    yarn.kill(owner);
  }

  private static void submit(Job job) throws IOException, InterruptedException {
    try (job) {
      job.submit();
    } catch (ClassNotFoundException e) {
      throw new IOException(e);
    }
  }

  private static JobOutcome follow(Application application, StepContext context)
      throws IOException, InterruptedException {
    application.show(context);
    JobOutcome outcome = application.await(context::progress);
    if (outcome.failure().isEmpty()) {
      Application.showCounters(outcome.counters(), context);
    }
    return outcome;
  }

  /** Hadoop turns an interrupt into almost any exception, so each counts as one. */
  private void abandon(String attempt, StepContext context, Exception cause) {
    try {
      if (!context.isServerStopping()) {
        yarn.kill(attempt);
      }
    } catch (IOException | RuntimeException e) {
      cause.addSuppressed(e);
    }
  }
}
