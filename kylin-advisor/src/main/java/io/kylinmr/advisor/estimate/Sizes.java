package io.kylinmr.advisor.estimate;

import io.kylinmr.advisor.sample.RowSample;
import io.kylinmr.cube.block.CellSchema;
import io.kylinmr.cube.definition.CubeDefinition;
import io.kylinmr.cube.definition.CubeDraft;
import io.kylinmr.cube.plan.SegmentPlan;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;

/** The estimated cells and bytes of any cuboid of one draft's row key, whether or not it has it. */
public final class Sizes {
  private final CubeDraft draft;
  private final RowSample sample;
  private final CellSchema schema;
  private final Calibration calibration;
  private final KeptRowSizes keptRows;
  private final Map<Long, Double> cells = new HashMap<>();
  private final Map<Long, double[]> parts = new HashMap<>();

  Sizes(
      CubeDraft draft,
      RowSample sample,
      CellSchema schema,
      Calibration calibration,
      KeptRowSizes keptRows) {
    this.draft = draft;
    this.sample = sample;
    this.schema = schema;
    this.calibration = calibration;
    this.keptRows = keptRows;
  }

  public CubeDraft draft() {
    return draft;
  }

  public double cells(long cuboid) {
    return cells.computeIfAbsent(cuboid, id -> sample.distinct(draft.definition().columnsOf(id)));
  }

  public double bytes(long cuboid) {
    return Arrays.stream(parts(cuboid)).sum();
  }

  private double[] parts(long cuboid) {
    return parts.computeIfAbsent(
        cuboid,
        id ->
            calibration.bytesOf(
                schema,
                CuboidDensity.of(draft.definition(), id, sample.sourceRows(), sample::distinct)));
  }

  /**
   * The flat table's values, as a build counts them: text by its length, and others as eight bytes.
   */
  public double sourceBytes() {
    return draft.definition().flatColumns().stream().mapToDouble(sample::bytes).sum();
  }

  /** The estimate for all the cuboids that the draft has, and the rows that it keeps. */
  public Estimate total() {
    CubeDefinition cube = draft.definition();
    Lattice lattice = Lattice.of(draft);
    Costs costs = new Costs(cube, sample::cardinality);
    lattice.weights().forEach((id, weight) -> costs.add(id, weight, cells(id), parts(id)));
    double sourceBytes = sourceBytes();
    double keptBytes = keptRows.bytesOf(cube);
    double bytes = costs.bytes() + keptBytes;
    return new Estimate(
        cube.name(),
        lattice.count(),
        lattice.exact(),
        draft.tooMany(),
        sample.sourceRows(),
        sourceBytes,
        sample.size(),
        costs.cells(),
        bytes,
        keptBytes,
        SegmentPlan.regionsFor(Math.round(bytes), draft.cube().settings()),
        UnitCosts.buildSeconds(sample.sourceRows() * cube.flatColumns().size(), bytes),
        costs.warning(lattice.count(), sample.sourceRows(), sourceBytes).orElse(null),
        costs.dimensions(),
        costs.measures());
  }
}
