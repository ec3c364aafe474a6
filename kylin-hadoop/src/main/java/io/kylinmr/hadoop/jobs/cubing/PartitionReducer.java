package io.kylinmr.hadoop.jobs.cubing;

import io.kylinmr.cube.block.Block;
import io.kylinmr.cube.cubing.PartitionCuber;
import io.kylinmr.cube.plan.PrefixGroup;
import io.kylinmr.hadoop.jobs.task.ReportingReducer;
import io.kylinmr.hadoop.jobs.task.TaskEnvironment;
import io.kylinmr.metadata.store.Json;
import io.kylinmr.spi.BuildSettings;
import java.io.IOException;
import java.util.List;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.io.BytesWritable;
import org.apache.hadoop.io.LongWritable;
import org.apache.hadoop.mapreduce.Job;

/** Cubes shuffled roots into finished blocks, each keyed by the source rows that it stands for. */
public final class PartitionReducer
    extends ReportingReducer<BytesWritable, BytesWritable, LongWritable, Block> {
  private static final Json<Groups> GROUPS = new Json<>("prefix-groups", 1, Groups.class);
  private static final String GROUPS_KEY = "kylinmr.cubing.groups";

  private record Groups(List<PrefixGroup> groups) {}

  private PartitionCuber cuber;

  static void configure(Job job, List<PrefixGroup> groups) {
    job.setReducerClass(PartitionReducer.class);
    job.getConfiguration().set(GROUPS_KEY, GROUPS.write(new Groups(groups)));
  }

  static List<PrefixGroup> groups(Configuration conf) throws IOException {
    return GROUPS.read(conf.getRaw(GROUPS_KEY), GROUPS_KEY).groups();
  }

  @Override
  protected void setup(Context context) throws IOException {
    TaskEnvironment environment = new TaskEnvironment(context.getConfiguration());
    cuber =
        closedAtEnd(
            new PartitionCuber(
                environment.schema(),
                environment.segment().plan(),
                groups(context.getConfiguration()),
                environment.get(BuildSettings.CELLS_PER_BLOCK),
                environment.budgetBytes(),
                environment.localScratch()));
  }

  @Override
  protected void reduce(BytesWritable firstCell, Iterable<BytesWritable> blocks, Context context) {
    blocks.forEach(block -> cuber.add(Block.fromBytes(block.getBytes())));
  }

  @Override
  protected void cleanup(Context context) {
    cuber.finish(BlockReducer.sink(context));
  }
}
