package io.kylinmr.server.lifecycle;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.util.concurrent.MoreExecutors;
import com.google.common.util.concurrent.ThreadFactoryBuilder;
import io.kylinmr.catalog.cleanup.Cleanup;
import io.kylinmr.cube.block.Block;
import io.kylinmr.cube.block.BlockSummary;
import io.kylinmr.cube.block.CuboidReader;
import io.kylinmr.cube.block.CuboidShard;
import io.kylinmr.cube.definition.MeasureGroup;
import io.kylinmr.metadata.settings.Settings;
import io.kylinmr.query.QueryEngine;
import io.kylinmr.query.api.QuerySettings;
import java.io.Closeable;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;

/**
 * Queries and cleanup, on threads of their own. A query's reads are uncached, and may stall for a
 * few cleanups, so that it goes on reading segments that have been retired meanwhile.
 */
final class Bystanders implements Closeable {
  static final String THREADS = "bystander";

  private final Site site;
  private final QueryEngine engine;
  private final ExecutorService threads =
      Executors.newFixedThreadPool(
          2, new ThreadFactoryBuilder().setNameFormat(THREADS + "-%d").setDaemon(true).build());
  private final List<Version> versions = new ArrayList<>();
  private final AtomicInteger cleanups = new AtomicInteger();
  private volatile int stallUntil;
  private int current;
  private Future<?> query = CompletableFuture.completedFuture(null);
  private Future<?> cleanup = query;

  Bystanders(Site site) {
    this.site = site;
    engine =
        site.engineOn(
            new Stalling(site.backend.reader()),
            Settings.of(Map.of(QuerySettings.BLOCK_CACHE_MB.key(), "0")));
  }

  /** From now on a query may see this version. */
  synchronized void expect(Version next) {
    versions.add(next);
  }

  /** Queries that begin from now on must not see any version before this one. */
  synchronized void confirm(Version now) {
    expect(now);
    current = versions.size() - 1;
  }

  private synchronized int current() {
    return current;
  }

  private synchronized List<Version> since(int first) {
    return versions.subList(first, versions.size()).stream().distinct().toList();
  }

  /** Starts whichever is idle, and throws what went wrong with its last turn. */
  void nudge(Random random) throws ExecutionException, InterruptedException {
    // Drawn whether or not they are used, so that a seed always gives the same steps.
    Question question = Question.random(random);
    int stall = random.nextInt(5);
    boolean thorough = random.nextBoolean();
    if (cleanup.isDone()) {
      cleanup.get();
      cleanup = threads.submit(() -> clean(thorough));
    }
    if (query.isDone()) {
      query.get();
      stallUntil = cleanups.get() + stall;
      query = threads.submit(() -> ask(question, engine));
    }
  }

  private List<Cleanup.Garbage> clean(boolean thorough) throws IOException, InterruptedException {
    try {
      return thorough ? site.cleanup.deleteAll() : site.cleanup.deleteDue();
    } finally {
      cleanups.incrementAndGet();
    }
  }

  /** Returns an outcome that is right for some version that was current during the query. */
  List<String> ask(Question question, QueryEngine asked) throws IOException, InterruptedException {
    int first = current();
    List<String> outcome = question.askOf(asked);
    List<Version> seen = since(first);
    assertThat(
            seen.stream()
                .flatMap(version -> question.allowedBy(version).stream())
                .distinct()
                .toList())
        .as(() -> question.sql() + " on " + seen)
        .contains(outcome);
    return outcome;
  }

  /** Waits until both are idle. */
  void rest() throws ExecutionException, InterruptedException {
    stallUntil = 0;
    query.get();
    cleanup.get();
  }

  @Override
  public void close() {
    stallUntil = 0;
    MoreExecutors.shutdownAndAwaitTermination(threads, Duration.ofMinutes(1));
    engine.close();
  }

  private final class Stalling implements CuboidReader {
    private final CuboidReader reader;

    Stalling(CuboidReader reader) {
      this.reader = reader;
    }

    @Override
    public Blocks read(String table, CuboidShard location, List<MeasureGroup> groups)
        throws IOException {
      return reader.read(table, location, groups);
    }

    @Override
    public List<BlockSummary> summaries(String table, CuboidShard location) throws IOException {
      return reader.summaries(table, location);
    }

    @Override
    public List<Block> fetch(String table, List<byte[]> rowKeys, List<MeasureGroup> groups)
        throws IOException {
      while (cleanups.get() < stallUntil) {
        LockSupport.parkNanos(1_000_000);
      }
      return reader.fetch(table, rowKeys, groups);
    }
  }
}
