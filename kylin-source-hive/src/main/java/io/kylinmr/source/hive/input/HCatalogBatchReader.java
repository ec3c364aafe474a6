package io.kylinmr.source.hive.input;

import io.kylinmr.engine.task.BatchRecordReader;
import io.kylinmr.metadata.type.ColumnVector;
import io.kylinmr.metadata.type.DataType;
import io.kylinmr.metadata.type.RowBatch;
import java.io.IOException;
import java.util.List;
import org.apache.hadoop.mapreduce.InputSplit;
import org.apache.hadoop.mapreduce.RecordReader;
import org.apache.hadoop.mapreduce.TaskAttemptContext;
import org.apache.hive.hcatalog.data.HCatRecord;

/** Gathers HCatalog's rows into batches. */
final class HCatalogBatchReader extends BatchRecordReader {
  private final RecordReader<?, HCatRecord> rows;
  private final RowBatch batch;
  private boolean exhausted;

  HCatalogBatchReader(RecordReader<?, HCatRecord> rows, List<DataType> types) {
    this.rows = rows;
    this.batch = new RowBatch(types);
  }

  @Override
  public void initialize(InputSplit split, TaskAttemptContext task)
      throws IOException, InterruptedException {
    rows.initialize(split, task);
  }

  @Override
  public boolean nextKeyValue() throws IOException, InterruptedException {
    batch.setSize(0);
    while (!batch.isFull() && !exhausted) {
      if (rows.nextKeyValue()) {
        add(rows.getCurrentValue());
      } else {
        exhausted = true;
      }
    }
    return batch.size() > 0;
  }

  private void add(HCatRecord row) {
    for (int index = 0; index < batch.columnCount(); index++) {
      ColumnVector column = batch.column(index);
      Object value = row.get(index);
      column.set(batch.size(), value == null ? null : HiveValues.convert(value, column.type()));
    }
    batch.setSize(batch.size() + 1);
  }

  @Override
  public RowBatch getCurrentValue() {
    return batch;
  }

  @Override
  public float getProgress() throws IOException, InterruptedException {
    return rows.getProgress();
  }

  @Override
  public void close() throws IOException {
    rows.close();
  }
}
