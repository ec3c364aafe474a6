package io.kylinmr.build;

import io.kylinmr.spi.engine.BuildEngine;
import io.kylinmr.spi.source.Source;
import io.kylinmr.spi.storage.SegmentStore;
import io.kylinmr.spi.workspace.Workspace;
import java.io.IOException;

/** The source, the engine, the store and the workspace of builds. */
public record BuildParts(
    Source source, BuildEngine engine, SegmentStore store, Workspace workspace) {
  /** Deletes a work folder, after killing any job that still writes there. */
  void clearWork(String id) throws IOException {
    engine.stop(id);
    workspace.workFolder(id).delete();
  }
}
