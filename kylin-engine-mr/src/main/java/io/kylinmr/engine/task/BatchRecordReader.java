package io.kylinmr.engine.task;

import io.kylinmr.metadata.type.RowBatch;
import org.apache.hadoop.io.NullWritable;
import org.apache.hadoop.mapreduce.RecordReader;

/** A reader whose records are batches of rows, with no key. */
public abstract class BatchRecordReader extends RecordReader<NullWritable, RowBatch> {
  @Override
  public final NullWritable getCurrentKey() {
    return NullWritable.get();
  }
}
