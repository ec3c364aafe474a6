package io.kylinmr.query.scan;

import com.google.common.collect.ImmutableRangeMap;
import com.google.common.collect.Range;
import com.google.common.collect.RangeMap;
import io.kylinmr.cube.segment.Cube;
import io.kylinmr.cube.segment.Segment;
import io.kylinmr.cube.segment.StreamSegments;
import io.kylinmr.metadata.model.Extent;
import io.kylinmr.metadata.model.OffsetRange;
import io.kylinmr.metadata.model.TimeRange;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * One state of a cube, with what every query would otherwise work out from all its segments.
 *
 * @param ready the segments that answer: none, if it has some but is {@code disabled}
 * @param dated those of them that are ranges of time
 * @param undated the others
 * @param built the time that they have, joined
 * @param missing the offsets that a stream's cube lacks before its end
 * @param deleted the times of the rows that users have deleted from a stream's cube
 * @param expired the times of the rows that retention has taken from a stream's cube
 */
public record CubeSegments(
    Cube state,
    List<Segment> ready,
    boolean disabled,
    RangeMap<Long, Segment> dated,
    List<Segment> undated,
    List<TimeRange> built,
    List<OffsetRange> missing,
    List<TimeRange> deleted,
    @Nullable TimeRange expired,
    CubeLookups lookups) {
  static CubeSegments of(Cube state, Function<List<Segment>, CubeLookups> lookups) {
    boolean isBuilt = state.isBuilt();
    List<Segment> ready = isBuilt && state.enabled() ? state.readySegments() : List.of();
    ImmutableRangeMap.Builder<Long, Segment> dated = ImmutableRangeMap.builder();
    ready.stream()
        .filter(Segment::isDated)
        .forEach(one -> dated.put(Range.closedOpen(one.range().start(), one.range().end()), one));
    return new CubeSegments(
        state,
        ready,
        isBuilt && !state.enabled(),
        dated.build(),
        ready.stream().filter(one -> !one.isDated()).toList(),
        TimeRange.joined(
            Extent.times(ready.stream().flatMap(one -> one.built().stream()).toList())),
        new StreamSegments(state).missing(),
        new StreamSegments(state).deletedTimes(),
        state.history().removedOffsets().expiredTimes(),
        lookups.apply(ready));
  }
}
