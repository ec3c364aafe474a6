package io.kylinmr.query.plan;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.ImmutableRangeSet;
import com.google.common.collect.Range;
import com.google.common.collect.RangeSet;
import com.google.common.collect.Sets;
import com.google.common.collect.TreeRangeSet;
import io.kylinmr.cube.segment.Segment;
import io.kylinmr.cube.segment.SegmentSettings;
import io.kylinmr.metadata.model.Partitioning;
import io.kylinmr.metadata.model.TimeRange;
import io.kylinmr.metadata.type.DataType;
import io.kylinmr.query.scan.CubeSegments;
import io.kylinmr.query.scan.OpenSegment;
import io.kylinmr.query.sql.Rex;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.calcite.plan.Strong;
import org.apache.calcite.util.ImmutableBitSet;
import org.jspecify.annotations.Nullable;

/**
 * How much of the time that a query asks about a cube has built. A cube covers the time from its
 * first segment to its last, less what was deleted.
 *
 * @param segments those that can have rows for the query
 * @param built the part of that time which it has; all time, if it lacks none. Of a stream, its
 *     offsets
 * @param unbuilt the time that it lacks, where the reader would want to know
 * @param refusal as a {@link CubeMismatch} words it, if an answer would be wrong without that time
 */
record TimeCoverage(
    List<Segment> segments,
    RangeSet<Long> built,
    List<TimeRange> unbuilt,
    @Nullable String refusal) {
  private static final RangeSet<Long> ALL_TIME = ImmutableRangeSet.of(Range.all());

  static TimeCoverage of(
      PlanContext context, PlanContext.Candidate candidate, StarJoin star, Rex rex) {
    Partitioning partitioning = star.model().partitioning();
    List<TimeRange> has = candidate.segments().built();
    if (!candidate.ready().isEmpty() && candidate.ready().get(0).isStreamed()) {
      return ofStream(context, candidate, star, rex);
    }
    if (partitioning == null || has.isEmpty()) {
      return new TimeCoverage(candidate.ready(), ALL_TIME, List.of(), null);
    }
    Supplier<Optional<OpenSegment>> sample =
        () ->
            candidate.segments().dated().asDescendingMapOfRanges().values().stream()
                .filter(segment -> requireNonNull(segment.contents()).sourceRows() > 0)
                .findFirst()
                .map(context.cache()::open);
    QueriedTime asked =
        new TimeConditions(star, context.lookupsOf(candidate), sample, rex, context.expressions())
            .asked();
    MissingTime missing = new MissingTime(candidate, has, asked);
    RangeSet<Long> built = TreeRangeSet.create(has.stream().map(TimeCoverage::toRange).toList());
    built.removeAll(asked.ranges().complement());
    return new TimeCoverage(
        touched(candidate.segments(), star, asked),
        missing.isEmpty() ? ALL_TIME : built,
        missing.toMention(),
        candidate.cube().settings().get(SegmentSettings.ACCEPT_HOLES) ? null : missing.refusal());
  }

  /**
   * Skips segments by their range only if the partition column is a DATE or TIMESTAMP. With other
   * types, segments are skipped later by their values.
   */
  private static List<Segment> touched(CubeSegments cube, StarJoin star, QueriedTime asked) {
    if (!isCertain(star)) {
      return cube.ready();
    }
    Set<Segment> touched = Sets.newIdentityHashSet();
    return Stream.concat(
            asked.ranges().asRanges().stream()
                .flatMap(range -> cube.dated().subRangeMap(range).asMapOfRanges().values().stream())
                .filter(touched::add),
            needsDate(star) ? Stream.empty() : cube.undated().stream())
        .toList();
  }

  private static boolean isCertain(StarJoin star) {
    Partitioning partitioning = requireNonNull(star.model().partitioning());
    DataType.Kind kind = partitioning.dateColumns().get(0).type().kind();
    return kind == DataType.Kind.DATE
        || (kind == DataType.Kind.TIMESTAMP && partitioning.timeColumn() == null);
  }

  private static boolean needsDate(StarJoin star) {
    Partitioning partitioning = requireNonNull(star.model().partitioning());
    Integer date = star.indexOf(partitioning.dateColumns().get(0));
    return date != null
        && partitioning.timeColumn() == null
        && star.conditions().stream()
            .anyMatch(condition -> Strong.isNotTrue(condition, ImmutableBitSet.of(date)));
  }

  private static TimeCoverage ofStream(
      PlanContext context, PlanContext.Candidate candidate, StarJoin star, Rex rex) {
    if (star.model().partitioning() == null) {
      return new StreamCoverage(candidate, new QueriedTime(ALL_TIME, null)).of(false, false);
    }
    Supplier<Optional<OpenSegment>> sample =
        () ->
            candidate.ready().stream()
                .filter(segment -> segment.messages().times().span() != null)
                .filter(segment -> requireNonNull(segment.contents()).sourceRows() > 0)
                .findFirst()
                .map(context.cache()::open);
    QueriedTime asked =
        new TimeConditions(star, context.lookupsOf(candidate), sample, rex, context.expressions())
            .asked();
    return new StreamCoverage(candidate, asked).of(isCertain(star), needsDate(star));
  }

  private static Range<Long> toRange(TimeRange range) {
    return Range.closedOpen(range.start(), range.end());
  }

  boolean isWithin(TimeCoverage other) {
    return other.built.enclosesAll(built) && !built.equals(other.built);
  }

  long factRows() {
    return segments.stream()
        .mapToLong(segment -> requireNonNull(segment.contents()).factRows())
        .sum();
  }
}
