package io.kylinmr.cli.output;

import static java.util.stream.Collectors.joining;

import io.kylinmr.api.JobResponse;
import io.kylinmr.api.JobResponse.Step;
import io.kylinmr.api.SegmentResponse;
import io.kylinmr.cli.output.Rows.Quantity;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.Stream;

/** Jobs in words and in columns. */
public final class JobView {
  private record Verb(String doing, String done) {}

  private JobView() {}

  public static Rows rows(List<JobResponse> jobs) {
    Rows rows =
        new Rows("job", "cube", "operation", "range", "status", "progress", "submitted", "time");
    for (JobResponse job : jobs) {
      int percent = (int) job.progress();
      rows.add(
          job.uuid(),
          job.cube(),
          job.operation(),
          job.range(),
          job.status(),
          new Quantity(percent, percent + "%"),
          Units.moment(job.submitTime()),
          Quantity.millis(job.durationMs()));
    }
    return rows;
  }

  public static Rows stepRows(JobResponse job) {
    Rows rows = new Rows("step", "name", "status", "time");
    for (Step step : job.steps()) {
      rows.add(
          step.sequenceId() + 1, step.name(), statusOf(step), Quantity.millis(step.durationMs()));
    }
    return rows;
  }

  /** Every step, with what it reported. */
  public static List<String> details(JobResponse job) {
    List<String> lines = new ArrayList<>(List.of(job.name(), ""));
    for (Step step : job.steps()) {
      lines.add(
          String.format(
              Locale.ROOT,
              "%2d  %-42s %-9s %8s",
              step.sequenceId() + 1,
              step.name(),
              statusOf(step),
              Units.duration(step.durationMs())));
      List<String> said = new ArrayList<>();
      if (step.skipped() != null) {
        said.add(step.skipped());
      }
      step.info().forEach((key, value) -> said.add(key + ": " + value));
      said.addAll(step.output());
      said.forEach(text -> lines.add(text.indent(6).stripTrailing()));
    }
    lines.add("");
    reason(job).ifPresent(lines::add);
    retry(job).ifPresent(lines::add);
    lines.addAll(outcome(job));
    return lines;
  }

  /** Where the job stands, and what the user can do next. */
  public static List<String> outcome(JobResponse job) {
    String id = job.uuid();
    String doing = verbOf(job).doing();
    String subject = partOf(job) + " of " + job.cube();
    return switch (job.status()) {
      case "FINISHED" -> finished(job, subject);
      case "ERROR" ->
          List.of(
              "%s %s failed%s: %s".formatted(doing, subject, failedStep(job), job.error()),
              "The details are in:       logs/kylin.log, in the data folder",
              "Once the cause is fixed:  kylin.sh resume " + id,
              "To free the range:        kylin.sh cancel " + id);
      case "DISCARDED" ->
          List.of("Job %s, the %s of %s, was cancelled.".formatted(id, job.operation(), subject));
      case "STOPPED" ->
          List.of("%s %s is paused. To go on: kylin.sh resume %s".formatted(doing, subject, id));
      default ->
          List.of(
              "Job %s is %s %s. To follow it: kylin.sh jobs %s"
                  .formatted(id, doing.toLowerCase(Locale.ROOT), subject, id));
    };
  }

  /** What has changed in the source, for a job that was started because of that. */
  public static Optional<String> reason(JobResponse job) {
    return Optional.ofNullable(job.reason())
        .map(reason -> "%s %s, as %s.".formatted(verbOf(job).doing(), partOf(job), reason));
  }

  /** Why a job waits to try a step again, if it does. */
  static Optional<String> retry(JobResponse job) {
    JobResponse.Retry retry = job.retry();
    if (retry == null || !job.status().equals("PENDING")) {
      return Optional.empty();
    }
    return Optional.of(
        "Waiting %s for retry %s, after: %s"
            .formatted(Units.duration(retry.delayMs()), retry.number(), retry.cause()));
  }

  /** What an unfinished job is doing, in one line. */
  public static String activity(JobResponse job) {
    String step = stepNames(job, "RUNNING").findFirst().orElse("waiting");
    return "%s %s: %s".formatted(verbOf(job).doing(), partOf(job), step);
  }

  private static List<String> finished(JobResponse job, String subject) {
    String done = verbOf(job).done() + " " + subject;
    String time = Units.duration(job.durationMs());
    SegmentResponse segment = job.segment();
    List<String> lines = new ArrayList<>(job.warnings());
    if (takesSnapshots(job)) {
      lines.add("%s in %s.".formatted(done, time));
    } else if (segment == null) {
      lines.add("%s in %s. That segment has been replaced or retired since.".formatted(done, time));
    } else {
      SegmentResponse.Stored stored = segment.storedOrEmpty();
      lines.add(
          "%s: %s, %s, %s, %s (%s)."
              .formatted(
                  done,
                  Units.count(segment.inputRecords(), "row"),
                  Units.count(stored.cells(), "cell"),
                  Units.size(stored.sizeBytes()),
                  time,
                  stored.algorithm().equals(job.operation())
                      ? "from stored cuboids"
                      : stored.algorithm()));
    }
    for (Step step : job.steps()) {
      String ranges = step.info().get("retired_by_retention");
      if (ranges != null) {
        lines.add("Retention retired %s. See: kylin.sh history %s".formatted(ranges, job.cube()));
      }
    }
    return lines;
  }

  private static String partOf(JobResponse job) {
    return takesSnapshots(job) ? "the lookups" : job.range();
  }

  private static boolean takesSnapshots(JobResponse job) {
    return job.operation().equals("refresh_lookup");
  }

  private static Verb verbOf(JobResponse job) {
    return switch (job.operation()) {
      case "refresh", "refresh_lookup" -> new Verb("Refreshing", "Refreshed");
      case "merge" -> new Verb("Merging", "Merged");
      case "optimize" -> new Verb("Optimizing", "Optimized");
      default -> new Verb("Building", "Built");
    };
  }

  private static String failedStep(JobResponse job) {
    return stepNames(job, "ERROR").map(name -> " at '" + name + "'").collect(joining());
  }

  private static Stream<String> stepNames(JobResponse job, String status) {
    return job.steps().stream().filter(step -> statusOf(step).equals(status)).map(Step::name);
  }

  private static String statusOf(Step step) {
    return step.skipped() == null ? step.status() : "SKIPPED";
  }
}
