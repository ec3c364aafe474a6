package io.kylinmr.engine.spark.task;

import io.kylinmr.engine.spark.driver.JobTasks.Shuffled;
import io.kylinmr.metadata.error.Interrupts;
import java.io.Closeable;
import java.io.IOException;
import java.util.Iterator;
import java.util.function.Consumer;
import org.apache.hadoop.io.DataInputBuffer;
import org.apache.hadoop.io.IntWritable;
import org.apache.hadoop.io.RawComparator;
import org.apache.hadoop.io.Writable;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapred.RawKeyValueIterator;
import org.apache.hadoop.mapreduce.Counter;
import org.apache.hadoop.mapreduce.Counters;
import org.apache.hadoop.mapreduce.InputFormat;
import org.apache.hadoop.mapreduce.InputSplit;
import org.apache.hadoop.mapreduce.Mapper;
import org.apache.hadoop.mapreduce.OutputFormat;
import org.apache.hadoop.mapreduce.Partitioner;
import org.apache.hadoop.mapreduce.RecordReader;
import org.apache.hadoop.mapreduce.RecordWriter;
import org.apache.hadoop.mapreduce.Reducer;
import org.apache.hadoop.mapreduce.StatusReporter;
import org.apache.hadoop.mapreduce.TaskAttemptContext;
import org.apache.hadoop.mapreduce.TaskAttemptID;
import org.apache.hadoop.mapreduce.TaskCounter;
import org.apache.hadoop.mapreduce.lib.map.WrappedMapper;
import org.apache.hadoop.mapreduce.lib.reduce.WrappedReducer;
import org.apache.hadoop.mapreduce.task.MapContextImpl;
import org.apache.hadoop.mapreduce.task.ReduceContextImpl;
import org.apache.hadoop.mapreduce.task.TaskAttemptContextImpl;
import org.apache.hadoop.util.Progress;
import org.apache.hadoop.util.ReflectionUtils;

/** One attempt at a job's mapper or reducer, with Spark's shuffle in place of Hadoop's. */
@SuppressWarnings("unchecked") // The job's classes were chosen to fit each other.
final class TaskRun extends StatusReporter {
  private final Counters counters = new Counters();
  private final JobConf conf;
  private final TaskAttemptID id;
  private final TaskAttemptContext task;
  private final OutputFormat<Object, Object> output;
  private final Runnable progress;

  TaskRun(JobConf conf, TaskAttemptID id, Runnable progress) throws ClassNotFoundException {
    this.conf = conf;
    this.id = id;
    this.progress = progress;
    task = new TaskAttemptContextImpl(conf, id, this);
    output = (OutputFormat<Object, Object>) make(task.getOutputFormatClass());
  }

  private Object make(Class<?> type) {
    return ReflectionUtils.newInstance(type, conf);
  }

  TaskReport map(InputSplit split, Consumer<Shuffled> shuffle)
      throws IOException, InterruptedException, ClassNotFoundException {
    InputFormat<Object, Object> input =
        (InputFormat<Object, Object>) make(task.getInputFormatClass());
    RecordWriter<Object, Object> out =
        task.getNumReduceTasks() == 0 ? output.getRecordWriter(task) : writerTo(shuffle);
    try (Closeable unused = closing(out);
        RecordReader<Object, Object> in = input.createRecordReader(split, task)) {
      Mapper<Object, Object, Object, Object>.Context context =
          new WrappedMapper<>()
              .getMapContext(
                  new MapContextImpl<>(
                      conf, id, in, out, output.getOutputCommitter(task), this, split) {
                    @Override
                    public boolean nextKeyValue() throws IOException, InterruptedException {
                      progress();
                      return super.nextKeyValue();
                    }

                    @Override
                    public void write(Object key, Object value)
                        throws IOException, InterruptedException {
                      progress();
                      super.write(key, value);
                    }
                  });
      in.initialize(split, context);
      ((Mapper<Object, Object, Object, Object>) make(task.getMapperClass())).run(context);
    }
    return new TaskReport(id, counters);
  }

  TaskReport reduce(Iterator<Shuffled> sorted)
      throws IOException, InterruptedException, ClassNotFoundException {
    RecordWriter<Object, Object> out = output.getRecordWriter(task);
    try (Closeable unused = closing(out)) {
      ReduceContextImpl<Object, Object, Object, Object> context =
          new ReduceContextImpl<>(
              conf,
              id,
              new SortedInput(sorted),
              getCounter(TaskCounter.REDUCE_INPUT_GROUPS),
              getCounter(TaskCounter.REDUCE_INPUT_RECORDS),
              out,
              output.getOutputCommitter(task),
              this,
              (RawComparator<Object>) task.getGroupingComparator(),
              (Class<Object>) task.getMapOutputKeyClass(),
              (Class<Object>) task.getMapOutputValueClass()) {
            @Override
            public void write(Object key, Object value) throws IOException, InterruptedException {
              progress();
              super.write(key, value);
            }
          };
      ((Reducer<Object, Object, Object, Object>) make(task.getReducerClass()))
          .run(new WrappedReducer<>().getReducerContext(context));
    }
    return new TaskReport(id, counters);
  }

  /** An executor lives on after a failed task, so that must close its files too. */
  private Closeable closing(RecordWriter<?, ?> writer) {
    return () -> {
      try {
        writer.close(task);
      } catch (InterruptedException e) {
        throw Interrupts.asIoException("The task was stopped");
      }
    };
  }

  private RecordWriter<Object, Object> writerTo(Consumer<Shuffled> shuffle)
      throws ClassNotFoundException {
    Partitioner<Object, Object> partitioner =
        (Partitioner<Object, Object>) make(task.getPartitionerClass());
    int reducers = task.getNumReduceTasks();
    Counter bytes = getCounter(TaskCounter.MAP_OUTPUT_MATERIALIZED_BYTES);
    return new RecordWriter<>() {
      @Override
      public void write(Object key, Object value) throws IOException {
        IntWritable reducer = new IntWritable(partitioner.getPartition(key, value, reducers));
        Shuffled record =
            new Shuffled(
                Writables.toBytes(reducer, (Writable) key), Writables.toBytes((Writable) value));
        bytes.increment((long) record.key().length + record.value().length);
        shuffle.accept(record);
      }

      @Override
      public void close(TaskAttemptContext context) {}
    };
  }

  @Override
  public Counter getCounter(Enum<?> name) {
    return counters.findCounter(name);
  }

  @Override
  public Counter getCounter(String group, String name) {
    return counters.findCounter(group, name);
  }

  @Override
  public void progress() {
    progress.run();
  }

  @Override
  public float getProgress() {
    return 0;
  }

  @Override
  public void setStatus(String status) {}

  private final class SortedInput implements RawKeyValueIterator {
    private final Iterator<Shuffled> records;
    private final DataInputBuffer key = new DataInputBuffer();
    private final DataInputBuffer value = new DataInputBuffer();

    SortedInput(Iterator<Shuffled> records) {
      this.records = records;
    }

    @Override
    public boolean next() {
      if (!records.hasNext()) {
        return false;
      }
      progress();
      Shuffled record = records.next();
      key.reset(record.key(), Integer.BYTES, record.key().length - Integer.BYTES);
      value.reset(record.value(), record.value().length);
      return true;
    }

    @Override
    public DataInputBuffer getKey() {
      return key;
    }

    @Override
    public DataInputBuffer getValue() {
      return value;
    }

    @Override
    public Progress getProgress() {
      return new Progress();
    }

    @Override
    public void close() {}
  }
}
