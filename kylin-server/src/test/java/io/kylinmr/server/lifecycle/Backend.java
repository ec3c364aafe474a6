package io.kylinmr.server.lifecycle;

import io.kylinmr.catalog.Catalog;
import io.kylinmr.cube.block.CuboidReader;
import io.kylinmr.cube.segment.CubeRepository;
import io.kylinmr.cube.stored.SegmentFiles;
import io.kylinmr.job.JobPlanner;
import io.kylinmr.metadata.store.MetadataStore;
import io.kylinmr.spi.CleanupTarget;
import io.kylinmr.spi.source.SourceChanges;
import java.io.IOException;
import java.time.Clock;
import java.util.List;

/** A source, an engine and storage for the services to run on. */
interface Backend {
  MetadataStore metadata();

  /** Replaces the source tables' rows. */
  void fill(SourceData source) throws IOException;

  JobPlanner planner(Catalog catalog, CubeRepository cubes, Clock clock);

  SourceChanges changes();

  /** Whether each day of VISITS is a Hive partition. */
  boolean hasPartitions();

  SegmentFiles files(String segmentId);

  CuboidReader reader();

  List<CleanupTarget> cleanupTargets();
}
