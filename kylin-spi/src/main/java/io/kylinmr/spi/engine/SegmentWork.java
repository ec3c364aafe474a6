package io.kylinmr.spi.engine;

import io.kylinmr.cube.definition.CubeDefinition;
import io.kylinmr.cube.stored.SegmentFiles;
import io.kylinmr.metadata.settings.Settings;
import io.kylinmr.metadata.store.Json;
import io.kylinmr.spi.source.FlatTableCounts;
import io.kylinmr.spi.storage.SegmentTable;
import io.kylinmr.spi.workspace.SharedFolder;
import io.kylinmr.spi.workspace.Workspace;
import java.io.IOException;

/**
 * A segment that an engine works on.
 *
 * @param workId names the work folder; a build's is its segment's id
 */
public record SegmentWork(
    String segmentId,
    String workId,
    CubeDefinition definition,
    Settings settings,
    Workspace workspace) {
  private static final Json<FlatTableCounts> COUNTS =
      new Json<>("flat-table", 1, FlatTableCounts.class);
  private static final String COUNTS_FILE = "flat-table.json";

  public SegmentFiles files() {
    return workspace.files(segmentId);
  }

  public SharedFolder folder() {
    return workspace.workFolder(workId);
  }

  public void saveCounts(FlatTableCounts counts) throws IOException {
    folder().writeJson(COUNTS_FILE, COUNTS, counts);
  }

  /** The rows that the segment stands for. */
  public FlatTableCounts counts() throws IOException {
    return folder().readJson(COUNTS_FILE, COUNTS);
  }

  public SegmentTable table() throws IOException {
    return new SegmentTable(
        segmentId, files().plan().regions(), definition.measureGroups(), settings);
  }
}
