package io.kylinmr.build;

import io.kylinmr.job.Step;
import io.kylinmr.job.StepContext;
import io.kylinmr.spi.engine.Cubing;
import io.kylinmr.spi.storage.SegmentTable;
import io.kylinmr.spi.workspace.SharedFolder;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

/**
 * The steps that put the cubing reducers' files into the segment's table.
 *
 * @param cubing makes those files again
 * @param keeping makes those of the kept rows
 */
record StorageSteps(BuildState build, Step.Action cubing, Step.Action keeping) {
  private static final String LOAD_STARTED = "load-started";

  /** Only a cube that keeps rows has the first. The regions depend on their size. */
  List<Step> firstSteps(String keepingRows) {
    Step create = new Step("Create HTable", this::createTable);
    return build.keepsRows()
        ? List.of(new Step(keepingRows, this::keepRows), create)
        : List.of(create);
  }

  List<Step> lastSteps() {
    return List.of(
        new Step("Convert Cuboid Data to HFile", this::convert),
        new Step("Load HFile to HBase Table", this::load));
  }

  private void keepRows(StepContext context) throws IOException, InterruptedException {
    if (build.counts().rows() == 0) {
      build.files().writeRowRuns(List.of());
      context.skip("the range has no rows");
    } else {
      keeping.run(context);
    }
  }

  private SegmentTable table() throws IOException {
    return SegmentTable.of(build.segmentId(), build.files(), build.settings());
  }

  private void createTable(StepContext context) throws IOException {
    SegmentTable table = table();
    build.parts().store().createTable(table);
    context.info("table", build.parts().store().tableName(build.segmentId()));
    context.info("regions", table.regions() + table.rowShards().size());
  }

  private void convert(StepContext context) throws IOException, InterruptedException {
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

  private void load(StepContext context) throws IOException, InterruptedException {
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
    List<SharedFolder> folders = new ArrayList<>(output.loadable());
    if (build.keepsRows()) {
      if (!build.rowKeeping().isLoadable()) {
        context.log("Some HFiles of kept rows are gone, so they are made again.");
        keeping.run(context);
        createTable(context);
      }
      folders.add(build.rowKeeping().loadable());
    }
    build.work().write(LOAD_STARTED, new byte[0]);
    build.parts().store().load(table(), folders);
  }
}
