package io.kylinmr.engine.spark;

import com.google.common.base.Stopwatch;
import com.google.common.collect.Maps;
import io.kylinmr.engine.spark.driver.Reply;
import io.kylinmr.engine.spark.driver.Submission;
import io.kylinmr.engine.spark.task.HadoopTasks;
import io.kylinmr.engine.spark.task.TaskReport;
import io.kylinmr.hadoop.HadoopSettings;
import io.kylinmr.hadoop.JobOutcome;
import io.kylinmr.hadoop.cluster.Application;
import io.kylinmr.hadoop.cluster.ContainerJava;
import io.kylinmr.hadoop.jobs.task.Launcher;
import io.kylinmr.hadoop.jobs.task.TaskEnvironment;
import io.kylinmr.hadoop.site.SiteJars;
import io.kylinmr.job.StepContext;
import io.kylinmr.metadata.error.ConflictException;
import io.kylinmr.metadata.settings.Settings;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.mapred.LocalJobRunner;
import org.apache.hadoop.mapreduce.Counters;
import org.apache.hadoop.mapreduce.InputSplit;
import org.apache.hadoop.mapreduce.Job;
import org.apache.hadoop.mapreduce.MRJobConfig;
import org.apache.hadoop.mapreduce.OutputCommitter;
import org.apache.hadoop.mapreduce.OutputFormat;
import org.apache.hadoop.mapreduce.TaskAttemptContext;
import org.apache.hadoop.mapreduce.TaskAttemptID;
import org.apache.hadoop.mapreduce.task.TaskAttemptContextImpl;
import org.apache.hadoop.security.UserGroupInformation;
import org.apache.hadoop.util.ReflectionUtils;

/**
 * Runs jobs as Spark's. Tasks commit nothing: the server commits the one attempt of each that Spark
 * reports, so others leave neither files nor counts.
 *
 * @param settings the server's
 * @param scratch a local folder for temporary files
 */
record SparkLauncher(Master master, Settings settings, Path scratch, IdleApplications idle)
    implements Launcher {
  private static final String HADOOPS = "spark.hadoop.";
  private static final String OF_CUBE = "kylinmr.spark-conf.";

  @Override
  public Map<String, String> overrides(Settings ofJob) {
    Map<String, String> values = new TreeMap<>();
    // Whatever the site says of MapReduce, so that only a job's input can forbid it here.
    values.put(MRJobConfig.MAP_SPECULATIVE, "true");
    SparkSettings.OVERRIDES
        .ofServer(ofJob)
        .forEach(
            (key, value) -> {
              if (key.startsWith(HADOOPS)) {
                values.put(key.substring(HADOOPS.length()), value);
              }
            });
    for (Map<String, String> given :
        List.of(
            HadoopSettings.HADOOP_OVERRIDES.ofServer(ofJob),
            HadoopSettings.HADOOP_OVERRIDES.ofCube(ofJob))) {
      values.putAll(Maps.filterKeys(given, MRJobConfig.TASK_TIMEOUT::equals));
    }
    SparkSettings.OVERRIDES.ofCube(ofJob).forEach((key, value) -> values.put(OF_CUBE + key, value));
    return values;
  }

  @Override
  public JobOutcome run(Job job, String owner, String attempt, StepContext context)
      throws IOException, InterruptedException {
    Configuration hadoop = job.getConfiguration();
    SparkHome home = SparkHome.of(settings);
    Map<String, String> ofCube = new TreeMap<>(hadoop.getPropsWithPrefix(OF_CUBE));
    // A job's input writes into the same configuration, with whatever its table has brought.
    ofCube.keySet().retainAll(SparkSettings.OVERRIDES.perCube().keySet());
    Map<String, String> conf = master.conf(home, new TaskEnvironment(hadoop).work(), ofCube);
    // A second attempt beside the first may be one more connection than a database allows.
    if (!hadoop.getBoolean(MRJobConfig.MAP_SPECULATIVE, true)) {
      conf.remove("spark.speculation");
    }
    hadoop.setInt(LocalJobRunner.LOCAL_MAX_MAPS, master.tasksPerExecutor(conf));
    try {
      OutputFormat<?, ?> output = ReflectionUtils.newInstance(job.getOutputFormatClass(), hadoop);
      output.checkOutputSpecs(job);
      Submission submission = submissionOf(job);
      OutputCommitter committer =
          output.getOutputCommitter(new TaskAttemptContextImpl(hadoop, new TaskAttemptID()));
      committer.setupJob(job);
      Optional<SparkApplication> waiting = idle.take(conf::equals);
      List<TaskReport> reports = new ArrayList<>();
      Optional<String> failure =
          runOrKill(
              waiting.isPresent()
                  ? waiting.get()
                  : new SparkApplication(home, conf, master.environment(), scratch),
              submission,
              owner,
              reports,
              context);
      return failure.isPresent()
          ? JobOutcome.failed(failure.get())
          : JobOutcome.succeeded(commit(job, committer, reports), submission.inputs().size());
    } catch (ClassNotFoundException e) {
      throw new IOException(e);
    }
  }

  private Submission submissionOf(Job job)
      throws IOException, InterruptedException, ClassNotFoundException {
    Configuration hadoop = job.getConfiguration();
    List<InputSplit> splits =
        ReflectionUtils.newInstance(job.getInputFormatClass(), hadoop).getSplits(job);
    hadoop.setInt(MRJobConfig.NUM_MAPS, Math.max(1, splits.size()));
    hadoop.set(MRJobConfig.USER_NAME, UserGroupInformation.getCurrentUser().getShortUserName());
    Map<String, String> values = new HashMap<>();
    hadoop.forEach(entry -> values.put(entry.getKey(), entry.getValue()));
    return new Submission(
        job.getJobName(),
        new Submission.Job(master.classPath(), values),
        HadoopTasks.inputs(splits, job.getCredentials()),
        job.getNumReduceTasks());
  }

  /** Gives the cause if it failed. Only an application that has succeeded is kept. */
  private Optional<String> runOrKill(
      SparkApplication application,
      Submission job,
      String owner,
      List<TaskReport> reports,
      StepContext context)
      throws IOException, InterruptedException {
    boolean succeeded = false;
    try {
      Optional<String> failure = awaitStart(application, owner, context);
      if (failure.isEmpty()) {
        failure = follow(application, job, reports, context);
      }
      succeeded = failure.isEmpty();
      return failure.map(SparkLauncher::explain);
    } finally {
      if (succeeded) {
        idle.add(application);
      } else {
        application.kill();
        master.kill(owner);
      }
    }
  }

  private Optional<String> awaitStart(
      SparkApplication application, String owner, StepContext context)
      throws IOException, InterruptedException {
    boolean shown = false;
    if (application.id().isEmpty()) {
      Stopwatch waited = Stopwatch.createStarted();
      Optional<Reply> reply = application.poll();
      while (reply.isEmpty()) {
        // Whoever waits for a full queue should see where.
        shown = shown || master.show(owner, context);
        reply = application.poll();
      }
      if (reply.get().kind() == Reply.Kind.FAILED) {
        return Optional.of(reply.get().text());
      }
      context.info("spark_start_millis", waited.elapsed().toMillis());
    }
    if (!shown) {
      master.show(owner, context);
    }
    context.info("spark_application_id", application.id().orElseThrow());
    return Optional.empty();
  }

  private static Optional<String> follow(
      SparkApplication application, Submission job, List<TaskReport> reports, StepContext context)
      throws IOException, InterruptedException {
    JobProgress progress = new JobProgress(job, context);
    application.submit(job);
    while (true) {
      Reply reply = application.poll().orElse(null);
      if (reply == null) {
        continue;
      }
      switch (reply.kind()) {
        case STARTED -> {}
        case TASK_ENDED -> progress.add(reply.text());
        case REPORT -> reports.add(TaskReport.read(reply.text()));
        case FAILED -> {
          return Optional.of(reply.text());
        }
        case SUCCEEDED -> {
          progress.finish();
          return Optional.empty();
        }
      }
    }
  }

  private static String explain(String trace) {
    if (trace.matches("(?s).*driver.Driver has been compiled by a more recent.*")) {
      throw new ConflictException(
          "spark-submit ran on a Java older than 17. Have Spark's conf/spark-env.sh leave JAVA_HOME as it is.");
    }
    ContainerJava.throwIfTooOld(trace, "Spark's application");
    return SiteJars.explain(trace).orElseGet(() -> Application.gist(trace));
  }

  private static Counters commit(Job job, OutputCommitter committer, List<TaskReport> reports)
      throws IOException {
    Counters counters = new Counters();
    for (TaskReport report : reports) {
      TaskAttemptContext task =
          new TaskAttemptContextImpl(job.getConfiguration(), report.attempt());
      if (committer.needsTaskCommit(task)) {
        committer.commitTask(task);
      }
      counters.incrAllCounters(report.counters());
    }
    committer.commitJob(job);
    return counters;
  }

  /** A driver ends with its server, so there is never an attempt to follow. */
  @Override
  public Optional<JobOutcome> rejoin(String attempt, StepContext context) {
    return Optional.empty();
  }

  /** What was left was killed before the application that now waits was started. */
  @Override
  public void stop(String owner) throws IOException {
    if (!idle.has(conf -> master.isFor(owner, conf))) {
      master.kill(owner);
    }
  }

  @Override
  public void release(String owner) {
    idle.end(conf -> master.isFor(owner, conf));
  }
}
