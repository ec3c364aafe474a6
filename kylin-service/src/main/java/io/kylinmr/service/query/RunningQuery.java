package io.kylinmr.service.query;

import io.kylinmr.query.api.QueryRequest;
import java.time.Duration;
import java.util.function.BooleanSupplier;

/** A query in progress, on the thread that made this object. */
public final class RunningQuery {
  private final String id;
  private final String user;
  private final QueryRequest request;
  private final BooleanSupplier abandoned;
  private final Thread thread = Thread.currentThread();
  private final long began = System.nanoTime();
  private volatile boolean waiting = true;
  private volatile boolean sending;
  private boolean wasSending;
  private boolean stopped;
  private boolean ended;

  /** {@code abandoned} is asked from another thread, and never once the query has ended. */
  RunningQuery(String id, String user, QueryRequest request, BooleanSupplier abandoned) {
    this.id = id;
    this.user = user;
    this.request = request;
    this.abandoned = abandoned;
  }

  public String id() {
    return id;
  }

  public String user() {
    return user;
  }

  public QueryRequest request() {
    return request;
  }

  /** Whether its turn has not come yet. */
  public boolean isWaiting() {
    return waiting;
  }

  public Duration age() {
    return Duration.ofNanos(System.nanoTime() - began);
  }

  synchronized void stop() {
    if (!ended) {
      stopped = true;
      thread.interrupt();
    }
  }

  void begin() {
    waiting = false;
  }

  /** Says whether its thread is now passing a row to its client. */
  void setSending(boolean now) {
    sending = now;
  }

  /** Whether it is sending now, as it was when this was last asked. */
  synchronized boolean keepsSending() {
    boolean before = wasSending;
    wasSending = sending;
    return before && wasSending;
  }

  synchronized void stopIfAbandoned() {
    if (!ended && !stopped && abandoned.getAsBoolean()) {
      stop();
    }
  }

  synchronized boolean wasStopped() {
    return stopped;
  }

  /** Clears the interrupt of a stop, so that it cannot hit the thread's next request. */
  synchronized void end() {
    ended = true;
    if (stopped) {
      Thread.interrupted();
    }
  }
}
