package io.kylinmr.service.stream;

import static java.util.Objects.requireNonNull;

import io.kylinmr.cube.segment.Segment;
import io.kylinmr.cube.segment.StreamSegments;
import io.kylinmr.cube.tail.TailChain;
import io.kylinmr.cube.tail.TailCounts;
import io.kylinmr.metadata.model.TopicOffsets;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/**
 * Tells when the last hand-over found fewer messages than answers had had from the tail. It reads
 * the topic again, and compaction leaves the offsets, so only their number shows that.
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
    long had = messagesIn(shown) - messagesIn(rest);
    long has =
        added.stream()
            .mapToLong(one -> requireNonNull(one.contents()).factRows() + one.messages().bad())
            .sum();
    if (has >= had || added.isEmpty()) {
      message = null;
      return;
    }
    String now =
        "Totals of cube '%s' have gone down: Kafka had only %,d of the %,d messages at %s left for their segment. If the topic is compacted, raise its min.compaction.lag.ms well past %s."
            .formatted(
                segments.cube().name(),
                has,
                had,
                StreamSegments.span(added),
                StreamSettings.HAND_OVER_SECONDS.key());
    if (!now.equals(message)) {
      LoggerFactory.getLogger(Shortfall.class).warn("{}", now);
    }
    message = now;
  }

  private static long messagesIn(TailChain chain) {
    TailCounts counts = chain.counts();
    return counts.factRows() + counts.messages().bad();
  }

  @Nullable String message() {
    return message;
  }
}
