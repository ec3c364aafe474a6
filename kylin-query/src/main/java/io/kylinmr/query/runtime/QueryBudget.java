package io.kylinmr.query.runtime;

import com.google.common.base.Ticker;
import com.google.common.util.concurrent.UncheckedExecutionException;
import io.kylinmr.cube.measure.MeasureState;
import io.kylinmr.metadata.settings.Settings;
import io.kylinmr.query.api.QueryLimitException;
import io.kylinmr.query.api.QuerySettings;
import java.math.BigDecimal;
import java.time.Duration;
import java.util.Collection;
import java.util.concurrent.Callable;
import java.util.concurrent.CancellationException;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Supplier;
import org.apache.calcite.avatica.util.ByteString;
import org.jspecify.annotations.Nullable;

/**
 * One query's limits on time, memory and bytes read. Whatever works for the query, on any thread,
 * calls it as it goes. The thread that opened it closes it, which gives all its memory back.
 */
public final class QueryBudget implements AutoCloseable {
  private static final int ROWS_BETWEEN_CHECKS = 1024;

  /** The pool is asked each time that a query has grown by two to this power. */
  private static final int GROWTH_BITS = 16;

  private static final long POLL_MILLIS = 100;

  private final Thread owner = Thread.currentThread();
  private final MemoryPool pool;
  private final Ticker clock;
  private final long arrived;
  private final int seconds;
  private final long maxBytes;
  private final AtomicLong bytes = new AtomicLong();
  private final AtomicLong held = new AtomicLong();

  /** Threads may lose each other's counts, which only puts a look at the clock off. */
  private int rows;

  private volatile boolean ended;
  private volatile @Nullable QueryLimitException refusal;
  private boolean interrupted;

  /** A budget that shares its memory with no other, and that nothing watches. */
  public QueryBudget(Settings settings) {
    this(settings, new MemoryPool(settings), Ticker.systemTicker(), Duration.ZERO);
  }

  QueryBudget(Settings settings, MemoryPool pool, Ticker clock, Duration waited) {
    this.pool = pool;
    this.clock = clock;
    arrived = clock.read() - waited.toNanos();
    seconds = settings.get(QuerySettings.TIMEOUT_SECONDS);
    maxBytes = settings.get(QuerySettings.MAX_SCAN_BYTES);
  }

  /** Throws if the query is out of time or memory, or has been interrupted or ended. */
  public void check() {
    checkTime();
    // Read first, since a refusal is noted before its interrupt is sent.
    boolean stopped = isStopped();
    checkNotRefused();
    if (stopped) {
      throw new CancellationException();
    }
  }

  /** The same as {@link #check}, but cheap enough for each row, since it seldom reads the clock. */
  public void countRow() {
    if (isStopped() || ++rows % ROWS_BETWEEN_CHECKS == 0) {
      check();
    }
  }

  /** Throws the reason for which the query was refused, if it was. */
  public void checkNotRefused() {
    QueryLimitException reason = refusal;
    if (reason != null) {
      throw reason;
    }
  }

  void checkTime() {
    if (!ended && nanosLeft() < 0) {
      refuse(outOfTime());
    }
  }

  public Duration remaining() {
    return Duration.ofNanos(nanosLeft());
  }

  private long nanosLeft() {
    return (seconds == 0 ? Integer.MAX_VALUE : seconds) * 1_000_000_000L - (clock.read() - arrived);
  }

  public QueryLimitException outOfTime() {
    return new QueryLimitException(
        "The query was stopped after %d seconds. Narrow it, or raise %s."
            .formatted(seconds, QuerySettings.TIMEOUT_SECONDS.key()),
        true);
  }

  /**
   * Does work that heeds no check on a thread of its own, so that the query can end without it.
   * That thread is then interrupted.
   */
  public <T> T await(String name, Callable<T> work) throws ExecutionException {
    FutureTask<T> task = new FutureTask<>(work);
    Thread thread = new Thread(task, name);
    thread.setDaemon(true);
    thread.start();
    try {
      while (true) {
        try {
          return task.get(POLL_MILLIS, TimeUnit.MILLISECONDS);
        } catch (TimeoutException stillAtWork) {
          check();
        }
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new CancellationException();
    } finally {
      task.cancel(true);
    }
  }

  /** Runs the compiler, apart from the query if the code is large. */
  <T> T compile(boolean large, Supplier<T> compiler) {
    check();
    try {
      return large ? await("query-compiler", compiler::get) : compiler.get();
    } catch (ExecutionException e) {
      throw new UncheckedExecutionException(e.getCause());
    }
  }

  public void countBytes(long more) {
    if (bytes.addAndGet(more) > maxBytes && maxBytes > 0) {
      throw new QueryLimitException(
          "The query would read more than %d bytes of the cube. Filter on the row key's first columns, or raise %s."
              .formatted(maxBytes, QuerySettings.MAX_SCAN_BYTES.key()));
    }
  }

  /**
   * Counts memory that the query is about to take. If the pool is full, its largest query is
   * refused: this one, or another whose end this one may wait for.
   */
  public void reserve(long more) {
    long now = held.addAndGet(more);
    if (now >> GROWTH_BITS != (now - more) >> GROWTH_BITS) {
      check();
      pool.makeRoomFor(this);
    }
  }

  /** For memory that is free before the query ends. */
  public void release(long fewer) {
    held.addAndGet(-fewer);
  }

  /** The bytes that all queries together may reserve. */
  public long capacity() {
    return pool.capacity();
  }

  /** The bytes that are reserved now. */
  public long held() {
    return held.get();
  }

  /** About what a boxed value, or an array or a list of them, takes of the heap. */
  public static long sizeOf(@Nullable Object value) {
    if (value == null || value instanceof Boolean) {
      return 0;
    } else if (value instanceof String text) {
      return 40 + 2L * text.length();
    } else if (value instanceof Number) {
      return value instanceof BigDecimal ? 48 : 20;
    } else if (value instanceof Object[] row) {
      long size = 16;
      for (Object one : row) {
        size += 4 + sizeOf(one);
      }
      return size;
    } else if (value instanceof Collection<?> values) {
      return 16 + sizeOf(values.toArray());
    } else if (value instanceof MeasureState state) {
      return state.memoryBytes();
    }
    return value instanceof ByteString binary ? 40 + binary.length() : 24;
  }

  boolean isStopped() {
    return ended || owner.isInterrupted();
  }

  boolean hasEnded() {
    return ended;
  }

  /**
   * Ends the query. The interrupt is for one that waits for storage, for Hive or for its client.
   */
  synchronized void refuse(QueryLimitException reason) {
    if (!ended) {
      refusal = reason;
      ended = true;
      if (!owner.equals(Thread.currentThread())) {
        interrupted = true;
        owner.interrupt();
      }
    }
  }

  @Override
  public void close() {
    synchronized (this) {
      ended = true;
      if (interrupted) {
        // It must not hit what the thread does next.
        Thread.interrupted();
        interrupted = false;
      }
    }
    pool.remove(this);
  }
}
