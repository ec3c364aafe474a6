package io.kylinmr.build.verify;

import static java.util.Objects.requireNonNull;

import io.kylinmr.build.BuildParts;
import io.kylinmr.build.engine.BuildEngine;
import io.kylinmr.build.engine.SegmentWork;
import io.kylinmr.build.engine.SourceRows;
import io.kylinmr.cube.block.BlockCodec;
import io.kylinmr.cube.block.CellSchema;
import io.kylinmr.cube.block.CuboidReader;
import io.kylinmr.cube.block.CuboidShard;
import io.kylinmr.cube.definition.DeclaredCube;
import io.kylinmr.cube.lookup.CubeSnapshots;
import io.kylinmr.cube.plan.SegmentPlan;
import io.kylinmr.cube.segment.Segment;
import io.kylinmr.cube.stored.SegmentFiles;
import io.kylinmr.job.StepContext;
import io.kylinmr.metadata.error.InvalidInputException;
import io.kylinmr.spi.source.FlatTable;
import io.kylinmr.spi.source.FlatTableCounts;
import io.kylinmr.spi.source.Source;
import io.kylinmr.spi.storage.SegmentStore;
import io.kylinmr.spi.workspace.Workspace;
import java.io.IOException;
import java.util.List;

/**
 * Joins and cubes a segment's range again, under the segment's own ids, and compares every cell
 * with the stored one. It finds a source that has changed and storage that has, in bounded memory.
 */
public final class SegmentVerifier {
  private final Source source;
  private final BuildEngine engine;
  private final SegmentStore storage;
  private final Workspace workspace;

  public SegmentVerifier(BuildParts parts) {
    source = parts.source();
    engine = parts.engine();
    storage = parts.store();
    workspace = parts.workspace();
  }

  /**
   * Checks one of the {@code ready} segments. {@code scratchId} names the flat table and the
   * working files.
   */
  public Verification verify(
      DeclaredCube cube, Segment segment, List<Segment> ready, String scratchId)
      throws IOException, InterruptedException {
    SegmentFiles files = workspace.files(segment.id());
    FlatTable flat = FlatTable.of(scratchId, files.definition(), segment.extent(), cube.settings());
    Findings findings = new Findings();
    try {
      // Should this process die, cleanup finds the folder without asking Hive.
      workspace.workFolder(scratchId).write("verify", new byte[0]);
      FlatTableCounts counts = source.createFlatTable(flat, StepContext.unwatched());
      long builtFrom = requireNonNull(segment.contents()).sourceRows();
      if (counts.rows() != builtFrom) {
        findings.differ(
            () ->
                "The segment was built from %d rows, but the source now has %d."
                    .formatted(builtFrom, counts.rows()));
      }
      compareCells(
          segment,
          new SegmentWork(segment.id(), scratchId, files.definition(), cube.settings(), workspace),
          SourceRows.flat(source.flatRows(flat), counts),
          findings);
      new DerivedComparison(source, flat, new CubeSnapshots(ready, workspace::files), findings)
          .compare(cube.definition(), segment);
    } finally {
      source.drop(scratchId, cube.settings());
      workspace.workFolder(scratchId).delete();
    }
    return findings.result();
  }

  private void compareCells(Segment segment, SegmentWork work, SourceRows rows, Findings findings)
      throws IOException, InterruptedException {
    CuboidReader.Blocks cubed;
    try {
      cubed = engine.cubeAgain(work, rows);
    } catch (InvalidInputException e) {
      // Rows that this segment's ids or types cannot hold are not the rows it was built from.
      findings.differ(() -> String.valueOf(e.getMessage()));
      return;
    }
    try (cubed) {
      CellSchema schema = work.files().schema();
      SegmentPlan plan = work.files().plan();
      BlockCodec codec = new BlockCodec(schema);
      CellComparison comparison = new CellComparison(schema, findings);
      String table = requireNonNull(segment.contents()).table();
      CellCursor expected = new CellCursor(codec, cubed::next);
      for (CuboidShard shard : plan.shardsOf(plan.cuboids().keySet())) {
        try (CuboidReader.Blocks stored =
            storage.read(table, shard, schema.definition().measureGroups())) {
          comparison.compare(shard, new CellCursor(codec, stored::next), expected);
        }
      }
      findings.countCuboids(plan.cuboids().size());
    }
  }
}
