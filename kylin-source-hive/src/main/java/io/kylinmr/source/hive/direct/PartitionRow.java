package io.kylinmr.source.hive.direct;

import static java.util.Objects.requireNonNull;

import io.kylinmr.hive.HiveTable;
import io.kylinmr.hive.files.MinMax;
import io.kylinmr.metadata.table.Column;
import io.kylinmr.metadata.type.DataType;
import io.kylinmr.metadata.type.RowBatch;
import io.kylinmr.source.files.HiveValues;
import java.util.List;
import java.util.Map;

/** Some values of one Hive partition at a time, as a batch of one row to try conditions on. */
record PartitionRow(HiveTable table, List<Column> columns, RowBatch batch) {
  PartitionRow(HiveTable table, List<Column> columns) {
    this(table, columns, new RowBatch(columns.stream().map(Column::type).toList()));
  }

  /** False for a NULL boolean, which Hive reads as true. Such a partition is left to Hive. */
  boolean load(Map<String, MinMax> partition) {
    batch.setSize(1);
    for (int i = 0; i < columns.size(); i++) {
      Column column = columns.get(i);
      List<String> ends = requireNonNull(partition.get(column.name())).ends();
      if (ends.isEmpty() && column.type().kind() == DataType.Kind.BOOLEAN) {
        return false;
      }
      String real = table.column(column.name()).orElseThrow().type();
      batch
          .column(i)
          .set(0, ends.isEmpty() ? null : HiveValues.ofPartition(ends.get(0), real, column.type()));
    }
    return true;
  }
}
