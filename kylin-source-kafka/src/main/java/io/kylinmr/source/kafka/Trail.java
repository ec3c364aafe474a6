package io.kylinmr.source.kafka;

import io.kylinmr.spi.stream.MissingMessagesException;
import org.jspecify.annotations.Nullable;

/** What a consumer leaves to the one that takes its place after a failure. */
final class Trail {
  private @Nullable MissingMessagesException cut;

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
