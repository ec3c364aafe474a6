package io.kylinmr.build.verify;

import static java.util.Objects.requireNonNull;

import io.kylinmr.build.BuildParts;
import io.kylinmr.cube.definition.CubeDefinition;
import io.kylinmr.cube.definition.DeclaredCube;
import io.kylinmr.cube.definition.Measure;
import io.kylinmr.cube.segment.Cube;
import io.kylinmr.cube.segment.EventTimes;
import io.kylinmr.cube.segment.Segment;
import io.kylinmr.cube.segment.SegmentSettings;
import io.kylinmr.cube.segment.StreamSegments;
import io.kylinmr.metadata.model.Extent;
import io.kylinmr.metadata.model.OffsetRange;
import io.kylinmr.metadata.model.TimeRange;
import io.kylinmr.metadata.model.Untimed;
import io.kylinmr.spi.source.FlatTable;
import io.kylinmr.spi.source.SourceTotals;
import io.kylinmr.spi.source.StreamSource;
import io.kylinmr.spi.stream.MissingMessagesException;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;

/** The checks of {@link CubeVerifier} for a stream, on the segments whose offsets it still has. */
record StreamVerifier(BuildParts parts, SourceTotals source, DeclaredCube declared, Cube cube) {
  List<Verdict> verify(StreamSource stream, Supplier<String> scratchIds)
      throws IOException, InterruptedException {
    StreamSource.Bounds bounds = stream.bounds(declared.definition().model().fact());
    List<Verdict> verdicts = new ArrayList<>();
    for (Segment segment : new StreamSegments(cube).ready()) {
      Optional<OffsetRange> left = bounds.partOf(segment.offsets());
      verdicts.add(
          left.isPresent()
                  && MissingMessagesException.canRebuild(
                      segment.offsets(), List.of(segment), bounds)
              ? verify(segment, left.get(), scratchIds)
              : new Verdict(
                  Verdict.Place.DROPPED,
                  segment.extent(),
                  requireNonNull(segment.contents()).sourceRows(),
                  Verification.NONE));
    }
    if (!declared.settings().get(SegmentSettings.ACCEPT_HOLES)) {
      for (OffsetRange hole : new StreamSegments(cube).missing()) {
        String lack = "This is a hole. Fill it with `%s`.".formatted(cube.commandToFill(hole));
        verdicts.add(
            new Verdict(Verdict.Place.HOLE, hole, 0, Verification.NONE.with(List.of(lack))));
      }
    }
    return verdicts;
  }

  private Verdict verify(Segment segment, OffsetRange offsets, Supplier<String> scratchIds)
      throws IOException, InterruptedException {
    Verification cells =
        new SegmentVerifier(parts)
            .verify(declared, segment, offsets, cube.readySegments(), scratchIds.get());
    CubeDefinition definition = parts.workspace().files(segment.id()).definition();
    List<Measure> measures = Totals.measuresOf(definition);
    Totals plain = new Totals(measures);
    List<String> differences = new ArrayList<>();
    String id = scratchIds.get();
    try {
      source.read(
          FlatTable.of(id, definition, offsets, declared.settings()),
          measures,
          group -> {
            plain.add(group.totals());
            if (differences.isEmpty() && !admits(segment.messages().times(), group.extent())) {
              differences.add(
                  "Its messages have %s, and the segment does not say so. Refresh it."
                      .formatted(group.extent()));
            }
          });
    } finally {
      parts.workspace().workFolder(id).delete();
    }
    differences.addAll(CubeVerifier.storedTotals(parts, segment).differencesFrom(plain));
    return new Verdict(
        Verdict.Place.SEGMENT, segment.extent(), plain.rows(), cells.with(differences));
  }

  /** Queries skip a segment by these times. */
  private static boolean admits(EventTimes times, Extent rows) {
    TimeRange span = times.span();
    return rows instanceof Untimed ? times.undated() : span != null && span.overlaps(rows);
  }
}
