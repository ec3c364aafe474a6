package io.kylinmr.advisor.log;

import com.google.common.collect.ListMultimap;
import com.google.common.collect.MultimapBuilder;
import com.google.common.collect.Multimaps;
import com.google.common.util.concurrent.ThreadFactoryBuilder;
import io.kylinmr.advisor.AdvisorSettings;
import io.kylinmr.metadata.settings.Settings;
import io.kylinmr.metadata.store.MetadataStore;
import java.io.Closeable;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Each project's latest queries. A query only joins a queue in memory, which another thread writes
 * out; a crash loses what came in the last few seconds.
 */
public final class QueryLog implements Closeable {
  private static final Logger LOG = LoggerFactory.getLogger(QueryLog.class);
  private static final int WRITE_SECONDS = 3;

  /** If the store cannot keep up, queries go unlogged rather than wait or fill the heap. */
  private static final int MAX_WAITING = 20_000;

  /** Beyond this, long queries wait with only the start of their SQL. */
  private static final int MAX_WAITING_EXCESS = 10_000_000;

  private record Waiting(String project, LoggedQuery query) {}

  private final boolean enabled;
  private final LogPages pages;
  private final BlockingQueue<Waiting> waiting = new LinkedBlockingQueue<>(MAX_WAITING);
  private final Semaphore characters = new Semaphore(MAX_WAITING_EXCESS);
  private final ScheduledExecutorService writer =
      Executors.newSingleThreadScheduledExecutor(
          new ThreadFactoryBuilder().setNameFormat("query-log").setDaemon(true).build());
  private final Future<?> writing;

  public QueryLog(MetadataStore store, Settings settings) {
    int limit = settings.get(AdvisorSettings.LOG_ENTRIES);
    enabled = limit > 0;
    pages = new LogPages(store, limit);
    writing =
        writer.scheduleWithFixedDelay(this::flush, WRITE_SECONDS, WRITE_SECONDS, TimeUnit.SECONDS);
  }

  /** Never waits and never fails. */
  public void add(String project, LoggedQuery query) {
    if (enabled && !offer(project, query)) {
      LOG.debug("The query log is behind, and leaves a query out");
    }
  }

  private boolean offer(String project, LoggedQuery query) {
    LoggedQuery kept = characters.tryAcquire(query.excess()) ? query : query.shortened();
    boolean queued = waiting.offer(new Waiting(project, kept));
    if (!queued) {
      characters.release(kept.excess());
    }
    return queued;
  }

  /** The newest first, with all that this server has added. */
  public List<LoggedQuery> read(String project) throws IOException {
    flush();
    return pages.read(project);
  }

  /** Deletes a project's log, so that a new project of that name does not inherit it. */
  public void forget(String project) throws IOException {
    flush();
    pages.delete(project);
  }

  /** Marks a removed user's queries, so that a new user of that name does not inherit them. */
  public void disown(String user) throws IOException {
    flush();
    pages.rewrite(query -> query.without(user));
  }

  private synchronized void flush() {
    List<Waiting> taken = new ArrayList<>();
    waiting.drainTo(taken);
    taken.forEach(each -> characters.release(each.query().excess()));
    ListMultimap<String, LoggedQuery> byProject =
        MultimapBuilder.treeKeys(String.CASE_INSENSITIVE_ORDER).arrayListValues().build();
    taken.forEach(each -> byProject.put(each.project(), each.query()));
    Multimaps.asMap(byProject)
        .forEach(
            (project, queries) -> {
              try {
                pages.append(project, queries);
              } catch (IOException | RuntimeException e) {
                LOG.warn(
                    "{} queries of project {} may not have been logged",
                    queries.size(),
                    project,
                    e);
              }
            });
  }

  @Override
  public void close() {
    writing.cancel(false);
    writer.shutdown();
    flush();
  }
}
