package io.kylinmr.advisor.estimate;

import static java.util.Objects.requireNonNull;

import com.google.common.math.DoubleMath;
import io.kylinmr.advisor.Words;
import io.kylinmr.cube.block.CellSchema;
import io.kylinmr.cube.cubing.CuboidTotals;
import io.kylinmr.cube.definition.CubeDefinition;
import io.kylinmr.cube.definition.Measure;
import io.kylinmr.cube.encoding.ColumnCodec;
import io.kylinmr.cube.encoding.ColumnDomain;
import io.kylinmr.cube.segment.Segment;
import io.kylinmr.cube.stored.SegmentFiles;
import io.kylinmr.metadata.model.ColumnRef;
import java.io.IOException;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.ToDoubleFunction;
import java.util.stream.IntStream;

/** Adds up cuboids, and tells which dimensions and measures account for their bytes. */
public final class Costs {
  private static final Set<Measure.Kind> PLAIN =
      Set.of(Measure.Kind.COUNT, Measure.Kind.SUM, Measure.Kind.MIN, Measure.Kind.MAX);
  private static final double BLAMED_SHARE = 0.4;
  private static final int DIMENSIONS_NAMED = 3;

  private final CubeDefinition cube;
  private final double[] cardinalities;
  private final double[] byDimension;
  private final double[] byMeasure;
  private double cells;
  private double bytes;

  Costs(CubeDefinition cube, ToDoubleFunction<ColumnRef> cardinality) {
    this.cube = cube;
    cardinalities = cube.rowKeyColumns().stream().mapToDouble(cardinality).toArray();
    byDimension = new double[cardinalities.length];
    byMeasure = new double[cube.measures().size()];
  }

  /** Why a built segment is so much larger than its flat table, if it is. */
  public static Optional<String> warning(Segment segment, SegmentFiles files) throws IOException {
    Segment.Contents contents = requireNonNull(segment.contents());
    if (!isFlagged((double) contents.bytes(), (double) contents.sourceBytes())) {
      return Optional.empty();
    }
    CellSchema schema = files.schema();
    Map<Long, CuboidTotals> totals = files.totals();
    Costs costs =
        new Costs(
            schema.definition(),
            column -> cardinalityOf(schema.codec(column), contents.sourceRows()));
    totals.forEach(
        (id, real) -> {
          double[] parts =
              new CuboidDensity(
                      id,
                      (double) real.cells(),
                      Collections.nCopies(schema.measures().size(), (double) contents.sourceRows()))
                  .bytes(schema);
          double scale = (double) real.bytes() / Math.max(1, Arrays.stream(parts).sum());
          costs.add(
              id,
              1,
              (double) real.cells(),
              Arrays.stream(parts).map(part -> part * scale).toArray());
        });
    return costs.warning(
        totals.size(), (double) contents.sourceRows(), (double) contents.sourceBytes());
  }

  /** Exact for a dictionary, and an upper bound for other encodings. */
  private static double cardinalityOf(ColumnCodec codec, long rows) {
    ColumnDomain domain = codec.domain();
    double span = (double) domain.max() - (double) domain.min() + 1;
    return Math.min(
        (double) rows, domain.form() == ColumnDomain.Form.TEXT ? Math.pow(10, span - 1) : span);
  }

  /** {@code parts} has the bytes of each measure, and last of the keys. */
  void add(long cuboid, double weight, double cuboidCells, double[] parts) {
    double cuboidBytes = weight * Arrays.stream(parts).sum();
    cells += weight * cuboidCells;
    bytes += cuboidBytes;
    Arrays.setAll(byMeasure, measure -> byMeasure[measure] + weight * parts[measure]);
    int[] columns = cube.cuboids().columnsOf(cuboid);
    double bits = Arrays.stream(columns).mapToDouble(this::bitsOf).sum();
    for (int column : columns) {
      byDimension[column] += cuboidBytes * bitsOf(column) / bits;
    }
  }

  /** Never zero, so that the bytes of a cuboid of constant columns can be divided among them. */
  private double bitsOf(int column) {
    return DoubleMath.log2(Math.max(1, cardinalities[column]) + 0.1);
  }

  double cells() {
    return cells;
  }

  double bytes() {
    return bytes;
  }

  List<Estimate.DimensionCost> dimensions() {
    return IntStream.range(0, byDimension.length)
        .mapToObj(
            i ->
                new Estimate.DimensionCost(
                    cube.rowKey().get(i).column(), cardinalities[i], byDimension[i]))
        .sorted(Comparator.comparingDouble(cost -> -cost.bytes()))
        .toList();
  }

  List<Estimate.MeasureCost> measures() {
    return IntStream.range(0, byMeasure.length)
        .mapToObj(i -> new Estimate.MeasureCost(cube.measures().get(i), byMeasure[i]))
        .sorted(Comparator.comparingDouble(cost -> -cost.bytes()))
        .toList();
  }

  private static boolean isFlagged(double bytes, double sourceBytes) {
    return sourceBytes > 0 && bytes > UnitCosts.MAX_EXPANSION * sourceBytes;
  }

  Optional<String> warning(long cuboids, double sourceRows, double sourceBytes) {
    if (!isFlagged(bytes, sourceBytes)) {
      return Optional.empty();
    }
    Estimate.MeasureCost largest = measures().get(0);
    String measure =
        !PLAIN.contains(largest.measure().kind()) && largest.bytes() >= BLAMED_SHARE * bytes
            ? "the measure %s takes %s of the bytes, and "
                .formatted(largest.measure().name(), Words.percent(largest.bytes() / bytes))
            : "";
    return Optional.of(
        "The expansion rate is above %s: %s%s hold %s cells for each source row, mostly because of %s."
            .formatted(
                Math.round(100 * UnitCosts.MAX_EXPANSION) + "%",
                measure,
                Words.count((double) cuboids, "cuboid", "cuboids"),
                String.format(Locale.ROOT, "%,.1f", cells / sourceRows),
                Words.list(
                    dimensions().stream()
                        .limit(DIMENSIONS_NAMED)
                        .map(Estimate.DimensionCost::column)
                        .toList())));
  }
}
