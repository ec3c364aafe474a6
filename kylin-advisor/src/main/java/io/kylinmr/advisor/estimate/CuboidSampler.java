package io.kylinmr.advisor.estimate;

import io.kylinmr.cube.cuboid.AggregationGroup;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;

/** Counts the cuboids of an aggregation group, and draws from them with equal chances. */
final class CuboidSampler {
  private final long mandatory;

  /** For each plain column, joint and hierarchy, what a cuboid may have of it. */
  private final List<long[]> choices = new ArrayList<>();

  private final int room;

  /** The ways to make the choices from the first index on, with at most the second's columns. */
  private final double[][] ways;

  CuboidSampler(AggregationGroup group) {
    mandatory = group.mandatory();
    for (long left = group.plainColumns(); left != 0; left &= left - 1) {
      choices.add(new long[] {0, Long.lowestOneBit(left)});
    }
    group.joints().forEach(joint -> choices.add(new long[] {0, joint}));
    for (List<Long> levels : group.hierarchies()) {
      long[] leading = new long[levels.size() + 1];
      for (int level = 0; level < levels.size(); level++) {
        leading[level + 1] = leading[level] | levels.get(level);
      }
      choices.add(leading);
    }
    int most = group.isCapped() ? group.cap() : Long.bitCount(group.includes());
    room = Math.max(0, most - Long.bitCount(mandatory));
    ways = new double[choices.size() + 1][room + 1];
    Arrays.fill(ways[choices.size()], 1);
    for (int choice = choices.size() - 1; choice >= 0; choice--) {
      for (int left = 0; left <= room; left++) {
        for (long columns : choices.get(choice)) {
          ways[choice][left] += waysAfter(choice, left, columns);
        }
      }
    }
  }

  /** Includes the cuboid of only the mandatory columns, which the group may not admit. */
  double count() {
    return ways[0][room];
  }

  long draw(Random random) {
    long cuboid = 0;
    for (int choice = 0; choice < choices.size(); choice++) {
      int left = room - Long.bitCount(cuboid);
      double point = random.nextDouble() * ways[choice][left];
      for (long columns : choices.get(choice)) {
        point -= waysAfter(choice, left, columns);
        if (point < 0) {
          cuboid |= columns;
          break;
        }
      }
    }
    return cuboid | mandatory;
  }

  private double waysAfter(int choice, int left, long columns) {
    return Long.bitCount(columns) > left ? 0 : ways[choice + 1][left - Long.bitCount(columns)];
  }
}
