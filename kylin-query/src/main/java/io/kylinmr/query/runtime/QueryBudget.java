package io.kylinmr.query.runtime;

import io.kylinmr.cube.measure.MeasureState;
import io.kylinmr.metadata.settings.Settings;
import io.kylinmr.query.api.QueryLimitException;
import io.kylinmr.query.api.QuerySettings;
import java.time.Duration;
import java.util.concurrent.CancellationException;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/** One query's limits. Whatever works for the query, on any thread, calls it as it goes. */
public final class QueryBudget implements AutoCloseable {
  private static final int ROWS_BETWEEN_CHECKS = 4096;
  private static final int BYTES_PER_ROW = 100;
  private static final double HEAP_SHARE_TO_COLLECT = 0.8;
  private static final double HEAP_SHARE_TO_REFUSE = 0.6;

  /** A query that has touched fewer rows is not the one that filled the heap. */
  private static final long ROWS_TO_BLAME = 100_000;

  private final Thread owner = Thread.currentThread();
  private final long started = System.nanoTime();
  private final int seconds;
  private final long maxBytes;
  private final AtomicLong bytes = new AtomicLong();
  private long rows;
  private long nextCheck = ROWS_BETWEEN_CHECKS;
  private volatile boolean closed;

  public QueryBudget(Settings settings) {
    seconds = settings.get(QuerySettings.TIMEOUT_SECONDS);
    maxBytes = settings.get(QuerySettings.MAX_SCAN_BYTES);
  }

  /** Throws if the query is out of time, or has been interrupted or ended. */
  public void check() {
    if (closed || owner.isInterrupted()) {
      throw new CancellationException();
    }
    if (remaining().isNegative()) {
      throw outOfTime();
    }
  }

  public Duration remaining() {
    return Duration.ofSeconds(seconds == 0 ? Integer.MAX_VALUE : seconds)
        .minusNanos(System.nanoTime() - started);
  }

  public QueryLimitException outOfTime() {
    return new QueryLimitException(
        "The query was stopped after %d seconds. Narrow it, or raise %s."
            .formatted(seconds, QuerySettings.TIMEOUT_SECONDS.key()));
  }

  public static QueryLimitException outOfMemory() {
    return new QueryLimitException(
        "The query needs more memory than the server has free. Group by fewer columns, narrow it, or give the server a larger heap.");
  }

  public void countBytes(long more) {
    if (bytes.addAndGet(more) > maxBytes && maxBytes > 0) {
      throw new QueryLimitException(
          "The query would read more than %d bytes of the cube. Filter on the row key's first columns, or raise %s."
              .formatted(maxBytes, QuerySettings.MAX_SCAN_BYTES.key()));
    }
  }

  /** For the query's own thread only. */
  public void countRow() {
    countRows(1);
  }

  /** A row with large states or long texts counts as several rows, by its size. */
  public void countRow(@Nullable Object[] values) {
    long weight = 0;
    for (Object value : values) {
      if (value instanceof MeasureState state) {
        weight += state.memoryBytes();
      } else if (value instanceof String text) {
        weight += text.length();
      }
    }
    countRows(1 + weight / BYTES_PER_ROW);
  }

  private void countRows(long more) {
    rows += more;
    if (rows < nextCheck) {
      return;
    }
    nextCheck = rows + ROWS_BETWEEN_CHECKS;
    check();
    // Calcite's operators do not say what they hold, so the heap itself is watched.
    if (rows > ROWS_TO_BLAME && heapShare() > HEAP_SHARE_TO_COLLECT) {
      System.gc();
      if (heapShare() > HEAP_SHARE_TO_REFUSE) {
        throw outOfMemory();
      }
    }
  }

  private static double heapShare() {
    Runtime runtime = Runtime.getRuntime();
    return (double) (runtime.totalMemory() - runtime.freeMemory()) / runtime.maxMemory();
  }

  @Override
  public void close() {
    closed = true;
  }
}
