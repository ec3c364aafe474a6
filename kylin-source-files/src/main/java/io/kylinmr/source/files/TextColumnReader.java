package io.kylinmr.source.files;

import java.io.IOException;
import java.util.Map;
import java.util.function.BooleanSupplier;
import org.apache.hadoop.mapreduce.TaskAttemptContext;
import org.apache.hadoop.mapreduce.lib.input.FileSplit;

/** Reads some fields of a split's lines, as Hive's LazySimpleSerDe does. */
final class TextColumnReader implements ColumnReader {
  private final LineSplitter lines;
  private final Map<Integer, TextColumn> columns;

  /** {@code columns} are by their positions in a line. Only sampled lines are parsed. */
  TextColumnReader(
      FileSplit split,
      byte separator,
      Map<Integer, TextColumn> columns,
      BooleanSupplier sampled,
      TaskAttemptContext task)
      throws IOException {
    this.columns = columns;
    int fields = columns.keySet().stream().mapToInt(position -> position + 1).max().orElse(0);
    lines = new LineSplitter(split, separator, fields, sampled, task.getConfiguration());
  }

  @Override
  public int next() throws IOException {
    int rows = lines.next();
    columns.forEach(
        (position, column) ->
            column.parse(lines.text(), lines.starts(position), lines.starts(position + 1), rows));
    return rows;
  }

  @Override
  public float progress() throws IOException {
    return lines.progress();
  }

  @Override
  public void close() throws IOException {
    lines.close();
  }
}
