package io.kylinmr.engine.mr;

import io.kylinmr.build.testing.BuildEngineContract;
import io.kylinmr.hadoop.embedded.EmbeddedHadoop;
import io.kylinmr.spi.engine.BuildEngine;
import io.kylinmr.spi.workspace.Workspace;
import java.nio.file.Path;

class MapReduceEngineTest extends BuildEngineContract {
  @Override
  protected BuildEngine engine() {
    return MapReduceEngine.embedded();
  }

  @Override
  protected Workspace workspace(Path folder) {
    return EmbeddedHadoop.workspace(folder);
  }
}
