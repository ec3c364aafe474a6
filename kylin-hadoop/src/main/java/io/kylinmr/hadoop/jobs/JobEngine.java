package io.kylinmr.hadoop.jobs;

import io.kylinmr.cube.block.CuboidReader;
import io.kylinmr.cube.plan.SegmentPlan;
import io.kylinmr.cube.plan.Workload;
import io.kylinmr.hadoop.HadoopFolder;
import io.kylinmr.hadoop.HadoopTask;
import io.kylinmr.hadoop.jobs.cubing.CubingJobs;
import io.kylinmr.hadoop.jobs.cubing.CubingOutput;
import io.kylinmr.hadoop.jobs.distinct.DistinctColumnsJob;
import io.kylinmr.hadoop.jobs.kept.KeptRowsJob;
import io.kylinmr.hadoop.jobs.task.JobRunner;
import io.kylinmr.hadoop.jobs.task.Launcher;
import io.kylinmr.hadoop.jobs.task.SourceInput;
import io.kylinmr.job.StepContext;
import io.kylinmr.metadata.type.RowBatch;
import io.kylinmr.spi.engine.BuildEngine;
import io.kylinmr.spi.engine.Cubing;
import io.kylinmr.spi.engine.DistinctColumns;
import io.kylinmr.spi.engine.RowKeeping;
import io.kylinmr.spi.engine.SegmentWork;
import io.kylinmr.spi.engine.SourceRows;
import io.kylinmr.spi.storage.SegmentStore;
import java.io.IOException;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** An engine that does a build's distributed steps by the jobs of this package. */
public abstract class JobEngine implements BuildEngine {
  private final Launcher launcher;
  private final @Nullable String cubingStep;

  /** {@code cubingStep} names one step for all cubing. With null, each job is a step of its own. */
  protected JobEngine(Launcher launcher, @Nullable String cubingStep) {
    this.launcher = launcher;
    this.cubingStep = cubingStep;
  }

  @Override
  public DistinctColumns distinctColumns(SegmentWork work) {
    return new DistinctColumnsJob(work, launcher);
  }

  @Override
  public Cubing cubing(SegmentWork work, SegmentStore store) {
    return new JobCubing(work, store, launcher, cubingStep);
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
    launcher.release(work.workId());
    return new OutputBlocks(output.whole());
  }

  @Override
  public void stop(String workId) throws IOException {
    launcher.release(workId);
    launcher.stop(workId);
  }
}
