package io.kylinmr.service.stream;

import io.kylinmr.cube.segment.Cube;
import io.kylinmr.cube.segment.ShownMessages;
import io.kylinmr.cube.tail.TailChain;
import io.kylinmr.cube.tail.TailCuber;
import io.kylinmr.cube.tail.TailRecipe;
import io.kylinmr.cube.tail.TailSegment;
import io.kylinmr.metadata.error.UserException;
import io.kylinmr.metadata.model.OffsetRange;
import io.kylinmr.metadata.model.TopicOffsets;
import io.kylinmr.metadata.table.Column;
import io.kylinmr.metadata.table.Table;
import io.kylinmr.spi.source.FlatTable;
import io.kylinmr.spi.source.MessageReader;
import io.kylinmr.spi.source.StreamSource;
import io.kylinmr.spi.stream.MissingMessagesException;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Future;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/** Reads a topic from some offsets on into a chain of segments, on a thread of its own. */
final class TailReader {
  /** A message waits no longer than this for a cut, and cuts come no more often. */
  private static final long CUT_NANOS = Duration.ofMillis(200).toNanos();

  private static final Duration IDLE_WAIT = Duration.ofMillis(500);
  private static final Duration PAUSE_AFTER_FAULT = Duration.ofSeconds(1);
  private static final Duration PAUSE_AFTER_REFUSAL = Duration.ofSeconds(10);

  /** Bounds the pause for a merge, and a query's first roll-up of its result. */
  private static final long LARGEST_SEGMENT_BYTES = 16 << 20;

  private static final int SEGMENTS_IN_BUDGET = 16;

  /** Making a segment holds its parts, and up to about this many copies of it. */
  private static final int WORKING_COPIES = 4;

  private final TailRecipe recipe;
  private final StreamSource source;
  private final FlatTable table;
  private final Runnable onCut;
  private final Trouble trouble;
  private final TopicOffsets start;
  private final @Nullable ShownMessages shown;
  private volatile TailChain chain;
  private @Nullable TopicOffsets keptCut;
  private long budget;
  private LongSupplier heldByAll = () -> 0;
  private @Nullable Future<?> running;
  private volatile boolean closed;
  private volatile boolean whole;

  /** The messages that it has read before the end of those that were shown. */
  private long foundAgain;

  /** {@code shown} is what answers had had when it was made, which it must find again. */
  TailReader(
      TailRecipe recipe,
      StreamSource source,
      FlatTable table,
      TopicOffsets from,
      @Nullable ShownMessages shown,
      Runnable onCut) {
    this.shown = shown;
    start = from;
    whole = shown == null || !shown.end().isOfSameTopic(from) || from.reaches(shown.end());
    this.recipe = recipe;
    this.source = source;
    this.table = table;
    this.onCut = onCut;
    chain = TailChain.at(from);
    trouble = new Trouble(recipe.definition().name());
  }

  /** Only the first call starts it. */
  void start(ExecutorService threads) {
    if (running == null) {
      running = threads.submit(this::run);
    }
  }

  void close() {
    closed = true;
    if (running != null) {
      running.cancel(true);
    }
  }

  TailRecipe recipe() {
    return recipe;
  }

  /** It takes no lock, since readers ask each other while they hold their own. */
  TailChain chain() {
    return chain;
  }

  @Nullable String trouble() {
    return trouble.message();
  }

  boolean startsAt(TopicOffsets cut) {
    return start.isAt(cut);
  }

  /** Whether it is known to lack no message that was shown before it. */
  boolean isWhole() {
    return whole;
  }

  /**
   * How many such messages it lacks; 0 too until its chain, as {@code seen}, has come past them.
   */
  synchronized long check(TailChain seen, Cube cube) {
    if (whole || shown == null || !seen.end().reaches(shown.end())) {
      return 0;
    }
    long had = shown.from(start, cube).map(ShownMessages::count).orElse(0L);
    whole = foundAgain >= had;
    return Math.max(0, had - foundAgain);
  }

  /** Lets go of what lies before the cube's end, and keeps any cut that it has at the next one. */
  synchronized void align(TopicOffsets end, @Nullable TopicOffsets nextEnd) {
    chain = chain.from(end).orElse(chain);
    keptCut = nextEnd;
  }

  /** Its chain, whose last cut no merge now takes away. */
  synchronized TailChain keepLastCut() {
    keptCut = chain.end();
    return chain;
  }

  /** {@code held} gives what all the cube's readers now hold of the same budget. */
  synchronized void limit(long bytes, LongSupplier held) {
    budget = bytes;
    heldByAll = held;
    notifyAll();
  }

  /** An empty chain may always grow, or nothing could ever be handed over. */
  synchronized boolean isFull() {
    return !chain.segments().isEmpty()
        && heldByAll.getAsLong() + WORKING_COPIES * segmentBytes() > budget;
  }

  private synchronized long segmentBytes() {
    return Math.min(LARGEST_SEGMENT_BYTES, budget / SEGMENTS_IN_BUDGET);
  }

  private synchronized void awaitRoom() throws InterruptedException {
    while (isFull()) {
      wait();
    }
  }

  /** After a failure it reads again from its last cut. */
  private void run() {
    StreamSource.Follower follower = source.follow(table);
    try {
      while (!closed) {
        try (MessageReader messages = follower.from(chain().end())) {
          checkNotCutBack();
          read(messages);
        } catch (IOException | RuntimeException | OutOfMemoryError e) {
          if (closed) {
            return;
          }
          trouble.set(e);
          onCut.run();
          Thread.sleep(
              (e instanceof UserException ? PAUSE_AFTER_REFUSAL : PAUSE_AFTER_FAULT).toMillis());
        }
      }
    } catch (InterruptedException e) {
      // It has been closed.
    }
  }

  /** Other messages at the offsets that were shown would make up their count. */
  private void checkNotCutBack() throws IOException, InterruptedException {
    if (!whole && shown != null) {
      Table fact = table.model().fact();
      StreamSource.Bounds bounds = source.bounds(fact, Optional.of(shown.end()));
      OptionalInt cut = bounds.cutBefore(shown.end());
      if (cut.isPresent()) {
        long read = shown.end().of(cut.getAsInt());
        throw MissingMessagesException.cutUnderStream(
            fact.name(), cut.getAsInt(), read - bounds.shortOf(shown.end(), cut.getAsInt()), read);
      }
    }
  }

  private void read(MessageReader messages) throws IOException, InterruptedException {
    TailCuber cuber =
        new TailCuber(recipe, StreamSource.columnsOf(table).stream().map(Column::name).toList());
    long due = System.nanoTime();
    while (!closed) {
      awaitRoom();
      TopicOffsets from = chain().end();
      long mostBytes = segmentBytes();
      TopicOffsets reached = from;
      long again = 0;
      do {
        long left = Math.max(0, due - System.nanoTime());
        MessageReader.Batch batch =
            messages.poll(reached.sum() == from.sum() ? IDLE_WAIT : Duration.ofNanos(left));
        again += whole || shown == null ? 0 : messages.countBefore(shown.end());
        cuber.add(batch.rows(), batch.bad(), messages::asBad);
        reached = batch.reached();
      } while (due - System.nanoTime() > 0 && cuber.pendingBytes() < mostBytes);
      if (reached.sum() > from.sum()) {
        due = System.nanoTime() + CUT_NANOS;
        add(cuber.cut(new OffsetRange(from, reached)), again);
        trouble.clear();
      } else if (trouble.message() != null) {
        clearIfNothingIsLeft(from);
      }
    }
  }

  /** A poll without messages proves nothing, as the one that failed may be still to come. */
  private void clearIfNothingIsLeft(TopicOffsets reached) throws IOException, InterruptedException {
    if (reached.reaches(source.bounds(table.model().fact()).latest())) {
      trouble.clear();
    }
  }

  private void add(TailSegment segment, long again) throws IOException {
    List<TailSegment> parts;
    synchronized (this) {
      chain = chain.with(segment);
      foundAgain += again;
      parts = chain.toMerge(keptCut, segmentBytes());
    }
    if (parts.stream().mapToLong(TailSegment::memoryBytes).sum() > segmentBytes() / 4) {
      // The new messages need not wait for a long merge.
      onCut.run();
    }
    if (!parts.isEmpty()) {
      TailSegment merged = TailSegment.merged(parts);
      synchronized (this) {
        chain = chain.replacing(parts, merged, keptCut);
      }
    }
    onCut.run();
  }
}
