package io.kylinmr.hadoop.jobs.task;

import java.io.IOException;
import org.apache.hadoop.io.BytesWritable;
import org.apache.hadoop.io.NullWritable;
import org.apache.hadoop.mapreduce.InputSplit;
import org.apache.hadoop.mapreduce.RecordReader;
import org.apache.hadoop.mapreduce.TaskAttemptContext;
import org.apache.hadoop.mapreduce.lib.input.SequenceFileInputFormat;
import org.apache.hadoop.mapreduce.lib.input.SequenceFileRecordReader;

/** Gives mappers the byte strings of {@link RecordFiles}. */
public final class RecordInput extends SequenceFileInputFormat<NullWritable, BytesWritable> {
  @Override
  public RecordReader<NullWritable, BytesWritable> createRecordReader(
      InputSplit split, TaskAttemptContext task) {
    return new Reader(split, task);
  }

  /** Opens its file at the first record, where the mapper reports a failure's cause. */
  private static final class Reader extends SequenceFileRecordReader<NullWritable, BytesWritable> {
    private final InputSplit split;
    private final TaskAttemptContext task;
    private boolean opened;

    Reader(InputSplit split, TaskAttemptContext task) {
      this.split = split;
      this.task = task;
    }

    @Override
    public void initialize(InputSplit same, TaskAttemptContext sameTask) {}

    @Override
    public boolean nextKeyValue() throws IOException, InterruptedException {
      if (!opened) {
        super.initialize(split, task);
        opened = true;
      }
      return super.nextKeyValue();
    }

    @Override
    public synchronized void close() throws IOException {
      if (opened) {
        super.close();
      }
    }
  }
}
