package io.kylinmr.build;

import io.kylinmr.cube.block.RowRun;
import io.kylinmr.cube.cubing.CuboidTotals;
import io.kylinmr.cube.definition.ContentChanges;
import io.kylinmr.cube.definition.CubeDefinition;
import io.kylinmr.cube.definition.CubeDefinitions;
import io.kylinmr.cube.definition.DeclaredCube;
import io.kylinmr.cube.lookup.CubeSnapshots;
import io.kylinmr.cube.segment.BuildMethod;
import io.kylinmr.cube.segment.Cube;
import io.kylinmr.cube.segment.CubeRepository;
import io.kylinmr.cube.segment.Messages;
import io.kylinmr.cube.segment.Operation;
import io.kylinmr.cube.segment.Segment;
import io.kylinmr.cube.segment.SegmentSettings;
import io.kylinmr.cube.stored.SegmentFiles;
import io.kylinmr.job.StepContext;
import io.kylinmr.metadata.error.InvalidInputException;
import io.kylinmr.metadata.model.Extent;
import io.kylinmr.metadata.model.TimeRange;
import io.kylinmr.spi.source.FlatTableCounts;
import java.io.IOException;
import java.time.Clock;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The step that makes a finished segment live and applies retention, by one compare-and-swap. */
record Publication(
    BuildState build, String user, CubeDefinitions definitions, CubeRepository cubes, Clock clock) {

  static final String STEP = "Update Cube Info";

  /** The parts of {@link Segment.Contents} that depend on what the segment was made of. */
  record Origin(
      BuildMethod algorithm,
      long readAt,
      long sourceBytes,
      List<TimeRange> gaps,
      @Nullable Messages messages) {}

  void publish(Origin origin, StepContext context) throws IOException {
    publish(contents(build.files().definition(), origin), context);
  }

  void publish(Segment.Contents contents, StepContext context) throws IOException {
    CubeDefinition definition = build.files().definition();
    DeclaredCube declared = definitions.cube(definition.name());
    List<String> changes = ContentChanges.ofRows(definition, declared.definition());
    if (!changes.isEmpty()) {
      throw new InvalidInputException(
          "The definition of cube '%s' changed while it was being built (%s). Resume the job to build with the new one."
              .formatted(definition.name(), String.join("; ", changes)));
    }

    Operation.Kind kind = build.request().kind();
    boolean enables =
        build.settings().get(SegmentSettings.AUTO_ENABLE)
            && (kind == Operation.Kind.BUILD || kind == Operation.Kind.REFRESH);
    Cube published =
        cubes.update(
            definition.name(),
            cube -> {
              Cube next =
                  retain(
                      cube,
                      cube.publish(build.segmentId(), contents, kind, user),
                      declared,
                      contents.builtAt());
              return enables ? next.enabledIfFirstBuiltSince(cube) : next;
            });
    context.info("cells", contents.cells());
    context.info("bytes", contents.bytes());
    List<Operation> operations = published.history().operations();
    Operation last = operations.get(operations.size() - 1);
    if (last.kind() == Operation.Kind.RETENTION) {
      context.info(
          "retired_by_retention",
          Extent.list(last.retired().stream().map(Segment.Ref::extent).toList()));
    }
  }

  /** Retention waits for the next build where it would take the newest snapshots with it. */
  private static Cube retain(Cube before, Cube published, DeclaredCube declared, long now) {
    Cube retained = published.retain(declared.upkeep().retentionRange(), now);
    return declared.definition().model().lookups().isEmpty()
            || lastRead(retained) >= lastRead(before)
        ? retained
        : published;
  }

  private static long lastRead(Cube cube) {
    return cube.readySegments().stream().mapToLong(CubeSnapshots::readAt).max().orElse(0);
  }

  private Segment.Contents contents(CubeDefinition definition, Origin origin) throws IOException {
    FlatTableCounts counts = build.counts();
    CuboidTotals made =
        build.files().totals().values().stream().reduce(CuboidTotals.NONE, CuboidTotals::plus);
    return new Segment.Contents(
        SegmentFiles.fingerprint(definition),
        build.parts().store().tableName(build.segmentId()),
        origin.algorithm(),
        clock.millis(),
        origin.readAt(),
        counts.rows(),
        origin.sourceBytes(),
        counts.factRows(),
        counts.addedByJoins(),
        counts.droppedByJoin(),
        made.cells(),
        made.bytes() + RowRun.bytesOf(build.files().rowRuns()),
        origin.gaps(),
        origin.messages());
  }
}
