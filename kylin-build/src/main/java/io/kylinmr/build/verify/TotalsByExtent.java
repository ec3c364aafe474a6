package io.kylinmr.build.verify;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Iterables;
import com.google.common.collect.Maps;
import io.kylinmr.cube.definition.Measure;
import io.kylinmr.cube.segment.Segment;
import io.kylinmr.metadata.model.Extent;
import io.kylinmr.metadata.model.TimeRange;
import io.kylinmr.metadata.model.Untimed;
import io.kylinmr.spi.source.RowGroup;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;

/**
 * Adds each group of source rows to the totals of its segment, or of the unbuilt time that has it.
 */
final class TotalsByExtent {
  /** The totals of some rows, and the span of their times. */
  static final class Subtotal {
    private final Totals totals;
    private long start = Long.MAX_VALUE;
    private long end = Long.MIN_VALUE;

    private Subtotal(List<Measure> measures) {
      totals = new Totals(measures);
    }

    private void add(RowGroup group) {
      totals.add(group.totals());
      start = Math.min(start, group.extent().bounds().start());
      end = Math.max(end, group.extent().bounds().end());
    }

    Totals totals() {
      return totals;
    }

    /** Of a subtotal that has rows. */
    TimeRange span() {
      return new TimeRange(start, end);
    }
  }

  private final Map<Segment, Subtotal> bySegment = new HashMap<>();
  private final Map<Extent, Subtotal> unbuilt = new LinkedHashMap<>();
  private final NavigableMap<Long, Subtotal> byStart = new TreeMap<>();
  private final Subtotal undated;

  /** Each hole has a subtotal, and so has each other stretch of time that is in no segment. */
  TotalsByExtent(List<Measure> measures, List<Segment> ready, List<TimeRange> holes) {
    TimeRange always = new TimeRange(Long.MIN_VALUE, Long.MAX_VALUE);
    List<TimeRange> taken = new ArrayList<>(holes);
    Subtotal ofUndated = null;
    for (Segment segment : ready) {
      Subtotal subtotal = new Subtotal(measures);
      bySegment.put(segment, subtotal);
      if (segment.extent().contains(Untimed.UNDATED)) {
        ofUndated = subtotal;
      }
      List<TimeRange> times =
          segment.extent().contains(always) ? List.of(always) : Extent.times(segment.built());
      times.forEach(time -> byStart.put(time.start(), subtotal));
      taken.addAll(times);
    }
    for (TimeRange time : Iterables.concat(holes, always.minus(taken))) {
      byStart.put(time.start(), unbuilt.computeIfAbsent(time, any -> new Subtotal(measures)));
    }
    undated =
        ofUndated != null
            ? ofUndated
            : unbuilt.computeIfAbsent(Untimed.UNDATED, any -> new Subtotal(measures));
  }

  /** Bounds are rounded down, so a period is in the range that has its last instant. */
  void add(RowGroup group) {
    group
        .extent()
        .time()
        .map(time -> requireNonNull(byStart.floorEntry(time.end() - 1)).getValue())
        .orElse(undated)
        .add(group);
  }

  Totals totalsOf(Segment segment) {
    return requireNonNull(bySegment.get(segment)).totals();
  }

  /** The subtotals outside the segments that have rows. */
  Map<Extent, Subtotal> unbuilt() {
    return Maps.filterValues(unbuilt, subtotal -> subtotal.totals().rows() > 0);
  }
}
