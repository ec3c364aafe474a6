package io.kylinmr.query.fuzz;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** What became of a run's queries. */
final class Tally {
  private final Map<Feature, Integer> rightByFeature = new EnumMap<>(Feature.class);
  private final List<String> failures = new ArrayList<>();
  private int right;
  private int empty;
  private int rightDespiteDoubt;
  private int refused;
  private int unjudged;

  void right(Draft.Query query, int rows) {
    right++;
    empty += rows == 0 ? 1 : 0;
    rightDespiteDoubt += query.doubts().isEmpty() ? 0 : 1;
    query.features().forEach(feature -> rightByFeature.merge(feature, 1, Integer::sum));
  }

  void refused() {
    refused++;
  }

  /** DuckDB had no answer to compare with, as when an integer overflowed. */
  void unjudged() {
    unjudged++;
  }

  void failed(String report) {
    failures.add(report);
  }

  /** The shortest first, as they are the easiest to understand. */
  List<String> failures() {
    return failures.stream().sorted(Comparator.comparingInt(String::length)).toList();
  }

  Set<Feature> covered() {
    return rightByFeature.keySet();
  }

  int total() {
    return right + refused + unjudged + failures.size();
  }

  /** The share of queries that were answered rightly, with some rows. */
  double tellingShare() {
    return (double) (right - empty) / total();
  }

  @Override
  public String toString() {
    StringBuilder report =
        new StringBuilder(
            """
            %d queries, each with pruning on and off
            %6d agreed with DuckDB (%d had no rows; %d could have been refused)
            %6d were refused, and asked for what no cube was known to hold, or for too many joins
            %6d failed in DuckDB
            %6d were wrong, crashed, or were refused though a cube could answer
            """
                .formatted(
                    total(), right, empty, rightDespiteDoubt, refused, unjudged, failures.size()));
    rightByFeature.forEach((feature, count) -> report.append("%6d %s\n".formatted(count, feature)));
    return report.toString();
  }
}
