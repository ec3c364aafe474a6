package io.kylinmr.engine.verify;

import static java.util.Objects.requireNonNull;

import io.kylinmr.cube.block.Block;
import io.kylinmr.cube.block.BlockCodec;
import io.kylinmr.cube.block.CellSchema;
import io.kylinmr.cube.block.CuboidReader;
import io.kylinmr.cube.block.CuboidShard;
import io.kylinmr.cube.definition.DeclaredCube;
import io.kylinmr.cube.lookup.CubeSnapshots;
import io.kylinmr.cube.plan.SegmentPlan;
import io.kylinmr.cube.plan.Workload;
import io.kylinmr.cube.segment.Segment;
import io.kylinmr.cube.stored.SegmentFiles;
import io.kylinmr.engine.cubing.CubingJobs;
import io.kylinmr.engine.cubing.CubingOutput;
import io.kylinmr.engine.source.FlatTable;
import io.kylinmr.engine.source.FlatTableCounts;
import io.kylinmr.engine.source.Source;
import io.kylinmr.engine.storage.SegmentStore;
import io.kylinmr.engine.task.JobRunner;
import io.kylinmr.engine.task.OutputRecords;
import io.kylinmr.engine.task.SourceInput;
import io.kylinmr.engine.workspace.HadoopFolder;
import io.kylinmr.engine.workspace.Workspace;
import io.kylinmr.job.StepContext;
import io.kylinmr.metadata.error.InvalidInputException;
import java.io.IOException;
import java.util.List;
import org.apache.hadoop.io.BytesWritable;
import org.apache.hadoop.io.NullWritable;

/**
 * Joins and cubes a segment's range again, under the segment's own ids, and compares every cell
 * with the stored one. It finds a source that has changed and storage that has, in bounded memory.
 */
public final class SegmentVerifier {
  private final Source source;
  private final SegmentStore storage;
  private final Workspace workspace;

  public SegmentVerifier(Source source, SegmentStore storage, Workspace workspace) {
    this.source = source;
    this.storage = storage;
    this.workspace = workspace;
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
          SourceInput.flat(source, flat, counts),
          workspace.workFolder(scratchId),
          findings);
      new DerivedComparison(source, flat, new CubeSnapshots(ready, workspace::files), findings)
          .compare(cube.definition(), segment);
    } finally {
      source.drop(scratchId, cube.settings());
      workspace.workFolder(scratchId).delete();
    }
    return findings.result();
  }

  private void compareCells(
      Segment segment, SourceInput input, HadoopFolder work, Findings findings)
      throws IOException, InterruptedException {
    SegmentFiles files = workspace.files(segment.id());
    CellSchema schema = files.schema();
    SegmentPlan plan = files.plan();
    CubingOutput output = new CubingOutput(schema.definition(), plan, input.rows(), work);
    if (input.rows() > 0) {
      JobRunner runner =
          new JobRunner(
              workspace.launcher(), workspace.segmentFolder(segment.id()), work, input.settings());
      try {
        new CubingJobs(runner, input.settings(), output, CubingJobs.Destination.WORKING_FILES)
            .buildInMemory(input, Workload.of(plan), StepContext.unwatched());
      } catch (InvalidInputException e) {
        // Rows that this segment's ids or types cannot hold are not the rows it was built from.
        findings.differ(() -> String.valueOf(e.getMessage()));
        return;
      }
    }
    BlockCodec codec = new BlockCodec(schema);
    CellComparison comparison = new CellComparison(schema, findings);
    String table = requireNonNull(segment.contents()).table();
    BytesWritable value = new BytesWritable();
    try (OutputRecords records = new OutputRecords(output.whole())) {
      CellCursor expected =
          new CellCursor(
              codec,
              () ->
                  records.next(NullWritable.get(), value)
                      ? Block.fromBytes(value.getBytes())
                      : null);
      for (CuboidShard shard : plan.shardsOf(plan.cuboids().keySet())) {
        try (CuboidReader.Blocks stored =
            storage.read(table, shard, schema.definition().measureGroups())) {
          comparison.compare(shard, new CellCursor(codec, stored::next), expected);
        }
      }
    }
    findings.countCuboids(plan.cuboids().size());
  }
}
