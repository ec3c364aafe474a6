package io.kylinmr.advisor.estimate;

import static java.util.Objects.requireNonNull;

import io.kylinmr.advisor.sample.RowSample;
import io.kylinmr.cube.block.BlockCodec;
import io.kylinmr.cube.block.BlockCutter;
import io.kylinmr.cube.block.CellSchema;
import io.kylinmr.cube.block.CuboidShard;
import io.kylinmr.cube.cell.Cells;
import io.kylinmr.cube.cell.MeasureColumn;
import io.kylinmr.cube.definition.CubeDefinition;
import io.kylinmr.cube.definition.Measure;
import io.kylinmr.dict.bytes.ByteWriter;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * How far the formulas for bytes are off on this data, found by cubing the sample with the build's
 * own kernels and cutting it into blocks.
 *
 * @param measures by name; one that is not here is taken as it is
 */
record Calibration(double keys, Map<String, Double> measures) {
  static final Calibration NONE = new Calibration(1, Map.of());

  private static final int TRIALS = 12;

  /** Tries cuboids at even steps through the bytes of the whole cube. */
  static Calibration of(RowSample sample, CellSchema schema, Map<Long, Double> bytesByCuboid) {
    CubeDefinition cube = schema.definition();
    Cells rows =
        Cells.concat(sample.batches(cube.flatColumns()).stream().map(schema::fromRows).toList());
    double[] real = new double[cube.measures().size() + 1];
    double[] expected = new double[real.length];
    trials(bytesByCuboid, cube.cuboids().base())
        .forEach(
            (cuboid, bytes) -> {
              Cells cells = schema.rollUp(rows, cube.cuboids().base(), cuboid);
              double[] measured = measure(schema, cuboid, cells);
              double[] formula = parts(schema, cuboid, cells.size(), sample.size());
              double weight = bytes / Arrays.stream(formula).sum();
              for (int part = 0; part < real.length; part++) {
                real[part] += weight * measured[part];
                expected[part] += weight * formula[part];
              }
            });
    Map<String, Double> measures = new HashMap<>();
    for (int measure = 0; measure < cube.measures().size(); measure++) {
      if (expected[measure] > 0) {
        measures.put(cube.measures().get(measure).name(), real[measure] / expected[measure]);
      }
    }
    return new Calibration(real[real.length - 1] / expected[real.length - 1], measures);
  }

  /**
   * Each with the bytes that it stands for. The base is among them, as it alone has every measure.
   */
  private static Map<Long, Double> trials(Map<Long, Double> bytesByCuboid, long base) {
    Map<Long, Double> others = new LinkedHashMap<>(bytesByCuboid);
    Map<Long, Double> trials = new HashMap<>(Map.of(base, requireNonNull(others.remove(base))));
    double step = others.values().stream().mapToDouble(bytes -> bytes).sum() / TRIALS;
    double reached = step / 2;
    for (Map.Entry<Long, Double> cuboid :
        others.entrySet().stream().sorted(Map.Entry.comparingByValue()).toList()) {
      for (reached += cuboid.getValue(); reached >= step; reached -= step) {
        trials.merge(cuboid.getKey(), step, Double::sum);
      }
    }
    return trials;
  }

  private static double[] measure(CellSchema schema, long cuboid, Cells cells) {
    int count = cells.measures().size();
    double[] bytes = new double[count + 1];
    ByteWriter out = new ByteWriter();
    new BlockCutter(new BlockCodec(schema), (int) UnitCosts.BLOCK_CELLS, true)
        .cut(
            new CuboidShard(0, cuboid),
            cells,
            0,
            cells.size(),
            (block, from, to) -> {
              bytes[count] += block.byteCount();
              for (int measure = 0; measure < count; measure++) {
                MeasureColumn column = cells.measure(measure);
                column
                    .abridge(from, to)
                    .orElseGet(() -> column.slice(from, to))
                    .write(0, to - from, out);
                int written = out.drain().length;
                bytes[measure] += written;
                bytes[count] -= written;
              }
            });
    return bytes;
  }

  /** By the formulas alone: the bytes of each measure of a cuboid, and last those of its keys. */
  private static double[] parts(CellSchema schema, long cuboid, double cells, double rows) {
    CubeDefinition cube = schema.definition();
    double[] bytes = new double[cube.measures().size() + 1];
    if (cells > 0) {
      for (int measure = 0; measure < cube.measures().size(); measure++) {
        if (cube.keeps(cuboid, cube.measures().get(measure))) {
          bytes[measure] = cells * schema.measures().get(measure).estimateBytes(rows / cells);
        }
      }
      bytes[bytes.length - 1] = UnitCosts.keyBytes(cells, schema.key(cuboid).layout().bitCount());
    }
    return bytes;
  }

  /** The same parts, corrected. */
  double[] bytesOf(CellSchema schema, long cuboid, double cells, double rows) {
    double[] bytes = parts(schema, cuboid, cells, rows);
    List<Measure> all = schema.definition().measures();
    for (int part = 0; part < bytes.length; part++) {
      bytes[part] *= part == all.size() ? keys : measures.getOrDefault(all.get(part).name(), 1.0);
    }
    return bytes;
  }
}
