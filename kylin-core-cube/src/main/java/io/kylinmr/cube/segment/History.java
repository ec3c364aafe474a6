package io.kylinmr.cube.segment;

import com.google.common.collect.Lists;
import io.kylinmr.metadata.model.Extent;
import io.kylinmr.metadata.model.OffsetRange;
import io.kylinmr.metadata.model.TimeRange;
import io.kylinmr.metadata.model.TopicOffsets;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What has been done to a cube, and the segments that are kept so that it can be undone.
 *
 * @param operations the oldest first
 * @param deletedEarlier the {@link #deletedTime} of the operations that are no longer kept
 * @param removedEarlier likewise their {@link #removedOffsets}
 * @param streamStart where the build began that last gave a stream's cube its first segment
 */
public record History(
    List<Operation> operations,
    List<Retired> retired,
    List<Hold> holds,
    List<TimeRange> deletedEarlier,
    RemovedOffsets removedEarlier,
    @Nullable TopicOffsets streamStart) {
  public static final History NONE =
      new History(List.of(), List.of(), List.of(), List.of(), RemovedOffsets.NONE, null);

  /** Enough for years of nightly builds, while the document stays quick to read. */
  static final int OPERATIONS_KEPT = 2000;

  /** A live stream's builds and merges come by the thousand in a week, so only so many count. */
  static final int STREAM_OPERATIONS_KEPT = 500;

  /**
   * A segment that no longer answers.
   *
   * @param expired whether cleanup has claimed it, so that it may be half gone
   */
  public record Retired(Segment segment, long retiredAt, boolean expired) {}

  public History {
    operations = List.copyOf(operations);
    retired = List.copyOf(retired);
    holds = List.copyOf(holds);
    deletedEarlier = List.copyOf(deletedEarlier);
  }

  /**
   * The operations since the cube was cloned, or since another project last dropped a cube of this
   * name. Those before were done to another cube.
   */
  public List<Operation> seenFrom(String project) {
    for (int at = operations.size() - 1; at >= 0; at--) {
      Operation past = operations.get(at);
      if (past.kind() == Operation.Kind.CLONE) {
        return operations.subList(at, operations.size());
      }
      if (past.project() != null && !past.project().equalsIgnoreCase(project)) {
        return operations.subList(at + 1, operations.size());
      }
    }
    return operations;
  }

  /** The retention that an operation set off, unless that has been undone. */
  public Optional<Operation> retentionAfter(long id) {
    return operations.stream()
        .filter(next -> next.id() == id + 1 && next.kind() == Operation.Kind.RETENTION)
        .filter(retention -> !undoneBy().containsKey(retention.id()))
        .findFirst();
  }

  /** For each operation that stands undone, the rollback that undid it. */
  public Map<Long, Long> undoneBy() {
    Map<Long, Long> undone = new HashMap<>();
    for (Operation operation : Lists.reverse(operations)) {
      if (!undone.containsKey(operation.id())) {
        operation.undoes().forEach(earlier -> undone.put(earlier, operation.id()));
      }
    }
    return undone;
  }

  /** The time that was deleted or passed its retention. It is no hole, even if not built again. */
  public List<TimeRange> deletedTime() {
    return deletedBy(operations);
  }

  private List<TimeRange> deletedBy(List<Operation> oldest) {
    Set<Long> undone = undoneBy().keySet();
    List<TimeRange> deleted = new ArrayList<>(deletedEarlier);
    for (Operation operation : oldest) {
      if (!undone.contains(operation.id())) {
        switch (operation.kind()) {
          case DELETE, RETENTION ->
              operation.retired().forEach(old -> old.extent().time().ifPresent(deleted::add));
          case PURGE, DROP -> deleted.clear();
          default -> {}
        }
      }
    }
    return TimeRange.joined(deleted);
  }

  /** The same for a stream. */
  public RemovedOffsets removedOffsets() {
    return removedBy(operations);
  }

  private RemovedOffsets removedBy(List<Operation> oldest) {
    Set<Long> undone = undoneBy().keySet();
    RemovedOffsets removed = removedEarlier;
    for (Operation operation : oldest) {
      if (operation.kind() == Operation.Kind.BUILD) {
        removed = removed.without(operation.added());
      }
      if (!undone.contains(operation.id())) {
        removed = removed.after(operation);
      }
    }
    return removed;
  }

  /** Only what the cube's answers and upkeep still depend on, with nothing to roll back. */
  public History withoutPast() {
    return new History(List.of(), List.of(), holds, deletedTime(), removedOffsets(), streamStart);
  }

  /** The retired segments that a rollback can still bring back. */
  public List<Segment> restorable() {
    return retired.stream().filter(old -> !old.expired()).map(Retired::segment).toList();
  }

  long nextId() {
    return operations.isEmpty() ? 1 : operations.get(operations.size() - 1).id() + 1;
  }

  /** {@code leaving} are the segments that the operation retired. */
  History after(Operation operation, List<Segment> leaving) {
    List<Retired> kept = new ArrayList<>(retired);
    kept.removeIf(old -> operation.added().contains(old.segment().ref()));
    leaving.forEach(segment -> kept.add(new Retired(segment, operation.at(), false)));
    List<Operation> all = new ArrayList<>(operations);
    all.add(operation);
    long oldestKept = kept.stream().mapToLong(Retired::retiredAt).min().orElse(Long.MAX_VALUE);
    List<Operation> forgotten =
        all.stream()
            .takeWhile(
                past -> past.id() <= operation.id() - OPERATIONS_KEPT && past.at() < oldestKept)
            .toList();
    return new History(
            all.subList(forgotten.size(), all.size()),
            kept,
            holds,
            deletedBy(forgotten),
            removedBy(forgotten),
            streamStart)
        .withoutStreamingUpTo(operation.id() - STREAM_OPERATIONS_KEPT);
  }

  /** Forgets a stream's builds and merges, and lets cleanup have the inputs, which loses no row. */
  private History withoutStreamingUpTo(long id) {
    List<Extent> deleted = new ArrayList<>(removedEarlier.deleted());
    Set<Long> undone = undoneBy().keySet();
    Set<String> merged = new HashSet<>();
    List<Operation> kept = new ArrayList<>();
    for (Operation past : operations) {
      if (past.kind() == Operation.Kind.DELETE) {
        past.retired().forEach(old -> deleted.add(old.extent()));
      }
      if (past.id() > id || !isStreaming(past, deleted)) {
        kept.add(past);
      } else if (!undone.contains(past.id())) {
        past.retired().forEach(input -> merged.add(input.id()));
      }
    }
    return new History(
        kept,
        expiring(old -> merged.contains(old.segment().id())),
        holds,
        deletedEarlier,
        removedEarlier,
        streamStart);
  }

  /** Not of a build of deleted offsets, which {@link #removedOffsets} still depends on. */
  private static boolean isStreaming(Operation past, List<Extent> deleted) {
    return !past.added().isEmpty()
        && past.added().get(0).extent() instanceof OffsetRange offsets
        && (past.kind() == Operation.Kind.MERGE
            || (past.kind() == Operation.Kind.BUILD
                && deleted.stream().noneMatch(offsets::overlaps)));
  }

  private List<Retired> expiring(Predicate<Retired> due) {
    return retired.stream()
        .map(old -> due.test(old) ? new Retired(old.segment(), old.retiredAt(), true) : old)
        .toList();
  }

  History startingAt(TopicOffsets start) {
    return new History(operations, retired, holds, deletedEarlier, removedEarlier, start);
  }

  History with(Hold hold) {
    return new History(
        operations,
        retired,
        Stream.concat(holds.stream(), Stream.of(hold)).distinct().toList(),
        deletedEarlier,
        removedEarlier,
        streamStart);
  }

  History expiredUpTo(long time) {
    return new History(
        operations,
        expiring(old -> old.retiredAt() <= time),
        holds,
        deletedEarlier,
        removedEarlier,
        streamStart);
  }

  History without(Set<String> deleted, List<Segment> ready) {
    List<Retired> kept =
        retired.stream().filter(old -> !deleted.contains(old.segment().id())).toList();
    List<Segment> stored =
        Stream.concat(ready.stream(), kept.stream().map(Retired::segment)).toList();
    return new History(
        operations,
        kept,
        holds.stream().filter(hold -> hold.canApplyTo(stored)).toList(),
        deletedEarlier,
        removedEarlier,
        streamStart);
  }
}
