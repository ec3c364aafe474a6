package io.kylinmr.hive.driver;

import com.google.common.base.Throwables;
import java.io.IOException;
import java.util.Objects;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.ThreadFactory;
import java.util.function.BiConsumer;

/** Runs a session of Hive on a thread of its own, while the caller waits. */
public final class SessionThread {
  private SessionThread() {}

  /** {@code stop} ends the thread's work if the caller is interrupted. */
  public static <T> T call(
      Callable<T> work, ThreadFactory threads, BiConsumer<Thread, InterruptedException> stop)
      throws IOException, InterruptedException {
    FutureTask<T> task = new FutureTask<>(work);
    Thread worker = threads.newThread(task);
    worker.setDaemon(true);
    worker.start();
    try {
      return task.get();
    } catch (InterruptedException e) {
      stop.accept(worker, e);
      throw e;
    } catch (ExecutionException e) {
      Throwable cause = Objects.requireNonNullElse(e.getCause(), e);
      Throwables.throwIfInstanceOf(cause, IOException.class);
      Throwables.throwIfUnchecked(cause);
      throw new IOException(cause);
    }
  }
}
