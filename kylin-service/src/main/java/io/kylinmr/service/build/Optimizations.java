package io.kylinmr.service.build;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Lists;
import io.kylinmr.build.SegmentBuild;
import io.kylinmr.cube.definition.DeclaredCube;
import io.kylinmr.cube.rewrite.SegmentCompatibility;
import io.kylinmr.cube.segment.Cube;
import io.kylinmr.cube.segment.Operation;
import io.kylinmr.cube.segment.Segment;
import io.kylinmr.cube.segment.StreamSegments;
import io.kylinmr.cube.stored.SegmentDefinitions;
import io.kylinmr.job.Job;
import io.kylinmr.job.JobRequest;
import io.kylinmr.metadata.model.Extent;
import io.kylinmr.metadata.model.OffsetRange;
import io.kylinmr.metadata.model.TimeRange;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;

/**
 * Brings segments up to date, the newest first. Each job queues the next as it ends, so only one
 * range is held at a time, and nightly builds never wait behind years of them.
 */
public record Optimizations(SegmentJobs jobs, SegmentDefinitions stored) {
  private static final String FROM = "optimize-from";

  public SegmentCompatibility fitOf(Segment ready, DeclaredCube declared) {
    return SegmentCompatibility.of(ready, stored.of(ready), declared.definition());
  }

  /**
   * Submits the first job for the segments that overlap the request's range. Empty if all are up to
   * date.
   */
  public Optional<Job> submit(BuildRequest request) throws IOException {
    SegmentJobs.Order order = jobs.order(Operation.Kind.OPTIMIZE, request);
    return next(order, selection(request, order.cube()), true);
  }

  /** The segments to take, and the time or offset from which later jobs take theirs. */
  private record Selection(Predicate<Segment> takes, long from) {
    static Selection of(Extent range) {
      return new Selection(
          ready -> ready.extent().overlaps(range),
          range.time().map(TimeRange::start).orElse(Long.MIN_VALUE));
    }

    static Selection of(OffsetSums sums) {
      return new Selection(sums::touches, sums.start());
    }
  }

  private Selection selection(BuildRequest request, DeclaredCube declared) throws IOException {
    return new StreamSegments(jobs.stateOf(declared)).exist()
        ? Selection.of(OffsetSums.of(request))
        : Selection.of(jobs.ranges(request, declared).toSelect());
  }

  /** The segments that such a request has yet to bring up to date. */
  public List<Segment> outdated(BuildRequest request) throws IOException {
    DeclaredCube declared = jobs.order(Operation.Kind.OPTIMIZE, request).cube();
    return outdated(declared, jobs.stateOf(declared), selection(request, declared));
  }

  private List<Segment> outdated(DeclaredCube declared, Cube cube, Selection range) {
    return cube.readySegments().stream()
        .filter(range.takes())
        .filter(ready -> fitOf(ready, declared) != SegmentCompatibility.UP_TO_DATE)
        .toList();
  }

  /** The job that follows one that has published. */
  Optional<Job> after(JobRequest done) throws IOException {
    SegmentBuild build = SegmentBuild.from(done);
    long from = Long.parseLong(requireNonNull(done.parameters().get(FROM)));
    BuildRequest same =
        new BuildRequest(
            done.subject(), null, null, build.force(), done.settings(), done.submitter());
    if (build.extent() instanceof OffsetRange offsets) {
      return next(
          jobs.order(Operation.Kind.OPTIMIZE, same),
          Selection.of(new OffsetSums(from, offsets.start().sum())),
          false);
    }
    long to = build.extent().time().map(TimeRange::start).orElse(Long.MAX_VALUE);
    return from >= to
        ? Optional.empty()
        : next(
            jobs.order(Operation.Kind.OPTIMIZE, same),
            Selection.of(new TimeRange(from, to)),
            false);
  }

  /**
   * Skips segments that other jobs hold. If all are held, {@code failIfHeld} tries one anyway, so
   * that the user is told which job holds it.
   */
  private synchronized Optional<Job> next(
      SegmentJobs.Order order, Selection range, boolean failIfHeld) throws IOException {
    Cube cube = jobs.stateOf(order.cube());
    List<Segment> outdated = Lists.reverse(outdated(order.cube(), cube, range));
    Optional<Segment> next =
        outdated.stream()
            .filter(ready -> cube.jobOn(ready.extent()).isEmpty())
            .findFirst()
            .or(() -> failIfHeld ? outdated.stream().findFirst() : Optional.empty());
    return next.isEmpty()
        ? Optional.empty()
        : Optional.of(
            jobs.submit(
                order.with(Map.of(FROM, Long.toString(range.from()))), next.get().extent(), cube));
  }
}
