package io.kylinmr.service.stream;

import io.kylinmr.cube.definition.DeclaredCube;
import io.kylinmr.cube.segment.Cube;
import io.kylinmr.cube.segment.Lease;
import io.kylinmr.cube.segment.Segment;
import io.kylinmr.cube.segment.ShownMessages;
import io.kylinmr.cube.segment.StreamSegments;
import io.kylinmr.cube.tail.TailChain;
import io.kylinmr.cube.tail.TailCounts;
import io.kylinmr.cube.tail.TailRecipe;
import io.kylinmr.metadata.model.OffsetRange;
import io.kylinmr.metadata.model.TopicOffsets;
import io.kylinmr.service.stream.StreamStatus.State;
import io.kylinmr.service.stream.StreamSwitches.Phase;
import io.kylinmr.service.stream.StreamSwitches.Switch;
import io.kylinmr.spi.source.StreamSource;
import io.kylinmr.spi.stream.MissingMessagesException;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Future;
import java.util.function.LongSupplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/**
 * One cube's stream on this server. After each cut, and a few times a second, its thread looks at
 * the cube, and decides what queries see, where readers read, and when to hand over.
 */
final class LiveTail implements Runnable {
  private static final Duration PERIOD = Duration.ofMillis(500);

  /** The rest of the budget takes the messages that come during the build. */
  private static final int SHARES_HANDED_OVER = 3;

  /** A tail that is behind by so many hand-overs is overtaken by a build with many tasks. */
  private static final int HAND_OVERS_BEHIND = 10;

  /** At a stop, a server that keeps no tail leaves the others so long to hand over theirs. */
  private static final Duration HEAD_START = Duration.ofSeconds(10);

  private final String name;
  private final StreamParts parts;
  private final StreamSwitches switches;
  private final ExecutorService threads;
  private final LongSupplier budget;
  private final Alarm alarm = new Alarm();
  private final ShownTail shown;
  private final TopicWatch topic;
  private final TailRecipes recipes;
  private final TailReaders readers;
  private final HandOvers handOvers;
  private final TailKeeper keeper;
  private final Trouble trouble;
  private final Shortfall shortfall = new Shortfall();

  /** The most that any answer may have had. After a start, that is all that the topic has. */
  private @Nullable TopicOffsets floor;

  private @Nullable Stop stop;
  private volatile boolean ended;

  /** {@code until} is the topic's end at some moment after the stop was {@code seenAt}. */
  private record Stop(Switch asked, long seenAt, @Nullable TopicOffsets until) {}

  /** {@code budget} gives the bytes that it may hold: 0 on a server that answers no queries. */
  LiveTail(
      String name,
      Phase phase,
      StreamParts parts,
      StreamSwitches switches,
      ExecutorService threads,
      LongSupplier budget) {
    this.name = name;
    this.parts = parts;
    this.switches = switches;
    this.threads = threads;
    this.budget = budget;
    shown = new ShownTail(name, phase, alarm::ring);
    CheckedEnd checked = new CheckedEnd();
    topic =
        new TopicWatch(
            name, () -> parts.boundsOf(parts.definitions().cube(name), checked), alarm::ring);
    recipes = new TailRecipes(parts);
    readers = new TailReaders(parts, threads, alarm::ring);
    handOvers = new HandOvers(parts);
    keeper = new TailKeeper(name, parts);
    trouble = new Trouble(name);
  }

  ShownTail shown() {
    return shown;
  }

  void wake() {
    alarm.ring();
  }

  /** Its thread ends soon. What it has shown stays right. */
  void end() {
    ended = true;
    alarm.ring();
  }

  boolean hasEnded() {
    return ended;
  }

  /** Saves what it shows as that leaves memory, since the topic may not keep all of it. */
  void save() {
    try {
      if (shown.chain().isPresent()) {
        StreamSegments segments = new StreamSegments(parts.jobs().cubes().get(name));
        Optional<TailChain> rest =
            segments
                .growing()
                .flatMap(next -> shown.after(next.offsets().end()))
                .or(() -> segments.end().flatMap(shown::after));
        keeper.save(Stream.concat(handOvers.held().stream(), rest.stream()).toList(), segments);
      }
    } catch (IOException | RuntimeException | OutOfMemoryError e) {
      LoggerFactory.getLogger(LiveTail.class).warn("The live tail of {} was not saved", name, e);
    }
  }

  @Override
  public void run() {
    Future<?> watching = threads.submit(topic);
    try {
      while (!ended) {
        try (Lease lease = parts.jobs().cubes().lease()) {
          step(lease);
          trouble.clear();
        } catch (IOException | RuntimeException | OutOfMemoryError e) {
          StreamParts.throwIfInterrupted(e);
          trouble.set(e);
        }
        shown.setPace(whyHalted() != null, readers.areFull());
        alarm.pause(PERIOD);
      }
      forgetIfOff();
    } catch (InterruptedException closing) {
      // The server is stopping.
    } finally {
      ended = true;
      watching.cancel(true);
      readers.closeAll();
    }
  }

  /** A step that was under way at a forced stop may have noted its chain after that. */
  private void forgetIfOff() {
    try {
      if (switches.of(name).isEmpty()) {
        keeper.forget();
      }
    } catch (IOException | RuntimeException e) {
      trouble.set(e);
    }
  }

  private void step(Lease lease) throws IOException, InterruptedException {
    // Taken before the switch is read, so that no message from after a stop is ever shown.
    List<TailReaders.Seen> chains = readers.chains();
    Switch on = switches.of(name).orElse(null);
    Cube cube = lease.get(name);
    handOvers.serve(cube, threads);
    if (on == null) {
      shown.turnOff();
      ended = true;
    } else if (on.isEndedBy(cube)) {
      turnOff(on);
    } else if (on.phase() == Phase.STOPPING) {
      readers.closeAll();
      shown.freeze();
      finish(on, parts.definitions().cube(name), new StreamSegments(cube));
    } else {
      follow(on, parts.definitions().cube(name), new StreamSegments(cube), chains);
    }
  }

  private void turnOff(Switch seen) throws IOException {
    // First, since no server comes back to a stream that is off.
    keeper.forget();
    switches.removeIfStill(name, seen);
    alarm.ring();
  }

  private void follow(
      Switch on, DeclaredCube cube, StreamSegments segments, List<TailReaders.Seen> chains)
      throws IOException, InterruptedException {
    TopicOffsets end = segments.end().orElse(null);
    if (end == null || segments.ready().isEmpty() || !segments.cube().enabled()) {
      readers.closeAll();
      save();
      handOvers.withdrawOffers();
      shown.set(on.phase(), null);
      boolean isFirst = segments.ready().isEmpty();
      TopicWatch.Sample sample = topic.sample().orElse(null);
      if (!handOvers.watch(segments, isFirst && sample != null) && isFirst && sample != null) {
        buildFirst(cube, sample.bounds().latest());
      }
      return;
    }
    TopicOffsets nextEnd = segments.growing().map(next -> next.offsets().end()).orElse(null);
    keeper.tidyIfMoved(segments, end);
    TailRecipe recipe = null;
    if (budget.getAsLong() > 0) {
      shown.chain().ifPresent(before -> shortfall.check(before, segments, end));
      List<TailReaders.Seen> whole = readers.whole(chains, end, segments.cube());
      // The build that overtakes a tail cannot take it, so one that is far behind shows no more.
      boolean isOvertaken =
          shown
              .after(end)
              .filter(it -> topic.offsetsAfter(it.end()) >= farBehind(cube))
              .isPresent();
      TailReader showing = isOvertaken ? null : show(on, end, whole);
      recipe = recipes.of(cube, segments.cube());
      readers.arrange(cube, recipe, end, nextEnd, showing, keeper.noted().orElse(null));
      readers.runWithin(budget.getAsLong());
    } else {
      shown.set(on.phase(), null);
    }
    topic.timeAfter(position(segments));
    Optional<TopicOffsets> latest = latestAfter(cube, segments, end);
    TailReaders.Loss loss = readers.loss().orElse(null);
    if (loss != null && latest.isPresent()) {
      if (!rescue(cube, segments, end)) {
        throw MissingMessagesException.shown(
            cube.definition().model().fact().name(), loss.messages());
      }
    } else if (!handOvers.watch(segments, latest.isPresent()) && latest.isPresent()) {
      handOverIfDue(cube, segments, end, latest.get(), recipe != null);
    }
  }

  private static long farBehind(DeclaredCube cube) {
    return (long) HAND_OVERS_BEHIND * cube.settings().get(StreamSettings.HAND_OVER_MESSAGES);
  }

  private void buildFirst(DeclaredCube cube, TopicOffsets latest)
      throws IOException, InterruptedException {
    if (topic.offsetsAfter(null) > 0) {
      TopicOffsets start = parts.builds().start(name);
      if (start.isOfSameTopic(latest)) {
        handOvers.submit(cube, start, latest);
      }
    }
  }

  /** Returns the reader whose chain queries now get, if they get any reader's. */
  private @Nullable TailReader show(Switch on, TopicOffsets end, List<TailReaders.Seen> chains)
      throws IOException {
    if (floor == null || !floor.isOfSameTopic(end)) {
      floor =
          topic
              .sample()
              .map(sample -> sample.bounds().latest())
              .filter(end::isOfSameTopic)
              .orElse(null);
    }
    TailReader reader = null;
    TailChain chain = TailChain.at(end);
    for (TailReaders.Seen seen : chains) {
      Optional<TailChain> rest = seen.chain().from(end).filter(this::reachesFloor);
      if (rest.isPresent()) {
        reader = seen.reader();
        chain = rest.get();
        break;
      }
    }
    if (!reachesFloor(chain)) {
      shown.set(on.phase(), null);
    } else if (on.phase() == Phase.LIVE || goLive(on)) {
      keeper.note(chain);
      handOvers.offer(chain);
      floor = chain.end();
      shown.set(Phase.LIVE, chain);
    }
    return reader;
  }

  private boolean reachesFloor(TailChain chain) {
    return floor != null && chain.end().reaches(floor);
  }

  /** Stored before any tail is shown, so that a later start knows that one may have been. */
  private boolean goLive(Switch starting) throws IOException {
    Switch live = starting.in(Phase.LIVE);
    return switches
        .update(name, now -> now.map(on -> on.equals(starting) ? live : on))
        .equals(Optional.of(live));
  }

  /**
   * The topic's end; empty until its broker says, and while a tail that the topic has dropped is
   * handed over. It throws if no build could start at this.
   */
  private Optional<TopicOffsets> latestAfter(
      DeclaredCube cube, StreamSegments segments, TopicOffsets end)
      throws IOException, InterruptedException {
    StreamSource.Bounds bounds = topic.boundsSince(end).orElse(null);
    if (bounds == null) {
      return Optional.empty();
    }
    try {
      MissingMessagesException.check(cube.definition().model().fact().name(), end, bounds);
    } catch (MissingMessagesException e) {
      boolean isDropped =
          end.isOfSameTopic(bounds.latest())
              && bounds.latest().reaches(end)
              && !end.reaches(bounds.earliest());
      if (!isDropped) {
        handOvers.watch(segments, false);
        throw e;
      } else if (!rescue(cube, segments, end)) {
        throw e;
      }
      readers.giveUp(new TailReaders.Loss(end, 0));
      return Optional.empty();
    }
    return Optional.of(bounds.latest());
  }

  /** Hands over a tail that the topic no longer has all of, unless it is neither held nor saved. */
  private boolean rescue(DeclaredCube cube, StreamSegments segments, TopicOffsets end)
      throws IOException, InterruptedException {
    TailChain tail = tailAfter(cube, end).orElse(null);
    Optional<OffsetRange> noted =
        keeper.noted().flatMap(all -> all.from(end, segments.cube())).map(ShownMessages::offsets);
    OffsetRange next = segments.growing().map(Segment::offsets).or(() -> noted).orElse(null);
    boolean isSafe = tail != null || (next != null && keeper.hasSaved(next, cube.definition()));
    if (!handOvers.watch(segments, isSafe) && isSafe) {
      if (tail != null) {
        handOvers.submit(cube, tail);
      } else {
        handOvers.submitShownOrUpTo(cube, segments, end);
      }
    }
    return isSafe;
  }

  /** What has been read, if a job could take it. Its end stays a cut. */
  private Optional<TailChain> tailAfter(DeclaredCube cube, TopicOffsets end) {
    return readers
        .furthestFrom(end)
        .filter(TailReader::isWhole)
        .flatMap(reader -> reader.keepLastCut().from(end))
        .or(() -> shown.after(end))
        .filter(tail -> !tail.segments().isEmpty())
        .filter(tail -> tail.segments().get(0).recipe().definition().equals(cube.definition()));
  }

  private void handOverIfDue(
      DeclaredCube cube,
      StreamSegments segments,
      TopicOffsets end,
      TopicOffsets latest,
      boolean canRead)
      throws IOException, InterruptedException {
    long most = cube.settings().get(StreamSettings.HAND_OVER_MESSAGES);
    TailReader reader = readers.furthestFrom(end).orElse(null);
    TopicOffsets reached = reader == null ? end : reader.chain().end();
    boolean showsAny = shown.after(end).filter(it -> it.counts().allMessages() > 0).isPresent();
    long backlog = showsAny ? farBehind(cube) : most;
    if (budget.getAsLong() == 0) {
      // A server that has a tail should come first, since it then need not read it again.
      if (handOvers.isTime(cube, segments, 2) || topic.offsetsAfter(end) >= 2 * most) {
        handOvers.submitShownOrUpTo(cube, segments, latest);
      }
    } else if (reader == null || !canRead || topic.offsetsAfter(reached) >= backlog) {
      // A build reads a long backlog with many tasks, and takes any snapshots that are lacking.
      handOvers.submitShownOrUpTo(cube, segments, latest);
    } else if (reached.sum() - end.sum() >= most
        || readers.memoryBytes() >= budget.getAsLong() / SHARES_HANDED_OVER
        || handOvers.isTime(cube, segments, 1)) {
      if (reader.isWhole()) {
        handOvers.submit(cube, reader.keepLastCut().from(end).orElse(TailChain.at(end)));
      } else {
        handOvers.submitShownOrUpTo(cube, segments, reached);
      }
    }
  }

  /** Builds all that any server may have shown, and only then turns the stream off. */
  private void finish(Switch asked, DeclaredCube cube, StreamSegments segments)
      throws IOException, InterruptedException {
    if (stop == null || !stop.asked().equals(asked)) {
      stop = new Stop(asked, System.nanoTime(), null);
      topic.askSoon();
    }
    TopicOffsets end = segments.end().orElse(null);
    if (end == null) {
      turnOff(asked);
      return;
    }
    TopicWatch.Sample sample = topic.sample().orElse(null);
    TopicOffsets until = stop.until();
    if (until == null && sample != null && sample.askedAt() - stop.seenAt() > 0) {
      until = sample.bounds().latest();
      stop = new Stop(asked, stop.seenAt(), until);
    }
    if (until != null && end.isOfSameTopic(until) && end.reaches(until)) {
      turnOff(asked);
      return;
    }
    boolean canBuild = latestAfter(cube, segments, end).isPresent();
    if (!handOvers.watch(segments, canBuild) && canBuild && until != null) {
      // What was shown goes first, since only a job of exactly its offsets can take it.
      Optional<TailChain> tail = tailAfter(cube, end);
      if (tail.isPresent() && !isCutBack(cube, tail.get().end())) {
        handOvers.submit(cube, tail.get());
      } else if (budget.getAsLong() > 0
          || System.nanoTime() - stop.seenAt() >= HEAD_START.toNanos()) {
        handOvers.submitShownOrUpTo(cube, segments, until);
      }
    }
  }

  /** Then the offsets before this position are other messages' now, which a build must read. */
  private boolean isCutBack(DeclaredCube cube, TopicOffsets position)
      throws IOException, InterruptedException {
    StreamSource.Bounds bounds =
        parts.streamOf(cube).bounds(cube.definition().model().fact(), Optional.of(position));
    return bounds.cutBefore(position).isPresent();
  }

  /** How far answers reach, or would. */
  private @Nullable TopicOffsets position(StreamSegments segments) {
    TopicOffsets end = segments.end().orElse(null);
    return end == null
        ? null
        : shown
            .after(end)
            .or(() -> readers.furthestFrom(end).map(TailReader::chain))
            .map(TailChain::end)
            .orElse(end);
  }

  private @Nullable String whyHalted() {
    return Stream.of(trouble.message(), topic.trouble(), readers.trouble())
        .filter(Objects::nonNull)
        .findFirst()
        .orElse(null);
  }

  /** {@code badBefore} are the segments' bad messages. */
  StreamStatus status(Phase phase, StreamSegments segments, long badBefore) {
    Optional<TailChain> chain = segments.end().flatMap(shown::after);
    TailCounts counts = chain.map(TailChain::counts).orElse(TailCounts.NONE);
    String halted = whyHalted();
    State state;
    if (phase == Phase.STOPPING) {
      state = State.STOPPING;
    } else if (!segments.ready().isEmpty() && !segments.cube().enabled()) {
      state = State.PAUSED;
    } else if (halted != null) {
      state = State.HALTED;
    } else if (phase == Phase.STARTING || segments.ready().isEmpty()) {
      state = State.STARTING;
    } else if (chain.isEmpty() && budget.getAsLong() > 0) {
      state = State.RECOVERING;
    } else {
      state = readers.areFull() ? State.SLOWED : State.LIVE;
    }
    String problem = halted != null ? halted : handOvers.trouble();
    TopicOffsets position = position(segments);
    return new StreamStatus(
        name,
        state,
        problem == null && state == State.LIVE ? shortfall.message() : problem,
        topic.offsetsAfter(position),
        topic.timeAfter(position),
        counts.allMessages(),
        readers.memoryBytes(),
        handOvers.job(),
        badBefore + counts.messages().bad(),
        counts.lastBad());
  }
}
