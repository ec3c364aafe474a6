package io.kylinmr.advisor.estimate;

import static java.util.Objects.requireNonNull;

import com.google.common.math.DoubleMath;
import com.google.common.primitives.Doubles;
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
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.ToDoubleFunction;

/**
 * How far the formulas for bytes are off on this data, found by cubing the sample with the build's
 * own kernels and cutting it into blocks.
 *
 * @param measures the names of those that were tried; any other is taken as it is
 */
record Calibration(List<String> measures, List<Trial> trials) {
  static final Calibration NONE = new Calibration(List.of(), List.of());

  private static final int TRIALS = 12;

  /** The weight of a cuboid that is tried only for its fuller cells, beside those of the cube. */
  private static final double COARSE_WEIGHT = 0.05;

  /**
   * One cuboid of the sample.
   *
   * @param share of the whole cube's bytes, that it stands for
   * @param real the bytes of each measure, and last of the keys; likewise {@code formula}
   */
  record Trial(CuboidDensity density, double share, List<Double> real, List<Double> formula) {}

  static Calibration of(RowSample sample, CellSchema schema, Map<Long, Double> bytesByCuboid) {
    CubeDefinition cube = schema.definition();
    long base = cube.cuboids().base();
    double total = bytesByCuboid.values().stream().mapToDouble(bytes -> bytes).sum();
    Map<Long, Double> chosen = evenlySpaced(bytesByCuboid, base);
    if (cube.measures().stream().anyMatch(measure -> !CuboidDensity.valuesOf(measure).isEmpty())) {
      // The whole table's cells are fuller than the sample's, like those of its coarser cuboids.
      int last = sample.size();
      for (long coarse = base; coarse != 0; coarse &= ~Long.highestOneBit(coarse)) {
        int cells = sample.seen(cube.columnsOf(coarse));
        if (cells <= last / 3) {
          chosen.putIfAbsent(coarse, 0.0);
          last = cells;
        }
      }
    }
    Cells rows =
        Cells.concat(sample.batches(cube.flatColumns()).stream().map(schema::fromRows).toList());
    List<Trial> trials = new ArrayList<>();
    chosen.forEach(
        (cuboid, bytes) -> {
          CuboidDensity density = CuboidDensity.of(cube, cuboid, sample.size(), sample::seen);
          double[] real = measure(schema, cuboid, schema.rollUp(rows, base, cuboid));
          trials.add(
              new Trial(
                  density,
                  bytes / total,
                  Doubles.asList(real),
                  Doubles.asList(density.bytes(schema))));
        });
    return new Calibration(cube.measures().stream().map(Measure::name).toList(), trials);
  }

  /**
   * Cuboids at even steps through the cube's bytes, each with those that it stands for, and the
   * base.
   */
  private static Map<Long, Double> evenlySpaced(Map<Long, Double> bytesByCuboid, long base) {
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

  /** The bytes of each measure of a cuboid, and last those of its keys. */
  double[] bytesOf(CellSchema schema, CuboidDensity density) {
    double[] bytes = density.bytes(schema);
    List<Measure> all = schema.definition().measures();
    for (int measure = 0; measure < all.size(); measure++) {
      int tried = measures.indexOf(all.get(measure).name());
      double fullness = density.entriesPerCell(measure);
      if (tried >= 0 && bytes[measure] > 0) {
        bytes[measure] *=
            CuboidDensity.valuesOf(all.get(measure)).isEmpty()
                ? ratio(tried, Trial::share)
                : ratio(
                    tried,
                    trial ->
                        (trial.share() + COARSE_WEIGHT)
                            * likeness(fullness, trial.density().entriesPerCell(tried)));
      }
    }
    bytes[all.size()] *= ratio(measures.size(), Trial::share);
    return bytes;
  }

  /** An entry takes fewer bytes in a fuller cell, so trials count as far as theirs are as full. */
  private static double likeness(double one, double other) {
    double doublings = DoubleMath.log2(one / other);
    return Math.pow(1 + doublings * doublings, -3);
  }

  private double ratio(int part, ToDoubleFunction<Trial> weight) {
    double real = 0;
    double formula = 0;
    for (Trial trial : trials) {
      double scale =
          weight.applyAsDouble(trial) / trial.formula().stream().mapToDouble(bytes -> bytes).sum();
      real += scale * trial.real().get(part);
      formula += scale * trial.formula().get(part);
    }
    return formula == 0 ? 1 : real / formula;
  }
}
