package io.kylinmr.service.query;

import com.google.common.util.concurrent.ThreadFactoryBuilder;
import io.kylinmr.metadata.error.ConflictException;
import io.kylinmr.metadata.error.UserException;
import io.kylinmr.metadata.settings.Setting;
import io.kylinmr.metadata.settings.Settings;
import io.kylinmr.query.api.QueryRequest;
import io.kylinmr.query.api.QuerySettings;
import java.io.Closeable;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;

/** Limits how many queries run at once, and stops those whose client has gone. */
public final class QueryQueue implements Closeable {
  /** A query's work, which an interrupt stops. */
  @FunctionalInterface
  interface Work<T> {
    T on(QueryRequest request) throws IOException, InterruptedException;
  }

  /** Each holds one of the HTTP server's 250 threads, and other calls must still get through. */
  static final int MAX_IN_PROGRESS = 200;

  public static final Setting<Integer> MAX_RUNNING =
      Setting.integer("kylin.query.max-concurrent-queries", 16, 1, MAX_IN_PROGRESS);
  public static final List<Setting<?>> ALL = List.of(MAX_RUNNING);

  private static final long WATCH_MILLIS = 200;

  /** The bytes that planning needs for each character of a long IN list. */
  private static final long HEAP_PER_CHARACTER = 400;

  private final Set<RunningQuery> queries = ConcurrentHashMap.newKeySet();
  private final Map<RunningQuery, Integer> turnsHeld = new ConcurrentHashMap<>();
  private final Semaphore places = new Semaphore(MAX_IN_PROGRESS);
  private final Semaphore turns;
  private final int turnCount;
  private final long maxWaitSeconds;
  private final ScheduledExecutorService watcher =
      Executors.newSingleThreadScheduledExecutor(
          new ThreadFactoryBuilder().setNameFormat("query-watcher").setDaemon(true).build());
  private final Future<?> watching;

  public QueryQueue(Settings settings) {
    turnCount = settings.get(MAX_RUNNING);
    turns = new Semaphore(turnCount, true);
    int timeout = settings.get(QuerySettings.TIMEOUT_SECONDS);
    maxWaitSeconds = timeout == 0 ? Long.MAX_VALUE : timeout;
    watching =
        watcher.scheduleWithFixedDelay(
            () -> queries.forEach(this::watch), WATCH_MILLIS, WATCH_MILLIS, TimeUnit.MILLISECONDS);
  }

  /**
   * Waits for the query's turn, and does its work.
   *
   * @throws BusyException if too many wait already, or its turn does not come in time
   * @throws ConflictException if it was stopped
   */
  <T> T run(RunningQuery query, Work<T> work) throws IOException, InterruptedException {
    if (!places.tryAcquire()) {
      throw new BusyException(
          "%s queries are running or waiting already, which is the limit. Try again shortly."
              .formatted(MAX_IN_PROGRESS));
    }
    queries.add(query);
    try {
      return inTurn(query, work);
    } catch (IOException | InterruptedException | RuntimeException e) {
      if (!(e instanceof UserException)) {
        query.stopIfAbandoned();
      }
      // An interrupt surfaces as any of these, depending on where the query was.
      if (query.wasStopped()) {
        throw new ConflictException("The query was stopped before it had an answer.");
      }
      throw e;
    } finally {
      query.end();
      queries.remove(query);
      places.release();
    }
  }

  /** Those that run or wait now. */
  List<RunningQuery> inProgress() {
    return List.copyOf(queries);
  }

  @Override
  public void close() {
    watching.cancel(false);
    watcher.shutdown();
    queries.forEach(RunningQuery::stop);
  }

  private <T> T inTurn(RunningQuery query, Work<T> work) throws IOException, InterruptedException {
    int needed = turnsFor(query.request());
    if (!turns.tryAcquire(needed, maxWaitSeconds, TimeUnit.SECONDS)) {
      throw new BusyException(
          "The query waited %s s behind others, and was not run. Try again, or raise %s."
              .formatted(maxWaitSeconds, MAX_RUNNING.key()));
    }
    turnsHeld.put(query, needed);
    try {
      query.begin();
      return work.on(query.request());
    } finally {
      endTurn(query);
    }
  }

  private void watch(RunningQuery query) {
    query.stopIfAbandoned();
    // Its client sets its pace, so it goes on without a turn. Its time and memory still count.
    if (query.keepsSending()) {
      endTurn(query);
    }
  }

  private void endTurn(RunningQuery query) {
    Integer held = turnsHeld.remove(query);
    if (held != null) {
      turns.release(held);
    }
  }

  /** Long SQL takes the turns of several queries, so that all that run fit in half the heap. */
  private int turnsFor(QueryRequest request) {
    long characters = request.sql().length() + 8L * request.parameters().size();
    long heapPerTurn = Runtime.getRuntime().maxMemory() / 2 / turnCount;
    return (int) Math.min(turnCount, 1 + characters * HEAP_PER_CHARACTER / heapPerTurn);
  }
}
