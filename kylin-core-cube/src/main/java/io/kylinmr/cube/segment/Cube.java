package io.kylinmr.cube.segment;

import static java.util.Objects.requireNonNull;

import io.kylinmr.metadata.error.ConflictException;
import io.kylinmr.metadata.error.InvalidInputException;
import io.kylinmr.metadata.error.NotFoundException;
import io.kylinmr.metadata.model.Extent;
import io.kylinmr.metadata.model.OffsetRange;
import io.kylinmr.metadata.model.TimeRange;
import io.kylinmr.metadata.model.Untimed;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.ToLongFunction;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A cube's state: one document, so that every change is one swap. The methods are pure.
 *
 * @param segments the ready and the building ones, by start, and then the undated or whole one
 */
public record Cube(String name, boolean enabled, List<Segment> segments, History history) {
  public Cube {
    segments = segments.stream().sorted(Comparator.comparingLong(Cube::orderOf)).toList();
  }

  private static long orderOf(Segment segment) {
    if (segment.isStreamed()) {
      return segment.offsets().start().sum();
    }
    return segment.isDated() ? segment.range().start() : Long.MAX_VALUE;
  }

  public static Cube unbuilt(String name) {
    return new Cube(name, false, List.of(), History.NONE);
  }

  public List<Segment> readySegments() {
    return segments.stream().filter(Segment::isReady).toList();
  }

  /** Whether it has a ready segment other than that of the undated rows. */
  public boolean isBuilt() {
    return segments.stream()
        .anyMatch(segment -> segment.isReady() && segment.extent() != Untimed.UNDATED);
  }

  /** Only a cube's first segment enables it. After that, a disabled cube stays disabled. */
  public Cube enabledIfFirstBuiltSince(Cube before) {
    return withEnabled(enabled || (isBuilt() && !before.isBuilt()));
  }

  /** The ready segments that are ranges of time, in order. */
  public List<Segment> datedSegments() {
    return readySegments().stream().filter(Segment::isDated).toList();
  }

  /** The ready, building or retired segment with this id. */
  public Optional<Segment> segment(String id) {
    return Stream.concat(
            segments.stream(), history.retired().stream().map(History.Retired::segment))
        .filter(segment -> segment.id().equals(id))
        .findFirst();
  }

  /** The live segment with this name or id; the ready one, where a job is rebuilding it. */
  public Segment named(String nameOrId) {
    return segments.stream()
        .filter(
            known ->
                known.name().equalsIgnoreCase(nameOrId) || known.id().equalsIgnoreCase(nameOrId))
        .max(Comparator.comparing(Segment::isReady))
        .orElseThrow(
            () ->
                new NotFoundException(
                    "Cube '%s' has no segment '%s'. `segments %1$s` lists their names."
                        .formatted(name, nameOrId)));
  }

  /** The ready segments that lie wholly in an extent. */
  public List<Segment> coveredBy(Extent extent) {
    return readySegments().stream().filter(segment -> extent.contains(segment.extent())).toList();
  }

  /** A building segment whose job holds some of this extent. */
  public Optional<Segment> jobOn(Extent extent) {
    return segments.stream()
        .filter(segment -> !segment.isReady() && segment.extent().overlaps(extent))
        .findFirst();
  }

  /** The times between its segments that are neither built nor being built. */
  public List<TimeRange> holes() {
    return TimeRange.gapsBetween(Segment.ranges(segments));
  }

  /** The command that builds a hole. A forced merge may have made it a part of a segment. */
  public String commandToFill(TimeRange hole) {
    boolean merged = readySegments().stream().anyMatch(segment -> segment.extent().overlaps(hole));
    return "%s %s --start %s --end %s"
        .formatted(
            merged ? "refresh" : "build",
            name,
            TimeRange.asArgument(hole.start()),
            TimeRange.asArgument(hole.end()));
  }

  public String commandToFill(OffsetRange hole) {
    return "build %s --start %d --end %d".formatted(name, hole.start().sum(), hole.end().sum());
  }

  /** Why auto-merge, and perhaps retention, must leave a segment alone. */
  public Optional<Hold.Reason> holdOn(Segment segment) {
    return history.holds().stream()
        .filter(hold -> hold.covers(segment, readySegments()))
        .map(Hold::reason)
        .max(Comparator.naturalOrder());
  }

  /** Holds a range for a job. It may cover ready segments wholly, and will then replace them. */
  public Cube reserve(Segment building) {
    if (segments.contains(building)) {
      return this;
    }
    checkNoJobOn(building.extent(), "work on " + building.extent() + " of");
    for (Segment other : segments) {
      if (other.extent().overlaps(building.extent())
          && !building.extent().contains(other.extent())) {
        throw new ConflictException(
            "Cannot build %s of cube '%s': it covers only part of the segment %s. Cover all of that segment to replace it, as refresh does, or none."
                .formatted(building.extent(), name, other.extent()));
      }
    }
    return new Cube(
        name, enabled, Stream.concat(segments.stream(), Stream.of(building)).toList(), history);
  }

  /**
   * The same, unless the extent no longer covers just the segments that it does in {@code seen}, or
   * no longer continues a stream.
   */
  public Cube reserve(Segment building, Cube seen) {
    Cube reserved = reserve(building);
    boolean wouldLeaveHole =
        new StreamSegments(seen).endAtStartOf(building)
            && !new StreamSegments(this).endAtStartOf(building);
    if (wouldLeaveHole || !coveredBy(building.extent()).equals(seen.coveredBy(building.extent()))) {
      throw new ConflictException(
          "The segments of cube '%s' in %s have just changed. Look at them, and try again."
              .formatted(name, building.extent()));
    }
    return reserved;
  }

  /** {@code action} completes "Cannot ... cube 'name'". */
  void checkNoJobOn(Extent extent, String action) {
    Optional<Segment> busy = jobOn(extent);
    if (busy.isPresent()) {
      throw new ConflictException(
          "Cannot %s cube '%s': job %s holds %s. Wait for that job, or resume or cancel it."
              .formatted(action, name, busy.get().jobId(), busy.get().extent()));
    }
  }

  /** Frees the range of a segment that is being built. A ready one stays. */
  public Cube release(String segmentId) {
    return new Cube(
        name,
        enabled,
        segments.stream()
            .filter(segment -> segment.isReady() || !segment.id().equals(segmentId))
            .toList(),
        history);
  }

  /** The same for a merge that the server began, which it must then not begin again. */
  public Cube releaseAutoMerge(String segmentId) {
    return segment(segmentId)
        .filter(merging -> !merging.isReady())
        .map(merging -> Segment.refs(coveredBy(merging.extent())))
        .map(inputs -> release(segmentId).with(new Hold(Hold.Reason.MERGE_CANCELLED, inputs)))
        .orElse(this);
  }

  /**
   * Refuses a rebuild that would lose most rows, as when old source partitions have expired. An
   * optimize is meant to change only the definition, so it may lose no fact at all.
   */
  public void checkReplacement(Operation.Kind kind, Extent extent, long sourceRows, long factRows) {
    long rowsBefore = totalIn(extent, Segment.Contents::sourceRows);
    // The undated segment may shrink freely, since rows leave it when they get a date.
    if (2 * sourceRows < rowsBefore && extent != Untimed.UNDATED) {
      throw loss(extent, rowsBefore, sourceRows);
    }
    long factsBefore = totalIn(extent, Segment.Contents::factRows);
    if (kind == Operation.Kind.OPTIMIZE && factRows < factsBefore) {
      throw loss(extent, factsBefore, factRows);
    }
  }

  private long totalIn(Extent extent, ToLongFunction<Segment.Contents> figure) {
    return coveredBy(extent).stream()
        .mapToLong(segment -> figure.applyAsLong(requireNonNull(segment.contents())))
        .sum();
  }

  private InvalidInputException loss(Extent extent, long before, long after) {
    return new InvalidInputException(
        ("Rebuilding %s of cube '%s' would replace %d source rows with only %d. Restore the source and resume the job,"
                + " or cancel it and start it again with `--force`.")
            .formatted(extent, name, before, after));
  }

  /** Makes a building segment ready, and retires those that it covers. */
  public Cube publish(
      String segmentId, Segment.Contents contents, Operation.Kind kind, String user) {
    Segment building =
        segment(segmentId)
            .orElseThrow(
                () ->
                    new ConflictException(
                        "Cannot publish to cube '%s': the build no longer holds its range. Build again."
                            .formatted(name)));
    if (building.isReady()) {
      return this;
    }
    Segment ready =
        new Segment(segmentId, building.extent(), building.jobId(), building.createdAt(), contents);
    List<Segment> replaced = coveredBy(ready.extent());
    Cube published =
        release(segmentId)
            .commit(kind, new Actor(user, contents.builtAt()), List.of(ready), replaced);
    // A segment that rollback restored is spared by retention, and so is its rebuild.
    return replaced.stream().anyMatch(this::isSparedByRetention)
        ? published.with(new Hold(Hold.Reason.RETENTION_UNDONE, List.of(ready.ref())))
        : published;
  }

  private boolean isSparedByRetention(Segment segment) {
    return holdOn(segment).equals(Optional.of(Hold.Reason.RETENTION_UNDONE));
  }

  /** Retires the segments that end {@code range} or more before the last one does; 0 keeps all. */
  public Cube retain(long range, long now) {
    if (range == 0) {
      return this;
    }
    List<Segment> dated = datedSegments();
    List<Segment> old =
        Stream.concat(
                dated.stream()
                    .filter(segment -> Segment.span(dated).end() - segment.range().end() >= range),
                new StreamSegments(this).olderThan(range).stream())
            .filter(segment -> jobOn(segment.extent()).isEmpty() && !isSparedByRetention(segment))
            .toList();
    return old.isEmpty()
        ? this
        : commit(Operation.Kind.RETENTION, new Actor(Actor.SYSTEM, now), List.of(), old);
  }

  public Cube withEnabled(boolean answering) {
    return new Cube(name, answering, segments, history);
  }

  /** Lets cleanup claim what was retired up to this time. No rollback can have it after that. */
  public Cube expireUpTo(long time) {
    return new Cube(name, enabled, segments, history.expiredUpTo(time));
  }

  /** Forgets expired segments whose data has been deleted. */
  public Cube forget(Set<String> deleted) {
    return new Cube(name, enabled, segments, history.without(deleted, readySegments()));
  }

  Cube with(Hold hold) {
    return new Cube(name, enabled, segments, history.with(hold));
  }

  Cube commit(Operation.Kind kind, Actor actor, List<Segment> added, List<Segment> leaving) {
    return commit(kind, actor, added, leaving, List.of(), null);
  }

  Cube commit(
      Operation.Kind kind,
      Actor actor,
      List<Segment> added,
      List<Segment> leaving,
      List<Long> undoes,
      @Nullable String project) {
    List<Segment> live = new ArrayList<>(segments);
    live.removeAll(Set.copyOf(leaving));
    live.addAll(added);
    Operation operation =
        new Operation(
            history.nextId(),
            kind,
            actor.user(),
            actor.at(),
            Segment.refs(added),
            Segment.refs(leaving),
            undoes,
            project);
    return new Cube(name, enabled, live, withStreamStart(kind, added).after(operation, leaving));
  }

  /** Noted before the first segment can leave, since its offsets are then a hole. */
  private History withStreamStart(Operation.Kind kind, List<Segment> added) {
    Optional<Segment> first = new StreamSegments(this).ready().stream().findFirst();
    if (first.isEmpty() && kind == Operation.Kind.BUILD) {
      first = added.stream().filter(Segment::isStreamed).findFirst();
    } else if (history.streamStart() != null) {
      return history;
    }
    return first.map(one -> history.startingAt(one.offsets().start())).orElse(history);
  }
}
