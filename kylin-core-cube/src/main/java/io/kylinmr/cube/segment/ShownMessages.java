package io.kylinmr.cube.segment;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Lists;
import io.kylinmr.metadata.model.OffsetRange;
import io.kylinmr.metadata.model.TopicOffsets;
import java.util.Optional;
import java.util.function.ToLongFunction;
import java.util.stream.Stream;

/**
 * How many messages answers have had from a live tail, bad ones too. Compaction leaves the offsets,
 * so only this count tells that a topic has lost some of them.
 */
public record ShownMessages(TopicOffsets start, TopicOffsets end, long count) {
  /** Of one that {@link #from} gave. */
  public OffsetRange offsets() {
    return new OffsetRange(start, end);
  }

  /**
   * The same from another cut between the cube's segments, as after a hand-over or a rollback.
   * Empty if there were none after that cut, or if the segments do not tell how many.
   */
  public Optional<ShownMessages> from(TopicOffsets cut, Cube cube) {
    if (!cut.isOfSameTopic(end) || !end.reaches(cut) || cut.reaches(end)) {
      return Optional.empty();
    }
    // What a forced build has counted as lost is not missed a second time.
    Optional<Long> more =
        cut.reaches(start)
            ? between(start, cut, cube, one -> -messagesOf(one) - one.messages().lost())
            : between(cut, start, cube, ShownMessages::messagesOf);
    return more.map(it -> new ShownMessages(cut, end, count + it)).filter(it -> it.count > 0);
  }

  private static long messagesOf(Segment segment) {
    return requireNonNull(segment.contents()).factRows() + segment.messages().bad();
  }

  /** Adds up the ready segments, or else the latest retired ones, that lead from cut to cut. */
  private static Optional<Long> between(
      TopicOffsets from, TopicOffsets to, Cube cube, ToLongFunction<Segment> figure) {
    if (from.isAt(to)) {
      return Optional.of(0L);
    }
    return Stream.concat(
            cube.readySegments().stream(),
            Lists.reverse(cube.history().retired()).stream().map(History.Retired::segment))
        .filter(one -> one.isStreamed() && one.offsets().start().isAt(from))
        .filter(one -> to.reaches(one.offsets().end()))
        .findFirst()
        .flatMap(
            next ->
                between(next.offsets().end(), to, cube, figure)
                    .map(rest -> rest + figure.applyAsLong(next)));
  }
}
