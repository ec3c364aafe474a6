package io.kylinmr.query.plan;

import io.kylinmr.cube.definition.Measure;
import io.kylinmr.query.scan.CubeScan;
import io.kylinmr.query.scan.OpenSegment;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import org.apache.calcite.rex.RexNode;

/**
 * One way in which a cube can answer a block.
 *
 * @param unstatedFilter whether the model leaves out rows that the query does not
 * @param fieldColumns for each field of the scan, the block's column that it is
 * @param conditions those that the scan does not test
 */
record CubeAnswer(
    String cube,
    int segmentCount,
    Star star,
    Coverage coverage,
    boolean unstatedFilter,
    List<OpenSegment> segments,
    CubeScan scan,
    List<Integer> fieldColumns,
    List<RexNode> conditions,
    Output output) {
  private static final Comparator<CubeAnswer> BEST_OF_EQUAL_COVERAGE =
      Comparator.comparing((CubeAnswer answer) -> answer.coverage().refusal() != null)
          .thenComparing(CubeAnswer::usesSketch)
          .thenComparing(CubeAnswer::hasNullStrings)
          .thenComparing(answer -> -answer.star().tableCount())
          .thenComparing(answer -> answer.scan().rows())
          .thenComparing(
              answer ->
                  answer.segments().stream()
                      .mapToLong(segment -> segment.costOf(answer.scan()))
                      .sum());

  /** Having the query's rows comes before exactness, and exactness before cost. */
  static CubeAnswer best(List<CubeAnswer> all) {
    List<CubeAnswer> unfiltered = all.stream().filter(answer -> !answer.unstatedFilter()).toList();
    List<CubeAnswer> fitting = unfiltered.isEmpty() ? all : unfiltered;
    // Where neither of two cubes has all that the other has, rows tell more than years, which may
    // be empty.
    Coverage widest =
        fitting.stream()
            .map(CubeAnswer::coverage)
            .filter(
                coverage ->
                    fitting.stream().noneMatch(other -> coverage.isWithin(other.coverage())))
            .max(Comparator.comparingLong(Coverage::factRows))
            .orElseThrow();
    return fitting.stream()
        .filter(answer -> answer.coverage().built().equals(widest.built()))
        .min(BEST_OF_EQUAL_COVERAGE)
        .orElseThrow();
  }

  private boolean hasNullStrings() {
    return segments.stream().anyMatch(segment -> !segment.definition().nullStrings().isEmpty());
  }

  boolean usesSketch() {
    Set<Measure.Kind> sketches =
        Set.of(
            Measure.Kind.APPROXIMATE_COUNT_DISTINCT, Measure.Kind.PERCENTILE, Measure.Kind.TOP_N);
    return sketches.contains(scan.expandBy().kind())
        || scan.fields().stream()
            .flatMap(field -> field.source().measures())
            .anyMatch(measure -> sketches.contains(measure.kind()));
  }
}
