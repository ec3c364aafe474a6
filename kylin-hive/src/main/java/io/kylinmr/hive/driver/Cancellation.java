package io.kylinmr.hive.driver;

import java.util.concurrent.CancellationException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.Lock;

/**
 * Stops a worker without interrupting it: Hive swallows interrupts, and Derby drops connections.
 */
public final class Cancellation {
  private static final int POLL_MILLIS = 20;

  private volatile boolean requested;
  private Runnable stop = () -> {};

  synchronized void request() {
    requested = true;
    stop.run();
  }

  /** Says how to stop what the worker does from now on. */
  public synchronized void stopWith(Runnable action) {
    stop = action;
  }

  public void check() {
    if (requested) {
      throw new CancellationException();
    }
  }

  /** Waits for a lock, unless cancelled first. */
  public void acquire(Lock lock) throws InterruptedException {
    do {
      check();
    } while (!lock.tryLock(POLL_MILLIS, TimeUnit.MILLISECONDS));
  }
}
