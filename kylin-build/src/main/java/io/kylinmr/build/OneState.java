package io.kylinmr.build;

import io.kylinmr.cube.definition.CubeDefinition;
import io.kylinmr.job.Step;
import io.kylinmr.job.StepContext;
import io.kylinmr.metadata.model.Model;
import io.kylinmr.spi.engine.SegmentWork;
import io.kylinmr.spi.source.FlatTable;
import io.kylinmr.spi.source.FlatTableCounts;
import io.kylinmr.spi.workspace.SharedFolder;
import java.io.Closeable;
import java.io.IOException;
import java.util.List;
import java.util.Optional;

/**
 * Keeps the segments of one job to one state of a database. A row that got or lost its date between
 * two states would be in two of them, or in none.
 */
public record OneState(BuildParts parts) {
  private static final String MADE = "made";

  /** Empty unless a database may say which segment a row is in. */
  public static Optional<OneState> of(BuildParts parts, Model model) {
    return !(model.fact().isInHive() && model.isPartitionedByFact())
            && parts.source().readsInOneStep(model)
        ? Optional.of(new OneState(parts))
        : Optional.empty();
  }

  Closeable freeze(FlatTable table) throws IOException, InterruptedException {
    return parts.source().freeze(table);
  }

  /**
   * The last step that makes a segment. Its mark tells a whole one from a remake that was cut off.
   */
  Step marking(Step last, String segmentId) {
    return new Step(
        last.name(),
        context -> {
          last.action().run(context);
          work(segmentId).write(MADE, new byte[0]);
        });
  }

  boolean isMade(String segmentId) throws IOException {
    return work(segmentId).exists(MADE);
  }

  /** Whether the frozen state has another number of rows than the segment was made of. */
  boolean hasMoved(FlatTable table, CubeDefinition cube, StepContext context)
      throws IOException, InterruptedException {
    FlatTableCounts read =
        new SegmentWork(table.id(), table.id(), cube, table.settings(), parts.workspace()).counts();
    long then = table.model().isPartitionedByFact() ? read.factRows() : read.rows();
    return then
        != parts
            .source()
            .changes()
            .count(table, List.of(table.extent()), context)
            .getOrDefault(table.extent(), 0L);
  }

  private SharedFolder work(String segmentId) {
    return parts.workspace().workFolder(segmentId);
  }
}
