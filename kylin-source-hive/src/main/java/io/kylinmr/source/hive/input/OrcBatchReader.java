package io.kylinmr.source.hive.input;

import com.google.common.collect.Maps;
import io.kylinmr.engine.task.BatchRecordReader;
import io.kylinmr.metadata.type.RowBatch;
import java.io.IOException;
import java.util.stream.IntStream;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.mapreduce.InputSplit;
import org.apache.hadoop.mapreduce.TaskAttemptContext;
import org.apache.hadoop.mapreduce.lib.input.FileSplit;

/** Reads every column of a split of a flat table. */
final class OrcBatchReader extends BatchRecordReader {
  private final RowBatch batch;
  private final ColumnReader file;

  OrcBatchReader(FileSplit split, Configuration conf) throws IOException {
    batch = new RowBatch(BatchTypes.read(conf));
    file =
        new OrcColumnReader(
            split,
            Maps.toMap(IntStream.range(0, batch.columnCount()).iterator(), batch::column),
            (schema, options) -> {},
            conf);
  }

  @Override
  public void initialize(InputSplit split, TaskAttemptContext task) {}

  @Override
  public boolean nextKeyValue() throws IOException {
    batch.setSize(file.next());
    return batch.size() > 0;
  }

  @Override
  public RowBatch getCurrentValue() {
    return batch;
  }

  @Override
  public float getProgress() throws IOException {
    return file.progress();
  }

  @Override
  public void close() throws IOException {
    file.close();
  }
}
