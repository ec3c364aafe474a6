package io.kylinmr.source.files.parquet;

import io.kylinmr.metadata.error.InvalidInputException;
import io.kylinmr.metadata.type.ColumnVector;
import io.kylinmr.metadata.type.RowBatch;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.parquet.io.ParquetDecodingException;
import org.jspecify.annotations.Nullable;

/** Reads one file after another. It keeps its buffers, since a task may have thousands of files. */
public final class ParquetReader {
  private final ParquetRules rules;
  private final Map<TableColumn, ParquetColumn> known = new HashMap<>();
  private final List<ParquetColumn> columns = new ArrayList<>();
  private final Queue<ParquetFile.Group> groups = new ArrayDeque<>();
  private @Nullable ParquetFile file;
  private @Nullable Path path;
  private long leftInGroup;
  private long rows;
  private long rowsRead;

  public ParquetReader(ParquetRules rules) {
    this.rules = rules;
  }

  /** Takes the row groups that begin in a range. A column must have the same vector each time. */
  public void open(
      FileSystem fs,
      Path next,
      long length,
      long start,
      long end,
      Map<TableColumn, ColumnVector> vectors)
      throws IOException {
    path = next;
    columns.clear();
    vectors.forEach(
        (column, vector) ->
            columns.add(known.computeIfAbsent(column, same -> new ParquetColumn(column, vector))));
    try {
      file = ParquetFile.openForRows(fs, next, length, rules);
    } catch (ParquetFile.MalformedException e) {
      throw damaged(e);
    }
    groups.clear();
    leftInGroup = 0;
    rows = 0;
    rowsRead = 0;
    for (ParquetFile.Group group : file.groups()) {
      if (group.start() >= start && group.start() < end) {
        groups.add(group);
        rows += group.rows();
      }
    }
  }

  /** Returns how many rows it read, which is 0 only at the end. */
  public int next() throws IOException {
    try {
      if (leftInGroup == 0) {
        ParquetFile.Group group = groups.poll();
        if (group == null || file == null) {
          return 0;
        }
        for (ParquetColumn column : columns) {
          column.start(file, group);
        }
        leftInGroup = group.rows();
      }
      int count = (int) Math.min(leftInGroup, RowBatch.CAPACITY);
      for (ParquetColumn column : columns) {
        column.read(count);
      }
      leftInGroup -= count;
      rowsRead += count;
      return count;
    } catch (UncheckedIOException e) {
      throw e.getCause();
    } catch (RuntimeException e) {
      // Bad bytes show as exceptions of every kind.
      throw damaged(e);
    }
  }

  private InvalidInputException damaged(Exception cause) {
    return new InvalidInputException(
        "The source file %s cannot be read as Parquet%s. Copy or write it again, and resume the job."
            .formatted(
                path,
                cause instanceof ParquetDecodingException
                    ? " (" + cause.getMessage() + ")"
                    : ": it is damaged"),
        cause);
  }

  public float progress() {
    return (float) rowsRead / Math.max(1, rows);
  }

  public void closeFile() throws IOException {
    if (file != null) {
      file.close();
      file = null;
    }
  }
}
