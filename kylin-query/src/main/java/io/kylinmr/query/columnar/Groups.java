package io.kylinmr.query.columnar;

import io.kylinmr.cube.cell.KeyRanks;
import io.kylinmr.query.columnar.Vector.Coded;
import java.util.Arrays;
import java.util.List;
import java.util.function.IntPredicate;

/** The distinct keys of some rows, numbered in ascending order with NULLs first. */
public final class Groups {
  final int[] ofRow;
  final int count;

  Groups(int[] ofRow, int count) {
    this.ofRow = ofRow;
    this.count = count;
  }

  /** Of the kernel's own keys. */
  public static Groups of(long[][] keys, Runnable check) {
    int[] ranks = new int[keys[0].length];
    return new Groups(ranks, KeyRanks.rank(keys, ranks, check));
  }

  static Groups of(List<Coded> columns, int rows, Run run) {
    if (columns.isEmpty()) {
      return new Groups(new int[rows], Math.min(1, rows));
    }
    return run.working(
        (long) rows * (Keys.WORKING_BYTES + Long.BYTES * columns.size()),
        () -> {
          if (columns.size() == 1 && areKeys(columns.get(0).codes)) {
            return of(new long[][] {columns.get(0).codes}, run.budget()::countRow);
          }
          Keys keys = new Keys(rows);
          for (Coded column : columns) {
            run.check();
            keys.add(column, Keys.Order.ascending(0));
          }
          return of(keys.words(), run.budget()::countRow);
        });
  }

  /** Whether the kernel takes them as they are: none is negative, and so none is NULL. */
  private static boolean areKeys(long[] codes) {
    long bits = 0;
    for (long code : codes) {
      bits |= code;
    }
    return bits >= 0;
  }

  /** One row of each group. */
  public int[] members() {
    int[] members = new int[count];
    for (int row = 0; row < ofRow.length; row++) {
      members[ofRow[row]] = row;
    }
    return members;
  }

  /** Gives each row its group's value. */
  public Vector spread(Vector byGroup) {
    return byGroup.select(ofRow);
  }

  /** The rows of the groups that pass a test, which is put once to a member of each. */
  public int[] rowsWhere(IntPredicate test) {
    int[] passes = members();
    Arrays.setAll(passes, group -> test.test(passes[group]) ? 1 : 0);
    int[] kept = new int[ofRow.length];
    int next = 0;
    for (int row = 0; row < ofRow.length; row++) {
      kept[next] = row;
      next += passes[ofRow[row]];
    }
    return Arrays.copyOf(kept, next);
  }

  /** Whether each row is a group of its own, and they are in order. */
  boolean changeNothing() {
    for (int row = 0; row < ofRow.length; row++) {
      if (ofRow[row] != row) {
        return false;
      }
    }
    return true;
  }
}
