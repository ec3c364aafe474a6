package io.kylinmr.metadata.model;

import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.annotation.JsonDeserialize;
import io.kylinmr.metadata.error.InvalidInputException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;

/** Partition time in UTC milliseconds, from {@code start}, inclusive, to {@code end}, exclusive. */
@JsonDeserialize
public record TimeRange(long start, long end) implements Extent {

  private static final int MOST_LISTED = 10;

  public TimeRange {
    if (start >= end) {
      throw new InvalidInputException(
          "A range must end after it starts, but this one runs from %s to %s. The end is exclusive."
              .formatted(format(start), format(end)));
    }
  }

  /** A date, with its time unless that is midnight. */
  public static String format(long millis) {
    return Instant.ofEpochMilli(millis)
        .toString()
        .replace("T00:00:00Z", "")
        .replace('T', ' ')
        .replace("Z", "");
  }

  /** The same as one word of a shell's command. */
  public static String asArgument(long millis) {
    String text = format(millis);
    return text.contains(" ") ? "'" + text + "'" : text;
  }

  @Override
  public Optional<TimeRange> time() {
    return Optional.of(this);
  }

  @Override
  public boolean overlaps(Extent extent) {
    return extent instanceof TimeRange other
        ? start < other.end && other.start < end
        : extent.overlaps(this);
  }

  @Override
  public boolean contains(Extent extent) {
    return extent instanceof TimeRange other && start <= other.start && other.end <= end;
  }

  @Override
  public String toString() {
    return "[" + format(start) + ", " + format(end) + ")";
  }

  public long length() {
    return end - start;
  }

  /** The same times as few ranges as can be, in order. */
  public static List<TimeRange> joined(Collection<TimeRange> ranges) {
    List<TimeRange> joined = new ArrayList<>();
    for (TimeRange next :
        ranges.stream().sorted(Comparator.comparingLong(TimeRange::start)).toList()) {
      int last = joined.size() - 1;
      if (last >= 0 && next.start <= joined.get(last).end) {
        joined.set(
            last, new TimeRange(joined.get(last).start, Math.max(joined.get(last).end, next.end)));
      } else {
        joined.add(next);
      }
    }
    return joined;
  }

  /** The times between some ranges that none of them has. */
  public static List<TimeRange> gapsBetween(Collection<TimeRange> ranges) {
    List<TimeRange> joined = joined(ranges);
    return IntStream.range(1, joined.size())
        .mapToObj(i -> joined.get(i - 1).gapTo(joined.get(i)))
        .toList();
  }

  private TimeRange gapTo(TimeRange later) {
    return new TimeRange(/* start= */ end, /* end= */ later.start);
  }

  /** What is left of this range without some others. */
  public List<TimeRange> minus(Collection<TimeRange> others) {
    List<TimeRange> left = new ArrayList<>();
    long from = start;
    for (TimeRange taken : joined(others.stream().filter(this::overlaps).toList())) {
      if (from < taken.start) {
        left.add(new TimeRange(from, taken.start));
      }
      from = taken.end;
    }
    if (from < end) {
      left.add(new TimeRange(from, end));
    }
    return left;
  }

  /** For messages: the ranges joined, and only the first few. */
  public static String list(Collection<TimeRange> ranges) {
    List<TimeRange> joined = joined(ranges);
    return joined.stream().limit(MOST_LISTED).map(TimeRange::toString).collect(joining(", "))
        + (joined.size() > MOST_LISTED ? " and " + (joined.size() - MOST_LISTED) + " more" : "");
  }
}
