package io.kylinmr.source.hive;

import io.kylinmr.metadata.model.ColumnRef;
import java.util.List;

/** A SQL condition that is safe to put beside others with AND, and the columns that it reads. */
record Condition(String sql, List<ColumnRef> columns) {}
