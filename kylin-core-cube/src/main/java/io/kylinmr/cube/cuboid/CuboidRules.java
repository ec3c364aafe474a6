package io.kylinmr.cube.cuboid;

import static com.google.common.base.Preconditions.checkArgument;

import com.google.common.collect.Sets;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Comparator;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.LongConsumer;

/**
 * Derives a cube's cuboids. The ids must equal Kylin's, so the walk is Kylin's too: up from the
 * smallest cuboids of each group, a step at a time.
 *
 * @param parentForward how many missing cuboids may lie between a cuboid and its parent
 * @param listed cuboids that exist whatever the groups and the black list say
 */
public record CuboidRules(
    int columnCount,
    List<AggregationGroup> groups,
    Set<Long> blackList,
    int parentForward,
    Set<Long> listed) {
  public static final int MAX_COLUMNS = 63;
  public static final int MAX_CUBOIDS = 1_000_000;

  public CuboidRules {
    checkArgument(columnCount >= 1 && columnCount <= MAX_COLUMNS, "%s columns", columnCount);
    groups = groups.stream().distinct().toList();
    blackList = Set.copyOf(blackList);
    listed = Set.copyOf(listed);
  }

  /** The same rules, but a cuboid reaches as far up as it must, so that no parent is added. */
  public CuboidRules withoutAddedParents() {
    return new CuboidRules(columnCount, groups, blackList, MAX_COLUMNS, listed);
  }

  /** The tree of cuboids, or empty as soon as it has more than {@code limit}. */
  public Optional<CuboidTree> tree(int limit) {
    Set<Long> cuboids = new HashSet<>();
    Deque<Long> waiting = new ArrayDeque<>();
    LongConsumer add =
        cuboid -> {
          if (cuboids.add(cuboid)) {
            waiting.add(cuboid);
          }
        };
    add.accept(base());
    groups.forEach(group -> group.forEachStepUp(0, add));
    while (!waiting.isEmpty() && cuboids.size() <= limit) {
      forEachCandidate(
          waiting.remove(),
          next -> {
            if (isWithinACap(next)) {
              add.accept(next);
            }
          });
    }
    if (cuboids.size() > limit) {
      return Optional.empty();
    }
    cuboids.removeAll(blackList);
    cuboids.add(base());

    NavigableMap<Long, Long> parents = new TreeMap<>();
    Map<Long, Long> stepUp = new HashMap<>();
    cuboids.stream().sorted().forEach(waiting::add);
    while (!waiting.isEmpty() && cuboids.size() <= limit) {
      long cuboid = waiting.remove();
      if (cuboid != base()) {
        long parent = stepUp.computeIfAbsent(cuboid, this::smallestCandidate);
        for (int skipped = 0; skipped < parentForward && !cuboids.contains(parent); skipped++) {
          parent = stepUp.computeIfAbsent(parent, this::smallestCandidate);
        }
        parents.put(cuboid, parent);
        add.accept(parent);
      }
    }
    Set<Long> further = Set.copyOf(Sets.difference(listed, cuboids));
    cuboids.addAll(further);
    if (cuboids.size() > limit) {
      return Optional.empty();
    }
    attachListed(further, cuboids, parents);
    return Optional.of(new CuboidTree(columnCount, parents));
  }

  /** Puts each listed cuboid under the narrowest one that has all its columns. */
  private static void attachListed(Set<Long> further, Set<Long> all, Map<Long, Long> parents) {
    if (further.isEmpty()) {
      return;
    }
    long[] narrowestFirst =
        all.stream()
            .sorted(Comparator.comparingInt(Long::bitCount).thenComparing(id -> id))
            .mapToLong(Long::longValue)
            .toArray();
    for (long cuboid : further) {
      parents.put(
          cuboid,
          Arrays.stream(narrowestFirst)
              .filter(other -> other != cuboid && (other & cuboid) == cuboid)
              .findFirst()
              .orElseThrow());
    }
  }

  public long base() {
    return -1L >>> (Long.SIZE - columnCount);
  }

  private boolean isWithinACap(long cuboid) {
    for (AggregationGroup group : groups) {
      if (group.meetsCap(cuboid) && group.admits(cuboid)) {
        return true;
      }
    }
    return false;
  }

  private void forEachCandidate(long cuboid, LongConsumer action) {
    for (AggregationGroup group : groups) {
      if (group.includes() == cuboid) {
        // Kylin looks no further, even where a later group has a step from here.
        action.accept(base());
        return;
      }
      if (group.admits(cuboid)) {
        group.forEachStepUp(cuboid, action);
      }
    }
  }

  /** The candidate parent with the fewest columns, then the lowest id. */
  private long smallestCandidate(long cuboid) {
    long[] smallest = {base()};
    forEachCandidate(
        cuboid,
        next -> {
          int order = Integer.compare(Long.bitCount(next), Long.bitCount(smallest[0]));
          if (order < 0 || (order == 0 && next < smallest[0])) {
            smallest[0] = next;
          }
        });
    return smallest[0];
  }
}
