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
final class Greedy {
  static final int MOST_CUBOIDS = Lattice.MOST_SIZED;

  /** The most that a cuboid's place is charged at, as a share of the base cuboid's bytes. */
  private static final double DEAREST_PLACE = 0.2;

  private record Offer(long cuboid, double benefitPerByte) {}

  private final Sizes sizes;
  private final long[] needs;
  private final double[] shares;
  private final double[] cellsRead;
  private final Set<Long> chosen = new LinkedHashSet<>();
  private double bytes;

  /**
   * It starts with the base cuboid. {@code demand} has the share of queries for each set of
   * columns.
   */
  Greedy(Sizes sizes, Map<Long, Double> demand) {
    this.sizes = sizes;
    needs = Longs.toArray(demand.keySet());
    shares = Doubles.toArray(demand.values());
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
    // Places are scarce too. Were they free, tiny cuboids would take them all, and leave the rarer
    // queries to the base.
    double place =
        Math.min(budget / MOST_CUBOIDS, DEAREST_PLACE * sizes.bytes(sizes.draft().rules().base()));
    PriorityQueue<Offer> offers =
        new PriorityQueue<>(
            Comparator.comparingDouble(Offer::benefitPerByte)
                .reversed()
                .thenComparingLong(Offer::cuboid));
    candidates.stream()
        .filter(cuboid -> cuboid != 0)
        .map(cuboid -> offer(cuboid, place))
        .forEach(offers::add);
    while (!offers.isEmpty() && chosen.size() < MOST_CUBOIDS && meanCells() > enoughCells) {
      // A benefit only falls, so one that is still the best after a second look is the best of all.
      Offer best = offer(offers.remove().cuboid(), place);
      if (best.benefitPerByte() <= 0 || bytes + sizes.bytes(best.cuboid()) > budget) {
        continue;
      }
      Offer next = offers.peek();
      if (next == null || best.benefitPerByte() >= next.benefitPerByte()) {
        take(best.cuboid());
      } else {
        offers.add(best);
      }
    }
  }

  Set<Long> chosen() {
    return chosen;
  }

  private Offer offer(long cuboid, double placeBytes) {
    double cells = sizes.cells(cuboid);
    double benefit = 0;
    for (int need = 0; need < needs.length; need++) {
      if ((needs[need] & ~cuboid) == 0) {
        benefit += shares[need] * Math.max(0, cellsRead[need] - cells);
      }
    }
    return new Offer(cuboid, benefit / (sizes.bytes(cuboid) + placeBytes));
  }

  private double meanCells() {
    double mean = 0;
    for (int need = 0; need < needs.length; need++) {
      mean += shares[need] * cellsRead[need];
    }
    return mean;
  }
}
