package io.kylinmr.bench;

import io.kylinmr.advisor.estimate.Estimate;
import io.kylinmr.cube.segment.Segment;
import io.kylinmr.metadata.settings.Settings;
import io.kylinmr.server.Kylin;
import io.kylinmr.service.design.Designs;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Locale;

/** An estimate, and then the build that it is of, in a new installation. */
public final class EstimateRun {
  static final String HEADER =
      "| Workload | Estimated MB | Real MB | Error | Error in rows | Expansion: estimated, real | Wall s: estimate, build | Ratio | CPU s: estimate, build | Ratio | Build as estimated, s |\n"
          + "|---|---|---|---|---|---|---|---|---|---|---|";

  private static final double MEGABYTE = 1 << 20;

  /** In seconds. The CPU time is the whole process's. */
  private record Moment(double wall, double cpu) {
    static Moment now() {
      Duration cpu = ProcessHandle.current().info().totalCpuDuration().orElseThrow();
      return new Moment((double) System.nanoTime() / 1e9, (double) cpu.toMillis() / 1e3);
    }

    Moment since(Moment earlier) {
      return new Moment(wall - earlier.wall, cpu - earlier.cpu);
    }
  }

  private EstimateRun() {}

  /** Takes the rows' file, a workload, a scratch folder and the file to report to. */
  public static void main(String[] args) throws IOException, InterruptedException {
    Workload workload = Workload.valueOf(args[1]);
    try (Kylin kylin = Kylin.open(Path.of(args[2], "data"), Settings.DEFAULTS)) {
      new BenchCube(workload, Path.of(args[0])).define(kylin, "");
      // Any call starts HBase, which is no part of either time.
      kylin.storage().dropTable("none");
      Moment start = Moment.now();
      Estimate estimate =
          kylin.designs().estimate(kylin.designs().saved(BenchCube.NAME), Designs.Scope.ALL);
      Moment estimating = Moment.now().since(start);
      Segment.Contents real = BenchJobs.build(kylin, BenchCube.NAME);
      Moment building = Moment.now().since(start).since(estimating);
      Files.writeString(
          Path.of(args[3]),
          String.format(
              Locale.ROOT,
              "| %s | %.1f | %.1f | %+.0f%% | %+.0f%% | %.0f%%, %.0f%% | %.1f, %.1f | %.2f | %.1f, %.1f | %.2f | %.0f |",
              workload.label(),
              estimate.bytes() / MEGABYTE,
              (double) real.bytes() / MEGABYTE,
              100 * (estimate.bytes() / (double) real.bytes() - 1),
              100 * (estimate.cells() / (double) real.cells() - 1),
              100 * estimate.expansion(),
              100.0 * (double) real.bytes() / (double) real.sourceBytes(),
              estimating.wall(),
              building.wall(),
              estimating.wall() / building.wall(),
              estimating.cpu(),
              building.cpu(),
              estimating.cpu() / building.cpu(),
              estimate.buildSeconds()));
    }
    System.exit(0);
  }
}
