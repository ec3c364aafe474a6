package io.kylinmr.server.lifecycle;

import com.google.common.collect.Iterables;
import com.google.common.collect.Lists;
import io.kylinmr.cube.segment.Operation.Kind;
import io.kylinmr.server.lifecycle.Version.Part;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** The model's live and retired segments, and the operations that made them so. */
final class Ledger {
  /** An operation's id is its place, from 1. */
  record Entry(int id, Kind kind, List<Part> added, List<Part> retired, List<Integer> undoes) {}

  /** A rollback that has been worked out, and not yet made. */
  record Undoing(Entry target, List<Part> live, List<Integer> undoes, List<Part> restored) {}

  private final List<Entry> entries = new ArrayList<>();
  private final Map<Part, Integer> retiredOn = new HashMap<>();
  private List<Part> live = List.of();
  private int today;

  /** In order of time. */
  List<Part> live() {
    return live;
  }

  List<Entry> entries() {
    return entries;
  }

  Set<Part> retired() {
    return retiredOn.keySet();
  }

  void pass(int days) {
    today += days;
  }

  boolean isExpired(Part part, int historyDays) {
    return retiredOn.containsKey(part) && today - retiredOn.get(part) >= historyDays;
  }

  /** Then a rollback's result depends on whether cleanup has claimed those segments yet. */
  boolean setOffExpiredRetention(int id, int historyDays) {
    return entries.stream()
        .filter(next -> next.id() == id + 1 && next.kind() == Kind.RETENTION)
        .flatMap(retention -> retention.retired().stream())
        .anyMatch(part -> isExpired(part, historyDays));
  }

  void record(Kind kind, List<Part> added, List<Part> retired) {
    record(kind, added, retired, List.of());
  }

  private void record(Kind kind, List<Part> added, List<Part> retired, List<Integer> undoes) {
    entries.add(new Entry(entries.size() + 1, kind, added, retired, undoes));
    live =
        Stream.concat(without(live, retired).stream(), added.stream())
            .sorted(Comparator.comparingInt(part -> part.days().from()))
            .toList();
    added.forEach(retiredOn::remove);
    retired.forEach(part -> retiredOn.put(part, today));
  }

  /** The days that were deleted or passed their retention, had these entries been undone too. */
  Set<Integer> deletedDays(List<Integer> undone) {
    Set<Integer> days = new HashSet<>();
    for (Entry entry : entries) {
      if (stands(entry, undone) && (entry.kind() == Kind.PURGE || entry.kind() == Kind.DROP)) {
        days.clear();
      } else if (stands(entry, undone)
          && (entry.kind() == Kind.DELETE || entry.kind() == Kind.RETENTION)) {
        entry.retired().forEach(part -> part.days().each().forEach(days::add));
      }
    }
    return days;
  }

  /** Null means the latest change of segments that stands and is no rollback. */
  Undoing plan(Integer id) {
    Optional<Entry> target =
        Lists.reverse(entries).stream()
            .filter(entry -> id == null ? entry.kind() != Kind.ROLLBACK : entry.id() == id)
            .filter(
                entry ->
                    stands(entry, List.of()) && entry.added().size() + entry.retired().size() > 0)
            .findFirst();
    Refusal.when(target.isEmpty(), "no such change of segments stands");
    Undoing undoing =
        new Undoing(target.get(), new ArrayList<>(live), new ArrayList<>(), new ArrayList<>());
    Lists.reverse(entries).stream()
        .filter(entry -> entry.kind() == Kind.RETENTION && stands(entry, List.of()))
        .findFirst()
        .filter(
            retention ->
                retention.id() == target.get().id() + 1
                    && retention.retired().stream().allMatch(this::canComeBack))
        .ifPresent(retention -> undo(retention, undoing));
    undo(target.get(), undoing);
    return undoing;
  }

  private boolean canComeBack(Part part) {
    return retiredOn.containsKey(part)
        && live.stream().noneMatch(other -> other.days().overlaps(part.days()));
  }

  private boolean stands(Entry entry, List<Integer> undone) {
    return !undone.contains(entry.id())
        && entries.stream()
            .noneMatch(later -> later.undoes().contains(entry.id()) && stands(later, undone));
  }

  private void undo(Entry entry, Undoing undoing) {
    for (Part part : entry.added()) {
      if (!undoing.live().contains(part)) {
        Entry taker =
            Iterables.find(Lists.reverse(entries), later -> later.retired().contains(part));
        Refusal.when(taker.kind() != Kind.MERGE, "later work would be lost");
        undo(taker, undoing);
      }
    }
    undoing.live().removeAll(entry.added());
    for (Part part : entry.retired()) {
      Refusal.when(
          undoing.live().stream().anyMatch(other -> other.days().overlaps(part.days())),
          "the range has been filled since");
      Refusal.when(!retiredOn.containsKey(part), "cleanup has taken it");
      undoing.live().add(part);
      undoing.restored().add(part);
    }
    undoing.undoes().add(entry.id());
  }

  /** The segments that it would add or retire. */
  Stream<Part> touchedBy(Undoing undoing) {
    return Stream.concat(
        without(undoing.live(), live).stream(), without(live, undoing.live()).stream());
  }

  void make(Undoing undoing) {
    record(
        Kind.ROLLBACK,
        without(undoing.live(), live),
        without(live, undoing.live()),
        undoing.undoes());
  }

  private static List<Part> without(List<Part> parts, List<Part> others) {
    return parts.stream().filter(part -> !others.contains(part)).toList();
  }
}
