package io.kylinmr.advisor.estimate;

import com.google.common.math.DoubleMath;
import io.kylinmr.advisor.sample.RowSample;
import io.kylinmr.cube.block.CellSchema;
import io.kylinmr.cube.definition.CubeDefinition;
import io.kylinmr.cube.definition.CubeDraft;
import io.kylinmr.cube.plan.SegmentPlan;
import io.kylinmr.metadata.model.ColumnRef;
import io.kylinmr.metadata.type.DataType;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.DoubleSummaryStatistics;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The estimated cells and bytes of any cuboid of one draft's row key, whether or not it has it. */
public final class Sizes {
  private final CubeDraft draft;
  private final RowSample sample;
  private final CellSchema schema;
  private final Calibration calibration;
  private final Map<Long, Double> cells = new HashMap<>();

  Sizes(CubeDraft draft, RowSample sample, CellSchema schema, Calibration calibration) {
    this.draft = draft;
    this.sample = sample;
    this.schema = schema;
    this.calibration = calibration;
  }

  public CubeDraft draft() {
    return draft;
  }

  public double cells(long cuboid) {
    return cells.computeIfAbsent(
        cuboid, id -> sample.distinct(RowKeys.columnsOf(draft.definition(), id)));
  }

  public double bytes(long cuboid) {
    return Arrays.stream(parts(cuboid)).sum();
  }

  private double[] parts(long cuboid) {
    return calibration.bytesOf(schema, cuboid, cells(cuboid), sample.sourceRows());
  }

  /** The size of the flat table, roughly. */
  public double sourceBytes() {
    return draft.definition().flatColumns().stream()
        .mapToDouble(
            column ->
                UnitCosts.flatBytes(
                    sample.sourceRows(), sample.cardinality(column), valueBytes(column)))
        .sum();
  }

  /** The mean length of a text, or what the range of a number takes. */
  private double valueBytes(ColumnRef column) {
    List<@Nullable Object> values = sample.column(column).values();
    if (column.type().isInteger() || column.type().kind() == DataType.Kind.DECIMAL) {
      DoubleSummaryStatistics numbers =
          values.stream()
              .flatMap(Stream::ofNullable)
              .mapToDouble(value -> ((Number) value).doubleValue())
              .summaryStatistics();
      double range =
          Math.max(0, numbers.getMax() - numbers.getMin()) * Math.pow(10, column.type().scale());
      return DoubleMath.log2(range + 2) / Byte.SIZE;
    }
    return switch (column.type().kind()) {
      case BOOLEAN -> 1.0 / Byte.SIZE;
      case DATE -> Short.BYTES;
      case TIMESTAMP, FLOAT -> Integer.BYTES;
      case DOUBLE -> Double.BYTES;
      default ->
          values.stream()
              .mapToInt(
                  value ->
                      value instanceof ByteBuffer bytes
                          ? bytes.remaining()
                          : Objects.toString(value, "").length())
              .average()
              .orElse(0);
    };
  }

  /** Of all the cuboids that the draft has. */
  public Estimate total() {
    CubeDefinition cube = draft.definition();
    Lattice lattice = Lattice.of(draft);
    Costs costs = new Costs(cube, sample::cardinality);
    lattice.weights().forEach((id, weight) -> costs.add(id, weight, cells(id), parts(id)));
    double sourceBytes = sourceBytes();
    return new Estimate(
        cube.name(),
        lattice.count(),
        lattice.exact(),
        draft.tooMany(),
        sample.sourceRows(),
        sourceBytes,
        sample.size(),
        costs.cells(),
        costs.bytes(),
        SegmentPlan.regionsFor(Math.round(costs.bytes()), draft.cube().settings()),
        UnitCosts.buildSeconds(sample.sourceRows() * cube.flatColumns().size(), costs.bytes()),
        costs.warning(lattice.count(), sample.sourceRows(), sourceBytes).orElse(null),
        costs.dimensions(),
        costs.measures());
  }
}
