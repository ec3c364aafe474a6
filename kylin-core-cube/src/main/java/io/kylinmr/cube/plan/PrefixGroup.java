package io.kylinmr.cube.plan;

import java.util.List;
import java.util.TreeMap;
import java.util.stream.Collectors;

/**
 * Cuboids whose keys start with the same columns. Whoever has all the cells of the root for some
 * values of that prefix can finish those values in every one of them, as one range of its keys.
 */
public record PrefixGroup(List<Long> cuboids) {
  /** The fewest groups that hold these cuboids. */
  public static List<PrefixGroup> of(List<Long> cuboids) {
    PrefixGroup all = new PrefixGroup(cuboids);
    return all.prefix() == 0 ? all.split() : List.of(all);
  }

  /** The columns that any of the cuboids has. The cube need not store that combination. */
  public long root() {
    return cuboids.stream().reduce(0L, (left, right) -> left | right);
  }

  /** The columns that all the cuboids start with. */
  public long prefix() {
    long shared = cuboids.stream().reduce(-1L, (left, right) -> left & right);
    long firstUnshared = Long.highestOneBit(root() & ~shared);
    return firstUnshared == 0 ? shared : shared & -firstUnshared;
  }

  /** Splits by the column after the prefix. The prefix's own cuboid becomes a group by itself. */
  List<PrefixGroup> split() {
    long prefix = prefix();
    return cuboids.stream()
        .collect(
            Collectors.groupingBy(
                cuboid -> Long.highestOneBit(cuboid & ~prefix), TreeMap::new, Collectors.toList()))
        .values()
        .stream()
        .map(PrefixGroup::new)
        .toList();
  }
}
