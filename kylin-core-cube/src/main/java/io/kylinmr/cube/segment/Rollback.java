package io.kylinmr.cube.segment;

import com.google.common.collect.Lists;
import io.kylinmr.metadata.error.ConflictException;
import io.kylinmr.metadata.error.NotFoundException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Undoes one operation by a new one, and keeps whatever was done to other ranges since. A later
 * merge that took in the operation's segments is undone with it, as that loses no rows. So is the
 * retention that the operation set off, if its segments can come back.
 */
public final class Rollback {
  private final Cube cube;
  private final List<Operation> operations;
  private final Operation target;
  private final Map<Segment.Ref, Segment> live = new LinkedHashMap<>();
  private final Map<Segment.Ref, Segment> restorable = new HashMap<>();
  private final List<Long> undone = new ArrayList<>();

  private Rollback(Cube cube, List<Operation> operations, Operation target) {
    this.cube = cube;
    this.operations = operations;
    this.target = target;
    cube.readySegments().forEach(segment -> live.put(segment.ref(), segment));
    cube.history().restorable().forEach(segment -> restorable.put(segment.ref(), segment));
  }

  /** Without an id, undoes the latest change of segments that is not undone yet. */
  public static Cube of(Cube cube, String project, @Nullable Long id, Actor actor) {
    List<Operation> operations = cube.history().seenFrom(project);
    Map<Long, Long> undoneBy = cube.history().undoneBy();
    Operation target =
        Lists.reverse(operations).stream()
            .filter(
                past ->
                    id != null
                        ? past.id() == id
                        : past.changedSegments()
                            && past.kind() != Operation.Kind.ROLLBACK
                            && !undoneBy.containsKey(past.id()))
            .findFirst()
            .orElseThrow(
                () ->
                    id == null
                        ? new ConflictException(
                            "Cube '%s' has nothing to roll back.".formatted(cube.name()))
                        : new NotFoundException(
                            "Cube '%s' has no operation %d. The history command lists them."
                                .formatted(cube.name(), id)));
    Rollback rollback = new Rollback(cube, operations, target);
    if (undoneBy.containsKey(target.id())) {
      throw rollback.refusal(
          "operation %d has undone it already.".formatted(undoneBy.get(target.id())));
    }
    if (!target.changedSegments()) {
      throw rollback.refusal("it changed no segments.");
    }
    cube.history().retentionAfter(target.id()).filter(rollback::canUndo).ifPresent(rollback::undo);
    rollback.undo(target);
    return rollback.commit(actor);
  }

  /** A later retention would have taken the same segments, so then they stay retired. */
  private boolean canUndo(Operation retention) {
    Set<Long> undoneEarlier = cube.history().undoneBy().keySet();
    return retention.equals(
            latest(
                past ->
                    past.kind() == Operation.Kind.RETENTION && !undoneEarlier.contains(past.id())))
        && retention.retired().stream()
            .allMatch(
                old ->
                    restorable.containsKey(old)
                        && cube.readySegments().stream()
                            .noneMatch(ready -> ready.extent().overlaps(old.extent())));
  }

  private void undo(Operation operation) {
    for (Segment.Ref added : operation.added()) {
      if (!live.containsKey(added)) {
        Operation taker = latest(later -> later.retired().contains(added));
        if (taker.kind() != Operation.Kind.MERGE) {
          throw refusal(
              "%s has retired its segment %s since. Roll that back first."
                  .formatted(taker, added.extent()));
        }
        undo(taker);
      }
    }
    operation.added().forEach(live::remove);
    operation.retired().forEach(this::restore);
    undone.add(operation.id());
  }

  private void restore(Segment.Ref wanted) {

    for (Segment.Ref other : live.keySet()) {
      if (other.extent().overlaps(wanted.extent())) {
        throw refusal(
            "%s has filled %s since. Roll that back first."
                .formatted(latest(later -> later.added().contains(other)), other.extent()));
      }
    }
    Segment segment = restorable.get(wanted);
    if (segment == null) {
      throw refusal(
          "its segment %s is no longer stored, as history has expired. Build that range again."
              .formatted(wanted.extent()));
    }
    live.put(wanted, segment);
  }

  private Operation latest(Predicate<Operation> test) {
    return Lists.reverse(operations).stream()
        .filter(test)
        .findFirst()
        .orElseThrow(
            () ->
                refusal(
                    "its offsets have been merged or built since, and a stream's builds and merges can be undone only for %d operations."
                        .formatted(History.STREAM_OPERATIONS_KEPT)));
  }

  private Cube commit(Actor actor) {
    Set<Segment> before = Set.copyOf(cube.readySegments());
    List<Segment> added = live.values().stream().filter(kept -> !before.contains(kept)).toList();
    List<Segment> leaving =
        cube.readySegments().stream().filter(ready -> !live.containsKey(ready.ref())).toList();
    Stream.concat(added.stream(), leaving.stream())
        .forEach(segment -> cube.checkNoJobOn(segment.extent(), "roll back " + target + " of"));
    Cube next = cube.commit(Operation.Kind.ROLLBACK, actor, added, leaving, undone, null);
    StreamSegments streamed = new StreamSegments(cube);
    if (!streamed.end().equals(new StreamSegments(next).end())) {
      // That job would publish its segment behind a hole.
      streamed
          .growing()
          .ifPresent(one -> cube.checkNoJobOn(one.extent(), "roll back " + target + " of"));
    }
    return switch (target.kind()) {
      case MERGE -> next.with(new Hold(Hold.Reason.MERGE_UNDONE, target.retired()));
      case RETENTION -> next.with(new Hold(Hold.Reason.RETENTION_UNDONE, target.retired()));
      default -> next;
    };
  }

  private ConflictException refusal(String why) {
    return new ConflictException(
        "Cannot roll back %s of cube '%s': %s".formatted(target, cube.name(), why));
  }
}
