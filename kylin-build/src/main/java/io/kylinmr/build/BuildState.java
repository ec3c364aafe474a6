package io.kylinmr.build;

import io.kylinmr.cube.definition.CubeDefinition;
import io.kylinmr.cube.lookup.LookupHandover;
import io.kylinmr.cube.segment.Cube;
import io.kylinmr.cube.stored.SegmentFiles;
import io.kylinmr.metadata.model.Extent;
import io.kylinmr.metadata.model.OffsetRange;
import io.kylinmr.metadata.model.Untimed;
import io.kylinmr.metadata.settings.Settings;
import io.kylinmr.metadata.store.Json;
import io.kylinmr.spi.engine.Cubing;
import io.kylinmr.spi.engine.DistinctColumns;
import io.kylinmr.spi.engine.RowKeeping;
import io.kylinmr.spi.engine.SegmentWork;
import io.kylinmr.spi.source.DirectReading;
import io.kylinmr.spi.source.FlatTable;
import io.kylinmr.spi.source.FlatTableCounts;
import io.kylinmr.spi.source.Lookups;
import io.kylinmr.spi.source.Source;
import io.kylinmr.spi.workspace.SharedFolder;
import io.kylinmr.spi.workspace.Workspace;
import java.io.IOException;
import java.util.List;
import java.util.Optional;

/** One build's inputs, and what its earlier steps have left in files. Steps share nothing else. */
record BuildState(
    SegmentBuild request, CubeDefinition definition, Settings settings, BuildParts parts) {

  static final Json<DirectReading> DIRECT =
      new Json<>(
          "direct-reading",
          3,
          DirectReading.class,
          List.of(first -> first.remove("job_settings"), second -> second.putNull("filter")));
  private static final String DIRECT_FILE = "direct-reading.json";

  String segmentId() {
    return request.segmentId();
  }

  Source source() {
    return parts.source();
  }

  Workspace workspace() {
    return parts.workspace();
  }

  SegmentWork segment() {
    return new SegmentWork(segmentId(), segmentId(), definition, settings, workspace());
  }

  DistinctColumns distinctColumns() {
    return parts.engine().distinctColumns(segment());
  }

  Cubing cubing() {
    return parts.engine().cubing(segment(), parts.store());
  }

  RowKeeping rowKeeping() {
    return parts.engine().rowKeeping(segment(), parts.store());
  }

  boolean keepsRows() {
    return definition.keptRows() != null;
  }

  /** Offsets mean nothing to a stream's lookups, so only {@link StreamSteps} gives them. */
  FlatTable flatTable() {
    Extent extent = request.extent() instanceof OffsetRange ? Untimed.WHOLE : request.extent();
    return FlatTable.of(segmentId(), definition, extent, settings);
  }

  SegmentFiles files() {
    return workspace().files(segmentId());
  }

  SharedFolder work() {
    return workspace().workFolder(segmentId());
  }

  /** Removes what an earlier attempt left. */
  void startAfresh() throws IOException {
    parts.clearWork(segmentId());
    workspace().segmentFolder(segmentId()).delete();
  }

  FlatTableCounts counts() throws IOException {
    return segment().counts();
  }

  void saveDirectReading(DirectReading reading) throws IOException {
    work().writeJson(DIRECT_FILE, DIRECT, reading);
  }

  /** Empty if the build has a flat table. */
  Optional<DirectReading> directReading() throws IOException {
    return work().exists(DIRECT_FILE)
        ? Optional.of(work().readJson(DIRECT_FILE, DIRECT))
        : Optional.empty();
  }

  /** The caller holds a lease on {@code cube}. */
  LookupHandover handover(long readAt, Cube cube) {
    return new LookupHandover(
        files(),
        readAt,
        cube.readySegments(),
        workspace()::files,
        former -> Lookups.checkFormerRows(former, settings));
  }
}
