package io.kylinmr.query.runtime;

import com.google.common.base.Ticker;
import com.google.common.util.concurrent.ThreadFactoryBuilder;
import io.kylinmr.metadata.settings.Settings;
import java.io.Closeable;
import java.time.Duration;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;

/** Opens budgets on one pool of memory, and interrupts the queries whose time is up. */
public final class QueryBudgets implements Closeable {
  private static final long WATCH_MILLIS = 100;

  private final Settings settings;
  private final Ticker clock;
  private final MemoryPool pool;
  private final ScheduledExecutorService watcher =
      Executors.newSingleThreadScheduledExecutor(
          new ThreadFactoryBuilder().setNameFormat("query-deadlines").setDaemon(true).build());
  private final Future<?> watching;

  public QueryBudgets(Settings settings, Ticker clock) {
    this.settings = settings;
    this.clock = clock;
    pool = new MemoryPool(settings);
    watching =
        watcher.scheduleWithFixedDelay(
            () -> pool.queries().forEach(QueryBudget::checkTime),
            WATCH_MILLIS,
            WATCH_MILLIS,
            TimeUnit.MILLISECONDS);
  }

  /** For a query on this thread, which has spent {@code waited} of its time already. */
  public QueryBudget open(Duration waited) {
    QueryBudget budget = new QueryBudget(settings, pool, clock, waited);
    pool.add(budget);
    return budget;
  }

  @Override
  public void close() {
    watching.cancel(false);
    watcher.shutdown();
  }
}
