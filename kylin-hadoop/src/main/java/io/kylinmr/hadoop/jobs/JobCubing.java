package io.kylinmr.hadoop.jobs;

import io.kylinmr.cube.cubing.CuboidTotals;
import io.kylinmr.cube.plan.Algorithm;
import io.kylinmr.cube.plan.Workload;
import io.kylinmr.hadoop.HadoopFolder;
import io.kylinmr.hadoop.jobs.cubing.CubingJobs;
import io.kylinmr.hadoop.jobs.cubing.CubingOutput;
import io.kylinmr.hadoop.jobs.cubing.CuboidFiles;
import io.kylinmr.hadoop.jobs.distinct.DistinctColumnsJob;
import io.kylinmr.hadoop.jobs.task.JobInput;
import io.kylinmr.hadoop.jobs.task.JobRunner;
import io.kylinmr.hadoop.jobs.task.Launcher;
import io.kylinmr.job.Step;
import io.kylinmr.job.StepContext;
import io.kylinmr.spi.engine.Cubing;
import io.kylinmr.spi.engine.SegmentWork;
import io.kylinmr.spi.storage.SegmentStore;
import io.kylinmr.spi.storage.SegmentTable;
import io.kylinmr.spi.storage.StoredBlocks;
import io.kylinmr.spi.workspace.SharedFolder;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The jobs of all the algorithms. Each runs only if the plan chose its algorithm.
 *
 * @param onlyStep the name of one step for them all; null gives each its own
 */
record JobCubing(SegmentWork work, SegmentStore store, Launcher launcher, @Nullable String onlyStep)
    implements Cubing {
  @FunctionalInterface
  private interface Action {
    void run(CubingJobs jobs, JobInput rows, Workload workload, StepContext context)
        throws IOException, InterruptedException;
  }

  private record Stage(String name, Algorithm algorithm, Action action) {}

  @Override
  public List<Step> steps() {
    if (onlyStep != null) {
      return List.of(new Step(onlyStep, this::buildIfAnyRows));
    }
    return stages().stream()
        .map(stage -> new Step(stage.name(), context -> runIfChosen(stage, context)))
        .toList();
  }

  private void buildIfAnyRows(StepContext context) throws IOException, InterruptedException {
    if (work.counts().rows() == 0) {
      context.skip("the range has no rows");
    } else {
      build(context);
    }
  }

  @Override
  public void build(StepContext context) throws IOException, InterruptedException {
    Algorithm chosen = work.files().plan().algorithm();
    for (Stage stage : stages()) {
      if (stage.algorithm() == chosen) {
        run(stage, context);
      }
    }
  }

  @Override
  public void merge(List<StoredBlocks> parts, Workload workload, StepContext context)
      throws IOException, InterruptedException {
    jobs().buildFromStored(store.input(parts), workload, context);
  }

  @Override
  public boolean convert(StepContext context) throws IOException, InterruptedException {
    boolean needed = output().needsGathering();
    if (needed) {
      jobs().gather(context);
    }
    // That was the last job of a build or a merge.
    launcher.release(work.workId());
    return needed;
  }

  @Override
  public boolean canConvert() throws IOException {
    return output().isReadyToGather();
  }

  @Override
  public Map<Long, CuboidTotals> totals() throws IOException {
    return output().totals();
  }

  @Override
  public boolean isLoadable() throws IOException {
    return output().isLoadable();
  }

  @Override
  public List<SharedFolder> loadable() throws IOException {
    return List.copyOf(output().loadable());
  }

  private CubingOutput output() throws IOException {
    return new CubingOutput(
        work.definition(),
        work.files().plan(),
        work.counts().rows(),
        HadoopFolder.of(work.folder()));
  }

  private CubingJobs jobs() throws IOException {
    SegmentTable table = work.table();
    return new CubingJobs(
        JobRunner.of(work, launcher),
        output(),
        job -> CuboidFiles.writeLoadable(job, store, table));
  }

  private List<Stage> stages() {
    List<Stage> stages = new ArrayList<>();
    for (int depth = 0; depth < work.definition().cuboids().layers().size(); depth++) {
      int level = depth;
      stages.add(
          new Stage(
              level == 0 ? "Build Base Cuboid" : "Build N-Dimension Cuboid : level " + level,
              Algorithm.LAYER,
              (jobs, rows, workload, context) -> jobs.buildLevel(level, rows, workload, context)));
    }
    stages.add(new Stage("Build Cube In-Mem", Algorithm.INMEM, CubingJobs::buildInMemory));
    stages.add(
        new Stage("Build Cube Partitioned", Algorithm.PARTITIONED, CubingJobs::buildPartitioned));
    return stages;
  }

  private void runIfChosen(Stage stage, StepContext context)
      throws IOException, InterruptedException {
    Algorithm chosen = work.files().plan().algorithm();
    if (chosen != stage.algorithm()) {
      context.skip("the algorithm is " + chosen.label());
    } else if (work.counts().rows() == 0) {
      context.skip("the range has no rows");
    } else {
      run(stage, context);
    }
  }

  private void run(Stage stage, StepContext context) throws IOException, InterruptedException {
    DistinctColumnsJob columns = new DistinctColumnsJob(work, launcher);
    stage.action().run(jobs(), columns.savedRows(), columns.workload(), context);
  }
}
