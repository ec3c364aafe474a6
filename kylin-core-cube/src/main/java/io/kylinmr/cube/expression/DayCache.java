package io.kylinmr.cube.expression;

import java.time.LocalDate;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.function.Function;

/** A function of the calendar. A table has far fewer days than rows, so it remembers the latest. */
final class DayCache<T> {
  private static final int SLOTS = 1 << 12;

  private final Function<LocalDate, T> function;
  private final long[] days = new long[SLOTS];
  private final List<T> results;

  DayCache(Function<LocalDate, T> function) {
    this.function = function;
    Arrays.fill(days, LocalDate.EPOCH.toEpochDay());
    results = new ArrayList<>(Collections.nCopies(SLOTS, function.apply(LocalDate.EPOCH)));
  }

  T of(long day) {
    int slot = (int) day & (SLOTS - 1);
    if (days[slot] != day) {
      days[slot] = day;
      results.set(slot, function.apply(LocalDate.ofEpochDay(day)));
    }
    return results.get(slot);
  }
}
