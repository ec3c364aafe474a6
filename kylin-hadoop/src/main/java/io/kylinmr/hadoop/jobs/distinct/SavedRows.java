package io.kylinmr.hadoop.jobs.distinct;

import io.kylinmr.cube.rows.SavedRowReader;
import io.kylinmr.hadoop.HadoopFolder;
import io.kylinmr.hadoop.jobs.task.JobInput;
import io.kylinmr.hadoop.jobs.task.RecordFiles;
import io.kylinmr.hadoop.jobs.task.RecordInput;
import io.kylinmr.hadoop.jobs.task.TaskEnvironment;
import io.kylinmr.metadata.type.RowBatch;
import java.io.IOException;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.io.BytesWritable;
import org.apache.hadoop.io.NullWritable;
import org.apache.hadoop.io.SequenceFile;
import org.apache.hadoop.mapreduce.InputSplit;
import org.apache.hadoop.mapreduce.JobContext;
import org.apache.hadoop.mapreduce.RecordReader;
import org.apache.hadoop.mapreduce.TaskAttemptContext;
import org.apache.hadoop.mapreduce.TaskInputOutputContext;
import org.apache.hadoop.mapreduce.lib.input.FileInputFormat;
import org.apache.hadoop.mapreduce.lib.input.FileSplit;
import org.apache.hadoop.mapreduce.lib.output.FileOutputFormat;

/** The file of rows that each distinct-columns mapper leaves, as the input of one later mapper. */
public final class SavedRows extends FileInputFormat<NullWritable, RowBatch> {
  private static final String PREFIX = "rows-";

  /** In the attempt's own folder, so that it is committed with the task. */
  static SequenceFile.Writer create(TaskInputOutputContext<?, ?, ?, ?> task)
      throws IOException, InterruptedException {
    return RecordFiles.create(
        task.getConfiguration(),
        new Path(
            FileOutputFormat.getWorkOutputPath(task),
            PREFIX + task.getTaskAttemptID().getTaskID().getId()));
  }

  static long bytesIn(HadoopFolder folder) throws IOException {
    long bytes = 0;
    for (String name : folder.list(PREFIX)) {
      bytes += folder.child(name).bytes();
    }
    return bytes;
  }

  /** The files are not synced, so a power cut may leave fewer {@code bytes} than were written. */
  static JobInput in(HadoopFolder folder, long bytes) {
    return job -> {
      if (bytesIn(folder) != bytes) {
        throw DistinctColumnsOutput.incomplete(folder);
      }
      job.setInputFormatClass(SavedRows.class);
      setInputPaths(job, folder.child(PREFIX + "*").path());
    };
  }

  /** A record needs the values that those before it brought. */
  @Override
  protected boolean isSplitable(JobContext job, Path file) {
    return false;
  }

  @Override
  public RecordReader<NullWritable, RowBatch> createRecordReader(
      InputSplit split, TaskAttemptContext task) throws IOException {
    return new Reader(
        new RecordInput().createRecordReader(split, task),
        new SavedRowReader(new TaskEnvironment(task.getConfiguration()).schema()),
        ((FileSplit) split).getPath().toString());
  }

  private static final class Reader extends RecordReader<NullWritable, RowBatch> {
    private final RecordReader<NullWritable, BytesWritable> records;
    private final SavedRowReader rows;
    private final String file;

    Reader(RecordReader<NullWritable, BytesWritable> records, SavedRowReader rows, String file) {
      this.records = records;
      this.rows = rows;
      this.file = file;
    }

    @Override
    public void initialize(InputSplit split, TaskAttemptContext task)
        throws IOException, InterruptedException {
      records.initialize(split, task);
    }

    @Override
    public boolean nextKeyValue() throws IOException, InterruptedException {
      if (!records.nextKeyValue()) {
        return false;
      }
      rows.read(records.getCurrentValue().getBytes(), file);
      return true;
    }

    @Override
    public NullWritable getCurrentKey() {
      return NullWritable.get();
    }

    @Override
    public RowBatch getCurrentValue() {
      return rows.batch();
    }

    @Override
    public float getProgress() throws IOException, InterruptedException {
      return records.getProgress();
    }

    @Override
    public void close() throws IOException {
      records.close();
    }
  }
}
