package io.kylinmr.query.plan;

import com.google.common.collect.Range;
import com.google.common.collect.RangeSet;
import io.kylinmr.metadata.model.TimeRange;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.LongPredicate;
import org.jspecify.annotations.Nullable;

/**
 * The times whose rows a query's conditions may let through. Where in doubt it includes a time, so
 * that no hole is overlooked.
 *
 * @param ranges what plain comparisons of the partition column allow
 * @param days tests a day since 1970 against the conditions that have to be tried, such as {@code
 *     YEAR(D) = 2024}; null if there are none
 */
record QueriedTime(RangeSet<Long> ranges, @Nullable LongPredicate days) {
  static final long DAY = Duration.ofDays(1).toMillis();

  /** Beyond the years 0 and 9999 alike. */
  static final long FOREVER = 1L << 48;

  /** Whether the query asks about any part of a range. */
  boolean touches(TimeRange range) {
    return !in(range, 1).isEmpty();
  }

  /** The parts of a range that the query asks about. */
  List<TimeRange> in(TimeRange range) {
    return TimeRange.joined(in(range, Integer.MAX_VALUE));
  }

  /** The latest days first, since most queries are about those. */
  private List<TimeRange> in(TimeRange range, int most) {
    List<TimeRange> found = new ArrayList<>();
    for (Range<Long> part :
        ranges
            .subRangeSet(Range.closedOpen(range.start(), range.end()))
            .asDescendingSetOfRanges()) {
      long start = part.lowerEndpoint();
      long end = part.upperEndpoint();
      if (days == null) {
        found.add(new TimeRange(start, end));
      }
      for (long day = Math.floorDiv(end - 1, DAY);
          days != null && (day + 1) * DAY > start && found.size() < most;
          day--) {
        if (days.test(day)) {
          found.add(new TimeRange(Math.max(start, day * DAY), Math.min(end, (day + 1) * DAY)));
        }
      }
    }
    return found;
  }
}
