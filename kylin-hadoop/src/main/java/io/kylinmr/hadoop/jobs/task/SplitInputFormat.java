package io.kylinmr.hadoop.jobs.task;

import static java.util.Objects.requireNonNull;

import io.kylinmr.hadoop.HadoopTask;
import io.kylinmr.hadoop.NeedsTokens;
import io.kylinmr.metadata.store.Json;
import io.kylinmr.spi.task.Split;
import io.kylinmr.spi.task.SplitReader;
import io.kylinmr.spi.task.TaskInput;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.util.List;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.io.NullWritable;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.io.Writable;
import org.apache.hadoop.mapreduce.InputFormat;
import org.apache.hadoop.mapreduce.InputSplit;
import org.apache.hadoop.mapreduce.Job;
import org.apache.hadoop.mapreduce.JobContext;
import org.apache.hadoop.mapreduce.RecordReader;
import org.apache.hadoop.mapreduce.TaskAttemptContext;
import org.apache.hadoop.security.Credentials;
import org.apache.hadoop.util.ReflectionUtils;
import org.jspecify.annotations.Nullable;

/** Gives mappers the records of any plug-in's {@link TaskInput}. */
public final class SplitInputFormat<T> extends InputFormat<NullWritable, T> {
  private static final String READER = "kylinmr.input.reader";
  private static final Json<Splits> SPLITS = new Json<>("splits", 1, Splits.class);
  private static final String SPLITS_FILE = "splits.json";

  private record Splits(List<Split> splits) {}

  /** The splits go through a file, since every task loads the whole of a job's configuration. */
  public static void configure(Job job, TaskInput<?> input, long bytesEach)
      throws IOException, InterruptedException {
    Configuration conf = job.getConfiguration();
    job.setInputFormatClass(SplitInputFormat.class);
    input.settings().forEach(conf::set);
    conf.setClass(READER, input.reader(), SplitReader.class);
    new TaskEnvironment(conf)
        .work()
        .writeJson(SPLITS_FILE, SPLITS, new Splits(input.splits(bytesEach)));
    HadoopTask.addSecrets(input, job.getCredentials());
    // The local runner starts a job's thread before it hands over the credentials.
    new TaskEnvironment(conf).shared(Credentials.class, job::getCredentials);
    if (input instanceof NeedsTokens secured) {
      secured.addTokens(job.getCredentials(), conf);
    }
  }

  @Override
  public List<InputSplit> getSplits(JobContext job) throws IOException {
    return new TaskEnvironment(job.getConfiguration())
        .work().readJson(SPLITS_FILE, SPLITS).splits().stream()
            .<InputSplit>map(WritableSplit::new)
            .toList();
  }

  @Override
  public RecordReader<NullWritable, T> createRecordReader(InputSplit split, TaskAttemptContext task)
      throws IOException {
    Configuration conf = task.getConfiguration();
    Credentials credentials =
        new TaskEnvironment(conf).shared(Credentials.class, task::getCredentials);
    return new LazyReader<>(
        ((WritableSplit) split).split.descriptor(), new HadoopTask(conf, credentials));
  }

  private static final class WritableSplit extends InputSplit implements Writable {
    private Split split;

    /** For Hadoop, which then reads the fields. */
    @SuppressWarnings("unused")
    WritableSplit() {
      this(new Split("", 0, List.of()));
    }

    WritableSplit(Split split) {
      this.split = split;
    }

    @Override
    public long getLength() {
      return split.bytes();
    }

    @Override
    public String[] getLocations() {
      return split.hosts().toArray(String[]::new);
    }

    @Override
    public void write(DataOutput out) throws IOException {
      Text.writeString(out, split.descriptor());
      out.writeLong(split.bytes());
    }

    @Override
    public void readFields(DataInput in) throws IOException {
      split = new Split(Text.readString(in), in.readLong(), List.of());
    }
  }

  /** Opens its split at the first record, where the mapper reports a failure's cause. */
  private static final class LazyReader<T> extends RecordReader<NullWritable, T> {
    private final String split;
    private final HadoopTask context;
    private SplitReader.@Nullable Records<T> records;
    private @Nullable T current;

    LazyReader(String split, HadoopTask context) {
      this.split = split;
      this.context = context;
    }

    @Override
    public void initialize(InputSplit same, TaskAttemptContext task) {}

    @Override
    public boolean nextKeyValue() throws IOException, InterruptedException {
      if (records == null) {
        @SuppressWarnings("unchecked") // The job's mapper was chosen for this input.
        SplitReader<T> reader =
            (SplitReader<T>)
                ReflectionUtils.newInstance(context.conf().getClass(READER, null), null);
        records = reader.open(split, context);
      }
      current = records.next();
      return current != null;
    }

    @Override
    public NullWritable getCurrentKey() {
      return NullWritable.get();
    }

    @Override
    public T getCurrentValue() {
      return requireNonNull(current);
    }

    @Override
    public float getProgress() throws IOException, InterruptedException {
      return records == null ? 0 : records.progress();
    }

    @Override
    public void close() throws IOException {
      if (records != null) {
        records.close();
      }
    }
  }
}
