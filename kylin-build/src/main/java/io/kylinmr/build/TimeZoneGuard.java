package io.kylinmr.build;

import io.kylinmr.cube.segment.Cube;
import io.kylinmr.cube.segment.Segment;
import io.kylinmr.cube.stored.SourceStamp;
import io.kylinmr.job.StepContext;
import io.kylinmr.metadata.error.InvalidInputException;
import io.kylinmr.spi.source.SourceVersions;
import io.kylinmr.spi.workspace.Workspace;
import java.io.IOException;
import java.util.List;
import java.util.Optional;

/** Keeps a build from adding rows that are read in another time zone than the cube's were. */
record TimeZoneGuard(SourceVersions source, Workspace workspace) {
  /** A rebuild goes on with a warning, since that is how the cube gets to the new zone. */
  void check(Cube cube, SegmentBuild asked, StepContext context)
      throws IOException, InterruptedException {
    List<Segment> replaced = cube.coveredBy(asked.extent());
    for (Segment other : cube.readySegments()) {
      List<SourceStamp> stamps =
          replaced.contains(other) ? List.of() : Backlog.stampsOf(workspace.files(other.id()));
      Optional<String> change = source.zoneChange(stamps, () -> workspace.definitions().of(other));
      if (change.isEmpty()) {
        continue;
      }
      String wayOut =
          "The segment %s of cube '%s' would be read otherwise now: %s. Rebuild such segments with `refresh %2$s --stale`, or set the source's time zone back"
              .formatted(other.extent(), cube.name(), change.get());
      if (replaced.isEmpty() && asked.extent().time().isPresent() && !asked.force()) {
        throw new InvalidInputException(
            wayOut + "; then resume this job. A build with `--force` mixes the two zones.");
      }
      context.warn(wayOut + ".");
      return;
    }
  }
}
