package io.kylinmr.engine.mr;

import io.kylinmr.build.engine.BuildEngine;
import io.kylinmr.build.engine.Cubing;
import io.kylinmr.build.engine.DistinctColumns;
import io.kylinmr.build.engine.RowKeeping;
import io.kylinmr.build.engine.SegmentWork;
import io.kylinmr.build.engine.SourceRows;
import io.kylinmr.cube.block.CuboidReader;
import io.kylinmr.cube.plan.SegmentPlan;
import io.kylinmr.cube.plan.Workload;
import io.kylinmr.engine.mr.cubing.CubingJobs;
import io.kylinmr.engine.mr.cubing.CubingOutput;
import io.kylinmr.engine.mr.distinct.DistinctColumnsJob;
import io.kylinmr.engine.mr.kept.KeptRowsJob;
import io.kylinmr.engine.mr.launch.Launcher;
import io.kylinmr.engine.mr.launch.LocalLauncher;
import io.kylinmr.engine.mr.launch.YarnLauncher;
import io.kylinmr.engine.mr.task.JobRunner;
import io.kylinmr.engine.mr.task.SourceInput;
import io.kylinmr.hadoop.HadoopFolder;
import io.kylinmr.hadoop.HadoopTask;
import io.kylinmr.hadoop.cluster.Yarn;
import io.kylinmr.job.StepContext;
import io.kylinmr.metadata.type.RowBatch;
import io.kylinmr.spi.storage.SegmentStore;
import java.io.IOException;
import java.util.function.Consumer;

/** Runs a build's distributed steps as MapReduce jobs, in this process or on YARN. */
public record MapReduceEngine(Launcher launcher) implements BuildEngine {
  public static MapReduceEngine embedded() {
    return new MapReduceEngine(new LocalLauncher());
  }

  public static MapReduceEngine onYarn(Yarn yarn) {
    return new MapReduceEngine(new YarnLauncher(yarn));
  }

  @Override
  public DistinctColumns distinctColumns(SegmentWork work) {
    return new DistinctColumnsJob(work, launcher);
  }

  @Override
  public Cubing cubing(SegmentWork work, SegmentStore store) {
    return new MapReduceCubing(work, store, launcher);
  }

  @Override
  public RowKeeping rowKeeping(SegmentWork work, SegmentStore store) {
    return new KeptRowsJob(work, store, launcher, new DistinctColumnsJob(work, launcher).output());
  }

  @Override
  public void read(SegmentWork work, SourceRows rows, Consumer<RowBatch> batches)
      throws IOException, InterruptedException {
    HadoopTask.read(rows.input(), HadoopFolder.of(work.folder()).conf(), batches);
  }

  @Override
  public CuboidReader.Blocks recompute(SegmentWork work, SourceRows rows)
      throws IOException, InterruptedException {
    SegmentPlan plan = work.files().plan();
    CubingOutput output =
        new CubingOutput(work.definition(), plan, rows.rows(), HadoopFolder.of(work.folder()));
    if (rows.rows() > 0) {
      new CubingJobs(JobRunner.of(work, launcher), output, CubingJobs.Destination.WORKING_FILES)
          .buildInMemory(
              new SourceInput(rows, work.settings()), Workload.of(plan), StepContext.unwatched());
    }
    return new OutputBlocks(output.whole());
  }

  @Override
  public void stop(String workId) throws IOException {
    launcher.stop(workId);
  }
}
