package io.kylinmr.build;

import static java.util.Objects.requireNonNull;

import io.kylinmr.cube.segment.Cube;
import io.kylinmr.cube.segment.Segment;
import io.kylinmr.cube.segment.SegmentSettings;
import io.kylinmr.cube.stored.DaysHeld;
import io.kylinmr.cube.stored.SegmentFiles;
import io.kylinmr.cube.stored.SourceStamp;
import io.kylinmr.metadata.error.InvalidInputException;
import io.kylinmr.metadata.model.Model;
import io.kylinmr.metadata.model.TimeRange;
import io.kylinmr.metadata.settings.Settings;
import io.kylinmr.spi.source.FlatTable;
import io.kylinmr.spi.source.SourceChanges;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.TreeSet;
import java.util.function.Function;

/**
 * Refuses a rebuild that would drop days which the source no longer has, and the cube still does.
 */
public record ExpiryGuard(SourceChanges source, Function<String, SegmentFiles> files) {
  /** The new segment's definition and columns must have been written. */
  public void check(Cube cube, SegmentBuild asked, Settings settings, long rows, long factRows)
      throws IOException, InterruptedException {
    List<Segment> replaced = cube.coveredBy(asked.extent());
    if (asked.force() || asked.extent().time().isEmpty() || replaced.isEmpty()) {
      return;
    }
    SegmentFiles made = files.apply(asked.segmentId());
    Model model = made.definition().model();
    Optional<DaysHeld> now =
        rows == 0 ? Optional.of(new DaysHeld(new TreeSet<>(), true)) : DaysHeld.of(made);
    List<TimeRange> lostDays = new ArrayList<>();
    List<SourceStamp> stamps = new ArrayList<>();
    boolean daysTell = now.isPresent();
    boolean daysTellAll = now.filter(DaysHeld::all).isPresent();
    long before = 0;
    for (Segment old : replaced) {
      before += Backlog.rowsOf(old, model);
      stamps.addAll(Backlog.stampsOf(files.apply(old.id())));
      if (requireNonNull(old.contents()).sourceRows() > 0) {
        Optional<DaysHeld> then = daysOf(old);
        then.ifPresent(had -> now.ifPresent(has -> lostDays.addAll(had.lostIn(has))));
        daysTell &= then.isPresent();
        daysTellAll &= then.filter(DaysHeld::all).isPresent();
      }
    }
    long fewer = before - (model.isPartitionedByFact() ? factRows : rows);
    if (!lostDays.isEmpty()) {
      throw refusal(
          cube, asked, "The source has no rows left in %s".formatted(TimeRange.list(lostDays)));
    }
    // Partitions that are not by time also come and go without any row of this range.
    if (fewer > 0 || !daysTellAll) {
      Optional<String> dropped =
          source.changedFacts(model, stamps).values().stream().flatMap(List::stream).findFirst();
      if (dropped.isPresent()) {
        throw refusal(cube, asked, dropped.get());
      }
    }
    if (fewer > 0
        && !daysTell
        && !followsKeptRows(
            cube, FlatTable.of(asked.segmentId(), made.definition(), asked.extent(), settings))) {
      throw refusal(
          cube,
          asked,
          "The source has %,d fewer there, and the cube does not keep their days".formatted(fewer));
    }
  }

  /** Recent days have not expired while a database still has rows of the segment before them. */
  private boolean followsKeptRows(Cube cube, FlatTable table)
      throws IOException, InterruptedException {
    List<Segment> replaced = cube.coveredBy(table.extent());
    int previous = cube.datedSegments().indexOf(replaced.get(0)) - 1;
    return previous >= 0
        && Drift.appliesTo(table.model())
        && Backlog.recent(cube, table.settings().get(SegmentSettings.LATE_DAYS))
            .containsAll(replaced)
        && source.tally(table, cube.datedSegments().get(previous).built(), false).stream()
            .anyMatch(tally -> tally.rows() > 0);
  }

  private Optional<DaysHeld> daysOf(Segment old) {
    try {
      return DaysHeld.of(files.apply(old.id()));
    } catch (IOException | UncheckedIOException damaged) {
      // A rebuild is how that is mended.
      return Optional.empty();
    }
  }

  private static InvalidInputException refusal(Cube cube, SegmentBuild asked, String cause) {
    return new InvalidInputException(
        "Rebuilding %s of cube '%s' would lose rows. %s. Restore the source and resume the job, or cancel it and start it again with `--force`."
            .formatted(asked.extent(), cube.name(), cause));
  }
}
