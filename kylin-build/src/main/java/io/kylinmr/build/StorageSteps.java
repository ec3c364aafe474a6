package io.kylinmr.build;

import io.kylinmr.build.engine.Cubing;
import io.kylinmr.job.Step;
import io.kylinmr.job.StepContext;
import io.kylinmr.spi.storage.SegmentTable;
import java.io.IOException;

/**
 * The steps that put the cubing reducers' files into the segment's table.
 *
 * @param cubing makes those files again
 */
record StorageSteps(BuildState build, Step.Action cubing) {
  private static final String LOAD_STARTED = "load-started";

  void createTable(StepContext context) throws IOException {
    SegmentTable table = build.segment().table();
    build.parts().store().createTable(table);
    context.info("table", build.parts().store().tableName(build.segmentId()));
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
    boolean converted = build.cubing().convert(context);
    build.files().writeTotals(build.cubing().totals());
    return converted;
  }

  void load(StepContext context) throws IOException, InterruptedException {
    if (build.counts().rows() == 0) {
      context.skip("the range has no rows");
      return;
    }
    Cubing output = build.cubing();
    // Loading moves files, and one that was on its way when an attempt died is in neither place.
    if (build.work().exists(LOAD_STARTED)) {
      createTable(context);
    }
    if (!output.isLoadable()) {
      context.log("Some HFiles are gone, so they are made again.");
      if (!output.canConvert()) {
        cubing.run(context);
      }
      finishFiles(context);
    }
    build.work().write(LOAD_STARTED, new byte[0]);
    build.parts().store().load(build.segment().table(), output.loadable());
  }
}
