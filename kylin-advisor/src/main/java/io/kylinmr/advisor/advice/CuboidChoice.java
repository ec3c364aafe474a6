package io.kylinmr.advisor.advice;

import com.google.common.collect.Maps;
import com.google.common.collect.Sets;
import io.kylinmr.advisor.estimate.RowKeys;
import io.kylinmr.advisor.estimate.Sizes;
import io.kylinmr.advisor.estimate.UnitCosts;
import io.kylinmr.advisor.sample.Dependencies;
import io.kylinmr.cube.definition.CubeDefinition;
import io.kylinmr.metadata.model.ColumnRef;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.function.LongUnaryOperator;
import java.util.stream.Collectors;

/** Chooses cuboids for a demand. It looks only near the queries, never at the whole lattice. */
final class CuboidChoice {
  /** Picking stops once queries read this little more than they must. */
  private static final double GOOD_ENOUGH = 1.05;

  /**
   * A query is slow if its cuboid has more than a block, and this many times the cells it needs.
   */
  private static final double SLOW = 3;

  private static final int UNIONS = 1500;

  private final Sizes sizes;
  private final CubeDefinition cube;
  private final Demand demand;

  /** For each column's bit, those of the columns that it determines. */
  private final Map<Long, Long> determined = new HashMap<>();

  CuboidChoice(Sizes sizes, Demand demand, Dependencies dependencies) {
    this.sizes = sizes;
    this.demand = demand;
    cube = sizes.draft().definition();
    List<ColumnRef> columns = RowKeys.columnsOf(cube);
    for (ColumnRef column : columns) {
      determined.put(
          cube.bitOf(column),
          RowKeys.idOf(
              cube,
              columns.stream().filter(other -> dependencies.determines(column, other)).toList()));
    }
  }

  /** Of the design's own: those that the seen queries read, and enough for queries like them. */
  Set<Set<ColumnRef>> inUse() {
    Reads reads = new Reads(sizes);
    Map<Long, Double> expected = demand.expectedOn(cube);
    Greedy greedy = new Greedy(sizes, expected);
    demand.seenOn(cube).keySet().forEach(need -> greedy.take(reads.coverOf(need)));
    greedy.pick(
        candidates(expected).stream().map(reads::coverOf).collect(Collectors.toSet()),
        Double.MAX_VALUE,
        GOOD_ENOUGH * meanCells(expected, reads::coverOf));
    return Design.setsOf(cube, greedy.chosen());
  }

  /** New ones for the seen queries that read far more than they need. */
  Set<Set<ColumnRef>> forSlowQueries() {
    Reads reads = new Reads(sizes);
    Map<Long, Double> slow =
        Maps.filterKeys(
            demand.seenOn(cube),
            need ->
                need != 0
                    && sizes.cells(reads.coverOf(need))
                        > Math.max(UnitCosts.BLOCK_CELLS, SLOW * sizes.cells(need)));
    Greedy greedy = new Greedy(sizes, slow);
    Set<Long> present = slow.keySet().stream().map(reads::coverOf).collect(Collectors.toSet());
    present.forEach(greedy::take);
    greedy.pick(candidates(slow), Double.MAX_VALUE, GOOD_ENOUGH * meanCells(slow, need -> need));
    return Design.setsOf(cube, Sets.difference(greedy.chosen(), present));
  }

  /**
   * Any that fit in these bytes, with the base. Those {@code forSeen} queries come first, whatever
   * they take.
   */
  Set<Set<ColumnRef>> within(double budget, boolean forSeen) {
    Map<Long, Double> expected = demand.expectedOn(cube);
    Greedy greedy = new Greedy(sizes, expected);
    if (forSeen) {
      demand.seenOn(cube).keySet().stream().filter(need -> need != 0).forEach(greedy::take);
    }
    greedy.pick(candidates(expected), budget, GOOD_ENOUGH * meanCells(expected, need -> need));
    return Design.setsOf(cube, greedy.chosen());
  }

  /**
   * What each query needs, and what two need together, with the columns that add no cells to it.
   */
  private Set<Long> candidates(Map<Long, Double> shares) {
    List<Long> needs = List.copyOf(shares.keySet());
    Set<Long> candidates = new HashSet<>();
    needs.forEach(need -> candidates.add(closure(need)));
    Random random = new Random(1);
    for (int union = 0; union < UNIONS && !needs.isEmpty(); union++) {
      long one = needs.get(random.nextInt(needs.size()));
      long other = needs.get(random.nextInt(needs.size()));
      candidates.add(closure(one | other));
    }
    long smallest = 0;
    for (long column :
        determined.keySet().stream()
            .sorted(Comparator.<Long>comparingDouble(sizes::cells).thenComparing(bit -> bit))
            .toList()) {
      smallest |= column;
      candidates.add(smallest);
    }
    return candidates;
  }

  private long closure(long cuboid) {
    long closed = cuboid;
    for (long left = cuboid; left != 0; left &= left - 1) {
      closed |= determined.getOrDefault(Long.lowestOneBit(left), 0L);
    }
    return closed;
  }

  private double meanCells(Map<Long, Double> shares, LongUnaryOperator cuboidFor) {
    return shares.entrySet().stream()
        .mapToDouble(need -> need.getValue() * sizes.cells(cuboidFor.applyAsLong(need.getKey())))
        .sum();
  }
}
