package io.kylinmr.source.hive.direct;

import io.kylinmr.hive.HiveTable;
import io.kylinmr.metadata.type.DataType;
import io.kylinmr.source.files.RangeFilter;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * How to make some columns of a view from the rows of the table behind it.
 *
 * @param texts of the view and of the views that it is on, the outermost first
 * @param table all the columns of that table
 * @param range null unless it is of a column that the view computes
 */
record ViewScan(
    String name,
    List<String> texts,
    List<HiveTable.Field> table,
    List<Output> outputs,
    @Nullable RangeFilter range) {

  /**
   * A column of the view.
   *
   * @param type the declared one, whose vectors hold Hive's values as they are
   */
  record Output(String name, DataType type, String hiveType, List<String> nullStrings) {}

  ViewScan with(List<Output> columns, @Nullable RangeFilter rows) {
    return new ViewScan(name, texts, table, columns, rows);
  }

  List<String> names() {
    return outputs.stream().map(Output::name).toList();
  }
}
