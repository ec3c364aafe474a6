package io.kylinmr.service.stream;

import io.kylinmr.build.SegmentBuild;
import io.kylinmr.cube.definition.DeclaredCube;
import io.kylinmr.cube.lookup.CubeSnapshots;
import io.kylinmr.cube.segment.Actor;
import io.kylinmr.cube.segment.Cube;
import io.kylinmr.cube.segment.Segment;
import io.kylinmr.cube.segment.SegmentSettings;
import io.kylinmr.cube.segment.ShownMessages;
import io.kylinmr.cube.segment.StreamSegments;
import io.kylinmr.cube.tail.TailChain;
import io.kylinmr.job.Failure;
import io.kylinmr.job.Job;
import io.kylinmr.job.Status;
import io.kylinmr.metadata.error.ConflictException;
import io.kylinmr.metadata.model.OffsetRange;
import io.kylinmr.metadata.model.TopicOffsets;
import io.kylinmr.service.build.BuildRequest;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ExecutorService;
import org.jspecify.annotations.Nullable;

/**
 * Turns one cube's tail into segments, by builds. Any server may begin one, and since a build holds
 * its offsets, only the first does.
 */
final class HandOvers {
  /** Of a few messages, one is a large share. They are counted and kept all the same. */
  private static final Map<String, String> SETTINGS =
      Map.of(SegmentSettings.MAX_BAD_PERCENT.key(), "100");

  private static final Duration FIRST_PAUSE = Duration.ofSeconds(5);
  private static final Duration LONGEST_PAUSE = Duration.ofMinutes(30);

  /** After a failed hand-over is cancelled, a user has so long to force a build in its place. */
  private static final Duration TIME_TO_FORCE = Duration.ofMinutes(5);

  /** A job may ask for what was shown so many cuts ago, which merges have since taken away. */
  private static final int CUTS_KEPT = 8;

  private final StreamParts parts;
  private final Deque<TailChain> lastShown = new ArrayDeque<>();
  private String failedJob = "";
  private @Nullable Failed lastFailed;
  private Duration pause = FIRST_PAUSE;
  private volatile @Nullable HeldTail held;
  private volatile @Nullable String job;
  private volatile @Nullable String trouble;

  /** Where a failed hand-over starts, and when its job was last seen. */
  private record Failed(TopicOffsets start, long seenAt) {}

  HandOvers(StreamParts parts) {
    this.parts = parts;
  }

  /** Whether it is so many periods since the last segment was read. */
  boolean isTime(DeclaredCube cube, StreamSegments segments, int periods) {
    List<Segment> ready = segments.ready();
    long seconds = (long) periods * cube.settings().get(StreamSettings.HAND_OVER_SECONDS);
    return parts.jobs().clock().millis() - CubeSnapshots.readAt(ready.get(ready.size() - 1))
        >= Duration.ofSeconds(seconds).toMillis();
  }

  /** Builds what answers have had after the cube's end, or if there is none, up to {@code to}. */
  void submitShownOrUpTo(DeclaredCube cube, StreamSegments segments, TopicOffsets to)
      throws IOException, InterruptedException {
    ShownMessages shown = parts.builds().shownAfter(cube, segments.cube(), false).orElse(null);
    if (shown == null) {
      submit(cube, segments.end().orElseThrow(), to);
    } else {
      checkNotJustCancelled(cube, shown.start());
      submit(cube, shown.start(), shown.end(), shown.count(), null);
    }
  }

  private void checkNotJustCancelled(DeclaredCube cube, TopicOffsets start) {
    if (lastFailed != null
        && lastFailed.start().isAt(start)
        && parts.jobs().clock().millis() - lastFailed.seenAt() < TIME_TO_FORCE.toMillis()) {
      throw new ConflictException(
          "The failed hand-over of cube '%s' was cancelled, and is tried again after %d minutes. To go on sooner, run `build`, with `--force` if the topic has lost messages."
              .formatted(cube.definition().name(), TIME_TO_FORCE.toMinutes()));
    }
  }

  /** Does nothing unless there are offsets between the two. */
  void submit(DeclaredCube cube, TopicOffsets from, TopicOffsets to)
      throws IOException, InterruptedException {
    submit(cube, from, to, null, null);
  }

  /** The segment gets all of the tail's messages, whatever the topic still has of them. */
  void submit(DeclaredCube cube, TailChain tail) throws IOException, InterruptedException {
    submit(cube, tail.start(), tail.end(), tail.counts().allMessages(), tail);
  }

  private void submit(
      DeclaredCube cube,
      TopicOffsets from,
      TopicOffsets to,
      @Nullable Long messages,
      @Nullable TailChain tail)
      throws IOException, InterruptedException {
    TopicOffsets end = from.orLater(to);
    if (end.sum() > from.sum()) {
      String name = cube.definition().name();
      BuildRequest request = new BuildRequest(name, null, null, false, SETTINGS, Actor.SYSTEM);
      Map<String, String> parameters =
          messages == null ? Map.of() : Map.of(SegmentBuild.TAIL_MESSAGES, messages.toString());
      try {
        String id = parts.builds().submit(request, new OffsetRange(from, end), parameters).id();
        job = id;
        held = tail == null ? null : new HeldTail(name, id, tail, parts.workspace());
      } catch (ConflictException overtaken) {
        // Unless another server or a user came first, it would be refused again and again.
        StreamSegments now = new StreamSegments(parts.jobs().stateOf(cube));
        if (now.growing().isEmpty() && now.end().filter(moved -> !moved.isAt(from)).isEmpty()) {
          throw overtaken;
        }
      }
    }
  }

  /** Keeps a chain that is shown, for a job that a user or another server may submit for it. */
  void offer(TailChain chain) {
    lastShown.removeIf(old -> !old.start().isAt(chain.start()) || old.end().isAt(chain.end()));
    lastShown.addFirst(chain);
    if (lastShown.size() > CUTS_KEPT) {
      lastShown.removeLast();
    }
  }

  void withdrawOffers() {
    lastShown.clear();
  }

  /** Gives the next segment's job its tail if it asks, and lets go of that once it cannot. */
  void serve(Cube cube, ExecutorService threads) {
    HeldTail tail = held;
    if (tail == null || !tail.serve(cube, threads)) {
      held =
          new StreamSegments(cube).growing().flatMap(next -> offeredFor(next, cube)).orElse(null);
    }
  }

  private Optional<HeldTail> offeredFor(Segment next, Cube cube) {
    return lastShown.stream()
        .filter(chain -> chain.start().isAt(next.offsets().start()))
        .filter(chain -> chain.end().isAt(next.offsets().end()))
        .findFirst()
        .map(chain -> new HeldTail(cube.name(), next.jobId(), chain, parts.workspace()));
  }

  /** The tail that is being handed over. */
  Optional<TailChain> held() {
    return Optional.ofNullable(held).map(HeldTail::chain);
  }

  /**
   * Looks after the job that adds the next segment, and says whether there is one. A hand-over that
   * has failed is resumed, ever less often.
   *
   * @param mayResume false while it would be sure to fail again
   */
  boolean watch(StreamSegments segments, boolean mayResume) throws IOException {
    Segment growing = segments.growing().orElse(null);
    Job now = growing == null ? null : parts.jobs().jobOf(growing);
    job = now == null ? null : now.id();
    trouble = now == null ? null : troubleOf(now);
    if (now != null
        && mayResume
        && now.status() == Status.ERROR
        && now.request().submitter().equals(Actor.SYSTEM)) {
      resumeIfDue(now);
    }
    if (growing != null && growing.jobId().equals(failedJob)) {
      lastFailed = new Failed(growing.offsets().start(), parts.jobs().clock().millis());
    }
    return now != null;
  }

  private static @Nullable String troubleOf(Job job) {
    Failure failure = job.failure();
    if (failure != null) {
      return "The next segment's job %s has failed. %s".formatted(job.id(), failure.message());
    }
    return job.status() == Status.STOPPED
        ? "The next segment's job %s is paused. Resume or cancel it.".formatted(job.id())
        : null;
  }

  private void resumeIfDue(Job failed) throws IOException {
    if (!failed.id().equals(failedJob)) {
      failedJob = failed.id();
      pause = FIRST_PAUSE;
    }
    Long endedAt = failed.endedAt();
    if (endedAt == null || parts.jobs().clock().millis() - endedAt >= pause.toMillis()) {
      pause = Duration.ofMillis(Math.min(LONGEST_PAUSE.toMillis(), 2 * pause.toMillis()));
      parts.jobs().scheduler().resume(failed.id());
    }
  }

  @Nullable String job() {
    return job;
  }

  @Nullable String trouble() {
    HeldTail tail = held;
    return trouble != null || tail == null ? trouble : tail.trouble();
  }
}
