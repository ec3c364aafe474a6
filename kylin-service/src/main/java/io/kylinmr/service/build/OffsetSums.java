package io.kylinmr.service.build;

import com.google.common.primitives.Longs;
import io.kylinmr.cube.segment.Cube;
import io.kylinmr.cube.segment.Segment;
import io.kylinmr.cube.segment.StreamSegments;
import io.kylinmr.metadata.error.ConflictException;
import io.kylinmr.metadata.error.InvalidInputException;
import io.kylinmr.metadata.model.OffsetRange;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A request's start and end for a stream: sums of offsets, as in the segments' names. */
record OffsetSums(long start, long end) {
  static OffsetSums of(BuildRequest request) {
    return new OffsetSums(
        parse(request, "start", request.start(), 0),
        parse(request, "end", request.end(), Long.MAX_VALUE));
  }

  private static long parse(BuildRequest request, String which, @Nullable String text, long open) {
    Long sum = text == null ? Long.valueOf(open) : Longs.tryParse(text.strip());
    if (sum == null || sum < 0) {
      throw new InvalidInputException(
              "The %s '%s' is no offset. Cube '%s' reads a stream, so give a number from a segment's name, or nothing."
                  .formatted(which, text, request.cube()))
          .at(which);
    }
    return sum;
  }

  boolean holds(Segment segment) {
    return start <= segment.offsets().start().sum() && segment.offsets().end().sum() <= end;
  }

  boolean touches(Segment segment) {
    return start < segment.offsets().end().sum() && segment.offsets().start().sum() < end;
  }

  /** Refuses a gap, since a segment that closed over it would claim messages that it lacks. */
  static OffsetRange unbrokenSpan(Cube cube, List<Segment> segments, String verb) {
    List<List<Segment>> runs = StreamSegments.runsOf(segments);
    if (runs.size() > 1) {
      OffsetRange gap =
          StreamSegments.span(segments)
              .minus(runs.stream().map(StreamSegments::span).toList())
              .get(0);
      throw new ConflictException(
          "Cannot %s %s of cube '%s': no segment has %s. Choose a range on one side of those, or first run `%s`."
              .formatted(
                  verb, StreamSegments.span(segments), cube.name(), gap, cube.commandToFill(gap)));
    }
    return StreamSegments.span(segments);
  }
}
