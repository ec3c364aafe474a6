package io.kylinmr.advisor.advice;

import com.google.common.primitives.Doubles;
import com.google.common.primitives.Longs;
import io.kylinmr.advisor.estimate.Lattice;
import io.kylinmr.advisor.estimate.Sizes;
import java.util.Arrays;
import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.PriorityQueue;
import java.util.Set;

/**
 * Picks cuboids by the cells that they spare queries for each byte that they take: the greedy
 * method of Harinarayan, Rajaraman and Ullman.
 */
final class GreedySelector {
  static final int MAX_CUBOIDS = Lattice.MAX_SIZED;

  /**
   * The highest fixed cost that is charged for each cuboid, as a share of the base cuboid's bytes.
   */
  private static final double MAX_FIXED_COST = 0.2;

  private record Candidate(long cuboid, double benefitPerByte) {}

  private final Sizes sizes;
  private final long[] needs;
  private final double[] shares;
  private final double[] cellsRead;
  private final Set<Long> chosen = new LinkedHashSet<>();
  private double bytes;

  /**
   * It starts with the base cuboid. {@code workload} has the share of queries for each set of
   * columns.
   */
  GreedySelector(Sizes sizes, Map<Long, Double> workload) {
    this.sizes = sizes;
    needs = Longs.toArray(workload.keySet());
    shares = Doubles.toArray(workload.values());
    cellsRead = new double[needs.length];
    Arrays.fill(cellsRead, Double.MAX_VALUE);
    take(sizes.draft().rules().base());
  }

  void take(long cuboid) {
    if (chosen.add(cuboid)) {
      bytes += sizes.bytes(cuboid);
      double cells = sizes.cells(cuboid);
      for (int need = 0; need < needs.length; need++) {
        if ((needs[need] & ~cuboid) == 0) {
          cellsRead[need] = Math.min(cellsRead[need], cells);
        }
      }
    }
  }

  /**
   * Goes on until the mean query reads only {@code enoughCells}, or nothing that helps fits the
   * budget.
   */
  void pick(Set<Long> candidates, double budget, double enoughCells) {
    // The number of cuboids is limited too, so each has a fixed cost. Without it, tiny cuboids
    // would use up the limit and leave the rarer queries to the base.
    double fixedCost =
        Math.min(budget / MAX_CUBOIDS, MAX_FIXED_COST * sizes.bytes(sizes.draft().rules().base()));
    PriorityQueue<Candidate> queue =
        new PriorityQueue<>(
            Comparator.comparingDouble(Candidate::benefitPerByte)
                .reversed()
                .thenComparingLong(Candidate::cuboid));
    candidates.stream()
        .filter(cuboid -> cuboid != 0)
        .map(cuboid -> score(cuboid, fixedCost))
        .forEach(queue::add);
    while (!queue.isEmpty() && chosen.size() < MAX_CUBOIDS && meanCells() > enoughCells) {
      // A benefit only falls, so one that is still the best after a second look is the best of all.
      Candidate best = score(queue.remove().cuboid(), fixedCost);
      if (best.benefitPerByte() <= 0 || bytes + sizes.bytes(best.cuboid()) > budget) {
        continue;
      }
      Candidate next = queue.peek();
      if (next == null || best.benefitPerByte() >= next.benefitPerByte()) {
        take(best.cuboid());
      } else {
        queue.add(best);
      }
    }
  }

  Set<Long> chosen() {
    return chosen;
  }

  private Candidate score(long cuboid, double fixedCost) {
    double cells = sizes.cells(cuboid);
    double benefit = 0;
    for (int need = 0; need < needs.length; need++) {
      if ((needs[need] & ~cuboid) == 0) {
        benefit += shares[need] * Math.max(0, cellsRead[need] - cells);
      }
    }
    return new Candidate(cuboid, benefit / (sizes.bytes(cuboid) + fixedCost));
  }

  private double meanCells() {
    double mean = 0;
    for (int need = 0; need < needs.length; need++) {
      mean += shares[need] * cellsRead[need];
    }
    return mean;
  }
}
