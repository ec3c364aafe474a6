package io.kylinmr.postgres.catalog;

import com.google.common.base.Ticker;
import io.kylinmr.postgres.type.PgException;
import io.kylinmr.postgres.type.SqlState;
import java.math.BigDecimal;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CancellationException;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BooleanSupplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One catalog query's limits on time and memory. Every loop of the query counts its steps here.
 * Catalog queries are not queued, so those with real work take short turns at a few of the cores.
 */
final class Budget implements AutoCloseable {
  static final int MAX_VALUE_LENGTH = 1_000_000;
  private static final int SECONDS = 10;
  private static final long MAX_BYTES = 128 << 20;
  private static final long MAX_SEARCH_STEPS = 50_000_000;
  private static final int STEPS_BETWEEN_CHECKS = 1024;
  private static final long TURN_NANOS = Duration.ofMillis(10).toNanos();

  /** Smaller values count only once they are kept. */
  private static final int LARGE = 1024;

  private final AtomicLong freeBytes;
  private final Semaphore cores;
  private final Ticker clock;
  private final BooleanSupplier abandoned;
  private final long start;
  private long held;
  private int steps;
  private boolean hasTurn;
  private long turnStart;

  /** {@code freeBytes} is what all catalog queries together may still take. */
  Budget(AtomicLong freeBytes, Semaphore cores, Ticker clock, BooleanSupplier abandoned) {
    this.freeBytes = freeBytes;
    this.cores = cores;
    this.clock = clock;
    this.abandoned = abandoned;
    start = clock.read();
  }

  void step() {
    if (++steps % STEPS_BETWEEN_CHECKS == 0) {
      check();
    }
  }

  /** Counts a call. One with a large argument may take as long as many steps. */
  void step(List<@Nullable Object> arguments) {
    step();
    for (Object value : arguments) {
      if (value instanceof Values.Array
          || (value instanceof String text && text.length() > LARGE)) {
        check();
        return;
      }
    }
  }

  /** Stops the query if it is time, and otherwise waits for its turn. */
  void check() {
    long now = clock.read();
    if (Thread.currentThread().isInterrupted() || abandoned.getAsBoolean()) {
      throw new CancellationException();
    } else if (Duration.ofNanos(now - start).toSeconds() >= SECONDS) {
      throw SqlState.QUERY_CANCELED.error(
          "The catalog query was stopped after %s seconds. Narrow it.", SECONDS);
    } else if (!hasTurn || now - turnStart >= TURN_NANOS) {
      endTurn();
      try {
        cores.acquire();
      } catch (InterruptedException e) {
        Thread.currentThread().interrupt();
        throw new CancellationException();
      }
      hasTurn = true;
      turnStart = clock.read();
    }
  }

  /** For before a wait, as for the client. */
  void endTurn() {
    if (hasTurn) {
      hasTurn = false;
      cores.release();
    }
  }

  /** Counts a row that is kept until the query ends. */
  @Nullable Object[] keep(@Nullable Object[] row) {
    step();
    hold(64 + sizeOf(row));
    return row;
  }

  /** Counts what a function has made. */
  @Nullable Object made(@Nullable Object value) {
    step();
    long bytes = sizeOf(value);
    if (bytes > LARGE) {
      allowLength(value instanceof Values.Array array ? array.items().size() : bytes / 2);
      hold(bytes);
      check();
    }
    return value;
  }

  void hold(long bytes) {
    held += bytes;
    if (freeBytes.addAndGet(-bytes) < 0 || held > MAX_BYTES) {
      throw SqlState.INSUFFICIENT_RESOURCES.error(
          "The catalog query needs more memory than such queries may have. Narrow it.");
    }
  }

  /** Refuses a text or an array before it is made. */
  void allowLength(long length) {
    if (length > MAX_VALUE_LENGTH) {
      throw SqlState.PROGRAM_LIMIT_EXCEEDED.error(
          "A value of the catalog query has more than %s characters or elements. Narrow it.",
          MAX_VALUE_LENGTH);
    }
  }

  /** Leaves NULLs out, and stops as soon as the text is too long. */
  String join(Stream<?> parts, String separator) {
    StringBuilder text = new StringBuilder();
    parts
        .filter(Objects::nonNull)
        .forEach(
            part -> allowLength(text.append(separator).append(part).length() - separator.length()));
    return text.substring(Math.min(text.length(), separator.length()));
  }

  /** Refuses a search that could take long, since nothing stops one that has begun. */
  void allowSearch(long length, long patternLength) {
    if (length * patternLength > MAX_SEARCH_STEPS) {
      throw SqlState.PROGRAM_LIMIT_EXCEEDED.error(
          "The catalog query looks for too long a pattern in too long a value. Shorten them.");
    } else if (length * patternLength > LARGE * LARGE / 16) {
      check();
    }
  }

  static PgException tooDeep() {
    return SqlState.PROGRAM_LIMIT_EXCEEDED.error(
        "The catalog query is nested too deeply. Split it.");
  }

  private static long sizeOf(@Nullable Object value) {
    if (value instanceof Object[] row) {
      long bytes = 0;
      for (Object item : row) {
        bytes += 4 + (item == null ? 0 : 16) + sizeOf(item);
      }
      return bytes;
    } else if (value instanceof Values.Array array) {
      return sizeOf(array.items().toArray());
    } else if (value instanceof BigDecimal number) {
      return 24L + number.precision();
    }
    return value instanceof String text ? 2L * text.length() : 0;
  }

  @Override
  public void close() {
    endTurn();
    freeBytes.addAndGet(held);
  }
}
