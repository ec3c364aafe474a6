package io.kylinmr.cli.output;

import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.JsonNode;
import io.kylinmr.cli.output.Rows.Quantity;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;

/** Jobs in words and in columns. */
public final class JobView {
  private record Verb(String doing, String done) {}

  private JobView() {}

  public static Rows rows(Iterable<JsonNode> jobs) {
    Rows rows =
        new Rows("job", "cube", "operation", "range", "status", "progress", "submitted", "time");
    for (JsonNode job : jobs) {
      int percent = job.path("progress").asInt();
      rows.add(
          job.path("uuid").asText(),
          job.path("related_cube").asText(),
          job.path("operation").asText(),
          job.path("range").asText(),
          job.path("job_status").asText(),
          new Quantity(percent, percent + "%"),
          Units.moment(job.path("submit_time").asLong()),
          Quantity.millis(job.path("duration_ms").asLong()));
    }
    return rows;
  }

  public static Rows stepRows(JsonNode job) {
    Rows rows = new Rows("step", "name", "status", "time");
    for (JsonNode step : job.path("steps")) {
      rows.add(
          step.path("sequence_id").asInt() + 1,
          step.path("name").asText(),
          statusOf(step),
          Quantity.millis(step.path("duration_ms").asLong()));
    }
    return rows;
  }

  /** Every step, with what it reported. */
  public static List<String> details(JsonNode job) {
    List<String> lines = new ArrayList<>(List.of(job.path("name").asText(), ""));
    for (JsonNode step : job.path("steps")) {
      lines.add(
          String.format(
              Locale.ROOT,
              "%2d  %-42s %-9s %8s",
              step.path("sequence_id").asInt() + 1,
              step.path("name").asText(),
              statusOf(step),
              Units.duration(step.path("duration_ms").asLong())));
      List<String> said = new ArrayList<>();
      if (step.hasNonNull("skipped")) {
        said.add(step.path("skipped").asText());
      }
      step.path("info")
          .properties()
          .forEach(fact -> said.add(fact.getKey() + ": " + fact.getValue().asText()));
      step.path("output").forEach(line -> said.add(line.asText()));
      said.forEach(text -> lines.add(text.indent(6).stripTrailing()));
    }
    lines.add("");
    reason(job).ifPresent(lines::add);
    retry(job).ifPresent(lines::add);
    lines.addAll(outcome(job));
    return lines;
  }

  /** Where the job stands, and what the user can do next. */
  public static List<String> outcome(JsonNode job) {
    String id = job.path("uuid").asText();
    String subject = partOf(job) + " of " + job.path("related_cube").asText();
    return switch (job.path("job_status").asText()) {
      case "FINISHED" -> finished(job, subject);
      case "ERROR" ->
          List.of(
              "%s %s failed%s: %s"
                  .formatted(
                      verbOf(job).doing(), subject, failedStep(job), job.path("error").asText()),
              "The details are in:       logs/kylin.log, in the data folder",
              "Once the cause is fixed:  kylin.sh resume " + id,
              "To free the range:        kylin.sh cancel " + id);
      case "DISCARDED" ->
          List.of(
              "Job %s, the %s of %s, was cancelled."
                  .formatted(id, job.path("operation").asText(), subject));
      case "STOPPED" ->
          List.of(
              "%s %s is paused. To go on: kylin.sh resume %s"
                  .formatted(verbOf(job).doing(), subject, id));
      default ->
          List.of(
              "Job %s is %s %s. To follow it: kylin.sh jobs %s"
                  .formatted(id, verbOf(job).doing().toLowerCase(Locale.ROOT), subject, id));
    };
  }

  /** What has changed in the source, for a job that was started because of that. */
  public static Optional<String> reason(JsonNode job) {
    return Optional.ofNullable(job.path("reason").textValue())
        .map(reason -> "%s %s, as %s.".formatted(verbOf(job).doing(), partOf(job), reason));
  }

  private static String partOf(JsonNode job) {
    return takesSnapshots(job) ? "the lookups" : job.path("range").asText();
  }

  private static boolean takesSnapshots(JsonNode job) {
    return job.path("operation").asText().equals("refresh_lookup");
  }

  /** Why a job waits to try a step again, if it does. */
  static Optional<String> retry(JsonNode job) {
    return Optional.of(job.path("retry"))
        .filter(retry -> retry.isObject() && job.path("job_status").asText().equals("PENDING"))
        .map(
            retry ->
                "Waiting %s for retry %s, after: %s"
                    .formatted(
                        Units.duration(retry.path("delay_ms").asLong()),
                        retry.path("number").asText(),
                        retry.path("cause").asText()));
  }

  /** What an unfinished job is doing, in one line. */
  public static String activity(JsonNode job) {
    return "%s %s: %s"
        .formatted(
            verbOf(job).doing(),
            partOf(job),
            job.path("steps")
                .valueStream()
                .filter(step -> statusOf(step).equals("RUNNING"))
                .map(step -> step.path("name").asText())
                .findFirst()
                .orElse("waiting"));
  }

  private static List<String> finished(JsonNode job, String subject) {
    JsonNode segment = job.path("segment");
    String algorithm = segment.path("algorithm").asText();
    boolean fromStored = algorithm.equals(job.path("operation").asText());
    String time = Units.duration(job.path("duration_ms").asLong());
    List<String> lines = new ArrayList<>();
    job.path("warnings").forEach(warning -> lines.add(warning.asText()));
    lines.add(
        takesSnapshots(job)
            ? "Refreshed %s in %s.".formatted(subject, time)
            : segment.isObject()
                ? "%s %s: %s, %s, %s, %s (%s)."
                    .formatted(
                        verbOf(job).done(),
                        subject,
                        Units.count(segment.path("input_records").asLong(), "row"),
                        Units.count(segment.path("cells").asLong(), "cell"),
                        Units.size(segment.path("size_bytes").asLong()),
                        time,
                        fromStored ? "from stored cuboids" : algorithm)
                : "%s %s in %s. That segment has been replaced or retired since."
                    .formatted(verbOf(job).done(), subject, time));
    for (String ranges : job.path("steps").findValuesAsText("retired_by_retention")) {
      lines.add(
          "Retention retired %s. See: kylin.sh history %s"
              .formatted(ranges, job.path("related_cube").asText()));
    }
    return lines;
  }

  private static Verb verbOf(JsonNode job) {
    return switch (job.path("operation").asText()) {
      case "refresh", "refresh_lookup" -> new Verb("Refreshing", "Refreshed");
      case "merge" -> new Verb("Merging", "Merged");
      case "optimize" -> new Verb("Optimizing", "Optimized");
      default -> new Verb("Building", "Built");
    };
  }

  private static String failedStep(JsonNode job) {
    return job.path("steps")
        .valueStream()
        .filter(step -> statusOf(step).equals("ERROR"))
        .map(step -> " at '" + step.path("name").asText() + "'")
        .collect(joining());
  }

  private static String statusOf(JsonNode step) {
    return step.hasNonNull("skipped") ? "SKIPPED" : step.path("step_status").asText();
  }
}
