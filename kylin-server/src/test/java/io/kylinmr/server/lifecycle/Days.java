package io.kylinmr.server.lifecycle;

import io.kylinmr.metadata.model.Extent;
import io.kylinmr.metadata.model.TimeRange;
import java.time.LocalDate;
import java.util.Random;
import java.util.stream.IntStream;

/** Days since 1970, from one up to another. */
record Days(int from, int to) {
  static final Days ALL = new Days(-3, 9);

  /** Stands for no date at all, and so comes after every range. */
  static final Days UNDATED = new Days(1000, 1001);

  static final Days EVERYTHING = new Days(ALL.from, UNDATED.to);
  static final long MILLIS = 86_400_000;

  static Days random(Random random, int longest) {
    int from = random.nextInt(ALL.from, ALL.to);
    return new Days(from, Math.min(ALL.to, from + 1 + random.nextInt(longest)));
  }

  static Days of(Extent extent) {
    return extent instanceof TimeRange range
        ? new Days((int) (range.start() / MILLIS), (int) (range.end() / MILLIS))
        : UNDATED;
  }

  static String date(int day) {
    return UNDATED.has(day) ? null : LocalDate.ofEpochDay(day).toString();
  }

  IntStream each() {
    return IntStream.range(from, to);
  }

  int length() {
    return to - from;
  }

  boolean has(int day) {
    return from <= day && day < to;
  }

  boolean contains(Days other) {
    return from <= other.from && other.to <= to;
  }

  boolean overlaps(Days other) {
    return from < other.to && other.from < to;
  }

  @Override
  public String toString() {
    return equals(UNDATED) ? "undated" : "[" + from + ", " + to + ")";
  }
}
