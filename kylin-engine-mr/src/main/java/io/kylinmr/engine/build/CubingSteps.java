package io.kylinmr.engine.build;

import io.kylinmr.cube.plan.Algorithm;
import io.kylinmr.cube.plan.Workload;
import io.kylinmr.engine.cubing.CubingJobs;
import io.kylinmr.engine.distinct.DistinctColumnsJob;
import io.kylinmr.engine.storage.SegmentStore;
import io.kylinmr.engine.task.RowInput;
import io.kylinmr.job.Step;
import io.kylinmr.job.StepContext;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

/** The steps of all the algorithms. Each runs only if the plan chose its algorithm. */
record CubingSteps(BuildState build, SegmentStore storage) {
  @FunctionalInterface
  private interface Cubing {
    void run(CubingJobs jobs, RowInput rows, Workload workload, StepContext context)
        throws IOException, InterruptedException;
  }

  private record Stage(String name, Algorithm algorithm, Cubing cubing) {}

  List<Step> steps() {
    return stages().stream()
        .map(stage -> new Step(stage.name(), context -> runIfChosen(stage, context)))
        .toList();
  }

  /** Runs all the chosen algorithm's steps as one. */
  void runChosen(StepContext context) throws IOException, InterruptedException {
    Algorithm chosen = build.files().plan().algorithm();
    for (Stage stage : stages()) {
      if (stage.algorithm() == chosen) {
        run(stage, context);
      }
    }
  }

  private List<Stage> stages() {
    List<Stage> stages = new ArrayList<>();
    for (int depth = 0; depth < build.definition().cuboids().layers().size(); depth++) {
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
    Algorithm chosen = build.files().plan().algorithm();
    if (chosen != stage.algorithm()) {
      context.skip("the algorithm is " + chosen.label());
    } else if (build.counts().rows() == 0) {
      context.skip("the range has no rows");
    } else {
      run(stage, context);
    }
  }

  private void run(Stage stage, StepContext context) throws IOException, InterruptedException {
    DistinctColumnsJob survey = build.survey();
    stage
        .cubing()
        .run(build.cubing(storage), survey.savedRows(), survey.workload(build.files()), context);
  }
}
