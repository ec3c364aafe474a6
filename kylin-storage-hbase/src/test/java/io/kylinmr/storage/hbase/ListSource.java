package io.kylinmr.storage.hbase;

import io.kylinmr.cube.testing.TestCube;
import io.kylinmr.engine.source.FlatTable;
import io.kylinmr.engine.source.FlatTableCounts;
import io.kylinmr.engine.source.Source;
import io.kylinmr.engine.source.SourceChanges;
import io.kylinmr.job.StepContext;
import io.kylinmr.metadata.settings.Settings;
import io.kylinmr.metadata.table.Table;
import io.kylinmr.metadata.type.RowBatch;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.hadoop.io.NullWritable;
import org.apache.hadoop.io.Writable;
import org.apache.hadoop.mapreduce.InputFormat;
import org.apache.hadoop.mapreduce.InputSplit;
import org.apache.hadoop.mapreduce.Job;
import org.apache.hadoop.mapreduce.JobContext;
import org.apache.hadoop.mapreduce.RecordReader;
import org.apache.hadoop.mapreduce.TaskAttemptContext;

/**
 * Rows from a list, in any number of splits, with a hook for faults. The server's tests use real
 * Hive.
 */
final class ListSource implements Source {
  private static final String ID = "test.flat-table";
  private static final Map<String, ListSource> BY_TABLE = new ConcurrentHashMap<>();

  private final int splits;
  private volatile TestCube cube;
  private volatile UnaryOperator<Stream<RowBatch>> fault = UnaryOperator.identity();

  ListSource(TestCube cube, int splits) {
    this.cube = cube;
    this.splits = splits;
  }

  TestCube cube() {
    return cube;
  }

  void change(TestCube changed) {
    cube = changed;
  }

  /** Applied to the batches of each split from now on. */
  void inject(UnaryOperator<Stream<RowBatch>> newFault) {
    fault = newFault;
  }

  @Override
  public FlatTableCounts createFlatTable(FlatTable table, StepContext context) {
    BY_TABLE.put(table.id(), this);
    return new FlatTableCounts(cube.rows().size(), 1, cube.rows().size(), 0, Map.of());
  }

  @Override
  public void redistribute(FlatTable table, StepContext context) {}

  @Override
  public void materializeLookupViews(FlatTable table, StepContext context) {}

  @Override
  public void configureInput(FlatTable table, Job job) {
    job.getConfiguration().set(ID, table.id());
    job.setInputFormatClass(Input.class);
  }

  @Override
  public void readLookup(FlatTable table, Table lookup, Consumer<RowBatch> batches) {
    throw new AssertionError("These cubes have no lookups");
  }

  @Override
  public SourceChanges changes() {
    return new UnchangedSource();
  }

  @Override
  public void drop(String id, Settings settings) {
    BY_TABLE.remove(id);
  }

  static final class Split extends InputSplit implements Writable {
    private int number;

    @Override
    public long getLength() {
      return 1;
    }

    @Override
    public String[] getLocations() {
      return new String[0];
    }

    @Override
    public void write(DataOutput out) throws IOException {
      out.writeInt(number);
    }

    @Override
    public void readFields(DataInput in) throws IOException {
      number = in.readInt();
    }
  }

  static final class Input extends InputFormat<NullWritable, RowBatch> {
    @Override
    public List<InputSplit> getSplits(JobContext job) {
      return IntStream.range(0, BY_TABLE.get(job.getConfiguration().get(ID)).splits)
          .<InputSplit>mapToObj(
              number -> {
                Split split = new Split();
                split.number = number;
                return split;
              })
          .collect(Collectors.toList());
    }

    @Override
    public RecordReader<NullWritable, RowBatch> createRecordReader(
        InputSplit split, TaskAttemptContext task) {
      ListSource source = BY_TABLE.get(task.getConfiguration().get(ID));
      Iterator<RowBatch> batches =
          source
              .fault
              .apply(source.cube.batches(((Split) split).number, source.splits, 100).stream())
              .iterator();
      return new RecordReader<>() {
        @Override
        public void initialize(InputSplit same, TaskAttemptContext context) {}

        @Override
        public boolean nextKeyValue() {
          return batches.hasNext();
        }

        @Override
        public NullWritable getCurrentKey() {
          return NullWritable.get();
        }

        @Override
        public RowBatch getCurrentValue() {
          return batches.next();
        }

        @Override
        public float getProgress() {
          return 0;
        }

        @Override
        public void close() {}
      };
    }
  }
}
