package io.kylinmr.service.build;

import io.kylinmr.cube.definition.DeclaredCube;
import io.kylinmr.cube.segment.Cube;
import io.kylinmr.cube.segment.Segment;
import io.kylinmr.metadata.error.InvalidInputException;
import io.kylinmr.metadata.error.UserException;
import io.kylinmr.metadata.model.Extent;
import io.kylinmr.metadata.model.Partitioning;
import io.kylinmr.metadata.model.TimeRange;
import io.kylinmr.metadata.model.Untimed;
import java.time.Clock;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;

/** Decides the range that a request means. */
record BuildRanges(BuildRequest request, DeclaredCube declared, Clock clock) {
  private static final int MAX_PIECES = 200_000;
  private static final int MAX_JOBS = 2000;

  /** Empty if the request only continues the cube, and the cube already reaches its end. */
  Optional<Extent> toBuild(Cube cube) {
    return toBuild(cube, Segment.ranges(cube.segments()).stream().mapToLong(TimeRange::end).max());
  }

  private Optional<Extent> toBuild(Cube cube, OptionalLong defaultStart) {
    Partitioning partitioning = declared.definition().model().partitioning();
    if (partitioning == null) {
      return Optional.of(Untimed.WHOLE);
    }
    TimeGranularity granularity = TimeGranularity.of(partitioning);
    long end =
        request.end() == null
            ? granularity.floor(Times.today(clock))
            : bound("end", request.end(), partitioning);
    long start =
        request.start() != null
            ? bound("start", request.start(), partitioning)
            : defaultStart.orElse(granularity.floor(declared.firstStart()));
    if (request.start() == null
        && start >= end
        && (request.end() == null || defaultStart.isPresent())) {
      return Optional.empty();
    }
    if (end > Times.today(clock) + Duration.ofDays(1).toMillis() && !request.force()) {
      throw new InvalidInputException(
              ("Cannot build cube '%s' up to %s: that is beyond tomorrow, so later builds would skip days that have no rows yet."
                      + " Choose an earlier end.")
                  .formatted(cube.name(), TimeRange.format(end)))
          .unlessForced();
    }
    return Optional.of(new TimeRange(start, end));
  }

  /** The range that selects existing segments. Its bounds need not be aligned, and may be open. */
  Extent toSelect() {
    return declared.definition().model().partitioning() == null
            || (request.start() == null && request.end() == null)
        ? Untimed.WHOLE
        : new TimeRange(
            request.start() == null ? Long.MIN_VALUE : Times.parse(request.start(), clock),
            request.end() == null ? Long.MAX_VALUE : Times.parse(request.end(), clock));
  }

  /** A backfill's whole range in pieces. Without a start it begins where the cube does. */
  List<TimeRange> cut(SegmentLength length, Cube cube) {
    Partitioning partitioning = declared.definition().model().partitioning();
    if (partitioning == null) {
      throw new InvalidInputException(
              "Cube '%s' has no partition column, so it has a single segment. Build it in one piece."
                  .formatted(cube.name()))
          .at("every");
    }
    Optional<TimeRange> whole =
        toBuild(cube, Segment.ranges(cube.segments()).stream().mapToLong(TimeRange::start).min())
            .flatMap(Extent::time);
    TimeGranularity granularity = TimeGranularity.of(partitioning);
    List<TimeRange> pieces = new ArrayList<>();
    long start = whole.map(TimeRange::start).orElse(0L);
    long end = whole.map(TimeRange::end).orElse(0L);
    for (long from = start; from < end; from = pieces.get(pieces.size() - 1).end()) {
      if (pieces.size() == MAX_PIECES) {
        throw tooMany(cube, start);
      }
      long to = Math.min(end, length.after(start, pieces.size() + 1L));
      if (granularity.floor(to) != to) {
        throw new InvalidInputException(
                "That length would end a segment at %s, but the partition column %s holds whole %s. Give the length in whole %3$s."
                    .formatted(
                        TimeRange.format(to), partitioning.dateColumns().get(0), granularity))
            .at("every");
      }
      pieces.add(new TimeRange(from, to));
    }
    return pieces;
  }

  /** The parts of these pieces that no segment covers, ready or building. */
  static List<TimeRange> unbuilt(List<TimeRange> pieces, Cube cube) {
    List<TimeRange> taken = TimeRange.joined(Segment.ranges(cube.segments()));
    List<TimeRange> unbuilt =
        pieces.stream().flatMap(piece -> piece.minus(taken).stream()).toList();
    if (unbuilt.size() > MAX_JOBS) {
      throw tooMany(cube, unbuilt.get(0).start());
    }
    return unbuilt;
  }

  private static UserException tooMany(Cube cube, long start) {
    return new InvalidInputException(
            "From %s, cube '%s' would need more than %d jobs, the most that one request starts. Choose a later start, an earlier end or longer segments."
                .formatted(TimeRange.format(start), cube.name(), MAX_JOBS))
        .at("every");
  }

  private long bound(String which, String text, Partitioning partitioning) {
    long time = Times.parse(text, clock);
    TimeGranularity granularity = TimeGranularity.of(partitioning);
    long before = granularity.floor(time);
    if (before != time) {
      long after = granularity.next(before);
      throw new InvalidInputException(
              "The %s %s cannot be told from %s by the partition column %s, which holds whole %s. Use %s (%s) or %s (%s)."
                  .formatted(
                      which,
                      TimeRange.format(time),
                      TimeRange.format(before),
                      partitioning.dateColumns().get(0),
                      granularity,
                      TimeRange.format(before),
                      before,
                      TimeRange.format(after),
                      after))
          .at(which);
    }
    return time;
  }
}
