package io.kylinmr.engine.spark.driver;

import java.io.IOException;
import java.util.Iterator;
import java.util.NoSuchElementException;
import java.util.Optional;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CancellationException;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Spark pulls a task's records, and a mapper pushes them. So the mapper runs on its own thread. */
final class Pipe<T> implements Iterator<T>, AutoCloseable {
  /** Records are whole blocks. */
  private static final int CAPACITY = 8;

  private static final long INTERRUPT_MILLIS = 100;

  @FunctionalInterface
  interface Producer<T> {
    void writeTo(Consumer<T> out) throws IOException, InterruptedException;
  }

  /** An empty one is the end. */
  private final BlockingQueue<Optional<T>> queue = new ArrayBlockingQueue<>(CAPACITY);

  private final Thread thread;
  private volatile @Nullable Throwable failure;
  private @Nullable T next;
  private boolean ended;

  Pipe(Producer<T> producer) {
    thread = new Thread(() -> produce(producer), Thread.currentThread().getName() + ", mapper");
    thread.setDaemon(true);
    thread.start();
  }

  private void produce(Producer<T> producer) {
    try {
      producer.writeTo(
          record -> {
            if (!put(Optional.of(record))) {
              throw new CancellationException("The task was stopped");
            }
          });
    } catch (Throwable e) {
      failure = e;
    }
    // An interrupt that the producer left behind must not keep the end from a waiting reader.
    Thread.interrupted();
    put(Optional.empty());
  }

  private boolean put(Optional<T> record) {
    try {
      queue.put(record);
      return true;
    } catch (InterruptedException e) {
      return false;
    }
  }

  @Override
  public boolean hasNext() {
    if (next == null && !ended) {
      try {
        next = queue.take().orElse(null);
      } catch (InterruptedException e) {
        Thread.currentThread().interrupt();
        throw new CancellationException("The task was stopped");
      }
      ended = next == null;
    }
    if (ended && failure != null) {
      throw new IllegalStateException("The mapper failed", failure);
    }
    return !ended;
  }

  @Override
  public T next() {
    T record = hasNext() ? next : null;
    if (record == null) {
      throw new NoSuchElementException();
    }
    next = null;
    return record;
  }

  /**
   * Returns once the producer has let go of its memory and connections, which the next one needs.
   */
  @Override
  public void close() {
    boolean interrupted = false;
    while (thread.isAlive()) {
      // Some libraries swallow an interrupt.
      thread.interrupt();
      try {
        thread.join(INTERRUPT_MILLIS);
      } catch (InterruptedException e) {
        interrupted = true;
      }
    }
    if (interrupted) {
      Thread.currentThread().interrupt();
    }
  }
}
