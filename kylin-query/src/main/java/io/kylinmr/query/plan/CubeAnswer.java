package io.kylinmr.query.plan;

import io.kylinmr.metadata.table.Table;
import io.kylinmr.query.columnar.Run;
import io.kylinmr.query.runtime.Expressions;
import io.kylinmr.query.scan.CubeInput;
import io.kylinmr.query.scan.CubeScan;
import io.kylinmr.query.scan.OpenSegment;
import io.kylinmr.query.scan.PlanInput;
import io.kylinmr.query.scan.ReadAhead;
import io.kylinmr.query.scan.RowsInput;
import io.kylinmr.query.scan.SegmentScan;
import io.kylinmr.query.scan.ValueRanges;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import org.apache.calcite.rex.RexNode;

/**
 * A cube that can answer a join graph, and how.
 *
 * @param segmentCount all the cube's ready segments
 * @param segments those to scan. Without pruning, also those whose rows the conditions all reject
 */
record CubeAnswer(
    String cube,
    int segmentCount,
    TimeCoverage coverage,
    List<OpenSegment> segments,
    CubeMatcher.Match match) {
  private static final Comparator<CubeAnswer> BEST_OF_EQUAL_COVERAGE =
      Comparator.comparing((CubeAnswer answer) -> answer.coverage().refusal() != null)
          .thenComparing(answer -> answer.match().quality())
          .thenComparing(CubeAnswer::hasNullStrings)
          .thenComparing(answer -> -answer.match().star().tableCount())
          .thenComparing(answer -> answer.match().scan().rows())
          .thenComparing(CubeAnswer::cost);

  /**
   * Prefers the cubes that have the most of the query's rows, then the best way of answering, then
   * the cheapest.
   */
  static CubeAnswer best(List<CubeAnswer> all) {
    List<CubeAnswer> unfiltered =
        all.stream().filter(answer -> !answer.match().unstatedFilter()).toList();
    List<CubeAnswer> stated = unfiltered.isEmpty() ? all : unfiltered;
    List<CubeAnswer> fitting =
        stated.stream().filter(answer -> stated.stream().noneMatch(answer::isLookupOf)).toList();
    // If neither of two cubes covers all the other's time, the one with more rows wins, since a
    // longer range may be empty.
    TimeCoverage widest =
        fitting.stream()
            .map(CubeAnswer::coverage)
            .filter(
                coverage ->
                    fitting.stream().noneMatch(other -> coverage.isWithin(other.coverage())))
            .max(Comparator.comparingLong(TimeCoverage::factRows))
            .orElseThrow();
    return fitting.stream()
        .filter(answer -> answer.coverage().built().equals(widest.built()))
        .min(BEST_OF_EQUAL_COVERAGE)
        .orElseThrow();
  }

  /**
   * Whether another cube has all its tables, and a fact table that it leaves to be read apart. Its
   * time then says nothing about the query's rows.
   */
  private boolean isLookupOf(CubeAnswer other) {
    Table fact = other.match.star().model().fact();
    List<JoinGraph.Leaf> rest = match.star().others();
    return !match.star().model().fact().name().equals(fact.name())
        && rest.stream().anyMatch(leaf -> leaf.scans(fact))
        && rest.size() > other.match.star().others().size()
        && rest.containsAll(other.match.star().others());
  }

  boolean hasNullStrings() {
    return segments.stream().anyMatch(segment -> !segment.definition().nullStrings().isEmpty());
  }

  /** The read that gives the query's rows, with its values. */
  PlanInput input(PlanContext context) {
    Expressions now = context.expressions();
    List<CubeScan.Condition> conditions = new ArrayList<>();
    for (CubeScan.Condition general : match.scan().conditions()) {
      RexNode test = context.bind().apply(general.expression());
      ValueRanges ranges = general.inputs().size() == 1 ? ValueRanges.of(test, now) : null;
      conditions.add(new CubeScan.Condition(general.host(), general.inputs(), test, ranges));
    }
    CubeScan scan =
        new CubeScan(
            match.scan().rows(),
            match.scan().expandBy(),
            match.scan().fields(),
            List.copyOf(conditions),
            match.scan().ranking(),
            match.scan().wanted());
    if (scan.rows() == CubeScan.Rows.KEPT_ROWS) {
      try (Run run = new Run(List.of(), now, context.budget(), context.cache().threads())) {
        return new RowsInput(
            cube, scan, segments, segmentCount, coverage.unbuilt(), context.pruning(), run);
      }
    }
    ReadAhead.of(scan, segments, context.cache(), context.budget());
    List<SegmentScan> scans = new ArrayList<>();
    for (OpenSegment segment : segments) {
      context.budget().check();
      scans.add(new SegmentScan(scan, segment, now, context.pruning()));
    }
    return new CubeInput(cube, scan, List.copyOf(scans), segmentCount, coverage.unbuilt(), now);
  }

  private long cost() {
    return segments.stream().mapToLong(segment -> segment.costOf(match.scan())).sum();
  }
}
