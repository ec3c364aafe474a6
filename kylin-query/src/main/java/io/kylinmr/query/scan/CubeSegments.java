package io.kylinmr.query.scan;

import com.google.common.collect.ImmutableRangeMap;
import com.google.common.collect.Range;
import com.google.common.collect.RangeMap;
import io.kylinmr.cube.segment.Cube;
import io.kylinmr.cube.segment.Segment;
import io.kylinmr.metadata.model.Extent;
import io.kylinmr.metadata.model.TimeRange;
import java.util.List;
import java.util.function.Function;

/**
 * One state of a cube, with what every query would otherwise work out from all its segments.
 *
 * @param ready the segments that answer: none, if it has some but is {@code disabled}
 * @param dated those of them that are ranges of time
 * @param undated the others
 * @param built the time that they have, joined
 */
public record CubeSegments(
    Cube state,
    List<Segment> ready,
    boolean disabled,
    RangeMap<Long, Segment> dated,
    List<Segment> undated,
    List<TimeRange> built,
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
        lookups.apply(ready));
  }
}
