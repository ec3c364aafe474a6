package io.kylinmr.postgres.session;

import java.util.concurrent.atomic.AtomicLong;

/** A number of bytes that may be held at once. Safe for many threads. */
public final class Quota {
  private final AtomicLong free;

  public Quota(long bytes) {
    free = new AtomicLong(bytes);
  }

  boolean tryTake(long bytes) {
    return free.getAndUpdate(now -> now >= bytes ? now - bytes : now) >= bytes;
  }

  void giveBack(long bytes) {
    free.addAndGet(bytes);
  }
}
