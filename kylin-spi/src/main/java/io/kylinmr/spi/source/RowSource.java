package io.kylinmr.spi.source;

import io.kylinmr.cube.stored.Tally;
import io.kylinmr.job.StepContext;
import io.kylinmr.metadata.model.Extent;
import io.kylinmr.metadata.table.Table;
import io.kylinmr.metadata.type.RowBatch;
import io.kylinmr.spi.task.TaskInput;
import io.kylinmr.spi.workspace.SharedFolder;
import java.io.Closeable;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;

/**
 * A source that gives the rows of one table at a time. The core does the rest: joins to any
 * source's lookups, snapshots, null strings, filters, samples and totals. Only {@link #read} is
 * needed.
 *
 * <p>Every method is safe to call twice, and from several jobs at once. A fault in the user's
 * tables is an {@code InvalidInputException}.
 */
public interface RowSource {
  /**
   * Reads a scan on this thread. The caller may change a batch, which may then be filled again.
   * Rows outside a range of time, or dated ones beside the undated, may be among them.
   */
  void read(TableScan scan, Consumer<RowBatch> batches) throws IOException, InterruptedException;

  /**
   * Plans to have an engine's tasks read the fact rows. Without a plan the server reads them.
   *
   * @param work where to keep the plan for {@link #facts}
   * @return their number and size, with no filter
   */
  default Optional<DirectReading> planFacts(TableScan scan, SharedFolder work, StepContext context)
      throws IOException, InterruptedException {
    return Optional.empty();
  }

  /** Exactly the rows that were planned. Unless it {@link #isLive}, a later process may ask. */
  default TaskInput<RowBatch> facts(TableScan scan, SharedFolder work)
      throws IOException, InterruptedException {
    throw new IllegalStateException("This source plans no reading by tasks");
  }

  /**
   * Reads about {@code wanted} rows or more, each with the same chance, and returns that chance.
   */
  default double sample(TableScan scan, long wanted, Consumer<RowBatch> batches)
      throws IOException, InterruptedException {
    read(scan, batches);
    return 1;
  }

  /**
   * Tallies parts of a scan, if it can without giving the rows.
   *
   * @param parts ranges of the scan's extent in order, or else the undated extent alone
   * @param checksums whether those of the scan's columns are wanted
   */
  default Optional<List<Tally>> tally(TableScan scan, List<Extent> parts, boolean checksums)
      throws IOException, InterruptedException {
    return Optional.empty();
  }

  /** The declared columns that it can no longer give. None for a table that is gone. */
  default List<SourceCatalog.IncompatibleColumn> incompatibleColumns(Table declared)
      throws IOException, InterruptedException {
    return List.of();
  }

  /** Present if it can list and describe its tables. */
  default Optional<SourceBrowser> browser() {
    return Optional.empty();
  }

  /** Present if its tables are topics, whose segments go by offsets. */
  default Optional<StreamSource> stream() {
    return Optional.empty();
  }

  /** Whether transactions change its tables together, so that a build must {@link #freeze} them. */
  default boolean isLive() {
    return false;
  }

  /** Until the result is closed, all this thread's scans of these tables see one state of them. */
  default Closeable freeze(List<Table> tables) throws IOException, InterruptedException {
    return () -> {};
  }
}
