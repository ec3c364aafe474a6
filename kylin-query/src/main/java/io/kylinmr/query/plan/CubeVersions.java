package io.kylinmr.query.plan;

import static java.util.Objects.requireNonNullElseGet;

import com.google.common.collect.Lists;
import com.google.common.collect.Maps;
import com.google.common.collect.Multimaps;
import io.kylinmr.cube.definition.CubeDefinition;
import io.kylinmr.cube.definition.SharedContent;
import io.kylinmr.cube.rewrite.SegmentCompatibility;
import io.kylinmr.cube.segment.Segment;
import io.kylinmr.metadata.model.ColumnRef;
import io.kylinmr.metadata.model.Extent;
import io.kylinmr.metadata.model.Join;
import io.kylinmr.metadata.model.Partitioning;
import io.kylinmr.query.runtime.Expressions;
import io.kylinmr.query.scan.OpenSegment;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * Matches a join graph to a cube whose segments may have been built with earlier definitions. It
 * answers from what all the segments in the query's range hold, or names those that hold too
 * little.
 */
final class CubeVersions {
  private final PlanContext context;
  private final PlanContext.Candidate candidate;

  private final JoinGraph.Leaf fact;
  private final CubeChoice choice;
  private final JoinQuery query;

  private final CubeDefinition wanted;
  private final StarJoin star;

  /** With the values that say which time is asked about. */
  private final StarJoin bound;

  private final TimeCoverage coverage;

  CubeVersions(
      PlanContext context,
      PlanContext.Candidate candidate,
      CubeChoice choice,
      JoinGraph.Leaf fact) {
    this.context = context;
    this.candidate = candidate;

    this.fact = fact;
    this.choice = choice;
    query = choice.query();

    if (candidate.ready().isEmpty()) {
      throw new CubeMismatch(candidate.whyNotReady());
    }
    wanted = candidate.cube().definition();
    star = choice.starOf(wanted, fact);
    bound = wanted.model().partitioning() == null ? star : star.bound(context.bind());
    coverage = TimeCoverage.of(context, candidate, bound, query.rex());
  }

  /** Throws a {@link CubeMismatch} if the cube cannot answer. */
  CubeAnswer answer() {
    CubeAnswer answer = fromSegments();
    // No other cube may stand in, since its answer could go back in time just as well.
    candidate.checkTailIsWhole();
    return answer;
  }

  private CubeAnswer fromSegments() {
    List<OpenSegment> touched = open(coverage.segments());
    if (touched.stream().allMatch(this::isUpToDate)) {
      List<OpenSegment> scanned =
          context.pruning()
              ? touched
              : Stream.concat(candidate.tail().stream(), open(candidate.ready()).stream())
                  .filter(this::isUpToDate)
                  .toList();
      return match(wanted, star, touched, scanned);
    }
    List<OpenSegment> needed = touched.stream().filter(this::mayHaveRows).toList();
    try {
      return fromShared(needed);
    } catch (CubeMismatch mismatch) {
      throw withRebuildAdvice(needed, mismatch);
    }
  }

  private List<OpenSegment> open(List<Segment> segments) {
    Map<String, OpenSegment> tail = Maps.uniqueIndex(candidate.tail(), one -> one.segment().id());
    return segments.stream()
        .map(one -> requireNonNullElseGet(tail.get(one.id()), () -> context.cache().open(one)))
        .toList();
  }

  private boolean isUpToDate(OpenSegment segment) {
    return segment.isUpToDate(wanted);
  }

  /**
   * Tests the segment's stored values of the date, since a text or numeric partition column does
   * not let it be skipped by its range.
   */
  private boolean mayHaveRows(OpenSegment segment) {
    // Rows that a join dropped are not stored, so the stored values say nothing about them.
    if (!segment.hasTheRowsOf(wanted)
        || segment.contents().droppedByJoin().values().stream().anyMatch(rows -> rows > 0)) {
      return true;
    }
    Partitioning partitioning = wanted.model().partitioning();
    Expressions constants = context.expressions();
    for (ColumnRef column :
        partitioning == null ? List.<ColumnRef>of() : partitioning.dateColumns()) {
      Integer index = star.indexOf(column);
      if (index != null
          && ModelFilters.rangesOf(bound.conditions(), index, constants)
              .filter(ranges -> segment.hasNone(column, ranges, constants))
              .isPresent()) {
        return false;
      }
    }
    return segment.contents().factRows() > 0;
  }

  private CubeAnswer fromShared(List<OpenSegment> segments) {
    if (segments.isEmpty()) {
      return match(wanted, star, segments, segments);
    }
    List<OpenSegment> samples = byDefinition(segments).stream().map(same -> same.get(0)).toList();
    if (!samples.stream().allMatch(sample -> sample.hasTheRowsOf(wanted))) {
      throw new CubeMismatch("holds other rows");
    }
    CubeDefinition shared =
        SharedContent.of(wanted, samples.stream().map(OpenSegment::definition).toList());
    for (OpenSegment segment : segments) {
      Optional<Join> join =
          SegmentCompatibility.distortingJoin(
              segment.segment(), segment.definition(), shared.model());
      if (join.isPresent()) {
        throw new CubeMismatch(
            "has segments whose rows the join to %s changed, and others without that join"
                .formatted(join.get().alias()));
      }
    }
    return match(shared, new StarJoin(query.graph(), shared.model(), fact), segments, segments);
  }

  private static Collection<List<OpenSegment>> byDefinition(List<OpenSegment> segments) {
    return Multimaps.asMap(Multimaps.index(segments, one -> one.contents().definition())).values();
  }

  /** Advises a rebuild. If today's definition could not answer either, it throws that mismatch. */
  private CubeMismatch withRebuildAdvice(List<OpenSegment> segments, CubeMismatch mismatch) {
    List<OpenSegment> fresh = segments.stream().filter(this::isUpToDate).toList();
    match(wanted, star, fresh, fresh);
    List<OpenSegment> outdated = segments.stream().filter(any -> !isUpToDate(any)).toList();
    List<OpenSegment> lacking =
        byDefinition(outdated).stream().filter(this::lacks).flatMap(List::stream).toList();
    List<Extent> extents =
        Lists.transform(lacking.isEmpty() ? outdated : lacking, one -> one.segment().extent());
    return new CubeMismatch(
        "%s in segments that were built with an earlier definition, so rebuild %s with `optimize %s`"
            .formatted(mismatch.getMessage(), Extent.list(extents), wanted.name()));
  }

  private boolean lacks(List<OpenSegment> segments) {
    try {
      fromShared(segments);
      return false;
    } catch (CubeMismatch mismatch) {
      return true;
    }
  }

  private CubeAnswer match(
      CubeDefinition cube, StarJoin joined, List<OpenSegment> segments, List<OpenSegment> scanned) {
    CubeView view =
        new CubeView(cube, joined, new Premises(context, segments), context.lookupsOf(candidate));
    CubeMatcher.Match match = choice.match(context, fact, view, segments);
    return new CubeAnswer(
        cube.name(), candidate.ready().size() + candidate.tail().size(), coverage, scanned, match);
  }
}
