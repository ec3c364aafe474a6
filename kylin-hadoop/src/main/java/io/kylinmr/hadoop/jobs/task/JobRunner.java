package io.kylinmr.hadoop.jobs.task;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.hash.Hashing;
import io.kylinmr.hadoop.HadoopFolder;
import io.kylinmr.hadoop.JobOutcome;
import io.kylinmr.hadoop.site.MissingCodecs;
import io.kylinmr.job.StepContext;
import io.kylinmr.metadata.settings.Settings;
import io.kylinmr.spi.engine.SegmentWork;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.mapreduce.Counters;
import org.apache.hadoop.mapreduce.Job;
import org.apache.hadoop.mapreduce.MRJobConfig;
import org.apache.hadoop.mapreduce.TaskCounter;
import org.apache.hadoop.mapreduce.lib.output.FileOutputCommitter;
import org.apache.hadoop.mapreduce.lib.output.FileOutputFormat;

/**
 * Runs one segment's jobs, one after another. Each attempt writes to a folder of its own, {@code
 * scratch/FINGERPRINT/ATTEMPT}, and its output is moved into place once it has succeeded. So two
 * attempts never write side by side, and the folder tells a later server which one to rejoin.
 */
public record JobRunner(
    Launcher launcher, HadoopFolder segment, HadoopFolder work, Settings settings) {
  private static final String OUTPUT = "output";

  public static JobRunner of(SegmentWork work, Launcher launcher) {
    return new JobRunner(
        launcher,
        HadoopFolder.of(work.workspace().segmentFolder(work.segmentId())),
        HadoopFolder.of(work.folder()),
        work.settings());
  }

  /** A job that writes to {@code output}, which is emptied of any earlier attempt. */
  public Job newJob(String name, HadoopFolder output) throws IOException {
    output.delete();
    Job job = Job.getInstance(work.conf(), name);
    Configuration conf = job.getConfiguration();
    launcher.overrides(settings).forEach(conf::set);
    MissingCodecs.drop(conf);
    // Version 2 shows a task's files before the task has committed, so a retry could double them.
    conf.setInt(FileOutputCommitter.FILEOUTPUTCOMMITTER_ALGORITHM_VERSION, 1);
    new TaskEnvironment(conf).prepare(segment, work, settings);
    FileOutputFormat.setOutputPath(job, output.path());
    return job;
  }

  /**
   * Runs a job to its end, or follows the same one if an earlier server began it. That one has read
   * its input, which may have changed since, so only a new attempt looks at {@code input}.
   */
  public Counters run(Job job, JobInput input, StepContext context)
      throws IOException, InterruptedException {
    HadoopFolder output = new HadoopFolder(work.conf(), FileOutputFormat.getOutputPath(job));
    HadoopFolder attempts = scratchIn(work).child(fingerprint(job));
    for (String attempt : attempts.list("")) {
      Optional<JobOutcome> outcome = launcher.rejoin(attempt, context);
      if (outcome.isPresent()
          && (outcome.get().failure().isPresent() || attempts.child(attempt).exists(OUTPUT))) {
        return finish(job, outcome.get(), attempts.child(attempt), output, context);
      }
    }
    String owner = work.path().getName();
    launcher.stop(owner);
    scratchIn(work).delete();
    input.feed(job);
    String attempt = UUID.randomUUID().toString();
    HadoopFolder folder = attempts.child(attempt);
    folder.fileSystem().mkdirs(folder.path());
    FileOutputFormat.setOutputPath(job, folder.child(OUTPUT).path());
    return finish(job, launcher.run(job, owner, attempt, context), folder, output, context);
  }

  private Counters finish(
      Job job, JobOutcome outcome, HadoopFolder attempt, HadoopFolder output, StepContext context)
      throws IOException {
    // A job that has been submitted asks its cluster for its name.
    String name = job.getConfiguration().get(MRJobConfig.JOB_NAME);
    if (outcome.failure().isPresent()) {
      TaskFailures.in(work).rethrow(name, outcome.failure().get());
    }
    FileSystem files = output.fileSystem();
    if (!files.mkdirs(output.path().getParent())
        || files.exists(output.path())
        || !files.rename(attempt.child(OUTPUT).path(), output.path())) {
      throw new IOException(
          "Cannot move the output of '%s' to %s. Resume the job to make it again."
              .formatted(name, output.path()));
    }
    scratchIn(work).delete();
    if (job.getNumReduceTasks() > 0) {
      context.info("mappers", outcome.mappers());
      context.info("reducers", job.getNumReduceTasks());
      context.info(
          "shuffled_bytes",
          outcome.counters().findCounter(TaskCounter.MAP_OUTPUT_MATERIALIZED_BYTES).getValue());
    }
    return outcome.counters();
  }

  /**
   * The same for two jobs only if one's output can stand for the other's. Counters go by their
   * classes' names, so those of a version whose mapper had another name would read as zero.
   */
  private static String fingerprint(Job job) {
    List<Object> identity =
        List.of(
            FileOutputFormat.getOutputPath(job),
            job.getConfiguration().get(MRJobConfig.MAP_CLASS_ATTR, ""),
            job.getNumReduceTasks(),
            new TaskEnvironment(job.getConfiguration()).instructions());
    return Hashing.murmur3_128().hashString(identity.toString(), UTF_8).toString();
  }

  static HadoopFolder scratchIn(HadoopFolder work) {
    return work.child("scratch");
  }
}
