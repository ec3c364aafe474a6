package io.kylinmr.cube.segment;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Lists;
import io.kylinmr.cube.definition.Upkeep;
import io.kylinmr.metadata.model.TimeRange;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;

/**
 * Chooses a stream's segments to merge next: by Kylin's ranges, or else by tiers of size. Tiers
 * keep the number of segments, and how often a row is rewritten, logarithmic in the number of rows.
 *
 * <p>A segment's length is how far it moved the cube's latest time, so late events add nothing.
 */
public final class StreamMerge {
  /** So many segments of one tier become one of the next. */
  static final int FAN_IN = 5;

  /** All smaller segments are in one tier, since a job's overhead outweighs their rows. */
  private static final long SMALLEST_ROWS = 100_000;

  /** A segment belongs to the tier of the largest if it is at most this many tiers below. */
  private static final double TIER_SPAN = 0.75;

  /** Retention retires whole segments, so a long one would keep its oldest rows for too long. */
  private static final int SEGMENTS_PER_RETENTION = 4;

  private final Cube cube;
  private final Upkeep rules;
  private final Predicate<List<Segment>> canMerge;
  private final Map<String, Long> lengths = new HashMap<>();
  private final Map<String, Long> reached = new HashMap<>();
  private long latest = Long.MIN_VALUE;

  /** {@code canMerge} says whether a run's segments hold enough of the same things. */
  public StreamMerge(Cube cube, Upkeep rules, Predicate<List<Segment>> canMerge) {
    this.cube = cube;
    this.rules = rules;
    this.canMerge = canMerge;
    for (Segment segment : new StreamSegments(cube).ready()) {
      TimeRange times = segment.messages().times().span();
      long length = 0;
      if (times != null && !segment.messages().times().equals(EventTimes.UNKNOWN)) {
        long end = StreamSegments.latestTimeOf(segment);
        length = Math.max(0, end - (latest == Long.MIN_VALUE ? times.start() : latest));
        latest = Math.max(latest, end);
      }
      lengths.put(segment.id(), length);
      reached.put(segment.id(), latest);
    }
  }

  public Optional<List<Segment>> next() {
    return cube.enabled() ? byRanges().or(this::byTiers) : Optional.empty();
  }

  /** The oldest run that fills the largest threshold that any run fills. */
  private Optional<List<Segment>> byRanges() {
    for (long threshold : Lists.reverse(rules.mergeRanges())) {
      for (List<Segment> run : runs(one -> lengthOf(one) <= threshold && !isVolatile(one))) {
        for (int first = 0; first < run.size(); first++) {
          int end = first;
          long length = 0;
          while (end < run.size() && length < threshold) {
            length += lengthOf(run.get(end++));
          }
          if (end - first > 1 && length >= threshold && canMerge.test(run.subList(first, end))) {
            return Optional.of(run.subList(first, end));
          }
        }
      }
    }
    return Optional.empty();
  }

  private boolean isVolatile(Segment segment) {
    long own = requireNonNull(reached.get(segment.id()));
    return own != Long.MIN_VALUE && latest - own < rules.volatileRange();
  }

  private Optional<List<Segment>> byTiers() {
    long longest = longest();
    for (List<Segment> run : runs(one -> lengthOf(one) <= longest / 2)) {
      for (int start = 0, end; start < run.size(); start = end) {
        end = endOfTier(run, start);
        for (int first = start; first + FAN_IN <= end; first++) {
          List<Segment> inputs = run.subList(first, first + FAN_IN);
          while (inputs.stream().mapToLong(this::lengthOf).sum() > longest) {
            inputs = inputs.subList(0, inputs.size() - 1);
          }
          if (canMerge.test(inputs)) {
            return Optional.of(inputs);
          }
        }
      }
    }
    return Optional.empty();
  }

  /** The greatest length that tiers may give a segment. */
  private long longest() {
    List<Long> ranges = rules.mergeRanges();
    long byRanges = ranges.isEmpty() ? Long.MAX_VALUE : ranges.get(ranges.size() - 1);
    return rules.retentionRange() == 0
        ? byRanges
        : Math.min(byRanges, rules.retentionRange() / SEGMENTS_PER_RETENTION);
  }

  /** Smaller segments that lie between those of a tier belong to it, or they would be stranded. */
  private static int endOfTier(List<Segment> run, int start) {
    double top =
        run.stream().skip(start).mapToDouble(StreamMerge::tierOf).max().orElseThrow() - TIER_SPAN;
    int end = run.size();
    while (tierOf(run.get(end - 1)) < top) {
      end--;
    }
    return end;
  }

  private static double tierOf(Segment segment) {
    long rows = requireNonNull(segment.contents()).sourceRows();
    return Math.log((double) Math.max(rows, SMALLEST_ROWS)) / Math.log(FAN_IN);
  }

  private long lengthOf(Segment segment) {
    return requireNonNull(lengths.get(segment.id()));
  }

  /** The unbroken runs of those segments that pass a test, and that nothing holds. */
  private List<List<Segment>> runs(Predicate<Segment> test) {
    return StreamSegments.runsOf(
        new StreamSegments(cube)
            .ready().stream()
                .filter(one -> cube.jobOn(one.extent()).isEmpty() && cube.holdOn(one).isEmpty())
                .filter(test)
                .toList());
  }

  /** Sentences that say what merges next, or why nothing does. */
  public List<String> explain() {
    if (!cube.enabled()) {
      return List.of("Nothing merges by itself: the cube is disabled.");
    }
    List<String> lines = new ArrayList<>();
    lines.add(
        next()
            .map(StreamSegments::span)
            .map("The segments of %s merge when the next one is ready."::formatted)
            .orElse(
                "Nothing is due to merge: no %d segments in a row are of like size%s."
                    .formatted(
                        FAN_IN,
                        rules.mergeRanges().isEmpty()
                            ? ""
                            : ", and no run fills one of the auto_merge_time_ranges")));
    for (Segment segment : new StreamSegments(cube).ready()) {
      cube.holdOn(segment)
          .map(AutoMerge::describe)
          .ifPresent(
              why -> lines.add("Auto-merge passes %s by: %s.".formatted(segment.name(), why)));
    }
    return lines;
  }
}
