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

/** Books every group of source rows to one account: a segment's, or that of rows in none. */
final class RowLedger {
  /** The totals of some rows, and the span of their times. */
  static final class Account {
    private final Totals totals;
    private long start = Long.MAX_VALUE;
    private long end = Long.MIN_VALUE;

    private Account(List<Measure> measures) {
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

    /** Of an account that has rows. */
    TimeRange span() {
      return new TimeRange(start, end);
    }
  }

  private final Map<Segment, Account> bySegment = new HashMap<>();
  private final Map<Extent, Account> unbuilt = new LinkedHashMap<>();
  private final NavigableMap<Long, Account> byStart = new TreeMap<>();
  private final Account undated;

  /** Each hole has an account, and so has each other stretch of time that is in no segment. */
  RowLedger(List<Measure> measures, List<Segment> ready, List<TimeRange> holes) {
    TimeRange always = new TimeRange(Long.MIN_VALUE, Long.MAX_VALUE);
    List<TimeRange> taken = new ArrayList<>(holes);
    Account ofUndated = null;
    for (Segment segment : ready) {
      Account account = new Account(measures);
      bySegment.put(segment, account);
      if (segment.extent().contains(Untimed.UNDATED)) {
        ofUndated = account;
      }
      List<TimeRange> times =
          segment.extent().contains(always) ? List.of(always) : Extent.times(segment.built());
      times.forEach(time -> byStart.put(time.start(), account));
      taken.addAll(times);
    }
    for (TimeRange time : Iterables.concat(holes, always.minus(taken))) {
      byStart.put(time.start(), unbuilt.computeIfAbsent(time, any -> new Account(measures)));
    }
    undated =
        ofUndated != null
            ? ofUndated
            : unbuilt.computeIfAbsent(Untimed.UNDATED, any -> new Account(measures));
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

  /** The accounts outside the segments that have rows. */
  Map<Extent, Account> unbuilt() {
    return Maps.filterValues(unbuilt, account -> account.totals().rows() > 0);
  }
}
