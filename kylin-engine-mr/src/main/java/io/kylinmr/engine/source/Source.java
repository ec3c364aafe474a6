package io.kylinmr.engine.source;

import io.kylinmr.cube.definition.CubeDefinition;
import io.kylinmr.cube.stored.SourceStamp;
import io.kylinmr.engine.workspace.HadoopFolder;
import io.kylinmr.job.StepContext;
import io.kylinmr.metadata.settings.Settings;
import io.kylinmr.metadata.table.Table;
import io.kylinmr.metadata.type.RowBatch;
import java.io.IOException;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import org.apache.hadoop.mapreduce.Job;

/**
 * Makes and reads flat tables. Every method is safe to call twice, from several jobs at once, and
 * in a later process. A fault in the user's tables is an {@code InvalidInputException}.
 */
public interface Source {
  /** The definition without the unused lookup columns that the source can no longer give. */
  default CubeDefinition fit(CubeDefinition definition) throws IOException, InterruptedException {
    return definition;
  }

  /** Notes the state of the model's tables, without those whose changes cannot be seen. */
  default SourceStamp stamp(FlatTable table, StepContext context)
      throws IOException, InterruptedException {
    return new SourceStamp(table.extent(), Map.of());
  }

  SourceChanges changes();

  /**
   * How to read the flat table's rows without making it, if they are sure to be the same.
   *
   * @param work a folder for what the job's input format needs
   */
  default Optional<DirectReading> planDirectReading(
      FlatTable table, HadoopFolder work, StepContext context)
      throws IOException, InterruptedException {
    return Optional.empty();
  }

  /** Makes the flat table, replacing what an earlier attempt left. */
  FlatTableCounts createFlatTable(FlatTable table, StepContext context)
      throws IOException, InterruptedException;

  /** Spreads the rows evenly over files where that helps, and otherwise skips the step. */
  void redistribute(FlatTable table, StepContext context) throws IOException, InterruptedException;

  /** Makes the lookups that are views readable, or skips the step if there are none. */
  void materializeLookupViews(FlatTable table, StepContext context)
      throws IOException, InterruptedException;

  /** Gives the job an input format whose values are {@link RowBatch}es of the flat table. */
  void configureInput(FlatTable table, Job job) throws IOException, InterruptedException;

  /** Reads these columns of one of the model's lookup tables, in their order and types. */
  void readLookup(FlatTable table, Table lookup, Consumer<RowBatch> batches)
      throws IOException, InterruptedException;

  /** Drops whatever was made for this id. */
  void drop(String id, Settings settings) throws IOException, InterruptedException;
}
