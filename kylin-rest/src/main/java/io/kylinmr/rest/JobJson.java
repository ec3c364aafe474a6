package io.kylinmr.rest;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.kylinmr.build.SegmentBuild;
import io.kylinmr.cube.segment.CubeRepository;
import io.kylinmr.cube.segment.Segment;
import io.kylinmr.job.Job;
import io.kylinmr.job.JobRequest;
import io.kylinmr.job.Retry;
import io.kylinmr.job.Status;
import io.kylinmr.job.StepState;
import io.kylinmr.service.build.FollowUpPlanner;
import io.kylinmr.service.staleness.Staleness;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Jobs and steps in Kylin's shapes, with our additions as extra fields. */
final class JobJson {
  private JobJson() {}

  static ArrayNode jobs(List<Job> jobs, CubeRepository cubes) throws IOException {
    List<JsonNode> all = new ArrayList<>();
    for (Job job : jobs) {
      all.add(job(job, cubes));
    }
    return Api.array(all.stream());
  }

  static ObjectNode job(Job job, CubeRepository cubes) throws IOException {
    long now = System.currentTimeMillis();
    JobRequest request = job.request();
    SegmentBuild build = SegmentBuild.from(request);
    List<StepState> steps = job.steps();
    long finished = steps.stream().filter(step -> step.status() == Status.FINISHED).count();
    long millis = steps.stream().mapToLong(step -> millisOf(step, now)).sum();
    ObjectNode json =
        Api.object()
            .put("uuid", job.id())
            .put("last_modified", lastModified(job))
            .put("version", RestServer.version())
            .put("name", request.name())
            .put("projectName", request.project())
            .put("type", "BUILD") // Kylin says so of refreshes and merges too.
            .put("operation", build.kind().label())
            .put(
                "next_job",
                steps.isEmpty()
                    ? null
                    : steps.get(steps.size() - 1).info().get(FollowUpPlanner.NEXT_JOB))
            .put("reason", request.parameters().get(Staleness.REASON))
            .put("related_cube", request.subject())
            .put("display_cube_name", request.subject())
            .put("related_segment", build.segmentId())
            .put("related_segment_name", Segment.nameOf(build.extent()))
            .put("submitter", request.submitter())
            .put("job_status", job.status().name())
            .put("progress", 100.0 * finished / Math.max(1, steps.size()))
            .put("duration", millis / 1000)
            .put("mr_waiting", 0)
            .put("exec_start_time", orZero(job.startedAt()))
            .put("exec_end_time", orZero(job.endedAt()))
            .put("exec_interrupt_time", job.status() == Status.STOPPED ? orZero(job.endedAt()) : 0)
            .put("build_instance", job.lease() == null ? null : job.lease().server())
            .put("priority", request.priority())
            .put("submit_time", job.submittedAt())
            .put("duration_ms", millis)
            .put("range", build.extent().toString())
            .put("error", job.failure() == null ? null : job.failure().message());
    job.warnings().forEach(json.putArray("warnings")::add);
    json.set("retry", job.retry() == null ? null : retry(job.retry()));
    json.set(
        "segment",
        cubes
            .get(request.subject())
            .segment(build.segmentId())
            .map(CubeJson::segment)
            .orElse(null));
    return json.set(
        "steps",
        Api.array(IntStream.range(0, steps.size()).mapToObj(index -> step(job, index, now))));
  }

  static String stepId(Job job, int index) {
    return String.format(Locale.ROOT, "%s-%02d", job.id(), index);
  }

  static long lastModified(Job job) {
    long latestStep =
        job.steps().stream().mapToLong(step -> orZero(step.startedAt())).max().orElse(0);
    return Math.max(Math.max(job.submittedAt(), latestStep), orZero(job.endedAt()));
  }

  private static ObjectNode retry(Retry retry) {
    return Api.object()
        .put("number", retry.number())
        .put("delay_ms", retry.delayMillis())
        .put("cause", retry.cause());
  }

  private static ObjectNode step(Job job, int index, long now) {
    StepState step = job.steps().get(index);
    ObjectNode json =
        Api.object()
            .put("id", stepId(job, index))
            .put("name", step.name())
            .put("sequence_id", index)
            .put("step_status", step.status().name())
            .putNull("exec_cmd")
            .putNull("interrupt_cmd")
            .put("exec_start_time", orZero(step.startedAt()))
            .put("exec_end_time", orZero(step.endedAt()))
            .put("exec_wait_time", 0)
            .putNull("cmd_type")
            .put("run_async", false)
            .put("duration_ms", millisOf(step, now))
            .put("progress", 100 * step.progress())
            .put("skipped", step.skipped());
    step.info().forEach(json.putObject("info")::put);
    step.output().forEach(json.putArray("output")::add);
    return json;
  }

  private static long millisOf(StepState step, long now) {
    return step.startedAt() == null
        ? 0
        : Objects.requireNonNullElse(step.endedAt(), now) - step.startedAt();
  }

  private static long orZero(@Nullable Long time) {
    return time == null ? 0 : time;
  }
}
