package io.kylinmr.hadoop.jobs.cubing;

import static java.util.stream.Collectors.joining;

import io.kylinmr.cube.block.CellSchema;
import io.kylinmr.cube.cubing.ShuffleWriter;
import io.kylinmr.cube.plan.ReducerRanges;
import io.kylinmr.cube.plan.SegmentPlan;
import io.kylinmr.hadoop.jobs.task.TaskOutput;
import java.util.Arrays;
import java.util.HexFormat;
import org.apache.hadoop.conf.Configurable;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.io.BytesWritable;
import org.apache.hadoop.mapreduce.Job;
import org.apache.hadoop.mapreduce.MRJobConfig;
import org.apache.hadoop.mapreduce.Partitioner;
import org.apache.hadoop.mapreduce.TaskInputOutputContext;

/** Sends each block to the reducer whose range holds its cells, the same in every attempt. */
public final class BlockShuffle extends Partitioner<BytesWritable, BytesWritable>
    implements Configurable {
  private static final String STARTS = "kylinmr.cubing.reducer-starts";

  private Configuration conf;
  private ReducerRanges ranges;

  static void configure(Job job, ReducerRanges ranges) {
    job.setMapOutputKeyClass(BytesWritable.class);
    job.setMapOutputValueClass(BytesWritable.class);
    job.setPartitionerClass(BlockShuffle.class);
    job.setNumReduceTasks(ranges.reducerCount());
    job.getConfiguration()
        .set(STARTS, ranges.starts().stream().map(HexFormat.of()::formatHex).collect(joining(",")));
  }

  static ShuffleWriter writer(
      CellSchema schema,
      SegmentPlan plan,
      TaskInputOutputContext<?, ?, BytesWritable, BytesWritable> context) {
    return new ShuffleWriter(
        schema,
        plan,
        context.getConfiguration().getInt(MRJobConfig.NUM_MAPS, 1),
        rangesOf(context.getConfiguration()),
        (key, block) ->
            TaskOutput.write(context, new BytesWritable(key), new BytesWritable(block.toBytes())));
  }

  @Override
  public void setConf(Configuration conf) {
    this.conf = conf;
    ranges = rangesOf(conf);
  }

  private static ReducerRanges rangesOf(Configuration conf) {
    return new ReducerRanges(
        Arrays.stream(conf.getTrimmedStrings(STARTS)).map(HexFormat.of()::parseHex).toList());
  }

  @Override
  public Configuration getConf() {
    return conf;
  }

  @Override
  public int getPartition(BytesWritable key, BytesWritable block, int reducers) {
    return ranges.reducerOf(key.copyBytes());
  }
}
