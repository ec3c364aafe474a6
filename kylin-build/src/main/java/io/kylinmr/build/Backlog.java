package io.kylinmr.build;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Maps;
import io.kylinmr.cube.segment.Cube;
import io.kylinmr.cube.segment.Segment;
import io.kylinmr.cube.stored.SegmentFiles;
import io.kylinmr.cube.stored.SourceStamp;
import io.kylinmr.job.StepContext;
import io.kylinmr.metadata.model.Extent;
import io.kylinmr.metadata.model.Model;
import io.kylinmr.metadata.model.TimeRange;
import io.kylinmr.metadata.model.Untimed;
import io.kylinmr.spi.source.FlatTable;
import io.kylinmr.spi.source.SourceChanges;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * Finds undated and late rows, which lie outside the range of the build that is asked for. A
 * database's are left to {@link Drift}.
 */
public record Backlog(SourceChanges source, Function<String, SegmentFiles> files) {
  /**
   * An extent to build.
   *
   * @param holdsUndated whether its segment has rows that the undated one would count again
   */
  public record Due(Extent extent, String reason, boolean holdsUndated) {}

  /**
   * In the order in which to build them. The caller holds a lease on {@code cube}.
   *
   * @param table what a build would read, whatever its extent
   * @param lateDays 0 looks for undated rows alone
   */
  public List<Due> of(Cube cube, FlatTable table, int lateDays, StepContext context)
      throws IOException, InterruptedException {
    Model model = table.model();
    List<Segment> undated = cube.coveredBy(Untimed.UNDATED);
    List<Segment> recent = free(cube, lateDays);
    List<Segment> changed =
        new ArrayList<>(changed(Stream.concat(recent.stream(), undated.stream()).toList(), model));
    boolean undatedChanged = changed.containsAll(undated);
    changed.removeAll(undated);
    Map<Extent, Long> now = new HashMap<>(count(changed, undatedChanged, table, context));
    long held = rowsOf(undated, model);
    long undatedRows = now.getOrDefault(Untimed.UNDATED, held);
    if (undatedRows < held) {
      // Those rows may have been given a date of any age, and would then be in no segment.
      List<Segment> older = new ArrayList<>(free(cube, Integer.MAX_VALUE));
      older.removeAll(recent);
      older = changed(older, model);
      now.putAll(count(older, false, table, context));
      changed.addAll(0, older);
    }

    List<Due> due = new ArrayList<>();
    // Also where nothing has changed, as a rollback or a cancelled job may have left such a one.
    List<Segment> holders = undatedRows > 0 ? holdingUndated(cube, table, context) : List.of();
    for (Segment holder : holders) {
      due.add(new Due(holder.extent(), "an earlier release put undated rows into it", true));
    }
    for (Segment segment : changed) {
      long more =
          segment.built().stream().mapToLong(part -> now.getOrDefault(part, 0L)).sum()
              - rowsOf(segment, model);
      if (more > 0 && !holders.contains(segment)) {
        due.add(new Due(segment.extent(), "%,d of its rows came late".formatted(more), false));
      }
    }
    if (undatedChanged && (undatedRows > 0 || held > 0)) {
      due.add(new Due(Untimed.UNDATED, "the source has %,d now".formatted(undatedRows), false));
    }
    return due;
  }

  private Map<Extent, Long> count(
      List<Segment> dated, boolean withUndated, FlatTable table, StepContext context)
      throws IOException, InterruptedException {
    List<Extent> extents = new ArrayList<>();
    dated.forEach(segment -> extents.addAll(segment.built()));
    if (withUndated) {
      extents.add(Untimed.UNDATED);
    }
    return extents.isEmpty() ? Map.of() : source.count(table, extents, context);
  }

  private static List<Segment> free(Cube cube, int days) {
    return recent(cube, days).stream().filter(it -> cube.jobOn(it.extent()).isEmpty()).toList();
  }

  static List<Segment> recent(Cube cube, int days) {
    List<Segment> dated = cube.datedSegments();
    return dated.stream()
        .filter(
            segment ->
                Segment.span(dated).end() - segment.range().end()
                    < Duration.ofDays(days).toMillis())
        // A rebuild would bring back deleted time that a forced merge has closed over.
        .filter(
            segment ->
                requireNonNull(segment.contents()).gaps().stream()
                    .noneMatch(
                        gap -> cube.history().deletedTime().stream().anyMatch(gap::overlaps)))
        .toList();
  }

  private List<Segment> changed(List<Segment> segments, Model model)
      throws IOException, InterruptedException {
    Map<SourceStamp, Segment> owners = stampsOf(segments);
    Set<SourceStamp> changed = source.changedFacts(model, owners.keySet()).keySet();
    Collection<Segment> differing = Maps.filterKeys(owners, changed::contains).values();
    return segments.stream()
        .filter(segment -> differing.contains(segment) || !owners.containsValue(segment))
        .toList();
  }

  /** They would count those rows a second time. */
  private List<Segment> holdingUndated(Cube cube, FlatTable table, StepContext context)
      throws IOException, InterruptedException {
    Map<TimeRange, Segment> suspects = new LinkedHashMap<>();
    stampsOf(cube.datedSegments())
        .forEach(
            (stamp, segment) -> {
              if (stamp.mayHoldUndated()) {
                suspects.put(stamp.extent().bounds(), segment);
              }
            });
    return suspects.isEmpty()
        ? List.of()
        : source.rangesWithInvalidDates(table, List.copyOf(suspects.keySet()), context).stream()
            .map(suspects::get)
            .distinct()
            .toList();
  }

  private Map<SourceStamp, Segment> stampsOf(List<Segment> segments) {
    Map<SourceStamp, Segment> owners = new LinkedHashMap<>();
    for (Segment segment : segments) {
      stampsOf(files.apply(segment.id())).forEach(stamp -> owners.put(stamp, segment));
    }
    return owners;
  }

  /** None of a damaged segment, which must not stop the builds that may replace it. */
  static List<SourceStamp> stampsOf(SegmentFiles segment) {
    try {
      return segment.stamps();
    } catch (IOException damaged) {
      return List.of();
    }
  }

  static long rowsOf(List<Segment> ready, Model model) {
    return ready.stream().mapToLong(segment -> rowsOf(segment, model)).sum();
  }

  /** What {@link SourceChanges#count} gave when the segment was built. */
  static long rowsOf(Segment ready, Model model) {
    Segment.Contents contents = requireNonNull(ready.contents());
    return model.isPartitionedByFact() ? contents.factRows() : contents.sourceRows();
  }
}
