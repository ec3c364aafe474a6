package io.kylinmr.advisor.estimate;

import io.kylinmr.cube.block.CellSchema;
import io.kylinmr.cube.definition.CubeDefinition;
import io.kylinmr.cube.definition.Measure;
import io.kylinmr.metadata.model.ColumnRef;
import java.util.ArrayList;
import java.util.List;
import java.util.function.ToDoubleFunction;
import java.util.stream.Stream;

/**
 * The number of cells in one cuboid, and of entries in each of its measures.
 *
 * @param entries for each measure, what its size goes by: the different values that a sketch or a
 *     set has in all the cells together, and otherwise the rows
 */
record CuboidDensity(long cuboid, double cells, List<Double> entries) {
  /** {@code distinct} counts the combinations of some columns among the {@code rows}. */
  static CuboidDensity of(
      CubeDefinition cube, long cuboid, double rows, ToDoubleFunction<List<ColumnRef>> distinct) {
    List<ColumnRef> key = cube.columnsOf(cuboid);
    double cells = distinct.applyAsDouble(key);
    List<Double> entries = new ArrayList<>();
    for (Measure measure : cube.measures()) {
      List<ColumnRef> values = valuesOf(measure);
      entries.add(
          values.isEmpty()
              ? rows
              : Math.max(
                  cells,
                  distinct.applyAsDouble(
                      Stream.concat(key.stream(), values.stream()).distinct().toList())));
    }
    return new CuboidDensity(cuboid, cells, entries);
  }

  /** The columns whose different values a measure keeps; none if it keeps no such thing. */
  static List<ColumnRef> valuesOf(Measure measure) {
    return switch (measure.kind()) {
      case APPROXIMATE_COUNT_DISTINCT, EXACT_COUNT_DISTINCT, PERCENTILE -> measure.columns();
      case TOP_N -> measure.groupByColumns();
      default -> List.of();
    };
  }

  double entriesPerCell(int measure) {
    return entries.get(measure) / cells;
  }

  /** By the formulas alone: the bytes of each measure, and last those of the keys. */
  double[] bytes(CellSchema schema) {
    CubeDefinition cube = schema.definition();
    double[] bytes = new double[entries.size() + 1];
    if (cells > 0) {
      for (int measure = 0; measure < entries.size(); measure++) {
        if (cube.keeps(cuboid, cube.measures().get(measure))) {
          bytes[measure] =
              cells * schema.measures().get(measure).estimateBytes(entriesPerCell(measure));
        }
      }
      bytes[entries.size()] = UnitCosts.keyBytes(cells, schema.key(cuboid).layout().bitCount());
    }
    return bytes;
  }
}
