package io.kylinmr.catalog.cleanup;

import com.google.common.util.concurrent.MoreExecutors;
import com.google.common.util.concurrent.ThreadFactoryBuilder;
import io.kylinmr.cube.segment.CubeRepository;
import io.kylinmr.metadata.store.Json;
import io.kylinmr.metadata.store.MetadataStore;
import io.kylinmr.metadata.store.StoredDocument;
import java.io.Closeable;
import java.io.IOException;
import java.time.Duration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Keeps cleanup from deleting segments that other servers are reading, without comparing clocks. At
 * every heartbeat each server stores the ids that it reads. Cleanup waits for a report from each
 * server that is newer than its own list of garbage.
 */
public final class ReaderHeartbeats implements Cleanup.OtherServers, Closeable {
  /** {@code patience} is how many milliseconds of silence mean that the server is dead. */
  private record Report(long patience, Set<String> ids) {}

  private static final Logger LOG = LoggerFactory.getLogger(ReaderHeartbeats.class);
  private static final Json<Report> FORMAT = new Json<>("readers", 1, Report.class);
  private static final String FOLDER = "readers";
  private static final long POLL_MILLIS = 100;

  /** The next report may have been prepared before cleanup began, so only the second is fresh. */
  private static final int REPORTS_UNTIL_FRESH = 2;

  private final MetadataStore store;
  private final CubeRepository cubes;
  private final String ownKey;
  private final StoredDocument<Report> own;
  private final Duration patience;
  private final Future<?> reporting;
  private final ScheduledExecutorService timer =
      Executors.newSingleThreadScheduledExecutor(
          new ThreadFactoryBuilder().setNameFormat("readers").setDaemon(true).build());

  /** Makes this server known before it returns, so call it before anything is read. */
  public ReaderHeartbeats(
      MetadataStore store,
      CubeRepository cubes,
      String server,
      Duration heartbeat,
      Duration patience)
      throws IOException {
    this.store = store;
    this.cubes = cubes;
    this.patience = patience;
    ownKey = FOLDER + "/" + server;
    own = new StoredDocument<>(store, ownKey, FORMAT);
    report();
    reporting =
        timer.scheduleWithFixedDelay(
            this::reportOrLog, heartbeat.toMillis(), heartbeat.toMillis(), TimeUnit.MILLISECONDS);
  }

  @Override
  public Set<String> awaitInUse() throws IOException, InterruptedException {
    Map<String, MetadataStore.Entry> before = new HashMap<>();
    for (String server : store.list(FOLDER)) {
      String key = FOLDER + "/" + server;
      store.get(key).ifPresent(entry -> before.put(key, entry));
    }
    before.remove(ownKey);
    Set<String> ids = new HashSet<>();
    for (Map.Entry<String, MetadataStore.Entry> other : before.entrySet()) {
      Optional<MetadataStore.Entry> latest = Optional.of(other.getValue());
      for (int reports = 0; reports < REPORTS_UNTIL_FRESH && latest.isPresent(); reports++) {
        latest = awaitNext(other.getKey(), latest.get());
      }
      if (latest.isPresent()) {
        ids.addAll(FORMAT.read(latest.get().content(), store.describe(other.getKey())).ids());
      }
    }
    return ids;
  }

  @Override
  public void close() throws IOException {
    reporting.cancel(false);
    MoreExecutors.shutdownAndAwaitTermination(timer, Duration.ofSeconds(20));
    own.delete();
  }

  /**
   * The server's next report. Empty if it has stopped, or is silent for so long that it is removed.
   */
  private Optional<MetadataStore.Entry> awaitNext(String key, MetadataStore.Entry last)
      throws IOException, InterruptedException {
    long allowed = FORMAT.read(last.content(), store.describe(key)).patience();
    // Count only the sleeps, so that a slow store does not make a server seem dead.
    for (long waited = 0; ; waited += POLL_MILLIS) {
      Optional<MetadataStore.Entry> now = store.get(key);
      if (now.isEmpty() || now.get().version() != last.version()) {
        return now;
      }
      if (waited >= allowed && store.delete(key, last.version())) {
        LOG.warn("Cleanup no longer waits for {}, which is silent", key);
        return Optional.empty();
      }
      Thread.sleep(POLL_MILLIS);
    }
  }

  private void reportOrLog() {
    try {
      report();
    } catch (IOException | RuntimeException e) {
      LOG.warn("Cannot tell other servers what this one reads", e);
    }
  }

  private void report() throws IOException {
    // Written even if nothing changed, since a new version shows that this server is alive.
    own.update(last -> Optional.of(new Report(patience.toMillis(), cubes.leasedIds())));
  }
}
