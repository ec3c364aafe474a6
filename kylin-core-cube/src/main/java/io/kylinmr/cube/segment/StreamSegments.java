package io.kylinmr.cube.segment;

import static java.util.Objects.requireNonNull;

import com.google.common.math.LongMath;
import io.kylinmr.metadata.model.OffsetRange;
import io.kylinmr.metadata.model.TimeRange;
import io.kylinmr.metadata.model.TopicOffsets;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.stream.Stream;

/** A cube's segments that are named by offsets, and what follows from them. */
public record StreamSegments(Cube cube) {
  /** Whether it has any, ready or not. */
  public boolean exist() {
    return cube.segments().stream().anyMatch(Segment::isStreamed);
  }

  /** In the order of their offsets. */
  public List<Segment> ready() {
    return cube.segments().stream().filter(one -> one.isStreamed() && one.isReady()).toList();
  }

  /** How far the cube has read: the next build, or a live tail, starts here. */
  public Optional<TopicOffsets> end() {
    return Stream.concat(
            ready().stream().map(Segment::offsets),
            cube.history().removedOffsets().expired().stream())
        .map(OffsetRange::end)
        .max(Comparator.comparingLong(TopicOffsets::sum));
  }

  boolean endAtStartOf(Segment next) {
    return next.isStreamed() && end().filter(next.offsets().start()::isAt).isPresent();
  }

  /** The segment that a job is building past the {@link #end}. */
  public Optional<Segment> growing() {
    long end = end().map(TopicOffsets::sum).orElse(-1L);
    return cube.segments().stream()
        .filter(one -> one.isStreamed() && one.offsets().end().sum() > end)
        .findFirst();
  }

  /** The offsets from its start to its end that are not built, and were not given up. */
  public List<OffsetRange> missing() {
    List<Segment> ready = ready();
    if (ready.isEmpty()) {
      return List.of();
    }
    List<OffsetRange> known = new ArrayList<>(cube.history().removedOffsets().all());
    ready.forEach(segment -> known.add(segment.offsets()));
    TopicOffsets start = Collections.min(known, OffsetRange.IN_ORDER).start();
    TopicOffsets began = cube.history().streamStart();
    if (began != null && start.reaches(began) && began.sum() < start.sum()) {
      start = began;
    }
    return new OffsetRange(start, end().orElseThrow()).minus(known);
  }

  /** The times of the deleted segments' rows, except of those that the next build reads again. */
  public List<TimeRange> deletedTimes() {
    long end = end().map(TopicOffsets::sum).orElse(0L);
    return cube.history().removedOffsets().deletedSegments().stream()
        .filter(gone -> ((OffsetRange) gone.extent()).start().sum() < end)
        .flatMap(gone -> Stream.ofNullable(gone.times()))
        .filter(times -> !times.equals(EventTimes.UNKNOWN.span()))
        .toList();
  }

  /** Those of the {@link #missing} offsets that no job is building. */
  public List<OffsetRange> holes() {
    List<OffsetRange> held =
        cube.segments().stream().filter(Segment::isStreamed).map(Segment::offsets).toList();
    return missing().stream().flatMap(gap -> gap.minus(held).stream()).toList();
  }

  /** Those whose rows are all {@code range} or more older than the cube's latest. */
  List<Segment> olderThan(long range) {
    List<Segment> ready = ready();
    OptionalLong latest =
        ready.stream()
            .filter(segment -> segment.messages().times().span() != null)
            .mapToLong(StreamSegments::latestTimeOf)
            .max();
    return latest.isEmpty()
        ? List.of()
        : ready.stream()
            .filter(one -> keptUpTo(one) <= LongMath.saturatedSubtract(latest.getAsLong(), range))
            .toList();
  }

  /** A wrong clock must not make all other rows look old, so no time counts past its reading. */
  static long latestTimeOf(Segment dated) {
    return Math.min(requireNonNull(dated.messages().times().span()).end(), readAt(dated));
  }

  /** Undated rows are as old as their reading. */
  private static long keptUpTo(Segment segment) {
    EventTimes times = segment.messages().times();
    TimeRange span = times.span();
    if (span == null) {
      return readAt(segment);
    }
    return times.undated() ? Math.max(span.end(), readAt(segment)) : span.end();
  }

  private static long readAt(Segment segment) {
    return requireNonNull(segment.contents()).readAt();
  }

  /** Cuts some segments, in order, wherever one does not start at the end of the one before. */
  public static List<List<Segment>> runsOf(List<Segment> segments) {
    List<List<Segment>> runs = new ArrayList<>();
    int first = 0;
    for (int end = 1; end <= segments.size(); end++) {
      if (end == segments.size()
          || !segments.get(end).offsets().start().isAt(segments.get(end - 1).offsets().end())) {
        runs.add(segments.subList(first, end));
        first = end;
      }
    }
    return runs;
  }

  /** From the start of the first of some segments, in order, to the end of the last. */
  public static OffsetRange span(List<Segment> segments) {
    return new OffsetRange(
        segments.get(0).offsets().start(), segments.get(segments.size() - 1).offsets().end());
  }
}
