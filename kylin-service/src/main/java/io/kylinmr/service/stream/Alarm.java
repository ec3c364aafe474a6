package io.kylinmr.service.stream;

import java.time.Duration;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;

/** Ends one thread's pause early. A ring that comes before the pause is not lost. */
final class Alarm {
  private final Semaphore rings = new Semaphore(0);

  void ring() {
    rings.release();
  }

  void pause(Duration most) throws InterruptedException {
    if (rings.tryAcquire(most.toMillis(), TimeUnit.MILLISECONDS)) {
      rings.drainPermits();
    }
  }
}
