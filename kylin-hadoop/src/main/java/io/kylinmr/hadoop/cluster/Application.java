package io.kylinmr.hadoop.cluster;

import com.google.common.base.Ascii;
import io.kylinmr.hadoop.JobOutcome;
import io.kylinmr.hadoop.site.SiteJars;
import io.kylinmr.job.StepContext;
import java.io.IOException;
import java.util.List;
import java.util.Set;
import java.util.function.DoubleConsumer;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.mapred.YARNRunner;
import org.apache.hadoop.mapreduce.Counters;
import org.apache.hadoop.mapreduce.FileSystemCounter;
import org.apache.hadoop.mapreduce.Job;
import org.apache.hadoop.mapreduce.JobCounter;
import org.apache.hadoop.mapreduce.JobID;
import org.apache.hadoop.mapreduce.JobStatus;
import org.apache.hadoop.mapreduce.MRJobConfig;
import org.apache.hadoop.mapreduce.TaskCompletionEvent;
import org.apache.hadoop.mapreduce.TypeConverter;
import org.apache.hadoop.yarn.api.records.ApplicationId;
import org.apache.hadoop.yarn.api.records.ApplicationReport;
import org.apache.hadoop.yarn.conf.YarnConfiguration;

/** An application, as YARN last described it. Only a MapReduce job can be awaited. */
public final class Application {
  private static final int EVENTS_PER_PAGE = 1000;
  private static final Set<TaskCompletionEvent.Status> FAILED =
      Set.of(TaskCompletionEvent.Status.FAILED, TaskCompletionEvent.Status.TIPFAILED);
  private static final int MAX_CAUSE_LENGTH = 1000;

  private final Configuration conf;
  private final ApplicationReport report;
  private final JobID jobId;

  Application(Configuration conf, ApplicationReport report) {
    this.conf = conf;
    this.report = report;
    jobId = TypeConverter.fromYarn(report.getApplicationId());
  }

  public ApplicationId id() {
    return report.getApplicationId();
  }

  public float progress() {
    return report.getProgress();
  }

  public boolean hasEnded() {
    return switch (report.getYarnApplicationState()) {
      case FINISHED, FAILED, KILLED -> true;
      default -> false;
    };
  }

  /** Whether it has failed or been killed. */
  public boolean isLost() {
    return switch (report.getFinalApplicationStatus()) {
      case FAILED, KILLED -> true;
      default -> false;
    };
  }

  /** Tells a step where to find it, under Kylin's keys. */
  public void show(StepContext context) {
    if (report.getApplicationType().equals(MRJobConfig.MR_APPLICATION_TYPE)) {
      context.info("mr_job_id", jobId);
    }
    context.info("yarn_application_id", id());
    context.info("yarn_application_tracking_url", report.getTrackingUrl());
    context.log("%s in queue %s: %s".formatted(id(), report.getQueue(), report.getTrackingUrl()));
  }

  /** Tells a step what its jobs cost. */
  public static void showCounters(Counters counters, StepContext context) {
    context.info(
        "hdfs_bytes_read", counters.findCounter("HDFS", FileSystemCounter.BYTES_READ).getValue());
    context.info(
        "hdfs_bytes_written",
        counters.findCounter("HDFS", FileSystemCounter.BYTES_WRITTEN).getValue());
    context.info("map_millis", counters.findCounter(JobCounter.MILLIS_MAPS).getValue());
    context.info("reduce_millis", counters.findCounter(JobCounter.MILLIS_REDUCES).getValue());
    context.info(
        "failed_attempts",
        counters.findCounter(JobCounter.NUM_FAILED_MAPS).getValue()
            + counters.findCounter(JobCounter.NUM_FAILED_REDUCES).getValue());
  }

  /** Waits for its end. The job's master answers until just after that, and then job history. */
  public JobOutcome await(DoubleConsumer progress) throws IOException, InterruptedException {
    YARNRunner client = new YARNRunner(new YarnConfiguration(conf));
    try {
      JobStatus status = status(client);
      while (!status.isJobComplete()) {
        progress.accept((status.getMapProgress() + status.getReduceProgress()) / 2);
        Thread.sleep(Job.getProgressPollInterval(conf));
        status = status(client);
      }
      if (status.getState() != JobStatus.State.SUCCEEDED) {
        return JobOutcome.failed(cause(client, status));
      }
      Counters counters = client.getJobCounters(jobId);
      if (counters == null || counters.countCounters() == 0) {
        throw forgotten();
      }
      return JobOutcome.succeeded(
          counters,
          counters.findCounter(JobCounter.TOTAL_LAUNCHED_MAPS).getValue()
              - counters.findCounter(JobCounter.NUM_FAILED_MAPS).getValue()
              - counters.findCounter(JobCounter.NUM_KILLED_MAPS).getValue());
    } finally {
      client.close();
    }
  }

  private JobStatus status(YARNRunner client) throws IOException, InterruptedException {
    JobStatus status = client.getJobStatus(jobId);
    if (status == null) {
      throw forgotten();
    }
    return status;
  }

  private IOException forgotten() {
    return new IOException(
        "Neither YARN nor the job history server can say how %s ended. Resume the job to run it again."
            .formatted(id()));
  }

  /** The error of the task that the job blames, or else the job's own. */
  private String cause(YARNRunner client, JobStatus status)
      throws IOException, InterruptedException {
    String diagnosis = status.getFailureInfo();
    for (int from = 0; diagnosis.contains("task_"); from += EVENTS_PER_PAGE) {
      TaskCompletionEvent[] events = client.getTaskCompletionEvents(jobId, from, EVENTS_PER_PAGE);
      for (TaskCompletionEvent event : events) {
        if (FAILED.contains(event.getStatus())
            && diagnosis.contains(event.getTaskAttemptId().getTaskID().toString())) {
          String trace = String.join("\n", client.getTaskDiagnostics(event.getTaskAttemptId()));
          String node =
              String.valueOf(event.getTaskTrackerHttp()).replaceAll("^\\w+://|:\\d+$", "");
          ContainerJava.throwIfTooOld(trace, "a task of %s (on %s)".formatted(id(), node));
          return "%s (in %s of %s)"
              .formatted(
                  SiteJars.explain(trace).orElseGet(() -> gist(trace)),
                  event.getTaskAttemptId(),
                  id());
        }
      }
      if (events.length < EVENTS_PER_PAGE) {
        break;
      }
    }
    ContainerJava.throwIfTooOld(diagnosis, id().toString());
    return "%s is %s: %s".formatted(id(), status.getState(), gist(diagnosis));
  }

  /** The deepest cause in a stack trace, or else the text on one line. */
  public static String gist(String diagnostics) {
    List<String> lines =
        diagnostics
            .lines()
            .map(String::strip)
            .filter(line -> !line.isEmpty() && !line.matches("at \\S+\\(.*|\\.\\.\\. \\d+ more"))
            .toList();
    String gist =
        lines.stream()
            .filter(line -> line.startsWith("Caused by: "))
            .reduce((outer, inner) -> inner)
            .map(line -> line.substring("Caused by: ".length()))
            .orElse(String.join(" ", lines.stream().distinct().toList()));
    return Ascii.truncate(gist, MAX_CAUSE_LENGTH, "...");
  }
}
