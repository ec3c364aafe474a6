package io.kylinmr.service.cube;

import static java.util.Objects.requireNonNullElse;

import io.kylinmr.build.verify.Verdict;
import io.kylinmr.cube.segment.Cube;
import io.kylinmr.cube.segment.Segment;
import io.kylinmr.job.Failure;
import java.io.IOException;
import java.time.Clock;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * Remembers each cube's latest verify until the server stops. One takes as long as a build, so
 * whoever began it may have left by its end.
 */
public final class Verifications {
  /**
   * One verify, which is still running until it has verdicts or an error.
   *
   * @param segments the ready ones when it began
   */
  public record Run(
      String user,
      long startedAt,
      List<Segment> segments,
      @Nullable List<Verdict> verdicts,
      @Nullable String error) {
    /** The verdicts on extents whose segments are still those that were compared. */
    public List<Verdict> standingIn(Cube cube) {
      List<Segment> now = cube.readySegments();
      return requireNonNullElse(verdicts, List.<Verdict>of()).stream()
          .filter(verdict -> touching(verdict, segments).equals(touching(verdict, now)))
          .toList();
    }

    private static List<Segment> touching(Verdict verdict, List<Segment> some) {
      return some.stream().filter(segment -> segment.extent().overlaps(verdict.extent())).toList();
    }
  }

  private final Inspections inspections;
  private final Clock clock;
  private final Map<String, Run> latest = new ConcurrentHashMap<>();

  public Verifications(Inspections inspections, Clock clock) {
    this.inspections = inspections;
    this.clock = clock;
  }

  public List<Verdict> verify(Cube cube, String user) throws IOException, InterruptedException {
    Run begun = new Run(user, clock.millis(), cube.readySegments(), null, null);
    latest.put(keyOf(cube), begun);
    List<Verdict> verdicts = null;
    String error = "It was interrupted.";
    try {
      verdicts = inspections.verify(cube.name());
      error = null;
      return verdicts;
    } catch (IOException | RuntimeException e) {
      error = Failure.of(e).message();
      throw e;
    } finally {
      latest.replace(
          keyOf(cube), begun, new Run(user, begun.startedAt(), begun.segments(), verdicts, error));
    }
  }

  /** Empty once none of its segments is left, since the name may be another cube's by then. */
  public Optional<Run> latest(Cube cube) {
    return Optional.ofNullable(latest.get(keyOf(cube)))
        .filter(run -> !Collections.disjoint(run.segments(), Set.copyOf(cube.readySegments())));
  }

  private static String keyOf(Cube cube) {
    return cube.name().toLowerCase(Locale.ROOT);
  }
}
