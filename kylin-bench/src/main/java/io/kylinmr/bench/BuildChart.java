package io.kylinmr.bench;

import io.kylinmr.cube.plan.Algorithm;
import java.awt.Color;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.knowm.xchart.CategoryChart;
import org.knowm.xchart.CategoryChartBuilder;
import org.knowm.xchart.VectorGraphicsEncoder;
import org.knowm.xchart.style.CategoryStyler;
import org.knowm.xchart.style.Styler;

/** Draws each contender's CPU time on each workload that the peers build too. */
record BuildChart(Results results) {
  private static final List<Side> SIDES = List.of(Side.KYLIN, Side.DUCKDB, Side.MR);

  /** The workloads that all three have built. */
  List<Workload> workloads() {
    return Stream.of(Workload.values())
        .filter(workload -> SIDES.stream().allMatch(side -> cpu(workload, side).isPresent()))
        .toList();
  }

  void write(Path svg) throws IOException {
    CategoryChart chart =
        new CategoryChartBuilder()
            .width(900)
            .height(420)
            .title("CPU seconds to build a cube, on a logarithmic scale")
            .build();
    CategoryStyler style = chart.getStyler();
    style.setLabelsVisible(true);
    style.setPlotGridVerticalLinesVisible(false).setYAxisLogarithmic(true).setYAxisMin(1.0);
    style.setDecimalPattern("0.#");
    style.setLegendPosition(Styler.LegendPosition.OutsideE);
    style.setChartBackgroundColor(Color.WHITE);
    style.setSeriesColors(
        new Color[] {new Color(0x999999), new Color(0xe69f00), new Color(0x0072b2)});
    List<Workload> workloads = workloads();
    for (Side side : SIDES) {
      chart.addSeries(
          side.title(),
          workloads.stream().map(Workload::label).toList(),
          workloads.stream().map(workload -> cpu(workload, side).orElseThrow()).toList());
    }
    VectorGraphicsEncoder.saveVectorGraphic(
        chart, svg.toString(), VectorGraphicsEncoder.VectorGraphicsFormat.SVG);
  }

  /** A peer's best, and our default. */
  private Optional<Double> cpu(Workload workload, Side side) {
    return side == Side.MR
        ? results.median(workload, side, Algorithm.AUTO.label(), Run::cpu)
        : results.best(workload, side, Run::cpu);
  }
}
