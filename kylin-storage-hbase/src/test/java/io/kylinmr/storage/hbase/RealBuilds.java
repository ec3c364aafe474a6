package io.kylinmr.storage.hbase;

import io.kylinmr.build.BuildParts;
import io.kylinmr.build.testing.ListSource;
import io.kylinmr.build.testing.StepByStep;
import io.kylinmr.cube.segment.Operation;
import io.kylinmr.engine.mr.MapReduceEngine;
import io.kylinmr.hadoop.embedded.EmbeddedHadoop;
import io.kylinmr.metadata.model.Extent;
import io.kylinmr.metadata.model.Untimed;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Map;
import java.util.UUID;

/** Builds on real MapReduce and HBase. */
final class RealBuilds {
  private RealBuilds() {}

  /** The only job of a new cube. */
  static StepByStep whole(
      Path folder, HBaseStorage storage, ListSource source, Map<String, String> settings)
      throws IOException {
    return in(
        folder.resolve(UUID.randomUUID().toString()),
        storage,
        source,
        settings,
        Operation.Kind.BUILD,
        Untimed.WHOLE);
  }

  /** Jobs that have the same {@code home} work on the same cube. */
  static StepByStep in(
      Path home,
      HBaseStorage storage,
      ListSource source,
      Map<String, String> settings,
      Operation.Kind kind,
      Extent range)
      throws IOException {
    return new StepByStep(
        home,
        new BuildParts(source, MapReduceEngine.embedded(), storage, EmbeddedHadoop.workspace(home)),
        settings,
        kind,
        range);
  }
}
