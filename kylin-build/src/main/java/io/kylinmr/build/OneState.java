package io.kylinmr.build;

import io.kylinmr.cube.stored.Tally;
import io.kylinmr.job.Step;
import io.kylinmr.metadata.model.Model;
import io.kylinmr.spi.source.FlatTable;
import io.kylinmr.spi.workspace.SharedFolder;
import java.io.Closeable;
import java.io.IOException;
import java.util.List;
import java.util.Optional;

/**
 * Keeps the segments of one job to one state of a database. A row that changed its date between two
 * states would be in two of them, or in none.
 */
public record OneState(BuildParts parts) {
  private static final String MADE = "made";

  /** Empty unless a database may say which segment a row is in. */
  public static Optional<OneState> of(BuildParts parts, Model model) {
    return Drift.appliesTo(model) ? Optional.of(new OneState(parts)) : Optional.empty();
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

  /** Whether the frozen state has other rows than the segment was made of. */
  boolean hasMoved(FlatTable table) throws IOException, InterruptedException {
    return !talliesOf(table.id()).equals(Drift.tally(parts.source().changes(), table));
  }

  long rowsOf(String segmentId) throws IOException {
    return talliesOf(segmentId).stream().mapToLong(Tally::rows).sum();
  }

  private List<Tally> talliesOf(String segmentId) throws IOException {
    return parts.workspace().files(segmentId).stamps().get(0).tallies();
  }

  private SharedFolder work(String segmentId) {
    return parts.workspace().workFolder(segmentId);
  }
}
