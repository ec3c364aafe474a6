package io.kylinmr.job;

import io.kylinmr.metadata.settings.Setting;
import java.util.List;
import java.util.Optional;

/** The scheduler's settings. */
public final class JobSettings {
  /** For each server. Lower than Kylin's 10, because embedded jobs share one heap. */
  public static final Setting<Integer> MAX_CONCURRENT_JOBS =
      Setting.integer("kylin.job.max-concurrent-jobs", 2, 1, 1000)
          .alsoNamed("kylin.job.concurrent.max.limit");

  /** Added to the priority that a job has by its kind. */
  public static final Setting<Integer> PRIORITY =
      Setting.integer("kylin.job.priority", 0, -1000, 1000).perCube();

  /** When empty, the runtime chooses the number. */
  public static final Setting<Optional<Integer>> RETRIES =
      orEmpty(Setting.integer("kylin.job.retry", 0, 0, 100));

  public static final Setting<Integer> RETRY_MILLIS =
      Setting.integer("kylin.job.retry-interval", 30_000, 0, 86_400_000);

  /** 0 keeps them for ever. */
  public static final Setting<Integer> HISTORY_DAYS =
      Setting.integer("kylin.job.history-days", 90, 0, 36_500);

  public static final Setting<Integer> POLL_SECONDS =
      Setting.integer("kylin.job.scheduler.poll-interval-second", 3, 1, 3600);
  public static final Setting<Integer> LEASE_SECONDS =
      Setting.integer("kylin.job.scheduler.lease-seconds", 120, 2, 86_400);

  public static final List<Setting<?>> ALL =
      List.of(
          MAX_CONCURRENT_JOBS,
          PRIORITY,
          RETRIES,
          RETRY_MILLIS,
          HISTORY_DAYS,
          POLL_SECONDS,
          LEASE_SECONDS);

  private JobSettings() {}

  private static <T> Setting<Optional<T>> orEmpty(Setting<T> setting) {
    return new Setting<>(
        setting.keys(),
        Optional.empty(),
        setting.expected() + ", or empty",
        text -> text.isEmpty() ? Optional.empty() : Optional.of(setting.parser().apply(text)),
        false);
  }
}
