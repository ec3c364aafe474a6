package io.kylinmr.service.build;

import com.google.common.util.concurrent.MoreExecutors;
import com.google.common.util.concurrent.ThreadFactoryBuilder;
import io.kylinmr.catalog.cleanup.Cleanup;
import io.kylinmr.cube.segment.SegmentSettings;
import io.kylinmr.job.Failure;
import io.kylinmr.metadata.settings.Settings;
import java.io.Closeable;
import java.io.IOException;
import java.time.Duration;
import java.util.Objects;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Runs cleanup at intervals, and after each job because a temporary server ends before any interval
 * does.
 */
public final class CleanupScheduler implements Closeable {
  private static final Logger LOG = LoggerFactory.getLogger(CleanupScheduler.class);

  private final Cleanup cleanup;
  private final int minutes;
  private @Nullable Future<?> schedule;
  private @Nullable Future<?> upgrade;
  private final ScheduledExecutorService timer =
      Executors.newSingleThreadScheduledExecutor(
          new ThreadFactoryBuilder().setNameFormat("cleanup").setDaemon(true).build());

  public CleanupScheduler(Cleanup cleanup, Settings settings) {
    this.cleanup = cleanup;
    minutes = settings.get(SegmentSettings.CLEANUP_MINUTES);
  }

  public void start() {
    if (minutes > 0) {
      schedule =
          timer.scheduleWithFixedDelay(
              () -> runOnce(LOG::info), minutes, minutes, TimeUnit.MINUTES);
      // Not at once, so that it slows no first answer.
      upgrade = timer.schedule(this::upgradeAll, 1, TimeUnit.MINUTES);
    }
  }

  private void upgradeAll() {
    try {
      cleanup.upgradeAll();
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    } catch (IOException | RuntimeException e) {
      LOG.warn("Some tables of an earlier release stay as they are for now", e);
    }
  }

  /** Garbage can wait, so a failure is only reported. */
  void runOnce(Consumer<String> log) {
    if (minutes == 0) {
      return;
    }
    try {
      for (Cleanup.Garbage gone : cleanup.deleteDue()) {
        log.accept("Deleted %s %s (%s)".formatted(gone.kind().label(), gone.name(), gone.origin()));
      }
      cleanup.upgradeSome();
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    } catch (IOException | RuntimeException e) {
      LOG.warn("Cleanup failed", e);
      log.accept("Cleanup failed, and will be tried again: " + Failure.of(e).message());
    }
  }

  @Override
  public void close() {
    Stream.of(schedule, upgrade).filter(Objects::nonNull).forEach(task -> task.cancel(true));
    MoreExecutors.shutdownAndAwaitTermination(timer, Duration.ofSeconds(20));
  }
}
