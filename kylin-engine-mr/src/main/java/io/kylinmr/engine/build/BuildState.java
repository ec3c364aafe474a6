package io.kylinmr.engine.build;

import io.kylinmr.cube.definition.CubeDefinition;
import io.kylinmr.cube.lookup.LookupHandover;
import io.kylinmr.cube.segment.Cube;
import io.kylinmr.cube.stored.SegmentFiles;
import io.kylinmr.engine.cubing.CubingJobs;
import io.kylinmr.engine.cubing.CubingOutput;
import io.kylinmr.engine.distinct.DistinctColumnsJob;
import io.kylinmr.engine.source.DirectReading;
import io.kylinmr.engine.source.FlatTable;
import io.kylinmr.engine.source.FlatTableCounts;
import io.kylinmr.engine.source.Lookups;
import io.kylinmr.engine.source.Source;
import io.kylinmr.engine.storage.SegmentStore;
import io.kylinmr.engine.storage.SegmentTable;
import io.kylinmr.engine.task.JobRunner;
import io.kylinmr.engine.workspace.HadoopFolder;
import io.kylinmr.engine.workspace.Workspace;
import io.kylinmr.metadata.settings.Settings;
import io.kylinmr.metadata.store.Json;
import java.io.IOException;
import java.util.Optional;

/** One build's inputs, and what its earlier steps have left in files. Steps share nothing else. */
record BuildState(
    SegmentBuild request,
    CubeDefinition definition,
    Settings settings,
    Source source,
    Workspace workspace) {
  private static final Json<FlatTableCounts> COUNTS =
      new Json<>("flat-table", 1, FlatTableCounts.class);
  private static final String COUNTS_FILE = "flat-table.json";
  private static final Json<DirectReading> DIRECT =
      new Json<>("direct-reading", 1, DirectReading.class);
  private static final String DIRECT_FILE = "direct-reading.json";

  String segmentId() {
    return request.segmentId();
  }

  FlatTable flatTable() {
    return FlatTable.of(segmentId(), definition, request.extent(), settings);
  }

  SegmentFiles files() {
    return workspace.files(segmentId());
  }

  HadoopFolder work() {
    return workspace.workFolder(segmentId());
  }

  /** Removes what an earlier attempt left. */
  void startAfresh() throws IOException {
    workspace.clearWork(segmentId());
    workspace.segmentFolder(segmentId()).delete();
  }

  void saveCounts(FlatTableCounts counts) throws IOException {
    work().writeJson(COUNTS_FILE, COUNTS, counts);
  }

  FlatTableCounts counts() throws IOException {
    return work().readJson(COUNTS_FILE, COUNTS);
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
        workspace::files,
        former -> Lookups.checkFormerRows(former, settings));
  }

  JobRunner runner() {
    return new JobRunner(
        workspace.launcher(), workspace.segmentFolder(segmentId()), work(), settings);
  }

  DistinctColumnsJob survey() {
    return new DistinctColumnsJob(definition, work().child("survey"));
  }

  CubingOutput cubingOutput() throws IOException {
    return new CubingOutput(definition, files().plan(), counts().rows(), work());
  }

  CubingJobs cubing(SegmentStore storage) throws IOException {
    SegmentTable table = table();
    return new CubingJobs(
        runner(), settings, cubingOutput(), job -> storage.configureOutput(table, job));
  }

  SegmentTable table() throws IOException {
    return new SegmentTable(
        segmentId(), files().plan().regions(), definition.measureGroups(), settings);
  }
}
