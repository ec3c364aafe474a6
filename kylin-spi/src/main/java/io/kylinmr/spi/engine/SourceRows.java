package io.kylinmr.spi.engine;

import io.kylinmr.metadata.model.Formula;
import io.kylinmr.metadata.type.RowBatch;
import io.kylinmr.spi.source.DirectReading;
import io.kylinmr.spi.source.FactRows;
import io.kylinmr.spi.source.FlatTableCounts;
import io.kylinmr.spi.task.TaskInput;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The rows that an engine is to read.
 *
 * @param factColumns the columns of fact rows that it must join to the segment's snapshots; empty
 *     for a flat table
 * @param filter what those must meet once they are joined; null for nothing
 * @param rows exact for a flat table, and otherwise an estimate
 * @param bytes the size of the files
 * @param computed whether they have the cube's computed columns, and not those columns' inputs
 */
public record SourceRows(
    TaskInput<RowBatch> input,
    List<String> factColumns,
    @Nullable Formula filter,
    long rows,
    long bytes,
    boolean computed) {
  public static SourceRows flat(TaskInput<RowBatch> input, FlatTableCounts counts) {
    return new SourceRows(input, List.of(), null, counts.rows(), counts.bytes(), false);
  }

  public static SourceRows direct(FactRows facts, DirectReading reading) {
    return new SourceRows(
        facts.input(), facts.columns(), reading.filter(), reading.rows(), reading.bytes(), false);
  }
}
