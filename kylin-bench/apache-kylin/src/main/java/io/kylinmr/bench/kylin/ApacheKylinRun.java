package io.kylinmr.bench.kylin;

import io.kylinmr.bench.FileSizes;
import io.kylinmr.bench.Laps;
import io.kylinmr.bench.Run;
import io.kylinmr.bench.Shape;
import io.kylinmr.bench.Totals;
import io.kylinmr.bench.Workload;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** One build for each of some algorithms. They share the steps before and after the cubing. */
public final class ApacheKylinRun {
  static final int CORES = Runtime.getRuntime().availableProcessors();

  private ApacheKylinRun() {}

  /**
   * Takes the rows' file, algorithms with commas between, a scratch folder, the file to report to
   * and a workload. It must run in the scratch folder.
   */
  public static void main(String[] args) {
    try {
      run(
          Workload.valueOf(args[4]).shape(),
          Path.of(args[0]),
          List.of(args[1].split(",", -1)),
          Path.of(args[3]));
    } catch (Exception | LinkageError e) {
      e.printStackTrace();
      System.exit(1);
    }
    // Kylin leaves threads running.
    System.exit(0);
  }

  private static void run(Shape shape, Path rows, List<String> algorithms, Path report)
      throws Exception {
    Path folder = Path.of("").toAbsolutePath();
    System.setProperty("bench.cores", Integer.toString(CORES));
    System.setProperty(TextSource.FILE, rows.toString());
    Laps laps = new Laps();
    HFileJob.loadHBase();
    // Tasks look for their metadata in exactly this place.
    System.setProperty("KYLIN_CONF", new Metadata(shape).write(folder.resolve("meta")).toString());
    KylinJobs jobs = new KylinJobs(folder);
    laps.end("Load the metadata", false, 0, 0);

    long shuffled = jobs.extractDistinctColumns();
    laps.end("Extract Fact Table Distinct Columns", true, shuffled, FileSizes.of(jobs.distinct()));
    jobs.buildDictionaries();
    laps.end("Dictionaries and statistics", true, 0, FileSizes.of(folder.resolve("meta/dict")));
    int shared = laps.stages().size();

    for (String algorithm : algorithms) {
      Path cuboids = folder.resolve(algorithm);
      boolean layered = algorithm.equals("layer");
      shuffled = layered ? jobs.cubeByLayer(cuboids) : jobs.cubeInMemory(cuboids);
      laps.end(layered ? "Cube by layer" : "Cube in memory", true, shuffled, FileSizes.of(cuboids));
    }
    Path hfiles = folder.resolve("hfiles");
    shuffled = HFileJob.run(folder.resolve(algorithms.get(0)), hfiles);
    long stored = FileSizes.of(hfiles);
    laps.end("Convert Cuboid Data to HFile", true, shuffled, stored);

    List<Run.Stage> all = laps.stages();
    KylinCells cells = new KylinCells(jobs.measures());
    for (int at = 0; at < algorithms.size(); at++) {
      List<Run.Stage> own = new ArrayList<>(all.subList(0, shared));
      own.add(all.get(shared + at));
      own.add(all.get(all.size() - 1));
      Totals totals =
          at == 0 ? cells.inHFiles(hfiles) : cells.inCuboids(folder.resolve(algorithms.get(at)));
      new Run(totals, stored, own, Map.of()).write(report);
    }
  }
}
