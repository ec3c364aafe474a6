package io.kylinmr.service.build;

import io.kylinmr.cube.definition.ContentChanges;
import io.kylinmr.cube.definition.DeclaredCube;
import io.kylinmr.cube.rewrite.SegmentCompatibility;
import io.kylinmr.cube.segment.Actor;
import io.kylinmr.cube.segment.AutoMerge;
import io.kylinmr.cube.segment.Cube;
import io.kylinmr.cube.segment.Operation;
import io.kylinmr.cube.segment.Segment;
import io.kylinmr.cube.segment.SegmentSettings;
import io.kylinmr.cube.segment.StreamMerge;
import io.kylinmr.cube.segment.StreamSegments;
import io.kylinmr.cube.stored.SegmentDefinitions;
import io.kylinmr.job.Job;
import io.kylinmr.metadata.error.ConflictException;
import io.kylinmr.metadata.model.Extent;
import io.kylinmr.metadata.model.TimeRange;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Submits merge jobs, on request and by the rules of auto-merge. */
public record Merges(SegmentJobs jobs, SegmentDefinitions stored) {

  /** Merges the ready segments that lie wholly in the request's range. */
  public Job submit(BuildRequest request) throws IOException {
    SegmentJobs.Order order = jobs.order(Operation.Kind.MERGE, request);
    Cube cube = jobs.stateOf(order.cube());
    StreamSegments streamed = new StreamSegments(cube);
    List<Segment> inputs =
        streamed.exist()
            ? streamed.ready().stream().filter(OffsetSums.of(request)::holds).toList()
            : cube.coveredBy(jobs.ranges(request, order.cube()).toSelect()).stream()
                .filter(Segment::isDated)
                .toList();
    if (inputs.size() < 2) {
      throw new ConflictException(
          "Cannot merge cube '%s': a merge needs two or more ready segments wholly in its range, and there %s. `segments %1$s` lists them."
              .formatted(cube.name(), inputs.isEmpty() ? "are none" : "is one"));
    }
    Extent span =
        streamed.exist() ? OffsetSums.unbrokenSpan(cube, inputs, "merge") : Segment.span(inputs);
    List<TimeRange> gaps = TimeRange.gapsBetween(Segment.ranges(inputs));
    if (!gaps.isEmpty() && !request.force() && cube.jobOn(span).isEmpty()) {
      throw new ConflictException(
              "Cannot merge %s of cube '%s': no segment covers %s. Build that first."
                  .formatted(span, cube.name(), TimeRange.list(gaps)))
          .unlessForced();
    }
    if (!canMerge(inputs, order.cube())) {
      throw new ConflictException(
          "Cannot merge %s of cube '%s': its segments were built with different definitions, and some lack what others have. Run `optimize %2$s` first."
              .formatted(span, cube.name()));
    }
    return jobs.submit(order, span, cube);
  }

  /** Queues the merge that is due, if any. When that job ends, this is called again. */
  public synchronized Optional<Job> autoMerge(String name) throws IOException {
    SegmentJobs.Order order =
        jobs.order(
            Operation.Kind.MERGE,
            new BuildRequest(name, null, null, false, Map.of(), Actor.SYSTEM));
    Cube cube = jobs.stateOf(order.cube());
    Optional<Extent> due = isOn(order.cube()) ? due(order.cube(), cube) : Optional.empty();
    return due.isEmpty() ? Optional.empty() : Optional.of(jobs.submit(order, due.get(), cube));
  }

  private Optional<Extent> due(DeclaredCube declared, Cube cube) {
    return new StreamSegments(cube).exist()
        ? streamRules(declared, cube).next().map(StreamSegments::span)
        : rules(declared, cube).next().map(Segment::span);
  }

  /** What auto-merge will do next, or why it does nothing. */
  public List<String> explain(DeclaredCube declared, Cube cube) {
    boolean streamed = new StreamSegments(cube).exist();
    if (declared.definition().model().partitioning() == null && !streamed) {
      return List.of();
    } else if (!isOn(declared)) {
      return List.of(
          "Nothing merges by itself: %s is false.".formatted(SegmentSettings.AUTO_MERGE.key()));
    }
    return streamed ? streamRules(declared, cube).explain() : rules(declared, cube).explain();
  }

  private static boolean isOn(DeclaredCube declared) {
    return declared.settings().get(SegmentSettings.AUTO_MERGE);
  }

  private AutoMerge rules(DeclaredCube declared, Cube cube) {
    return new AutoMerge(cube, declared.upkeep(), run -> canMerge(run, declared));
  }

  private StreamMerge streamRules(DeclaredCube declared, Cube cube) {
    return new StreamMerge(cube, declared.upkeep(), run -> canMerge(run, declared));
  }

  private boolean canMerge(List<Segment> inputs, DeclaredCube declared) {
    return SegmentCompatibility.forMerging(inputs, stored, declared.definition())
        .filter(own -> ContentChanges.ofRows(own, declared.definition()).isEmpty())
        .isPresent();
  }
}
