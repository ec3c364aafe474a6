package io.kylinmr.job;

import java.util.ArrayList;
import java.util.List;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * A job as it is stored: its request and the state of its steps. Times are epoch milliseconds.
 *
 * @param fingerprint of the plan that the steps ran under; null until the job has been planned
 * @param failure present exactly while the status is ERROR
 * @param retry present while it waits to try a step again, and during that try
 * @param lease present while a server runs it
 */
public record Job(
    JobRequest request,
    Status status,
    long submittedAt,
    @Nullable Long startedAt,
    @Nullable Long endedAt,
    @Nullable String fingerprint,
    List<StepState> steps,
    @Nullable Failure failure,
    @Nullable Retry retry,
    @Nullable Lease lease) {
  public Job {
    steps = List.copyOf(steps);
  }

  public static Job submitted(JobRequest request, long now) {
    return new Job(request, Status.PENDING, now, null, null, null, List.of(), null, null, null);
  }

  public String id() {
    return request.id();
  }

  /** What its steps have warned of. A step that runs again starts with none. */
  public List<String> warnings() {
    return steps.stream().flatMap(step -> step.warnings().stream()).distinct().toList();
  }

  /** Finished steps are kept only if they ran under the same plan. */
  Job plannedAs(JobPlan plan) {
    List<String> names = plan.steps().stream().map(Step::name).toList();
    if (plan.fingerprint().equals(fingerprint)
        && names.equals(steps.stream().map(StepState::name).toList())) {
      return this;
    }
    return withPlan(request, plan.fingerprint(), names.stream().map(StepState::pending).toList());
  }

  /** Replaces the request. A different request means that all steps run again. */
  Job movedTo(JobRequest next) {
    return next.equals(request) ? this : withPlan(next, fingerprint, steps).rolledBackTo(0);
  }

  Job started(long now) {
    return new Job(
        request, Status.RUNNING, submittedAt, now, null, fingerprint, steps, null, retry, null);
  }

  /** Ready to run again, from the first step that is not finished or cannot be trusted. */
  Job requeued() {
    boolean startOver = failure != null && failure.blamesInput();
    List<StepState> kept =
        steps.stream()
            .map(
                step ->
                    step.status() == Status.FINISHED && !startOver
                        ? step
                        : StepState.pending(step.name()))
            .toList();
    return released(Status.PENDING, null, kept, null);
  }

  /** Paused or cancelled, if {@code wanted} says so. */
  Job halted(@Nullable Status wanted, long now) {
    if (wanted == null) {
      return this;
    }
    List<StepState> left =
        wanted == Status.STOPPED
            ? requeued().steps()
            : steps.stream()
                .map(step -> step.status().isActive() ? step.ended(Status.DISCARDED, now) : step)
                .toList();
    return released(wanted, now, left, null);
  }

  Job finished(long now) {
    return released(Status.FINISHED, now, steps, null);
  }

  Job failed(Failure cause, long now) {
    List<StepState> ended =
        steps.stream()
            .map(
                step ->
                    step.status() == Status.RUNNING
                        ? step.withOutput(cause.message()).ended(Status.ERROR, now)
                        : step)
            .toList();
    return released(Status.ERROR, now, ended, cause);
  }

  Job rolledBackTo(int first) {
    return withPlan(
        request,
        fingerprint,
        IntStream.range(0, steps.size())
            .mapToObj(at -> at < first ? steps.get(at) : StepState.pending(steps.get(at).name()))
            .toList());
  }

  Job withStep(int index, UnaryOperator<StepState> change) {
    List<StepState> changed = new ArrayList<>(steps);
    changed.set(index, change.apply(steps.get(index)));
    return withPlan(request, fingerprint, changed);
  }

  Job withRetry(@Nullable Retry next) {
    return new Job(
        request, status, submittedAt, startedAt, endedAt, fingerprint, steps, failure, next, lease);
  }

  Job withLease(Lease next) {
    return new Job(
        request, status, submittedAt, startedAt, endedAt, fingerprint, steps, failure, retry, next);
  }

  /** The job in a new status, with no lease and no retry. */
  private Job released(
      Status next, @Nullable Long end, List<StepState> states, @Nullable Failure cause) {
    return new Job(
        request, next, submittedAt, startedAt, end, fingerprint, states, cause, null, null);
  }

  private Job withPlan(JobRequest next, @Nullable String plan, List<StepState> states) {
    return new Job(
        next, status, submittedAt, startedAt, endedAt, plan, states, failure, retry, lease);
  }
}
