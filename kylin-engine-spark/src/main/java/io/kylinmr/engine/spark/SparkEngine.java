package io.kylinmr.engine.spark;

import io.kylinmr.hadoop.HadoopFolder;
import io.kylinmr.hadoop.cluster.ProbeJob;
import io.kylinmr.hadoop.cluster.Yarn;
import io.kylinmr.hadoop.jobs.JobEngine;
import io.kylinmr.hadoop.jobs.task.JobRunner;
import io.kylinmr.job.StepContext;
import io.kylinmr.metadata.settings.Settings;
import io.kylinmr.spi.workspace.SharedFolder;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.mapreduce.Job;

/**
 * Runs a build's distributed steps as Spark jobs, in local mode or on YARN. It looks for its Spark
 * only when it has a job to run. The settings are the server's, and {@code scratch} is a local
 * folder for temporary files.
 */
public final class SparkEngine extends JobEngine implements Closeable {
  private final SparkLauncher launcher;

  private SparkEngine(SparkLauncher launcher) {
    super(launcher, "Build Cube with Spark");
    this.launcher = launcher;
  }

  public static SparkEngine local(
      Settings settings, Map<String, String> environment, Path scratch) {
    return on(
        new LocalMaster(SparkSettings.OVERRIDES.ofServer(settings), environment),
        settings,
        scratch);
  }

  /** On YARN, unless the settings ask for local mode. */
  public static SparkEngine onCluster(
      Yarn yarn, Settings settings, Map<String, String> environment, Path scratch) {
    return LocalMaster.isNamedIn(SparkSettings.OVERRIDES.ofServer(settings))
        ? local(settings, environment, scratch)
        : on(new YarnMaster(yarn, settings, environment), settings, scratch);
  }

  private static SparkEngine on(Master master, Settings settings, Path scratch) {
    return new SparkEngine(new SparkLauncher(master, settings, scratch, new IdleApplications()));
  }

  /** Runs a job of one task in this work folder, as a build would, and says what that found. */
  public String probe(SharedFolder work) throws IOException, InterruptedException {
    SparkHome home = SparkHome.of(launcher.settings());
    HadoopFolder folder = HadoopFolder.of(work);
    JobRunner runner = new JobRunner(launcher, folder, folder, launcher.settings());
    Job job = runner.newJob("Probe", folder.child("output"));
    try {
      runner.run(job, fed -> ProbeJob.describe(fed, folder), StepContext.unwatched());
    } finally {
      close();
    }
    List<String> found = ProbeJob.findings(folder);
    return "Version %s, in %s. A task ran %s, with Java %s."
        .formatted(
            home.version().orElseThrow(),
            home.folder(),
            launcher.master() instanceof YarnMaster ? "on " + found.get(0) : "in local mode",
            found.get(1));
  }

  /** Ends the applications that wait for a job. An interrupt ends one that has a job. */
  @Override
  public void close() {
    launcher.idle().end(conf -> true);
  }
}
