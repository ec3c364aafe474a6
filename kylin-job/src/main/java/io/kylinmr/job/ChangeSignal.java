package io.kylinmr.job;

import java.util.concurrent.TimeUnit;

/** Wakes threads that wait for a job when this process may have changed one. */
final class ChangeSignal {
  private long count;

  synchronized long count() {
    return count;
  }

  synchronized void signal() {
    count++;
    notifyAll();
  }

  /** Returns once the count is past {@code seen}, or after {@code millis}. */
  synchronized void awaitAfter(long seen, long millis) throws InterruptedException {
    long left = TimeUnit.MILLISECONDS.toNanos(millis);
    long end = System.nanoTime() + left;
    while (count == seen && left > 0) {
      TimeUnit.NANOSECONDS.timedWait(this, left);
      left = end - System.nanoTime();
    }
  }
}
