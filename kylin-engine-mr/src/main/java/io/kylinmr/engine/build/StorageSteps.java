package io.kylinmr.engine.build;

import io.kylinmr.engine.cubing.CubingOutput;
import io.kylinmr.engine.storage.SegmentStore;
import io.kylinmr.engine.storage.SegmentTable;
import io.kylinmr.job.Step;
import io.kylinmr.job.StepContext;
import java.io.IOException;

/**
 * The steps that put the cubing reducers' files into the segment's table.
 *
 * @param cubing makes those files again
 */
record StorageSteps(BuildState build, SegmentStore storage, Step.Action cubing) {
  private static final String LOAD_STARTED = "load-started";

  void createTable(StepContext context) throws IOException {
    SegmentTable table = build.table();
    storage.createTable(table);
    context.info("table", storage.tableName(build.segmentId()));
    context.info("regions", table.regions());
  }

  void convert(StepContext context) throws IOException, InterruptedException {
    if (!finishFiles(context)) {
      context.skip(
          build.counts().rows() == 0
              ? "the range has no rows"
              : "the cubing reducers wrote the HFiles");
    }
  }

  /** Says whether that took a job. */
  private boolean finishFiles(StepContext context) throws IOException, InterruptedException {
    CubingOutput output = build.cubingOutput();
    boolean gathers = output.needsGathering();
    if (gathers) {
      build.cubing(storage).gather(context);
    }
    build.files().writeTotals(output.totals());
    return gathers;
  }

  void load(StepContext context) throws IOException, InterruptedException {
    if (build.counts().rows() == 0) {
      context.skip("the range has no rows");
      return;
    }
    CubingOutput output = build.cubingOutput();
    // Loading moves files, and one that was on its way when an attempt died is in neither place.
    if (build.work().exists(LOAD_STARTED)) {
      createTable(context);
    }
    if (!output.isLoadable()) {
      context.log("Some HFiles are gone, so they are made again.");
      if (!output.isReadyToGather()) {
        cubing.run(context);
      }
      finishFiles(context);
    }
    build.work().write(LOAD_STARTED, new byte[0]);
    storage.load(build.table(), output.loadable());
  }
}
