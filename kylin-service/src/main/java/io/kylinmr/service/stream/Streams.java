package io.kylinmr.service.stream;

import com.google.common.util.concurrent.ThreadFactoryBuilder;
import io.kylinmr.cube.definition.DeclaredCube;
import io.kylinmr.cube.segment.Cube;
import io.kylinmr.cube.segment.Lease;
import io.kylinmr.cube.segment.StreamSegments;
import io.kylinmr.cube.tail.Tails;
import io.kylinmr.metadata.error.ConflictException;
import io.kylinmr.metadata.settings.Settings;
import io.kylinmr.metadata.store.MetadataStore;
import io.kylinmr.service.home.ServerMode;
import io.kylinmr.service.stream.StreamSwitches.Phase;
import io.kylinmr.service.stream.StreamSwitches.Switch;
import java.io.Closeable;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Starts and stops cubes' streams, and keeps their tails on this server. Until {@link #followAll},
 * it reads only those that are asked about, so a server that serves one command reads no topic.
 */
public final class Streams implements Tails, Closeable {
  private static final Duration LOOK_FOR_STARTS = Duration.ofSeconds(1);
  private static final Duration TIME_TO_END = Duration.ofSeconds(3);
  private static final int HEAP_SHARES = 8;

  private final StreamParts parts;
  private final StreamSwitches switches;
  private final long budget;
  private final Duration patience;
  private final Map<String, LiveTail> tails = new ConcurrentHashMap<>();
  private final ExecutorService threads =
      Executors.newCachedThreadPool(
          new ThreadFactoryBuilder().setNameFormat("stream-%d").setDaemon(true).build());
  private @Nullable Future<?> following;
  private boolean closed;

  public Streams(StreamParts parts, MetadataStore metadata, Settings settings) {
    this.parts = parts;
    switches = new StreamSwitches(metadata);
    double wanted = Math.ceil(settings.get(StreamSettings.MEMORY_MB) * (1 << 20));
    budget =
        settings.get(ServerMode.SETTING).answersQueries()
            ? Math.min((long) wanted, Runtime.getRuntime().maxMemory() / HEAP_SHARES)
            : 0;
    patience = Duration.ofSeconds(settings.get(StreamSettings.WAIT_SECONDS));
  }

  /** Safe to repeat. A cube without segments gets its first from the messages that are there. */
  public StreamStatus start(String name) throws IOException, InterruptedException {
    DeclaredCube cube = parts.definitions().cube(name);
    parts.streamOf(cube).filter(cube.definition().model());
    Cube state = parts.jobs().stateOf(cube);
    if (state.isBuilt() && !state.enabled()) {
      throw new ConflictException(
          "Cannot start the stream of cube '%s': the cube is disabled. Enable it first."
              .formatted(cube.definition().name()));
    }
    // A wrong address or topic is told now, and not by a stream that never begins.
    parts.boundsOf(cube, new CheckedEnd());
    if (switches.of(cube.definition().name()).filter(on -> !on.isEndedBy(state)).isEmpty()) {
      new TailKeeper(cube.definition().name(), parts).forget();
    }
    switches.update(
        cube.definition().name(),
        now ->
            now.filter(on -> !on.isEndedBy(state))
                .map(on -> on.phase() == Phase.STOPPING ? on.in(Phase.LIVE) : on)
                .or(() -> Optional.of(Switch.startedOn(state))));
    return changed(cube.definition().name());
  }

  /**
   * Safe to repeat. The stream is off once a last build has taken in its tail.
   *
   * @param force turns it off at once, so that answers lose the tail until the next build
   */
  public StreamStatus stop(String name, boolean force) throws IOException {
    String cube = parts.definitions().cube(name).definition().name();
    Optional<Switch> left =
        switches.update(
            cube,
            now ->
                now.filter(on -> !force && on.phase() != Phase.STARTING)
                    .map(on -> on.phase() == Phase.LIVE ? on.in(Phase.STOPPING) : on));
    LiveTail tail = tails.get(cube);
    if (left.isEmpty() && tail != null) {
      tail.shown().turnOff();
      tail.end();
    }
    if (left.isEmpty()) {
      new TailKeeper(cube, parts).forget();
    }
    return changed(cube);
  }

  private StreamStatus changed(String cube) throws IOException {
    Optional.ofNullable(tails.get(cube)).ifPresent(LiveTail::wake);
    return status(cube);
  }

  public StreamStatus status(String name) throws IOException {
    DeclaredCube declared = parts.definitions().cube(name);
    parts.streamOf(declared);
    return statusOf(declared.definition().name());
  }

  /** Of the streams that this server follows. */
  public List<StreamStatus> statuses() throws IOException {
    List<StreamStatus> all = new ArrayList<>();
    for (String cube : tails.keySet()) {
      all.add(statusOf(cube));
    }
    return all;
  }

  private StreamStatus statusOf(String cube) throws IOException {
    Optional<Switch> on = switches.of(cube);
    StreamSegments segments = new StreamSegments(parts.jobs().cubes().get(cube));
    long bad = segments.ready().stream().mapToLong(segment -> segment.messages().bad()).sum();
    return on.isEmpty() || on.get().isEndedBy(segments.cube())
        ? new StreamStatus(
            cube, StreamStatus.State.OFF, null, 0, Duration.ZERO, 0, 0, null, bad, List.of())
        : follow(cube, on.get()).status(on.get().phase(), segments, bad);
  }

  @Override
  public Reading read(String cube, Lease lease) throws IOException {
    LiveTail tail = tails.get(cube);
    if (tail == null || tail.hasEnded()) {
      Cube state = lease.get(cube);
      if (state.segments().isEmpty() || !state.segments().get(0).isStreamed()) {
        return Reading.withoutTail(state);
      }
      Optional<Switch> on = switches.of(cube);
      if (on.isEmpty()) {
        // Read again, since the last segment of a stream may have come just before it went off.
        return Reading.withoutTail(lease.get(cube));
      }
      tail = follow(cube, on.get());
    }
    return tail.shown().read(lease, patience);
  }

  /** From now on it follows every stream that is on, also those that other servers start. */
  public synchronized void followAll() {
    if (following == null && !closed) {
      following = threads.submit(this::lookForStarts);
    }
  }

  private void lookForStarts() {
    Trouble trouble = new Trouble("*");
    try {
      while (true) {
        try {
          for (String cube : switches.cubes()) {
            switches.of(cube).ifPresent(on -> follow(cube, on));
          }
        } catch (IOException | RuntimeException e) {
          StreamParts.throwIfInterrupted(e);
          trouble.set(e);
        }
        Thread.sleep(LOOK_FOR_STARTS.toMillis());
      }
    } catch (InterruptedException closing) {
      // The server is stopping.
    }
  }

  private synchronized LiveTail follow(String cube, Switch on) {
    LiveTail known = tails.get(cube);
    if (known != null && !known.hasEnded()) {
      return known;
    }
    LiveTail tail = new LiveTail(cube, on.phase(), parts, switches, threads, this::budgetOfEach);
    if (!closed) {
      tails.put(cube, tail);
      threads.execute(
          () -> {
            try {
              tail.run();
            } finally {
              tails.remove(cube, tail);
            }
          });
    }
    return tail;
  }

  private long budgetOfEach() {
    return budget == 0 ? 0 : Math.max(1, budget / Math.max(1, tails.size()));
  }

  /**
   * Saves the tails. It interrupts only the threads that do not end soon, as one may be submitting
   * a job.
   */
  @Override
  public void close() {
    synchronized (this) {
      closed = true;
      if (following != null) {
        following.cancel(true);
      }
    }
    List<LiveTail> all = List.copyOf(tails.values());
    all.forEach(LiveTail::end);
    threads.shutdown();
    try {
      if (!threads.awaitTermination(TIME_TO_END.toMillis(), TimeUnit.MILLISECONDS)) {
        threads.shutdownNow();
      }
    } catch (InterruptedException e) {
      threads.shutdownNow();
      Thread.currentThread().interrupt();
    }
    all.forEach(LiveTail::save);
  }
}
