package io.kylinmr.advisor.advice;

import com.google.common.collect.Maps;
import com.google.common.collect.Sets;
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

/**
 * Recommends cuboids for a workload. It looks only near the queries, never at the whole lattice.
 */
final class CuboidRecommender {
  /** Picking stops once queries read this little more than they must. */
  private static final double GOOD_ENOUGH = 1.05;

  /**
   * A query is slow if its cuboid has more than a block, and this many times the cells it needs.
   */
  private static final double SLOW = 3;

  private static final int UNIONS = 1500;

  private final Sizes sizes;
  private final CubeDefinition cube;
  private final QueryWorkload workload;

  /** For each column's bit, those of the columns that it determines. */
  private final Map<Long, Long> determined = new HashMap<>();

  CuboidRecommender(Sizes sizes, QueryWorkload workload, Dependencies dependencies) {
    this.sizes = sizes;
    this.workload = workload;
    cube = sizes.draft().definition();
    List<ColumnRef> columns = cube.rowKeyColumns();
    for (ColumnRef column : columns) {
      determined.put(
          cube.bitOf(column),
          cube.cuboidOf(
              columns.stream().filter(other -> dependencies.determines(column, other)).toList()));
    }
  }

  /** The design's cuboids that the logged queries read, and enough others for similar queries. */
  Set<Set<ColumnRef>> inUse() {
    ScanCosts reads = new ScanCosts(sizes);
    Map<Long, Double> expected = workload.expectedOn(cube);
    GreedySelector selector = new GreedySelector(sizes, expected);
    workload.seenOn(cube).keySet().forEach(need -> selector.take(reads.coverOf(need)));
    selector.pick(
        candidates(expected).stream().map(reads::coverOf).collect(Collectors.toSet()),
        Double.MAX_VALUE,
        GOOD_ENOUGH * meanCells(expected, reads::coverOf));
    return Design.setsOf(cube, selector.chosen());
  }

  /** New cuboids for the logged queries that read far more than they need. */
  Set<Set<ColumnRef>> forSlowQueries() {
    ScanCosts reads = new ScanCosts(sizes);
    Map<Long, Double> slow =
        Maps.filterKeys(
            workload.seenOn(cube),
            need ->
                need != 0
                    && sizes.cells(reads.coverOf(need))
                        > Math.max(UnitCosts.BLOCK_CELLS, SLOW * sizes.cells(need)));
    GreedySelector selector = new GreedySelector(sizes, slow);
    Set<Long> present = slow.keySet().stream().map(reads::coverOf).collect(Collectors.toSet());
    present.forEach(selector::take);
    selector.pick(candidates(slow), Double.MAX_VALUE, GOOD_ENOUGH * meanCells(slow, need -> need));
    return Design.setsOf(cube, Sets.difference(selector.chosen(), present));
  }

  /**
   * The best cuboids that fit in the budget beside the base. With {@code forSeen}, those of the
   * logged queries are taken first, whatever their size.
   */
  Set<Set<ColumnRef>> within(double budget, boolean forSeen) {
    Map<Long, Double> expected = workload.expectedOn(cube);
    GreedySelector selector = new GreedySelector(sizes, expected);
    if (forSeen) {
      workload.seenOn(cube).keySet().stream().filter(need -> need != 0).forEach(selector::take);
    }
    selector.pick(candidates(expected), budget, GOOD_ENOUGH * meanCells(expected, need -> need));
    return Design.setsOf(cube, selector.chosen());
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
