package io.kylinmr.service.stream;

import io.kylinmr.cube.segment.Cube;
import io.kylinmr.cube.segment.Lease;
import io.kylinmr.cube.segment.StreamSegments;
import io.kylinmr.cube.tail.TailChain;
import io.kylinmr.cube.tail.Tails;
import io.kylinmr.metadata.error.Interrupts;
import io.kylinmr.metadata.model.TopicOffsets;
import io.kylinmr.service.stream.StreamSwitches.Phase;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** What this server's queries get of one cube's tail. Safe for many threads. */
final class ShownTail {
  /** A job on another server changes the cube without a signal. */
  private static final long LOOK_AGAIN_NANOS = Duration.ofMillis(200).toNanos();

  /**
   * @param phase null once the stream is off
   * @param chain null unless it has all that an earlier answer may have had
   */
  private record View(@Nullable Phase phase, @Nullable TailChain chain) {
    /** Segments that have overtaken the chain have all of it. */
    Optional<TailChain> after(TopicOffsets end) {
      if (chain == null) {
        return Optional.empty();
      }
      return end.reaches(chain.end()) ? Optional.of(TailChain.at(end)) : chain.from(end);
    }
  }

  /** A cube's end takes a pass over its segments and its history, so it is found once. */
  private record End(Cube state, @Nullable TopicOffsets offsets) {}

  private final String cube;
  private final Runnable onMiss;
  private volatile View view;
  private volatile @Nullable End known;
  private volatile boolean heldUp;
  private volatile boolean slowed;

  ShownTail(String cube, Phase phase, Runnable onMiss) {
    this.cube = cube;
    this.onMiss = onMiss;
    view = new View(phase, null);
  }

  synchronized void set(Phase phase, @Nullable TailChain chain) {
    if (view.phase() != null) {
      view = new View(phase, chain);
      notifyAll();
    }
  }

  synchronized void freeze() {
    set(Phase.STOPPING, view.chain());
  }

  synchronized void turnOff() {
    view = new View(null, null);
    notifyAll();
  }

  /** A query does not wait for a tail that cannot be read. */
  void setPace(boolean isHeldUp, boolean isSlowed) {
    heldUp = isHeldUp;
    slowed = isSlowed;
  }

  /** As it was last set. */
  Optional<TailChain> chain() {
    return Optional.ofNullable(view.chain());
  }

  /** Empty if it must not be shown after segments that end there. */
  Optional<TailChain> after(TopicOffsets end) {
    return view.after(end);
  }

  Tails.Reading read(Lease lease, Duration patience) throws IOException {
    long deadline = System.nanoTime() + patience.toNanos();
    while (true) {
      // In this order, since a tail lets go only of what a state that it has seen holds.
      View seen = view;
      Cube state = lease.get(cube);
      TopicOffsets end = endOf(state);
      if (end == null || seen.phase() == null || seen.phase() == Phase.STARTING) {
        return Tails.Reading.withoutTail(state);
      }
      Optional<TailChain> chain = seen.after(end);
      if (chain.isPresent()) {
        return new Tails.Reading(state, chain.get().segments(), !heldUp && !slowed, null);
      }
      long left = deadline - System.nanoTime();
      if (heldUp || left <= 0) {
        return new Tails.Reading(state, List.of(), false, refusal(seen));
      }
      onMiss.run();
      awaitOtherThan(seen, Math.min(left, LOOK_AGAIN_NANOS));
    }
  }

  /** Null if the cube does not answer anyway. */
  @SuppressWarnings("ReferenceEquality")
  private @Nullable TopicOffsets endOf(Cube state) {
    End end = known;
    if (end == null || end.state() != state) {
      boolean answers = state.enabled() && state.isBuilt();
      end = new End(state, answers ? new StreamSegments(state).end().orElse(null) : null);
      known = end;
    }
    return end.offsets();
  }

  private synchronized void awaitOtherThan(View seen, long nanos) throws IOException {
    long deadline = System.nanoTime() + nanos;
    try {
      for (long left = nanos; left > 0 && view.equals(seen); left = deadline - System.nanoTime()) {
        TimeUnit.NANOSECONDS.timedWait(this, left);
      }
    } catch (InterruptedException e) {
      throw Interrupts.asIoException("Stopped while waiting for a live tail");
    }
  }

  /** It does not give the cause, which may name a broker or quote a row. */
  private String refusal(View seen) {
    if (heldUp) {
      return "Cube '%1$s' cannot read its latest messages again, and an answer without them could be less than an earlier one. `stream status %1$s` says why. To answer from the stored segments alone, run `stream stop %1$s --force`."
          .formatted(cube);
    }
    return "Cube '%1$s' is %2$s, and until then an answer could be less than an earlier one. Try again in a moment; `stream status %1$s` shows how far it is."
        .formatted(
            cube,
            seen.phase() == Phase.STOPPING
                ? "building the last messages of its stream"
                : "reading its latest messages again");
  }
}
