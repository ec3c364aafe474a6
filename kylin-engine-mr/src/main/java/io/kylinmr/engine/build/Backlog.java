package io.kylinmr.engine.build;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Maps;
import io.kylinmr.cube.segment.Cube;
import io.kylinmr.cube.segment.Segment;
import io.kylinmr.cube.stored.SegmentFiles;
import io.kylinmr.cube.stored.SourceStamp;
import io.kylinmr.engine.source.FlatTable;
import io.kylinmr.engine.source.SourceChanges;
import io.kylinmr.job.StepContext;
import io.kylinmr.metadata.model.Extent;
import io.kylinmr.metadata.model.Model;
import io.kylinmr.metadata.model.TimeRange;
import io.kylinmr.metadata.model.Untimed;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;

/** Finds the rows that a cube lacks although nobody will ask for them: undated and late ones. */
public record Backlog(SourceChanges source, Function<String, SegmentFiles> files) {
  /**
   * An extent to build.
   *
   * @param late whether it only has more rows by now, so that the cube is right without them
   */
  public record Due(Extent extent, String reason, boolean late) {}

  /**
   * In the order in which to build them. The caller holds a lease on {@code cube}.
   *
   * @param table what a build would read, whatever its extent
   * @param lateDays 0 looks for undated rows alone
   */
  public List<Due> of(Cube cube, FlatTable table, int lateDays, StepContext context)
      throws IOException, InterruptedException {
    Optional<Segment> undated = cube.coveredBy(Untimed.UNDATED).stream().findFirst();
    List<Segment> watched = new ArrayList<>(recent(cube, lateDays));
    undated.ifPresent(watched::add);
    List<Segment> changed = changed(watched, table.model());
    List<Extent> counted = new ArrayList<>();
    changed.forEach(segment -> counted.addAll(segment.built()));
    if (undated.isEmpty()) {
      counted.add(Untimed.UNDATED);
    }
    Map<Extent, Long> now = counted.isEmpty() ? Map.of() : source.count(table, counted, context);

    List<Due> due = new ArrayList<>();
    long undatedRows = now.getOrDefault(Untimed.UNDATED, 0L);
    if (undatedRows > 0) {
      for (Segment holder : holdingUndated(cube, table, context)) {
        due.add(new Due(holder.extent(), "an earlier release put undated rows into it", false));
      }
    }
    for (Segment segment : changed) {
      long more =
          segment.built().stream().mapToLong(part -> now.getOrDefault(part, 0L)).sum()
              - rowsOf(segment, table.model());
      if (segment.isDated()
          && more > 0
          && due.stream().noneMatch(other -> other.extent().equals(segment.extent()))) {
        due.add(new Due(segment.extent(), "%,d of its rows came late".formatted(more), true));
      }
    }
    if (undatedRows > 0
        || undated
            .filter(changed::contains)
            .filter(old -> rowsOf(old, table.model()) > 0)
            .isPresent()) {
      due.add(new Due(Untimed.UNDATED, "the source has %,d now".formatted(undatedRows), false));
    }
    return due;
  }

  private static List<Segment> recent(Cube cube, int days) {
    List<Segment> dated = cube.datedSegments();
    return dated.stream()
        .filter(
            segment ->
                Segment.span(dated).end() - segment.range().end()
                    < Duration.ofDays(days).toMillis())
        .filter(segment -> cube.jobOn(segment.extent()).isEmpty())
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
        : source.sortingUndated(table, List.copyOf(suspects.keySet()), context).stream()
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

  /** What {@link SourceChanges#count} gave when the segment was built. */
  static long rowsOf(Segment ready, Model model) {
    Segment.Contents contents = requireNonNull(ready.contents());
    return model.isPartitionedByFact() ? contents.factRows() : contents.sourceRows();
  }
}
