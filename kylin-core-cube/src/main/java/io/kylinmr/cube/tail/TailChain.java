package io.kylinmr.cube.tail;

import com.google.common.collect.Iterables;
import io.kylinmr.metadata.model.TopicOffsets;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Segments in memory, of which the first begins at {@code start} and each at the last one's end.
 */
public record TailChain(TopicOffsets start, List<TailSegment> segments) {
  /** Merging so little costs less than the queries of one more segment do. */
  private static final long SMALL_BYTES = 256 << 10;

  /** A merge takes in this many times its largest part, so a row is merged only a few times. */
  private static final int GROWTH = 3;

  public TailChain {
    segments = List.copyOf(segments);
  }

  public static TailChain at(TopicOffsets start) {
    return new TailChain(start, List.of());
  }

  public TopicOffsets end() {
    return segments.isEmpty() ? start : segments.get(segments.size() - 1).offsets().end();
  }

  /** The part from these offsets on. Empty unless it has a cut exactly there. */
  public Optional<TailChain> from(TopicOffsets cut) {
    if (start.isAt(cut)) {
      return Optional.of(this);
    }
    int last = Iterables.indexOf(segments, segment -> segment.offsets().end().isAt(cut));
    return last < 0
        ? Optional.empty()
        : Optional.of(new TailChain(cut, segments.subList(last + 1, segments.size())));
  }

  public TailChain with(TailSegment next) {
    return new TailChain(start, Stream.concat(segments.stream(), Stream.of(next)).toList());
  }

  /**
   * The last segments, if they are worth merging; else none.
   *
   * @param kept a cut that must stay
   */
  public List<TailSegment> toMerge(@Nullable TopicOffsets kept, long mostBytes) {
    int first = segments.size();
    long total = 0;
    long largest = 0;
    for (int i = segments.size() - 1; i >= 0; i--) {
      total += segments.get(i).memoryBytes();
      largest = Math.max(largest, segments.get(i).memoryBytes());
      if (total > mostBytes) {
        break;
      }
      if (i < segments.size() - 1 && (total <= SMALL_BYTES || total >= GROWTH * largest)) {
        first = i;
      }
      if (kept != null && segments.get(i).offsets().start().isAt(kept)) {
        break;
      }
    }
    return segments.subList(first, segments.size());
  }

  /**
   * The same chain if it no longer has all the parts, or one of the cuts between them must stay.
   */
  public TailChain replacing(
      List<TailSegment> parts, TailSegment merged, @Nullable TopicOffsets kept) {
    int first = Collections.indexOfSubList(segments, parts);
    if (first < 0
        || (kept != null
            && parts.stream().skip(1).anyMatch(part -> part.offsets().start().isAt(kept)))) {
      return this;
    }
    List<TailSegment> next = new ArrayList<>(segments);
    next.subList(first, first + parts.size()).clear();
    next.add(first, merged);
    return new TailChain(start, next);
  }

  public long memoryBytes() {
    return segments.stream().mapToLong(TailSegment::memoryBytes).sum();
  }

  public TailCounts counts() {
    return segments.stream().map(TailSegment::counts).reduce(TailCounts.NONE, TailCounts::plus);
  }
}
