package io.kylinmr.metadata.model;

import java.util.ArrayList;
import java.util.List;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.IntStream;

/**
 * A position in a stream: for each partition, the offset of the next message.
 *
 * @param topicId differs from that of any earlier topic with the same name
 * @param offsets by partition, from 0. A partition that was added later is at offset 0
 * @param base the {@link #sum} that a cube had reached when it moved to this topic, so that its
 *     segments' names go on rising. A source always gives 0
 */
public record TopicOffsets(String topicId, List<Long> offsets, long base) {
  public TopicOffsets {
    offsets = List.copyOf(offsets);
  }

  public TopicOffsets(String topicId, List<Long> offsets) {
    this(topicId, offsets, 0);
  }

  public long of(int partition) {
    return partition < offsets.size() ? offsets.get(partition) : 0;
  }

  /** What segments are named and ordered by. */
  public long sum() {
    long sum = base;
    for (long offset : offsets) {
      sum += offset;
    }
    return sum;
  }

  /** The same, with one partition moved. */
  public TopicOffsets with(int partition, long offset) {
    List<Long> moved = new ArrayList<>(offsets);
    while (moved.size() <= partition) {
      moved.add(0L);
    }
    moved.set(partition, offset);
    return new TopicOffsets(topicId, moved, base);
  }

  public TopicOffsets withBase(long other) {
    return new TopicOffsets(topicId, offsets, other);
  }

  public boolean isOfSameTopic(TopicOffsets other) {
    return topicId.equals(other.topicId);
  }

  /** Whether every message before the other position is before this one too. */
  public boolean reaches(TopicOffsets other) {
    return isOfSameTopic(other)
        ? IntStream.range(0, other.offsets.size()).allMatch(i -> of(i) >= other.of(i))
        : base >= other.sum() && base > other.base;
  }

  /** Like {@code equals}, but a partition at offset 0 need not be listed. */
  public boolean isAt(TopicOffsets other) {
    return reaches(other) && other.reaches(this);
  }

  /** For each partition the later offset, of two positions in one topic. It keeps this base. */
  public TopicOffsets orLater(TopicOffsets other) {
    return new TopicOffsets(
        topicId,
        IntStream.range(0, Math.max(offsets.size(), other.offsets.size()))
            .mapToObj(i -> Math.max(of(i), other.of(i)))
            .toList(),
        base);
  }

  public SortedMap<Integer, Long> byPartition() {
    SortedMap<Integer, Long> map = new TreeMap<>();
    offsets.forEach(offset -> map.put(map.size(), offset));
    return map;
  }

  @Override
  public String toString() {
    return byPartition().toString();
  }
}
