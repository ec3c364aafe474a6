package io.kylinmr.query.plan;

import io.kylinmr.cube.definition.CubeDefinition;
import io.kylinmr.cube.definition.SharedContent;
import io.kylinmr.cube.rewrite.SegmentCompatibility;
import io.kylinmr.cube.segment.Segment;
import io.kylinmr.metadata.model.ColumnRef;
import io.kylinmr.metadata.model.Extent;
import io.kylinmr.metadata.model.Partitioning;
import io.kylinmr.query.runtime.Expressions;
import io.kylinmr.query.scan.OpenSegment;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.stream.Collectors;

/**
 * Matches a block to a cube whose segments may have been built with earlier definitions. It answers
 * from what all the segments in the query's range hold, or names those that hold too little.
 */
final class CubeVersions {
  private final Planning planning;
  private final Planning.Offer offer;
  private final JoinGraph block;
  private final JoinGraph.Leaf fact;
  private final Demand demand;
  private final Rex rex;
  private final CubeDefinition wanted;
  private final Star star;
  private final Coverage coverage;

  CubeVersions(
      Planning planning,
      Planning.Offer offer,
      JoinGraph block,
      JoinGraph.Leaf fact,
      Demand demand,
      Rex rex) {
    this.planning = planning;
    this.offer = offer;
    this.block = block;
    this.fact = fact;
    this.demand = demand;
    this.rex = rex;
    if (offer.ready().isEmpty()) {
      throw new CubeMismatch(
          offer.disabled() ? "is disabled, so enable it" : "has no segments, so build it");
    }
    wanted = offer.cube().definition();
    star = new Star(block, wanted.model(), fact);
    coverage = Coverage.of(planning, offer, star, rex);
  }

  /** Throws a {@link CubeMismatch} if there is none. */
  CubeAnswer answer() {
    List<OpenSegment> touched = open(coverage.segments());
    if (touched.stream().allMatch(this::isUpToDate)) {
      return match(
          wanted,
          star,
          touched,
          planning.reading().pruning()
              ? touched
              : open(offer.ready()).stream().filter(this::isUpToDate).toList());
    }
    List<OpenSegment> needed = touched.stream().filter(this::mayHaveRows).toList();
    try {
      return fromShared(needed);
    } catch (CubeMismatch lack) {
      throw blame(needed, lack);
    }
  }

  private List<OpenSegment> open(List<Segment> segments) {
    return segments.stream().map(planning.reading().store()::open).toList();
  }

  private boolean isUpToDate(OpenSegment segment) {
    return segment.isUpToDate(wanted);
  }

  /**
   * A date that is text or a number places no segment beyond doubt, but the segment's values do.
   */
  private boolean mayHaveRows(OpenSegment segment) {
    // The rows that a join dropped have left no values to go by.
    if (!hasTheRows(segment)
        || segment.contents().droppedByJoin().values().stream().anyMatch(rows -> rows > 0)) {
      return true;
    }
    Partitioning partitioning = wanted.model().partitioning();
    Expressions constants = planning.reading().expressions();
    for (ColumnRef column :
        partitioning == null ? List.<ColumnRef>of() : partitioning.dateColumns()) {
      Integer index = star.indexOf(column);
      if (index != null
          && ModelFilters.rangesOf(star.conditions(), index, constants)
              .filter(ranges -> segment.hasNone(column, ranges, constants))
              .isPresent()) {
        return false;
      }
    }
    return segment.contents().factRows() > 0;
  }

  private boolean hasTheRows(OpenSegment segment) {
    return segment.hasTheRowsOf(wanted);
  }

  private CubeAnswer fromShared(List<OpenSegment> segments) {
    if (segments.isEmpty()) {
      return match(wanted, star, segments, segments);
    }
    List<OpenSegment> samples = byDefinition(segments).stream().map(same -> same.get(0)).toList();
    if (!samples.stream().allMatch(this::hasTheRows)) {
      throw new CubeMismatch("holds other rows");
    }
    CubeDefinition shared =
        SharedContent.of(wanted, samples.stream().map(OpenSegment::definition).toList());
    for (OpenSegment segment : segments) {
      SegmentCompatibility.distortingJoin(segment.segment(), segment.definition(), shared.model())
          .ifPresent(
              join -> {
                throw new CubeMismatch(
                    "has segments whose rows the join to %s changed, and others without that join"
                        .formatted(join.alias()));
              });
    }
    return match(shared, new Star(block, shared.model(), fact), segments, segments);
  }

  private static Collection<List<OpenSegment>> byDefinition(List<OpenSegment> segments) {
    return segments.stream()
        .collect(
            Collectors.groupingBy(
                segment -> segment.contents().definition(),
                LinkedHashMap::new,
                Collectors.toList()))
        .values();
  }

  /** Rebuilding is the way out only if today's definition has the answer. */
  private CubeMismatch blame(List<OpenSegment> segments, CubeMismatch lack) {
    List<OpenSegment> fresh = segments.stream().filter(this::isUpToDate).toList();
    match(wanted, star, fresh, fresh);
    List<OpenSegment> outdated = segments.stream().filter(any -> !isUpToDate(any)).toList();
    List<OpenSegment> lacking =
        byDefinition(outdated).stream().filter(this::lacks).flatMap(List::stream).toList();
    return new CubeMismatch(
        "%s in segments that were built with an earlier definition, so rebuild %s with `optimize %s`"
            .formatted(
                lack.getMessage(),
                Extent.list(
                    (lacking.isEmpty() ? outdated : lacking)
                        .stream().map(segment -> segment.segment().extent()).toList()),
                wanted.name()));
  }

  private boolean lacks(List<OpenSegment> segments) {
    try {
      fromShared(segments);
      return false;
    } catch (CubeMismatch lack) {
      return true;
    }
  }

  private CubeAnswer match(
      CubeDefinition cube, Star joined, List<OpenSegment> segments, List<OpenSegment> scanned) {
    return new CubeMatcher(
            planning,
            new CubeMatcher.Holdings(
                cube, offer.ready().size(), coverage, segments, scanned, planning.lookupsOf(offer)),
            joined,
            block,
            demand,
            rex)
        .answer();
  }
}
