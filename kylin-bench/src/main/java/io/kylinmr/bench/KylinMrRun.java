package io.kylinmr.bench;

import static com.google.common.base.Preconditions.checkState;
import static java.util.Objects.requireNonNull;

import io.kylinmr.cube.plan.PlanSettings;
import io.kylinmr.cube.segment.Segment;
import io.kylinmr.cube.stored.SegmentReport;
import io.kylinmr.hive.HiveSettings;
import io.kylinmr.job.Job;
import io.kylinmr.job.Status;
import io.kylinmr.job.StepState;
import io.kylinmr.metadata.settings.Settings;
import io.kylinmr.server.Kylin;
import io.kylinmr.spi.CleanupTarget;
import io.kylinmr.spi.engine.EngineSettings;
import io.kylinmr.storage.hbase.StorageSettings;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Predicate;

/** One ordinary build in a new installation, timed by step and read back from HBase. */
public final class KylinMrRun {
  /** A system property. With it, the build runs on that Spark. */
  static final String SPARK_HOME = EngineSettings.SPARK_HOME.key();

  private static final String FIRST_AFTER_HFILES = "Load HFile to HBase Table";
  private static final String FLAT_TABLE = ".*/kylin_intermediate_[0-9a-f_]+/.*";
  private static final long POLL_MILLIS = 10;

  private KylinMrRun() {}

  /**
   * Takes the rows' file, an algorithm, a scratch folder, the file to report to, a workload, and
   * perhaps whether the cube keeps its rows.
   */
  public static void main(String[] args) throws IOException, InterruptedException {
    boolean keepsRows = args.length > 5 && Boolean.parseBoolean(args[5]);
    run(
            new BenchCube(Workload.valueOf(args[4]), Path.of(args[0]), keepsRows),
            args[1],
            Path.of(args[2]))
        .write(Path.of(args[3]));
    System.exit(0);
  }

  static Run run(BenchCube cube, String algorithm, Path scratch)
      throws IOException, InterruptedException {
    Path data = scratch.resolve("data");
    Laps start = new Laps();
    String input = cube.workload() == Workload.FLAT ? "orc" : "direct";
    Map<String, String> values =
        new HashMap<>(
            Map.of(PlanSettings.ALGORITHM.key(), algorithm, HiveSettings.INPUT.key(), input));
    String spark = System.getProperty(SPARK_HOME);
    if (spark != null) {
      values.put(SPARK_HOME, spark);
      values.put(EngineSettings.ENGINE.key(), EngineSettings.Kind.SPARK.label());
    }
    Settings settings = Settings.of(values);
    if (!cube.workload().isSite()) {
      // Loading is not compared, and the HFiles must stay as they were written to be measured.
      settings = settings.overriddenBy(Map.of(StorageSettings.SHARED_MB.key(), "0"));
    }
    try (Kylin kylin = Kylin.open(data, settings)) {
      cube.define(kylin, "");
      // Any call starts HBase, which would otherwise be charged to whichever step was running.
      kylin.storage().dropTable("none");
      start.end("Start Hive and HBase", false);
      List<Run.Stage> stages = new ArrayList<>(start.stages());
      stages.addAll(build(kylin, cube, data));
      return readBack(kylin, data, stages);
    }
  }

  /**
   * The compared steps read the source and leave HFiles on disk. Only a copy of the source into a
   * flat table is left out, since the peers too are handed theirs. Of a site's star, every step is
   * compared.
   */
  private static List<Run.Stage> build(Kylin kylin, BenchCube cube, Path data)
      throws IOException, InterruptedException {
    String temporary = "/" + data.toAbsolutePath().relativize(kylin.folder().temporary()) + "/";
    Predicate<String> kept = path -> !path.startsWith(temporary);
    long stored = FileSizes.of(data, kept);
    Laps laps = Laps.ofOtherThreads();
    Job job = kylin.builds().submit(cube.request());
    int ended = 0;
    do {
      Thread.sleep(POLL_MILLIS);
      job = kylin.jobs().get(job.id());
      List<StepState> steps = job.steps();
      for (; ended < steps.size() && steps.get(ended).status() == Status.FINISHED; ended++) {
        StepState step = steps.get(ended);
        // A skipped step's moment goes to the next one.
        if (step.skipped() == null) {
          int load = steps.stream().map(StepState::name).toList().indexOf(FIRST_AFTER_HFILES);
          checkState(load > 0, "The job has no step '%s' to stop timing at.", FIRST_AFTER_HFILES);
          boolean copied = ended == 0 && FileSizes.of(data, path -> path.matches(FLAT_TABLE)) > 0;
          long before = stored;
          stored = FileSizes.of(data, kept);
          laps.end(
              step.name(),
              cube.workload().isSite() || (!copied && ended < load),
              Long.parseLong(step.info().getOrDefault("shuffled_bytes", "0")),
              Math.max(0, stored - before));
        }
      }
    } while (job.status().isActive());
    BenchJobs.await(kylin, job);
    return laps.stages();
  }

  static Run readBack(Kylin kylin, Path data, List<Run.Stage> stages) throws IOException {
    Segment segment = kylin.cubes().get(BenchCube.NAME).readySegments().get(0);
    Segment.Contents contents = requireNonNull(segment.contents());
    String table = "/" + contents.table().toLowerCase(Locale.ROOT).replace(':', '/') + "/";
    long hfiles = FileSizes.of(data, path -> path.contains(table));
    if (hfiles == 0) {
      // It is small, and has no files of its own.
      hfiles = kylin.storage().bytesOf(new CleanupTarget.Item(segment.id(), contents.table()));
    }
    checkState(hfiles > 0, "The HFiles of %s are not in %s.", contents.table(), data);
    List<SegmentReport.Cuboid> cuboids =
        SegmentReport.of(kylin.workspace().files(segment.id())).cuboids();
    long close =
        cuboids.stream()
            .filter(
                cuboid -> Math.abs(cuboid.estimatedRows() - cuboid.rows()) * 50 <= cuboid.rows())
            .count();
    Map<String, String> notes = new HashMap<>(StoredCells.keptRows(kylin, segment));
    notes.put(Run.ALGORITHM, contents.algorithm().label());
    notes.put(Run.GOOD_ESTIMATES, Double.toString(100.0 * (double) close / cuboids.size()));
    return new Run(StoredCells.totals(kylin, segment), hfiles, stages, notes);
  }
}
