package io.kylinmr.spi.source;

import io.kylinmr.metadata.type.RowBatch;
import io.kylinmr.spi.task.TaskInput;
import java.util.List;

/**
 * A fact table's rows in range, before any join. Each split's reader fills one batch again and
 * again.
 *
 * @param columns the names of a batch's columns
 */
public record FactRows(List<String> columns, TaskInput<RowBatch> input) {}
