package io.kylinmr.engine.spark.task;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import com.google.common.util.concurrent.Uninterruptibles;
import java.io.IOException;
import java.time.Duration;
import java.util.concurrent.CountDownLatch;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Fails the calling thread's task once it has reported no progress for a time, as YARN's MapReduce
 * does. Spark itself waits for ever.
 */
final class TaskTimeout {
  private final Thread task = Thread.currentThread();
  private final CountDownLatch ended = new CountDownLatch(1);
  private final Thread watcher;
  private volatile long lastProgress = System.nanoTime();
  private volatile @Nullable IOException hang;

  /**
   * @param limit zero for none
   * @param grace how long the task may take to heed its interrupt
   * @param giveUp is told of a task that has not
   */
  TaskTimeout(Duration limit, Duration grace, Consumer<IOException> giveUp) {
    watcher = new Thread(() -> watch(limit, grace, giveUp), task.getName() + ", timeout");
    watcher.setDaemon(true);
    if (limit.toMillis() > 0) {
      watcher.start();
    }
  }

  void progress() {
    lastProgress = System.nanoTime();
  }

  private void watch(Duration limit, Duration grace, Consumer<IOException> giveUp) {
    long nanos = NANOSECONDS.convert(limit);
    for (long left = nanos; left > 0; left = nanos - (System.nanoTime() - lastProgress)) {
      if (Uninterruptibles.awaitUninterruptibly(ended, left, NANOSECONDS)) {
        return;
      }
    }
    IOException found =
        new IOException(
            "A task read and wrote nothing for %d ms. If it is only slow, raise kylin.engine.mr.config-override.mapreduce.task.timeout"
                .formatted(limit.toMillis()));
    // So the log shows where it hung.
    found.setStackTrace(task.getStackTrace());
    hang = found;
    task.interrupt();
    if (!Uninterruptibles.awaitUninterruptibly(ended, grace)) {
      giveUp.accept(found);
    }
  }

  /** Throws if the task was interrupted, which may have cut it short even though it returned. */
  void end() throws IOException {
    ended.countDown();
    Uninterruptibles.joinUninterruptibly(watcher);
    IOException found = hang;
    if (found != null) {
      Thread.interrupted();
      throw found;
    }
  }
}
