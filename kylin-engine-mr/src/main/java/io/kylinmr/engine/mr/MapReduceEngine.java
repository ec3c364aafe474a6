package io.kylinmr.engine.mr;

import io.kylinmr.hadoop.cluster.Yarn;
import io.kylinmr.hadoop.jobs.JobEngine;
import io.kylinmr.hadoop.jobs.task.Launcher;

/** Runs a build's distributed steps as MapReduce jobs, in this process or on YARN. */
public final class MapReduceEngine extends JobEngine {
  private MapReduceEngine(Launcher launcher) {
    super(launcher, null);
  }

  public static MapReduceEngine embedded() {
    return new MapReduceEngine(new LocalLauncher());
  }

  public static MapReduceEngine onYarn(Yarn yarn) {
    return new MapReduceEngine(new YarnLauncher(yarn));
  }
}
