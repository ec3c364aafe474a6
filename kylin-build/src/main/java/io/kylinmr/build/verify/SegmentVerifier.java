package io.kylinmr.build.verify;

import static java.util.Objects.requireNonNull;

import io.kylinmr.build.BuildParts;
import io.kylinmr.cube.block.BlockCodec;
import io.kylinmr.cube.block.CellSchema;
import io.kylinmr.cube.block.CuboidReader;
import io.kylinmr.cube.block.CuboidShard;
import io.kylinmr.cube.definition.CubeDefinition;
import io.kylinmr.cube.definition.DeclaredCube;
import io.kylinmr.cube.definition.Measure;
import io.kylinmr.cube.expression.ComputedColumns;
import io.kylinmr.cube.kept.SegmentRows;
import io.kylinmr.cube.lookup.CubeSnapshots;
import io.kylinmr.cube.plan.SegmentPlan;
import io.kylinmr.cube.segment.Segment;
import io.kylinmr.cube.stored.SegmentFiles;
import io.kylinmr.job.StepContext;
import io.kylinmr.metadata.error.InvalidInputException;
import io.kylinmr.metadata.model.ColumnRef;
import io.kylinmr.metadata.model.Extent;
import io.kylinmr.spi.engine.SegmentWork;
import io.kylinmr.spi.engine.SourceRows;
import io.kylinmr.spi.source.FlatTable;
import io.kylinmr.spi.source.FlatTableCounts;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

/**
 * Joins and cubes a segment's range again, under the segment's own ids, and compares every cell
 * with the stored one. It finds a source that has changed and storage that has, in bounded memory.
 */
public record SegmentVerifier(BuildParts parts) {

  /**
   * Checks one of the {@code ready} segments against the source's rows in an extent. {@code
   * scratchId} names the flat table and the working files.
   */
  public Verification verify(
      DeclaredCube cube, Segment segment, Extent rowsIn, List<Segment> ready, String scratchId)
      throws IOException, InterruptedException {
    SegmentFiles files = parts.workspace().files(segment.id());
    FlatTable flat = FlatTable.of(scratchId, files.definition(), rowsIn, cube.settings());
    Findings findings = new Findings();
    try {
      // Should this process die, cleanup finds the folder without asking Hive.
      parts.workspace().workFolder(scratchId).write("verify", new byte[0]);
      FlatTableCounts counts = parts.source().createFlatTable(flat, StepContext.unwatched());
      long builtFrom = requireNonNull(segment.contents()).sourceRows();
      if (counts.rows() != builtFrom) {
        findings.differ(
            () ->
                "The segment was built from %d rows, but the source now has %d."
                    .formatted(builtFrom, counts.rows()));
      }
      SegmentWork work =
          new SegmentWork(
              segment.id(), scratchId, files.definition(), cube.settings(), parts.workspace());
      SourceRows rows = SourceRows.flat(parts.source().flatRows(flat), counts);
      compareCells(segment, work, rows, findings);
      if (!work.definition().rowColumns().isEmpty()) {
        compareRows(segment, work, rows, findings);
      }
      new DerivedComparison(
              parts.source(), flat, new CubeSnapshots(ready, parts.workspace()::files), findings)
          .compare(cube.definition(), segment);
    } finally {
      parts.source().drop(flat);
      parts.workspace().workFolder(scratchId).delete();
    }
    return findings.result();
  }

  private void compareRows(Segment segment, SegmentWork work, SourceRows rows, Findings findings)
      throws IOException, InterruptedException {
    CubeDefinition own = work.definition();
    List<ColumnRef> columns = new ArrayList<>(own.rowColumns());
    if (own.keptRows() == null) {
      // Beside RAW cells, an extended column is in cells too, and may have no value for a row.
      columns.removeIf(column -> own.positionOf(column) < 0 && !isRaw(column, own));
    }
    RowComparison comparison = new RowComparison(columns);
    String table = requireNonNull(segment.contents()).table();
    comparison.addKept(SegmentRows.open(work.files(), own, table, parts.store()));
    List<ColumnRef> flat = own.flatColumns();
    ComputedColumns computed = new ComputedColumns(flat);
    try {
      if (rows.rows() > 0) {
        parts.engine().read(work, rows, batch -> comparison.addSource(computed.of(batch), flat));
      }
      comparison.report(findings);
    } catch (InvalidInputException e) {
      findings.differ(() -> String.valueOf(e.getMessage()));
    }
  }

  private static boolean isRaw(ColumnRef column, CubeDefinition cube) {
    return cube.measures().stream()
        .anyMatch(it -> it.kind() == Measure.Kind.RAW && it.columns().contains(column));
  }

  private void compareCells(Segment segment, SegmentWork work, SourceRows rows, Findings findings)
      throws IOException, InterruptedException {
    CuboidReader.Blocks cubed;
    try {
      cubed = parts.engine().recompute(work, rows);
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
            parts.store().read(table, shard, schema.definition().measureGroups())) {
          comparison.compare(shard, new CellCursor(codec, stored::next), expected);
        }
      }
      findings.countCuboids(plan.cuboids().size());
    }
  }
}
