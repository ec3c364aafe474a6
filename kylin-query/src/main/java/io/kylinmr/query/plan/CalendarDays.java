package io.kylinmr.query.plan;

import io.kylinmr.query.scan.CubeLookups;
import java.util.List;
import java.util.function.LongFunction;
import java.util.function.LongPredicate;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Tries a condition on a calendar's columns day by day. Each query tries thousands of days, so the
 * days' values are kept for all queries, and a run of equal ones is tested once. For one thread.
 */
final class CalendarDays implements LongPredicate {
  private static final int PAGE_DAYS = 2048;

  /** It allows for a small value that differs from day to day. */
  private static final int BYTES_PER_DAY = 150;

  /** The columns' values for each spelling of a day. */
  record Values(List<List<@Nullable Object>> rows) {}

  /** Filled as days are tried. Values are immutable, so at worst a race reads one twice. */
  private static final class Page {
    final @Nullable Values[] days = new Values[PAGE_DAYS];
  }

  private final CubeLookups lookups;
  private final Object key;
  private final LongFunction<Values> reader;
  private final Predicate<Values> test;
  private @Nullable Page page;
  private long pageNumber;
  private @Nullable Values last;
  private boolean passed;

  /** {@code key} has all that {@code reader} depends on, other than the lookups. */
  CalendarDays(
      CubeLookups lookups, Object key, LongFunction<Values> reader, Predicate<Values> test) {
    this.lookups = lookups;
    this.key = key;
    this.reader = reader;
    this.test = test;
  }

  @Override
  @SuppressWarnings("ReferenceEquality")
  public boolean test(long day) {
    if (page == null || pageNumber != Math.floorDiv(day, PAGE_DAYS)) {
      long number = Math.floorDiv(day, PAGE_DAYS);
      page = lookups.kept(List.of(key, number), Page.class, Page::new, PAGE_DAYS * BYTES_PER_DAY);
      pageNumber = number;
    }
    int place = Math.floorMod(day, PAGE_DAYS);
    Values values = page.days[place];
    if (values == null) {
      Values read = reader.apply(day);
      values = last != null && read.equals(last) ? last : read;
      page.days[place] = values;
    }
    if (values != last) {
      passed = test.test(values);
      last = values;
    }
    return passed;
  }
}
