package io.kylinmr.spi.source;

import io.kylinmr.cube.definition.CubeDefinition;
import io.kylinmr.cube.stored.SourceStamp;
import io.kylinmr.job.StepContext;
import io.kylinmr.metadata.model.Model;
import io.kylinmr.metadata.settings.Settings;
import io.kylinmr.metadata.table.Table;
import io.kylinmr.metadata.type.RowBatch;
import io.kylinmr.spi.task.TaskInput;
import io.kylinmr.spi.workspace.SharedFolder;
import java.io.Closeable;
import java.io.IOException;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.function.Consumer;

/**
 * Where a cube's rows come from. Every method is safe to call twice, from several jobs at once, and
 * in a later process. A fault in the user's tables is an {@code InvalidInputException}.
 */
public interface Source {
  /** This source for one thread and one step, in which it may look at each table only once. */
  default Source withOneListing() {
    return this;
  }

  /** The definition without the unused lookup columns that the source can no longer give. */
  default CubeDefinition withoutMissingColumns(CubeDefinition definition)
      throws IOException, InterruptedException {
    return definition;
  }

  /** Records each table's version. Tables whose changes cannot be detected are left out. */
  default SourceStamp stamp(FlatTable table, StepContext context)
      throws IOException, InterruptedException {
    return new SourceStamp(table.extent(), Map.of());
  }

  /** Empty unless the table is a stream. It asks no server. */
  default Optional<StreamSource> stream(Table table) {
    return Optional.empty();
  }

  /** Whether a build must {@link #freeze} its tables, and so read them all in one step. */
  default boolean readsInOneStep(Model model) {
    return false;
  }

  /** Until the result is closed, all this thread's reading sees one state of a database. */
  default Closeable freeze(FlatTable table) throws IOException, InterruptedException {
    return () -> {};
  }

  SourceChanges changes();

  /** The tables' current versions, to compare with earlier stamps. */
  SourceVersions versions();

  /**
   * Plans to leave the joins to the engine, if that is sure to give the flat table's rows.
   *
   * @param work where to keep the plan for {@link #factRows}
   */
  default Optional<DirectReading> planDirectReading(
      FlatTable table, SharedFolder work, StepContext context)
      throws IOException, InterruptedException {
    return Optional.empty();
  }

  /** Where the engine cannot read the fact table itself, it may still be able to join a copy. */
  default Optional<FactCopy> planFactCopy(FlatTable table)
      throws IOException, InterruptedException {
    return Optional.empty();
  }

  /** The rows that {@link #planDirectReading} has planned to read, or a {@link FactCopy} has. */
  default FactRows factRows(FlatTable table, SharedFolder work)
      throws IOException, InterruptedException {
    throw new IllegalStateException("This source plans no direct reading");
  }

  /**
   * Joins the rows in the source itself, replacing what an earlier attempt left. The counts may
   * take the lookups' keys to be unique, since their snapshots are checked for that.
   */
  FlatTableCounts createFlatTable(FlatTable table, StepContext context)
      throws IOException, InterruptedException;

  /** The fact rows now in range. Empty if {@link #createFlatTable} counts them apart itself. */
  default OptionalLong countFactRows(FlatTable table, StepContext context)
      throws IOException, InterruptedException {
    return OptionalLong.empty();
  }

  /** Spreads the rows evenly over files where that helps, and otherwise skips the step. */
  default void redistribute(FlatTable table, StepContext context)
      throws IOException, InterruptedException {
    context.skip("The source has no files to spread.");
  }

  /** Makes the lookups that are views readable, or skips the step if there are none. */
  default void materializeLookupViews(FlatTable table, StepContext context)
      throws IOException, InterruptedException {
    context.skip("No lookup is a view.");
  }

  /** The rows of a flat table that has been made. */
  TaskInput<RowBatch> flatRows(FlatTable table) throws IOException, InterruptedException;

  /** Reads these columns of one of the model's lookup tables, in their order and types. */
  void readLookup(FlatTable table, Table lookup, Consumer<RowBatch> batches)
      throws IOException, InterruptedException;

  /** Drops whatever was made for this table, and asks no source that it does not use. */
  default void drop(FlatTable table) throws IOException, InterruptedException {
    drop(table.id(), table.settings());
  }

  /** Drops whatever was made for this id. */
  void drop(String id, Settings settings) throws IOException, InterruptedException;
}
