package io.kylinmr.cli.command;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import io.kylinmr.api.JobResponse;
import io.kylinmr.cli.client.CommandException;
import io.kylinmr.cli.client.Json;
import io.kylinmr.cli.output.Format;
import io.kylinmr.cli.output.JobProgress;
import io.kylinmr.cli.output.JobView;
import io.kylinmr.cli.output.Terminal;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;

/**
 * Waits for a command's jobs and for those that they cause, and says how each ended.
 *
 * @param terminal gets data and failures
 * @param progress gets steps and successes
 */
record JobFollower(JobFollower.Jobs jobs, Format format, Terminal terminal, Terminal progress) {
  private static final long POLL_MILLIS = 100;

  @FunctionalInterface
  interface Jobs {
    JsonNode get(String id) throws IOException;
  }

  /** {@code submitted} is a job, an array of jobs or null. Returns the exit code. */
  int follow(JsonNode submitted, boolean wait) throws IOException, InterruptedException {
    List<JsonNode> asked =
        submitted.isObject() ? List.of(submitted) : submitted.valueStream().toList();
    ArrayNode json = JsonNodeFactory.instance.arrayNode();
    List<JobResponse> latest = new ArrayList<>();
    for (JsonNode job : asked) {
      Consumer<JobResponse> watcher =
          submitted.isObject()
              ? stepByStep()
              : inOneLine("[%d/%d] ".formatted(latest.size() + 1, asked.size()));
      JsonNode state = wait ? await(job, watcher) : job;
      json.add(state);
      latest.add(tell(state));
    }
    if (format != Format.TABLE) {
      terminal.data(
          format,
          submitted.isArray() ? json : json.isEmpty() ? submitted : json.get(0),
          JobView.rows(latest));
    }
    boolean chainsFinished = true;
    if (wait) {
      for (JobResponse job : latest) {
        chainsFinished &= followChain(job);
      }
    }
    List<JobResponse> failed = latest.stream().filter(JobFollower::hasFailed).toList();
    if (!failed.isEmpty() && asked.size() > 1) {
      terminal.note("%d of %d jobs did not finish:".formatted(failed.size(), asked.size()));
      failed.forEach(job -> terminal.note("  %s  %s".formatted(job.uuid(), job.range())));
    }
    return failed.isEmpty() && chainsFinished ? 0 : CommandException.FAILURE;
  }

  private boolean followChain(JobResponse first) throws IOException, InterruptedException {
    JobResponse job = first;
    while (!hasFailed(job) && job.nextJob() != null) {
      job = tell(await(jobs.get(job.nextJob()), inOneLine("")));
      if (hasFailed(job)) {
        terminal.note(
            "The %s of %s itself is published. Only the %s that followed it did not finish."
                .formatted(first.operation(), first.range(), job.operation()));
        return false;
      }
    }
    return true;
  }

  private JobResponse tell(JsonNode json) throws IOException {
    JobResponse job = Json.as(json, JobResponse.class);
    JobView.outcome(job)
        .forEach(hasFailed(job) ? terminal::note : line -> progress.remark(format, line));
    return job;
  }

  private Consumer<JobResponse> stepByStep() {
    JobProgress steps = new JobProgress(progress);
    return job -> steps.show(job, System.currentTimeMillis());
  }

  private Consumer<JobResponse> inOneLine(String prefix) {
    return job -> progress.status(isActive(job) ? prefix + JobView.activity(job) : "");
  }

  private JsonNode await(JsonNode submitted, Consumer<JobResponse> watcher)
      throws IOException, InterruptedException {
    JobResponse job = Json.as(submitted, JobResponse.class);
    String id = job.uuid();
    Thread onInterrupt =
        new Thread(
            () ->
                terminal.note(
                    "The work goes on in the background. To end this job: kylin.sh cancel " + id));
    Runtime.getRuntime().addShutdownHook(onInterrupt);
    try {
      JsonNode json = submitted;
      for (long pause = 0; isActive(job); pause = POLL_MILLIS) {
        Thread.sleep(pause);
        json = jobs.get(id);
        job = Json.as(json, JobResponse.class);
        watcher.accept(job);
      }
      return json;
    } finally {
      Runtime.getRuntime().removeShutdownHook(onInterrupt);
    }
  }

  private static boolean isActive(JobResponse job) {
    return List.of("PENDING", "RUNNING").contains(job.status());
  }

  private static boolean hasFailed(JobResponse job) {
    return !isActive(job) && !job.status().equals("FINISHED");
  }
}
