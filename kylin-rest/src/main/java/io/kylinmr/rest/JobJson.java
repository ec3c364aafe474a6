package io.kylinmr.rest;

import com.google.common.collect.Streams;
import io.kylinmr.api.JobResponse;
import io.kylinmr.build.SegmentBuild;
import io.kylinmr.cube.definition.DeclaredCube;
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
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Jobs and steps in Kylin's shapes, with our additions as extra fields. */
final class JobJson {
  private JobJson() {}

  static Predicate<JobRequest> isOf(DeclaredCube cube) {
    return request ->
        request.subject().equalsIgnoreCase(cube.definition().name())
            && request.project().equalsIgnoreCase(cube.project());
  }

  /** The id of the job that this one queued. */
  static Optional<String> nextOf(Job job) {
    return Streams.findLast(job.steps().stream())
        .map(last -> last.info().get(FollowUpPlanner.NEXT_JOB));
  }

  static JobResponse job(Job job, CubeRepository cubes) throws IOException {
    long now = System.currentTimeMillis();
    JobRequest request = job.request();
    SegmentBuild build = SegmentBuild.from(request);
    List<StepState> steps = job.steps();
    long finished = steps.stream().filter(step -> step.status() == Status.FINISHED).count();
    long millis = steps.stream().mapToLong(step -> millisOf(step, now)).sum();
    Retry retry = job.retry();
    Optional<Segment> segment =
        cubes.ifReadable(request.subject()).flatMap(cube -> cube.segment(build.segmentId()));
    return new JobResponse(
        job.id(),
        lastModified(job),
        RestServer.version(),
        request.name(),
        request.project(),
        "BUILD", // Kylin says so of refreshes and merges too.
        build.kind().label(),
        nextOf(job).orElse(null),
        request.parameters().get(Staleness.REASON),
        request.subject(),
        request.subject(),
        build.segmentId(),
        Segment.nameOf(build.extent()),
        request.submitter(),
        job.status().name(),
        100.0 * finished / Math.max(1, steps.size()),
        millis / 1000,
        /* mrWaiting= */ 0,
        orZero(job.startedAt()),
        orZero(job.endedAt()),
        job.status() == Status.STOPPED ? orZero(job.endedAt()) : 0,
        job.lease() == null ? null : job.lease().server(),
        request.priority(),
        job.submittedAt(),
        millis,
        build.extent().toString(),
        job.failure() == null ? null : job.failure().message(),
        job.warnings(),
        retry == null
            ? null
            : new JobResponse.Retry(retry.number(), retry.delayMillis(), retry.cause()),
        segment.map(CubeJson::segment).orElse(null),
        IntStream.range(0, steps.size()).mapToObj(index -> step(job, index, now)).toList());
  }

  static String stepId(Job job, int index) {
    return String.format(Locale.ROOT, "%s-%02d", job.id(), index);
  }

  static long lastModified(Job job) {
    long latestStep =
        job.steps().stream().mapToLong(step -> orZero(step.startedAt())).max().orElse(0);
    return Math.max(Math.max(job.submittedAt(), latestStep), orZero(job.endedAt()));
  }

  private static JobResponse.Step step(Job job, int index, long now) {
    StepState step = job.steps().get(index);
    return new JobResponse.Step(
        stepId(job, index),
        step.name(),
        index,
        step.status().name(),
        /* execCmd= */ null,
        /* interruptCmd= */ null,
        orZero(step.startedAt()),
        orZero(step.endedAt()),
        /* execWaitTime= */ 0,
        /* cmdType= */ null,
        /* runAsync= */ false,
        millisOf(step, now),
        100 * step.progress(),
        step.skipped(),
        step.info(),
        step.output());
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
