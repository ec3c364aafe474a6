package io.kylinmr.cube.segment;

import static java.util.stream.Collectors.joining;

import com.google.common.collect.Lists;
import io.kylinmr.cube.definition.Upkeep;
import io.kylinmr.metadata.model.TimeRange;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;

/** Chooses the segments to merge next, as Kylin does, and says why it passes others by. */
public final class AutoMerge {
  private final Cube cube;
  private final Upkeep rules;
  private final Predicate<List<Segment>> canMerge;
  private final List<Segment> free = new ArrayList<>();
  private final Map<String, List<TimeRange>> skipped = new LinkedHashMap<>();

  /** {@code canMerge} says whether a run's segments hold enough of the same things. */
  public AutoMerge(Cube cube, Upkeep rules, Predicate<List<Segment>> canMerge) {
    this.cube = cube;
    this.rules = rules;
    this.canMerge = canMerge;
    List<Segment> ready = cube.datedSegments();
    for (Segment segment : ready) {
      reasonToWait(segment, ready.get(ready.size() - 1).range().end())
          .ifPresentOrElse(reason -> skip(reason, segment.range()), () -> free.add(segment));
    }
  }

  private Optional<String> reasonToWait(Segment segment, long latestEnd) {
    return cube.jobOn(segment.range())
        .map(building -> "job %s holds it".formatted(building.jobId()))
        .or(() -> cube.holdOn(segment).map(AutoMerge::describe))
        .or(
            () ->
                latestEnd - segment.range().end() < rules.volatileRange()
                    ? Optional.of(
                        "it is within the volatile_range of "
                            + Upkeep.describe(rules.volatileRange()))
                    : Optional.empty());
  }

  static String describe(Hold.Reason reason) {
    return switch (reason) {
      case MERGE_CANCELLED -> "its auto-merge was cancelled. The merge command still merges it";
      case MERGE_UNDONE -> "its merge was rolled back. The merge command still merges it";
      case RETENTION_UNDONE ->
          "its retention was rolled back, so it stays until delete-segment removes it";
    };
  }

  private void skip(String reason, TimeRange range) {
    skipped.computeIfAbsent(reason, same -> new ArrayList<>()).add(range);
  }

  /** The oldest run that fills the largest threshold that any run fills. */
  public Optional<List<Segment>> next() {
    if (!cube.enabled()) {
      return Optional.empty();
    }
    for (long threshold : Lists.reverse(rules.mergeRanges())) {
      for (int first = 0; first < free.size(); first++) {
        List<Segment> run = runFrom(first, threshold);
        if (run.size() > 1 && Segment.span(run).length() >= threshold) {
          if (canMerge.test(run)) {
            return Optional.of(run);
          }
          skip("its segments have different definitions. Run optimize", Segment.span(run));
        }
      }
    }
    return Optional.empty();
  }

  private List<Segment> runFrom(int first, long threshold) {
    long start = free.get(first).range().start();
    long reached = start;
    int end = first;
    while (end < free.size()
        && reached - start < threshold
        && free.get(end).range().start() == reached
        && free.get(end).range().length() <= threshold) {
      reached = free.get(end++).range().end();
    }
    return free.subList(first, end);
  }

  /** Sentences that say what merges next, or why nothing does. */
  public List<String> explain() {
    if (rules.mergeRanges().isEmpty()) {
      return List.of("Nothing merges by itself: the cube has no auto_merge_time_ranges.");
    }
    if (!cube.enabled()) {
      return List.of("Nothing merges by itself: the cube is disabled.");
    }
    List<String> lines = new ArrayList<>();
    lines.add(
        next()
            .map(run -> "%s merges when the next segment is ready.".formatted(Segment.span(run)))
            .orElseGet(
                () ->
                    "Nothing is due to merge: no unbroken run of two or more segments fills %s."
                        .formatted(
                            rules.mergeRanges().stream()
                                .map(Upkeep::describe)
                                .collect(joining(" or ")))));
    skipped.forEach(
        (reason, ranges) ->
            lines.add("Auto-merge passes %s by: %s.".formatted(TimeRange.list(ranges), reason)));
    if (!cube.holes().isEmpty()) {
      lines.add(
          "Auto-merge does not cross the holes %s. Fill them with `build --every`, or use `merge --force`."
              .formatted(TimeRange.list(cube.holes())));
    }
    return lines;
  }
}
