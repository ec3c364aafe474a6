package io.kylinmr.server.service;

import io.kylinmr.metadata.store.MemoryStore;
import java.io.IOException;

/** Documents in memory, with one write that fails. */
final class BreakingStore extends MemoryStore {
  enum Fault {
    BEFORE_IT_TAKES_EFFECT,
    AFTER_IT_TAKES_EFFECT,
    /** No later write gets through either, until {@link #revive}. */
    WITH_THE_PROCESS
  }

  @FunctionalInterface
  interface Observer {
    void afterWrite() throws IOException;
  }

  @FunctionalInterface
  private interface Write {
    boolean attempt() throws IOException;
  }

  private long writesUntilFault = Long.MAX_VALUE;
  private Fault fault = Fault.BEFORE_IT_TAKES_EFFECT;
  private Observer observer = () -> {};
  private boolean dead;

  BreakingStore() {
    super(true);
  }

  synchronized void breakAt(int write, Fault kind, Observer watching) {
    writesUntilFault = write;
    fault = kind;
    observer = watching;
  }

  synchronized boolean hasBroken() {
    return writesUntilFault < 0;
  }

  synchronized boolean isDead() {
    return dead;
  }

  synchronized void revive() {
    dead = false;
  }

  @Override
  public synchronized boolean compareAndSet(String key, long expectedVersion, String content)
      throws IOException {
    return write(() -> super.compareAndSet(key, expectedVersion, content));
  }

  @Override
  public synchronized boolean delete(String key, long expectedVersion) throws IOException {
    return write(() -> super.delete(key, expectedVersion));
  }

  private boolean write(Write write) throws IOException {
    // Renewals come at any time. If they counted, a trial could pass over another write.
    boolean breaks = !Thread.currentThread().getName().equals("leases") && writesUntilFault-- == 0;
    dead |= breaks && fault == Fault.WITH_THE_PROCESS;
    if (dead || (breaks && fault == Fault.BEFORE_IT_TAKES_EFFECT)) {
      throw new IOException("Not written");
    }
    boolean fits = write.attempt();
    if (fits) {

      observer.afterWrite();
    }
    if (breaks) {
      throw new IOException("No answer");
    }
    return fits;
  }
}
