package io.kylinmr.metadata.model;

import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.annotation.JsonDeserialize;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * Which of a model's rows a segment has. It names the segment, and a job holds it as a lock. Every
 * row of a partitioned model is at exactly one time, or else undated. A stream's rows go by their
 * offsets.
 */
@JsonDeserialize(using = ExtentReader.class)
public sealed interface Extent permits TimeRange, OffsetRange, Untimed {
  /** Empty where its rows are not chosen by their time. */
  Optional<TimeRange> time();

  /** Whether a row could be in both. */
  boolean overlaps(Extent other);

  boolean contains(Extent other);

  /** The start and end to show in Kylin's API, which has no extent without them. */
  default TimeRange bounds() {
    return time().orElseGet(() -> new TimeRange(0, Long.MAX_VALUE));
  }

  /** The extent for bounds from Kylin's API, where the widest range means all rows. */
  static Extent ofBounds(long start, long end) {
    return start == 0 && end == Long.MAX_VALUE ? Untimed.WHOLE : new TimeRange(start, end);
  }

  /** The time ranges among some extents. */
  static List<TimeRange> times(Collection<? extends Extent> extents) {
    return extents.stream().flatMap(extent -> extent.time().stream()).toList();
  }

  /** The ranges of offsets among some extents. */
  static List<OffsetRange> offsets(Collection<? extends Extent> extents) {
    return extents.stream()
        .filter(OffsetRange.class::isInstance)
        .map(OffsetRange.class::cast)
        .toList();
  }

  /** For messages: the first few ranges, joined, and then the others. */
  static String list(Collection<? extends Extent> extents) {
    List<TimeRange> times = times(extents);
    return Stream.concat(
            times.isEmpty() ? Stream.empty() : Stream.of(TimeRange.list(times)),
            Stream.concat(
                    OffsetRange.joined(offsets(extents)).stream(),
                    extents.stream().filter(Untimed.class::isInstance).distinct())
                .map(Extent::toString))
        .collect(joining(" and "));
  }
}
