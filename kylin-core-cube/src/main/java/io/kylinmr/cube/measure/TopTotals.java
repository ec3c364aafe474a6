package io.kylinmr.cube.measure;

import static java.util.stream.Collectors.joining;

import io.kylinmr.cube.encoding.Values;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * One cell of a TOP_N measure.
 *
 * @param totals the sum for each value of the grouping columns
 * @param rest no key that it has lost adds up to more; minus infinity if it has lost none
 * @param slack for each key that may have lost a part of its sum, the most that this part can be.
 *     It may also be any amount below zero
 */
public record TopTotals(
    Map<List<@Nullable Object>, @Nullable Object> totals,
    double rest,
    Map<List<@Nullable Object>, Double> slack) {
  /** A list that has lost no key. */
  public TopTotals(Map<List<@Nullable Object>, @Nullable Object> totals) {
    this(totals, Double.NEGATIVE_INFINITY, Map.of());
  }

  public boolean complete() {
    return rest == Double.NEGATIVE_INFINITY;
  }

  /** Whether the sums that another list of the same rows is sure of are within these bounds. */
  boolean allowsExactSumsOf(TopTotals other) {
    return other.totals.entrySet().stream()
        .allMatch(
            entry ->
                other.slack.containsKey(entry.getKey())
                    || !(entry.getValue() instanceof Number sum)
                    || allows(entry.getKey(), sum));
  }

  private boolean allows(List<@Nullable Object> key, Number sum) {
    Number own = (Number) totals.get(key);
    double value = sum.doubleValue();
    if (!totals.containsKey(key)) {
      return !(value > rest);
    } else if (slack.containsKey(key)) {
      return !(value > TopLoss.mostOf(own, slack.get(key)));
    }
    return sum.equals(own)
        || (own instanceof Double rounded
            && Math.abs(rounded - value) <= TopLoss.marginOf(Math.abs(value)));
  }

  @Override
  public String toString() {
    return totals.entrySet().stream()
        .limit(5)
        .map(entry -> Values.show(entry.getKey()) + "=" + Values.show(entry.getValue()))
        .collect(joining(", ", "{", totals.size() > 5 ? ", ... " + totals.size() + " keys}" : "}"));
  }
}
