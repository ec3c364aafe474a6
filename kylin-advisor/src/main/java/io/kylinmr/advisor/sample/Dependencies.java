package io.kylinmr.advisor.sample;

import io.kylinmr.metadata.model.ColumnRef;
import java.util.List;
import java.util.stream.IntStream;

/** Finds functional dependencies between sampled columns, where chance cannot explain them. */
public record Dependencies(RowSample sample) {
  /** The natural logarithm of the odds at which a finding is taken for more than luck. */
  private static final double EVIDENCE = 20;

  private static final int TINY = 32;

  /** Whether rows with the same {@code one} always have the same {@code other}. */
  public boolean determines(ColumnRef one, ColumnRef other) {
    return !one.equals(other)
        && sample.seen(List.of(one)) >= sample.seen(List.of(other))
        && sample.seen(List.of(one, other)) == sample.seen(List.of(one))
        && evidence(one, other) >= EVIDENCE;
  }

  /**
   * The negative log of the chance that all rows that repeat a value of {@code one} would also
   * repeat that of {@code other}, if the columns were independent.
   */
  private double evidence(ColumnRef one, ColumnRef other) {
    SampledColumn key = sample.column(one);
    SampledColumn value = sample.column(other);
    boolean[] met = new boolean[key.counts().length];
    long[] repeats = new long[value.counts().length];
    for (int row = 0; row < sample.size(); row++) {
      repeats[value.ids()[row]] += met[key.ids()[row]] ? 1 : 0;
      met[key.ids()[row]] = true;
    }
    return IntStream.range(0, repeats.length)
        .mapToDouble(id -> -repeats[id] * Math.log((double) value.counts()[id] / sample.size()))
        .sum();
  }

  /**
   * Whether they have few combinations, and lack a quarter of those that independence would give.
   */
  public boolean areTinyTogether(ColumnRef one, ColumnRef other) {
    SampledColumn left = sample.column(one);
    SampledColumn right = sample.column(other);
    if (Math.max(left.counts().length, right.counts().length) > TINY
        || sample.seen(List.of(one, other)) > TINY) {
      return false;
    }
    boolean[][] met = new boolean[left.counts().length][right.counts().length];
    for (int row = 0; row < sample.size(); row++) {
      met[left.ids()[row]][right.ids()[row]] = true;
    }
    int missing = 0;
    for (int a = 0; a < met.length; a++) {
      for (int b = 0; b < met[a].length; b++) {
        double expected = (double) left.counts()[a] * right.counts()[b] / sample.size();
        missing += !met[a][b] && expected >= EVIDENCE ? 1 : 0;
      }
    }
    return missing > 0 && 4 * missing >= left.counts().length * right.counts().length;
  }
}
