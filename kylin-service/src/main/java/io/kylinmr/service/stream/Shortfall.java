package io.kylinmr.service.stream;

import static java.util.Objects.requireNonNull;

import io.kylinmr.cube.segment.Segment;
import io.kylinmr.cube.segment.StreamSegments;
import io.kylinmr.cube.tail.TailChain;
import io.kylinmr.metadata.model.TopicOffsets;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/**
 * Tells when a segment has fewer messages than answers had had from the tail, as they were shown
 * only after its job was submitted, and compacted before that read them.
 */
final class Shortfall {
  private volatile @Nullable String message;

  /** {@code shown} is the tail that queries had before the segments came to {@code end}. */
  void check(TailChain shown, StreamSegments segments, TopicOffsets end) {
    TailChain rest = shown.from(end).orElse(null);
    if (rest == null || shown.start().isAt(end)) {
      return;
    }
    List<Segment> added =
        segments.ready().stream()
            .filter(segment -> segment.offsets().end().sum() > shown.start().sum())
            .toList();
    long had = shown.counts().allMessages() - rest.counts().allMessages();
    message = compare(had, added, segments);
  }

  private @Nullable String compare(long had, List<Segment> added, StreamSegments segments) {
    long has =
        added.stream()
            .mapToLong(one -> requireNonNull(one.contents()).factRows() + one.messages().bad())
            .sum();
    if (has >= had || added.isEmpty()) {
      return null;
    }
    String now =
        "Totals of cube '%s' have gone down: Kafka had only %,d of the %,d messages at %s left for their segment. If the topic is compacted, raise its min.compaction.lag.ms well past %s."
            .formatted(
                segments.cube().name(),
                has,
                had,
                StreamSegments.span(added),
                StreamSettings.HAND_OVER_SECONDS.key());
    if (!now.equals(message())) {
      LoggerFactory.getLogger(Shortfall.class).warn("{}", now);
    }
    return now;
  }

  @Nullable String message() {
    return message;
  }
}
