package io.kylinmr.advisor.estimate;

import io.kylinmr.cube.definition.Measure;
import io.kylinmr.metadata.model.ColumnRef;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One segment that has all the sampled table's rows. Figures are doubles, as a draft's may pass a
 * long.
 *
 * @param keptBytes the part of {@code bytes} that kept rows take
 * @param warning why the cube is so much larger than its source, if it is
 * @param dimensions the largest first, and likewise {@code measures}
 */
public record Estimate(
    String cube,
    long cuboids,
    boolean cuboidsExact,
    boolean tooMany,
    double sourceRows,
    double sourceBytes,
    int sampledRows,
    double cells,
    double bytes,
    double keptBytes,
    int regions,
    double buildSeconds,
    @Nullable String warning,
    List<DimensionCost> dimensions,
    List<MeasureCost> measures) {
  /** A cuboid's bytes are shared among its columns by the bits that their values take. */
  public record DimensionCost(ColumnRef column, double cardinality, double bytes) {}

  /** A measure's own bytes. */
  public record MeasureCost(Measure measure, double bytes) {}

  public double expansion() {
    return sourceBytes == 0 ? 0 : bytes / sourceBytes;
  }
}
