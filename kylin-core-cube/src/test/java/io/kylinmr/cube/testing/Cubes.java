package io.kylinmr.cube.testing;

import static java.util.stream.Collectors.joining;

import io.kylinmr.cube.segment.BuildMethod;
import io.kylinmr.cube.segment.Cube;
import io.kylinmr.cube.segment.Operation;
import io.kylinmr.cube.segment.Segment;
import io.kylinmr.metadata.model.TimeRange;
import java.util.List;
import java.util.Map;
import java.util.UUID;

/** Cubes' states for tests of the rules. Ranges are in days, and ids are made up as needed. */
public final class Cubes {
  public static final long DAY = 86_400_000;

  private Cubes() {}

  public static Segment.Contents contents(long rows) {
    return new Segment.Contents(
        "definition",
        "table",
        BuildMethod.INMEM,
        5,
        5,
        rows,
        0,
        rows,
        0,
        Map.of(),
        0,
        0,
        List.of(),
        null);
  }

  public static Cube publish(Cube cube, String id, long rows) {
    return cube.publish(id, contents(rows), Operation.Kind.BUILD, "ann");
  }

  public static TimeRange days(long start, long end) {
    return new TimeRange(start * DAY, end * DAY);
  }

  /** An enabled cube with a segment between each bound and the next. */
  public static Cube built(long... bounds) {
    Cube cube = Cube.unbuilt("c").withEnabled(true);
    for (int i = 1; i < bounds.length; i++) {
      cube = after(cube, Operation.Kind.BUILD, days(bounds[i - 1], bounds[i]));
    }
    return cube;
  }

  /** The state once a job on this range has published. */
  public static Cube after(Cube cube, Operation.Kind kind, TimeRange range) {
    Segment building = building(range);
    return cube.reserve(building).publish(building.id(), contents(1), kind, "ann");
  }

  public static Segment building(TimeRange range) {
    return new Segment(UUID.randomUUID().toString(), range, "busy", 0, null);
  }

  /** The ready segments, as in "0-7 7-8". */
  public static String layout(Cube cube) {
    return cube.readySegments().stream()
        .map(segment -> segment.range().start() / DAY + "-" + segment.range().end() / DAY)
        .collect(joining(" "));
  }
}
