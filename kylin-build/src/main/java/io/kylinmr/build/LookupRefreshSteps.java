package io.kylinmr.build;

import static java.util.Objects.requireNonNull;

import io.kylinmr.cube.segment.CubeRepository;
import io.kylinmr.cube.segment.Lease;
import io.kylinmr.cube.segment.Segment;
import io.kylinmr.cube.stored.SegmentFiles;
import io.kylinmr.job.StepContext;
import io.kylinmr.spi.workspace.SegmentFolder;
import java.io.Closeable;
import java.io.IOException;
import java.time.Clock;
import java.util.List;

/**
 * The steps that give a cube new snapshots. They make a twin of one segment, which shares its table
 * and replaces it, so history, rollback and backup treat it like any other.
 *
 * @param inputs that one segment
 */
record LookupRefreshSteps(
    BuildState build, List<Segment> inputs, CubeRepository cubes, Clock clock) {
  void takeSnapshots(StepContext context) throws IOException, InterruptedException {
    build.startAfresh();
    try (Lease lease = cubes.lease();
        Closeable ignored = build.source().freeze(build.flatTable())) {

      SegmentFolder from = build.workspace().contents(inputs.get(0).id());
      for (String name : from.names()) {
        if (!SegmentFiles.isOfLookups(name)) {
          build.workspace().contents(build.segmentId()).write(name, from.read(name));
        }
      }
      build.files().writeDefinition(build.source().withoutMissingColumns(build.definition()));
      preparation().takeSnapshots(build.source(), Long.MAX_VALUE, context);
      build.handover(preparation().readAt(), lease.get(build.definition().name())).toMadeOf(inputs);
    }
    build.files().writeTotals(build.files().totals());
  }

  Segment.Contents contents() throws IOException {
    Segment.Contents cells = requireNonNull(inputs.get(0).contents());
    return new Segment.Contents(
        SegmentFiles.fingerprint(build.files().definition()),
        cells.table(),
        cells.algorithm(),
        clock.millis(),
        preparation().readAt(),
        cells.sourceRows(),
        cells.sourceBytes(),
        cells.factRows(),
        cells.addedByJoins(),
        cells.droppedByJoin(),
        cells.cells(),
        cells.bytes(),
        cells.gaps(),
        cells.messages());
  }

  private PreparationSteps preparation() {
    return new PreparationSteps(build, cubes, clock);
  }
}
