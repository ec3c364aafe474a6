package io.kylinmr.job;

import io.kylinmr.metadata.settings.Settings;
import java.time.Duration;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Another try at a step that has failed.
 *
 * @param number from 1, for each step anew
 * @param delayMillis how long it waits first
 */
public record Retry(int number, long delayMillis, String cause) {
  private static final long LONGEST_BACK_OFF = Duration.ofHours(1).toMillis();

  /** Empty if the fault is not transient, or the step has used all its retries. */
  static Optional<Retry> after(Throwable fault, @Nullable Retry last, Settings settings) {
    int number = last == null ? 1 : last.number + 1;
    if (!Failure.isTransient(fault) || number > settings.get(JobSettings.RETRIES).orElse(0)) {
      return Optional.empty();
    }
    long first = settings.get(JobSettings.RETRY_MILLIS);
    long delay =
        last == null ? first : Math.max(first, Math.min(2 * last.delayMillis, LONGEST_BACK_OFF));
    return Optional.of(new Retry(number, delay, Failure.of(fault).message()));
  }
}
