package io.kylinmr.bench;

import static com.google.common.base.Preconditions.checkArgument;

import com.google.common.io.MoreFiles;
import com.google.common.io.RecursiveDeleteOption;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;

/**
 * The workloads' rows and right totals, each made only once.
 *
 * @param scale 1 for the full size
 */
record WorkloadFiles(Path root, double scale) {
  private static final double WIDE_SCALE = 0.17;

  /** At full size, several other programs agreed on these. */
  private static final Map<Workload, String> KNOWN =
      Map.of(
          Workload.WIDE, "24699310 260129580 9412194201811.50 13023125.40 808277377",
          Workload.TALL, "518393 1530309825 58542214279806.00 76514619.15 25843969");

  WorkloadFiles {
    checkArgument(scale >= 0.001 && scale <= 1, "--scale must be from 0.001 to 1.");
  }

  /**
   * The fact table's file. A star's lookups are beside its folder. For a {@link SiteStar}, the
   * folder of its tables.
   */
  Path rows(Workload workload) throws IOException, InterruptedException {
    Path folder = folder(workload);
    if (!Files.exists(folder)) {
      System.err.println("Generating " + folder);
      Path unfinished = folder.resolveSibling(folder.getFileName() + ".unfinished");
      if (Files.exists(unfinished)) {
        MoreFiles.deleteRecursively(unfinished, RecursiveDeleteOption.ALLOW_INSECURE);
      }
      if (workload.isSite()) {
        writeSite(workload, unfinished);
      } else {
        write(workload, scale, unfinished);
      }
      Files.move(unfinished, folder);
    }
    return workload.isSite() ? folder : TextTable.file(BenchCube.FACT, folder);
  }

  /** The known totals, or else DuckDB's. */
  Totals expected(Workload workload) throws IOException, InterruptedException {
    if (workload == Workload.STAR) {
      return expected(Workload.WIDE);
    } else if (workload.isSite() && workload != Workload.PARQUET && workload != Workload.SIXTY) {
      return expected(Workload.PARQUET);
    }
    String known = KNOWN.get(workload);
    if (known != null && scale == 1) {
      return Totals.parse(known);
    }
    Path rows = rows(workload);
    Path file = folder(workload).resolve("totals.txt");
    if (!Files.exists(file)) {
      System.err.println("Asking DuckDB for the totals of " + workload.label());
      Run run = Contender.duckDb(root, workload, DuckDbRun.Plan.bestFor(workload)).run(rows);
      Files.writeString(file, run.totals().toString());
    }
    return Totals.parse(Files.readString(file));
  }

  static Path write(Workload workload, double scale, Path folder) throws IOException {
    Path rows = TextTable.newFile(BenchCube.FACT, folder);
    switch (workload) {
      case WIDE -> TpchFile.write(WIDE_SCALE * scale, false, rows);
      case TALL -> TpchFile.write(scale, true, rows);
      case SKEWED -> ShopFile.writeSkewed((int) (1_500_000 * scale), rows);
      case MILLION -> ShopFile.writeCustomers((int) (1_000_000 * scale), rows);
      case DISTINCT -> TpchFile.writeKeys(0.25 * scale, rows);
      case STAR -> TpchFile.writeStar(WIDE_SCALE * scale, folder);
      case TENFOLD -> TpchFile.write(10 * WIDE_SCALE * scale, false, rows);
      default -> throw new IllegalArgumentException(workload + " is written by SiteFiles.");
    }
    return rows;
  }

  private void writeSite(Workload workload, Path folder) throws IOException, InterruptedException {
    Path log = Files.createDirectories(folder).resolve("output.log");
    Contender.java(
        List.of(
            "-cp",
            System.getProperty("java.class.path")
                + File.pathSeparator
                + Contender.duckDbClassPath(root),
            SiteFiles.class.getName(),
            workload.siteIn(folder).layout().name(),
            Double.toString(workload == Workload.SIXTY ? 10 * scale : scale),
            Double.toString(scale),
            folder.toString()),
        log);
    Files.delete(log);
  }

  private Path folder(Workload workload) {
    return root.resolve("target/bench/scale-" + scale).resolve(workload.source().label());
  }
}
