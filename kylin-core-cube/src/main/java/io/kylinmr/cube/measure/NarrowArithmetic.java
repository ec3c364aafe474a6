package io.kylinmr.cube.measure;

import static io.kylinmr.cube.measure.ExactColumn.NULL;

import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** The hot loops of {@link ExactColumn} and of queries, for values that fit a long. */
public final class NarrowArithmetic {
  private NarrowArithmetic() {}

  /** The sums, or null if one needs more than a long. */
  public static long @Nullable [] sum(
      long[] values, boolean mayHaveNulls, int[] groups, int groupCount) {
    long[] sums = new long[groupCount];
    return (mayHaveNulls ? addWithNulls(values, groups, sums) : add(values, groups, sums))
        ? sums
        : null;
  }

  private static boolean add(long[] values, int[] groups, long[] sums) {
    for (int cell = 0; cell < groups.length; cell++) {
      long before = sums[groups[cell]];
      long after = before + values[cell];
      if (doesNotFit(before, values[cell], after)) {
        return false;
      }
      sums[groups[cell]] = after;
    }
    return true;
  }

  private static boolean addWithNulls(long[] values, int[] groups, long[] sums) {
    Arrays.fill(sums, NULL);
    for (int cell = 0; cell < groups.length; cell++) {
      if (values[cell] != NULL) {
        long before = sums[groups[cell]] == NULL ? 0 : sums[groups[cell]];
        long after = before + values[cell];
        if (doesNotFit(before, values[cell], after)) {
          return false;
        }
        sums[groups[cell]] = after;
      }
    }
    return true;
  }

  private static boolean doesNotFit(long before, long value, long after) {
    return ((before ^ after) & (value ^ after)) < 0 || after == NULL;
  }

  public static long[] max(long[] values, int[] groups, int groupCount) {
    long[] largest = new long[groupCount];
    Arrays.fill(largest, NULL);
    for (int cell = 0; cell < groups.length; cell++) {
      largest[groups[cell]] = Math.max(largest[groups[cell]], values[cell]);
    }
    return largest;
  }

  public static long[] min(long[] values, int[] groups, int groupCount) {
    long[] smallest = new long[groupCount];
    Arrays.fill(smallest, NULL);
    for (int cell = 0; cell < groups.length; cell++) {
      // Less one, NULL wraps round to the highest long and so loses to every value.
      smallest[groups[cell]] = Math.min(smallest[groups[cell]] - 1, values[cell] - 1) + 1;
    }
    return smallest;
  }
}
