package io.kylinmr.metadata.model;

import com.fasterxml.jackson.databind.annotation.JsonDeserialize;
import io.kylinmr.metadata.error.InvalidInputException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;

/**
 * A stream's messages from {@code start}, inclusive, to {@code end}, exclusive, in each partition.
 * The two are of different topics only in a segment that has messages from after its topic was made
 * anew.
 */
@JsonDeserialize
public record OffsetRange(TopicOffsets start, TopicOffsets end) implements Extent {
  public static final Comparator<OffsetRange> IN_ORDER =
      Comparator.comparingLong(range -> range.start.sum());

  public OffsetRange {
    if (start.isOfSameTopic(end)) {
      end = end.withBase(start.base());
    }
    if (!end.reaches(start) || end.sum() <= start.sum()) {
      throw new InvalidInputException(
          "Offsets must rise in some partition and fall in none, but these run from %s to %s. The end is exclusive."
              .formatted(start, end));
    }
  }

  /** How many offsets it has. Not every offset has a message. */
  public long length() {
    return end.sum() - start.sum();
  }

  @Override
  public Optional<TimeRange> time() {
    return Optional.empty();
  }

  /**
   * Also true of ranges that cross, where neither lies before the other in every partition, and of
   * every other kind of extent.
   */
  @Override
  public boolean overlaps(Extent extent) {
    return !(extent instanceof OffsetRange other)
        || (!start.reaches(other.end) && !other.start.reaches(end));
  }

  @Override
  public boolean contains(Extent extent) {
    return extent instanceof OffsetRange other
        && other.start.reaches(start)
        && end.reaches(other.end);
  }

  @Override
  public String toString() {
    return "offsets [%d, %d)".formatted(start.sum(), end.sum());
  }

  /** The same offsets as few ranges as can be, in order. */
  public static List<OffsetRange> joined(Collection<OffsetRange> ranges) {
    List<OffsetRange> joined = new ArrayList<>();
    for (OffsetRange next : ranges.stream().sorted(IN_ORDER).toList()) {
      int last = joined.size() - 1;
      if (last < 0 || !joined.get(last).end.reaches(next.start)) {
        joined.add(next);
      } else if (next.end.reaches(joined.get(last).end)) {
        joined.set(last, new OffsetRange(joined.get(last).start, next.end));
      }
    }
    return joined;
  }

  /** What is left of this range without some others. One that crosses it takes nothing away. */
  public List<OffsetRange> minus(Collection<OffsetRange> others) {
    List<OffsetRange> left = new ArrayList<>();
    TopicOffsets from = start;
    for (OffsetRange taken : joined(others.stream().filter(this::overlaps).toList())) {
      boolean takesFrom = from.reaches(taken.start);
      boolean takesEnd = taken.end.reaches(end);
      if ((takesFrom || (taken.start.reaches(from) && end.reaches(taken.start)))
          && (takesEnd || (taken.end.reaches(from) && end.reaches(taken.end)))) {
        if (from.sum() < taken.start.sum()) {
          left.add(new OffsetRange(from, taken.start));
        }
        from = takesEnd ? end : taken.end;
      }
    }
    if (from.sum() < end.sum()) {
      left.add(new OffsetRange(from, end));
    }
    return left;
  }
}
