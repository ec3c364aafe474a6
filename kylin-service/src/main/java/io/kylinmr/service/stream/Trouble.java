package io.kylinmr.service.stream;

import io.kylinmr.job.Failure;
import io.kylinmr.metadata.error.UserException;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/** The present failure of some work that is tried again and again. Each new one is logged. */
final class Trouble {
  private final String cube;
  private volatile @Nullable String message;

  Trouble(String cube) {
    this.cube = cube;
  }

  void set(Throwable failure) {
    String now = Failure.of(failure).message();
    if (!now.equals(message)) {
      LoggerFactory.getLogger(Trouble.class)
          .warn(
              "The stream of cube {} is held up: {}",
              cube,
              now,
              failure instanceof UserException ? null : failure);
    }
    message = now;
  }

  void clear() {
    message = null;
  }

  @Nullable String message() {
    return message;
  }
}
