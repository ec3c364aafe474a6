package io.kylinmr.hadoop.jobs.distinct;

import io.kylinmr.cube.definition.KeyColumn;
import io.kylinmr.cube.encoding.DictionaryBudget;
import io.kylinmr.cube.encoding.DistinctValues;
import io.kylinmr.cube.measure.HyperLogLog;
import io.kylinmr.dict.bytes.ByteWriter;
import io.kylinmr.hadoop.jobs.task.ReportingReducer;
import io.kylinmr.hadoop.jobs.task.TaskEnvironment;
import io.kylinmr.hadoop.jobs.task.TaskOutput;
import io.kylinmr.spi.BuildSettings;
import java.io.IOException;
import java.util.BitSet;
import java.util.List;
import java.util.function.Consumer;
import org.apache.hadoop.io.BytesWritable;
import org.apache.hadoop.io.LongWritable;

/** Merges the values that mappers found in parts of columns, and their counters of cuboids. */
public final class DistinctColumnsReducer
    extends ReportingReducer<LongWritable, BytesWritable, LongWritable, BytesWritable> {
  private List<KeyColumn> columns;
  private boolean buildsDictionaries;
  private DictionaryBudget room;

  @Override
  protected void setup(Context context) throws IOException {
    TaskEnvironment environment = new TaskEnvironment(context.getConfiguration());
    columns = environment.segment().definition().keyColumns();
    room = environment.isOneProcess() ? DictionaryBudget.inServer() : DictionaryBudget.inTask();
    buildsDictionaries = environment.get(BuildSettings.DICTIONARIES_IN_REDUCER);
  }

  @Override
  protected void reduce(LongWritable key, Iterable<BytesWritable> parts, Context context)
      throws IOException, InterruptedException {
    Consumer<byte[]> out = bytes -> TaskOutput.write(context, key, new BytesWritable(bytes));
    int subject = DistinctColumnsKeys.subjectOf(key);
    switch (subject) {
      case DistinctColumnsKeys.SAMPLE -> parts.forEach(sample -> out.accept(sample.copyBytes()));
      case DistinctColumnsKeys.NULLS -> out.accept(mergeBits(parts));
      case DistinctColumnsKeys.COUNTERS -> out.accept(mergeCounters(parts));
      default -> mergeValues(columns.get(subject), parts, out);
    }
  }

  private void mergeValues(KeyColumn column, Iterable<BytesWritable> parts, Consumer<byte[]> out) {
    DistinctValues values = new DistinctValues(column);
    parts.forEach(part -> values.merge(part.copyBytes(), room));
    if (buildsDictionaries) {
      values.drainSorted(out);
    } else {
      values.drain(1, Long.MAX_VALUE, (record, part) -> out.accept(record));
    }
  }

  private static byte[] mergeBits(Iterable<BytesWritable> parts) {
    BitSet all = new BitSet();
    parts.forEach(part -> all.or(BitSet.valueOf(part.copyBytes())));
    return all.toByteArray();
  }

  /** Two varints: the merged estimate, and the sum of the mappers' own. */
  private static byte[] mergeCounters(Iterable<BytesWritable> parts) {
    byte[] merged = {};
    long summed = 0;
    for (BytesWritable part : parts) {
      byte[] registers = part.copyBytes();
      summed += HyperLogLog.estimate(registers);
      for (int register = 0; register < merged.length; register++) {
        registers[register] = (byte) Math.max(registers[register], merged[register]);
      }
      merged = registers;
    }
    ByteWriter out = new ByteWriter();
    out.writeVarint(HyperLogLog.estimate(merged));
    out.writeVarint(summed);
    return out.drain();
  }
}
