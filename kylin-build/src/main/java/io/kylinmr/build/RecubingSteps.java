package io.kylinmr.build;

import io.kylinmr.cube.definition.CubeDefinition;
import io.kylinmr.cube.lookup.CubeSnapshots;
import io.kylinmr.cube.lookup.LookupsInCells;
import io.kylinmr.cube.rewrite.RowLookups;
import io.kylinmr.cube.rewrite.RowOrigins;
import io.kylinmr.cube.segment.CubeRepository;
import io.kylinmr.cube.segment.Lease;
import io.kylinmr.cube.statistics.Statistics;
import io.kylinmr.cube.stored.LookupTrace;
import io.kylinmr.job.StepContext;
import io.kylinmr.metadata.error.InvalidInputException;
import io.kylinmr.spi.engine.DistinctColumns;
import java.io.IOException;
import java.util.Map;

/**
 * The steps before cubing where a segment's kept rows stand in for the source. The new segment has
 * the old one's snapshots and stamps, as after a merge.
 *
 * @param rewrite has that one segment as its input
 */
record RecubingSteps(BuildState build, RewriteSteps rewrite, CubeRepository cubes) {
  void prepare(StepContext context) throws IOException {
    rewrite.takeOver(context);
    CubeDefinition made = build.files().definition();
    CubeDefinition stored = build.workspace().definitions().of(rewrite.inputs().get(0));
    RowOrigins origins = RowOrigins.of(stored, made, made.flatColumns()).orElseThrow();
    if (origins.lookedUp().isEmpty()) {
      return;
    }
    try (Lease lease = cubes.lease()) {
      CubeSnapshots snapshots =
          new CubeSnapshots(lease.get(made.name()).readySegments(), build.workspace()::files);
      Map<String, Long> dropped = build.counts().droppedByJoin();
      LookupTrace trace =
          RowLookups.write(
              origins,
              snapshots,
              build.files().lookupTrace().orElseThrow(),
              join -> LookupsInCells.columnsOf(join, stored, dropped),
              build.work());
      build.files().writeLookupTrace(trace);
    }
  }

  void extractDistinctColumns(StepContext context) throws IOException, InterruptedException {
    DistinctColumns columns = build.distinctColumns();
    columns.extract(build.rowKeeping().flatRows(rewrite.storedRows()), context);
    if (columns.rows() != build.counts().rows()) {
      throw new InvalidInputException(
          "Segment %s was built from %d rows, but it keeps %d. Cancel the job, and refresh its range."
              .formatted(rewrite.inputs().get(0).name(), build.counts().rows(), columns.rows()));
    }
  }

  void saveStatistics(StepContext context) throws IOException {
    Statistics counted = build.distinctColumns().statistics();
    PreparationSteps.plan(build, counted.withNullsIn(rewrite.union().columnsWithNulls()), context);
  }
}
