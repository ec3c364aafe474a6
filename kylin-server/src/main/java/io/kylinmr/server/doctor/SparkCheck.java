package io.kylinmr.server.doctor;

import io.kylinmr.engine.spark.SparkEngine;
import io.kylinmr.metadata.settings.Settings;
import io.kylinmr.spi.engine.EngineSettings;
import io.kylinmr.spi.workspace.Workspace;
import java.io.Closeable;
import java.util.List;
import java.util.function.Supplier;

/** Runs a task on Spark, if the server has one or is to build with one. */
record SparkCheck(Settings settings, TemporaryResources temporary) {
  /** On YARN it uploads all of Spark's jars and ours, and waits for two containers. */
  private static final int TIMEOUTS = 8;

  private static final Advice ADVICE =
      new Advice(
          "Check that Spark's own examples run, the keys under kylin.engine.spark-conf., and on YARN that the queue has room.",
          "Let this user run spark-submit, and on YARN submit applications.");

  void addTo(
      Checks checks,
      List<String> needs,
      Supplier<SparkEngine> engine,
      Supplier<Workspace> workspace) {
    if (EngineSettings.hasSpark(settings)
        || settings.get(EngineSettings.ENGINE) == EngineSettings.Kind.SPARK) {
      checks.add(
          "Spark",
          needs,
          ADVICE,
          TIMEOUTS,
          () -> {
            SparkEngine spark = engine.get();
            // A check that has run out of time may have left its application in YARN's queue.
            temporary.closing((Closeable) () -> spark.stop(temporary.name()));
            return spark.probe(workspace.get().workFolder(temporary.name()));
          });
    }
  }
}
