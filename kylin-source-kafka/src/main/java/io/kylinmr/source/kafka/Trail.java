package io.kylinmr.source.kafka;

import io.kylinmr.spi.stream.MissingMessagesException;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.jspecify.annotations.Nullable;

/**
 * What a consumer leaves to the one that takes its place after a failure. A partition that was cut
 * back gives its offsets out again, so those alone do not tell where the reading had got to.
 */
final class Trail {
  private final Map<Integer, Integer> leaderEpochs = new HashMap<>();
  private @Nullable MissingMessagesException cut;

  void pass(int partition, OffsetAndMetadata position) {
    position.leaderEpoch().ifPresent(epoch -> leaderEpochs.put(partition, epoch));
  }

  /** Given an epoch, a consumer asks the leader whether its log still has that up to the offset. */
  OffsetAndMetadata position(int partition, long offset) {
    return new OffsetAndMetadata(offset, Optional.ofNullable(leaderEpochs.get(partition)), "");
  }

  /** Keeps the failure, since the partition will soon have grown past the offset again. */
  MissingMessagesException endWith(MissingMessagesException failure) {
    cut = failure;
    return failure;
  }

  void checkNotCut() {
    if (cut != null) {
      throw cut;
    }
  }
}
