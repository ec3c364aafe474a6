package io.kylinmr.service.cube;

import io.kylinmr.cube.definition.ContentChanges;
import io.kylinmr.cube.definition.DeclaredCube;
import io.kylinmr.cube.segment.Cube;
import io.kylinmr.cube.segment.Operation;
import io.kylinmr.cube.segment.Segment;
import io.kylinmr.cube.stored.SegmentDefinitions;
import io.kylinmr.metadata.model.Extent;
import io.kylinmr.metadata.model.TimeRange;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;

/**
 * What a request does to a cube, to be told before it is done.
 *
 * @param jobs the extent of each job that it starts
 * @param restored the retired segments that it brings back
 * @param retired the ready segments that it removes or replaces
 * @param notes what else is lost, or is left to do
 */
public record Consequences(
    List<Extent> jobs, List<Segment> restored, List<Segment> retired, List<String> notes) {

  /** Of jobs of one kind that have not been queued. */
  public static Consequences ofJobs(
      DeclaredCube declared, Cube cube, Operation.Kind kind, List<Extent> jobs) {
    if (kind == Operation.Kind.REFRESH_LOOKUP) {
      return new Consequences(
          jobs,
          List.of(),
          List.of(),
          List.of("Only the lookups are read again. The cells stay as they are."));
    }
    List<Segment> replaced = jobs.stream().flatMap(job -> cube.coveredBy(job).stream()).toList();
    List<String> notes = new ArrayList<>();
    List<TimeRange> holes = TimeRange.gapsBetween(Segment.ranges(replaced));
    if (kind == Operation.Kind.MERGE && !holes.isEmpty()) {
      notes.add(
          "No segment covers %s. That stays a hole, which only a refresh of the whole merged segment can fill."
              .formatted(TimeRange.list(holes)));
    }
    List<TimeRange> expiring = expiring(declared, cube, jobs, replaced);
    if (!expiring.isEmpty()) {
      notes.add("Retention then retires %s.".formatted(TimeRange.list(expiring)));
    }
    return new Consequences(jobs, List.of(), replaced, notes);
  }

  private static List<TimeRange> expiring(
      DeclaredCube declared, Cube cube, List<Extent> jobs, List<Segment> replaced) {
    if (cube.readySegments().isEmpty()) {
      return List.of();
    }
    List<Segment> segments = new ArrayList<>(cube.segments());
    segments.removeAll(Set.copyOf(replaced));
    // Retention looks only at ranges, so any contents will do.
    Segment.Contents any = cube.readySegments().get(0).contents();
    Extent.times(jobs).forEach(range -> segments.add(new Segment("", range, "", 0, any)));
    Cube built = new Cube(cube.name(), cube.enabled(), segments, cube.history());
    Set<Segment> kept = Set.copyOf(built.retain(declared.upkeep().retentionRange(), 0).segments());
    return Segment.ranges(built.segments().stream().filter(old -> !kept.contains(old)).toList());
  }

  /** Of the latest operation in this state. */
  public static Consequences ofChange(
      DeclaredCube declared, Cube after, SegmentDefinitions stored) {
    List<Operation> operations = after.history().operations();
    Operation change = operations.get(operations.size() - 1);
    List<Segment> restored = segmentsOf(change.added(), after);
    List<String> notes = new ArrayList<>();
    if (after.enabled() && !after.isBuilt()) {
      notes.add("The cube is left without segments, and answers no queries.");
    }
    if (!change.undoes().isEmpty()) {
      after
          .history()
          .retentionAfter(change.undoes().get(change.undoes().size() - 1))
          .ifPresent(
              retention ->
                  notes.add(
                      "What retention retired at that time stays retired: %s."
                          .formatted(
                              Extent.list(
                                  retention.retired().stream()
                                      .map(Segment.Ref::extent)
                                      .toList()))));
    }
    List<String> otherRows =
        restored.stream()
            .flatMap(segment -> rowChanges(segment, declared, stored).stream())
            .distinct()
            .toList();
    if (!otherRows.isEmpty()) {
      notes.add(
          "The segments that come back were built from other rows than the cube has now (%s). Queries that need them are refused until the definition is changed back, or they are rebuilt."
              .formatted(String.join("; ", otherRows)));
    }
    return new Consequences(List.of(), restored, segmentsOf(change.retired(), after), notes);
  }

  private static List<Segment> segmentsOf(List<Segment.Ref> refs, Cube cube) {
    return refs.stream().flatMap(ref -> cube.segment(ref.id()).stream()).toList();
  }

  private static List<String> rowChanges(
      Segment segment, DeclaredCube declared, SegmentDefinitions stored) {
    try {
      return ContentChanges.ofRows(stored.of(segment), declared.definition());
    } catch (UncheckedIOException damaged) {
      // The rollback may be done by now, so this must not fail it. A query names the damage.
      return List.of();
    }
  }
}
