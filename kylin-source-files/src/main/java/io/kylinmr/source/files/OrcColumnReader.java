package io.kylinmr.source.files;

import static java.util.Objects.requireNonNullElse;

import io.kylinmr.metadata.type.ColumnVector;
import io.kylinmr.metadata.type.DataType;
import io.kylinmr.metadata.type.RowBatch;
import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import org.apache.hadoop.hive.ql.exec.vector.VectorizedRowBatch;
import org.apache.hadoop.mapreduce.lib.input.FileSplit;
import org.apache.orc.Reader;
import org.apache.orc.TypeDescription;

/** Reads some columns of the stripes that begin within a split. */
final class OrcColumnReader implements ColumnReader {
  private final Map<Integer, ColumnVector> columns;
  private final Reader file;
  private final org.apache.orc.RecordReader stripes;
  private final VectorizedRowBatch batch;

  /**
   * @param file is closed with this reader
   * @param columns by their positions in the file; those past its last are NULL
   * @param narrowing may add to the reader's options what lets it skip rows
   */
  OrcColumnReader(
      Reader file,
      FileSplit split,
      Map<Integer, ColumnVector> columns,
      BiConsumer<TypeDescription, Reader.Options> narrowing)
      throws IOException {
    this.columns = columns;
    this.file = file;
    try {
      TypeDescription schema = file.getSchema();
      Reader.Options options =
          file.options()
              .range(split.getStart(), split.getLength())
              .include(included(split, schema));
      narrowing.accept(schema, options);
      batch =
          schema.createRowBatch(TypeDescription.RowBatchVersion.USE_DECIMAL64, RowBatch.CAPACITY);
      stripes = file.rows(options);
    } catch (IOException e) {
      file.close();
      throw e;
    }
  }

  private boolean[] included(FileSplit split, TypeDescription schema) throws IOException {
    List<TypeDescription> found = requireNonNullElse(schema.getChildren(), List.of());
    boolean[] included = new boolean[schema.getMaximumId() + 1];
    included[0] = true;
    for (Map.Entry<Integer, ColumnVector> column : columns.entrySet()) {
      int position = column.getKey();
      DataType type = column.getValue().type();
      if (position >= found.size() && !found.isEmpty()) {
        continue;
      }
      if (found.isEmpty() || !OrcColumns.canCopy(found.get(position), type)) {
        throw new IOException(
            "%s has the columns %s, but %s was expected as number %d."
                .formatted(split.getPath(), schema, type, position + 1));
      }
      included[found.get(position).getId()] = true;
    }
    return included;
  }

  @Override
  public int next() throws IOException {
    if (!stripes.nextBatch(batch)) {
      return 0;
    }
    columns.forEach(
        (position, column) -> {
          if (position < batch.numCols) {
            OrcColumns.copy(batch.cols[position], column, batch.size);
          } else {
            Arrays.fill(column.nulls(), true);
          }
        });
    return batch.size;
  }

  @Override
  public float progress() throws IOException {
    return stripes.getProgress();
  }

  @Override
  public void close() throws IOException {
    try (file) {
      stripes.close();
    }
  }
}
