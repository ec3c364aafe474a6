package io.kylinmr.metadata.model;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonSetter;
import com.fasterxml.jackson.annotation.Nulls;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * A position in a stream: for each partition, the offset of the next message.
 *
 * @param topicId differs from that of any earlier topic with the same name
 * @param offsets by partition, from 0. A partition that was added later is at offset 0
 * @param base the {@link #sum} that a cube had reached when it moved to this topic, so that its
 *     segments' names go on rising. A source always gives 0
 * @param epochs by partition, where known: that of a leader whose log had all before the offset. If
 *     the epoch later ends before the offset, the log was cut back. They play no part in equality
 */
public record TopicOffsets(
    String topicId,
    List<Long> offsets,
    long base,
    @JsonInclude(JsonInclude.Include.NON_EMPTY) @JsonSetter(nulls = Nulls.AS_EMPTY)
        Map<Integer, Integer> epochs) {
  public TopicOffsets {
    offsets = List.copyOf(offsets);
    epochs = Map.copyOf(epochs);
  }

  public TopicOffsets(String topicId, List<Long> offsets, long base) {
    this(topicId, offsets, base, Map.of());
  }

  public TopicOffsets(String topicId, List<Long> offsets) {
    this(topicId, offsets, 0);
  }

  public long of(int partition) {
    return partition < offsets.size() ? offsets.get(partition) : 0;
  }

  public Optional<Integer> epochOf(int partition) {
    return Optional.ofNullable(epochs.get(partition));
  }

  /** What segments are named and ordered by. */
  public long sum() {
    long sum = base;
    for (long offset : offsets) {
      sum += offset;
    }
    return sum;
  }

  /** The same, with one partition moved. An epoch says nothing of another offset. */
  public TopicOffsets with(int partition, long offset) {
    return with(partition, offset, epochOf(partition).filter(any -> offset == of(partition)));
  }

  public TopicOffsets with(int partition, long offset, Optional<Integer> epoch) {
    List<Long> moved = new ArrayList<>(offsets);
    while (moved.size() <= partition) {
      moved.add(0L);
    }
    moved.set(partition, offset);
    Map<Integer, Integer> known = new HashMap<>(epochs);
    known.compute(partition, (same, old) -> epoch.orElse(null));
    return new TopicOffsets(topicId, moved, base, known);
  }

  public TopicOffsets withEpochs(Map<Integer, Integer> others) {
    return new TopicOffsets(topicId, offsets, base, others);
  }

  public TopicOffsets withBase(long other) {
    return new TopicOffsets(topicId, offsets, other, epochs);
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
    Map<Integer, Integer> known = new HashMap<>(epochs);
    known.keySet().removeIf(partition -> of(partition) < other.of(partition));
    other.epochs.forEach(
        (partition, epoch) -> {
          if (other.of(partition) >= of(partition)) {
            known.merge(partition, epoch, Math::max);
          }
        });
    return new TopicOffsets(
        topicId,
        IntStream.range(0, Math.max(offsets.size(), other.offsets.size()))
            .mapToObj(i -> Math.max(of(i), other.of(i)))
            .toList(),
        base,
        known);
  }

  public SortedMap<Integer, Long> byPartition() {
    SortedMap<Integer, Long> map = new TreeMap<>();
    offsets.forEach(offset -> map.put(map.size(), offset));
    return map;
  }

  @Override
  public boolean equals(@Nullable Object object) {
    return object instanceof TopicOffsets other
        && isOfSameTopic(other)
        && offsets.equals(other.offsets)
        && base == other.base;
  }

  @Override
  public int hashCode() {
    return Objects.hash(topicId, offsets, base);
  }

  @Override
  public String toString() {
    return byPartition().toString();
  }
}
