package io.kylinmr.hadoop.jobs.cubing;

import io.kylinmr.cube.block.Block;
import io.kylinmr.cube.block.CellSchema;
import io.kylinmr.cube.cubing.BlockCuber;
import io.kylinmr.cube.plan.SegmentPlan;
import io.kylinmr.hadoop.jobs.task.ReportingMapper;
import io.kylinmr.hadoop.jobs.task.TaskEnvironment;
import java.io.IOException;
import org.apache.hadoop.io.BytesWritable;
import org.apache.hadoop.io.NullWritable;

/** Cubes one level's blocks into the next level's cuboids. */
public final class LayerMapper
    extends ReportingMapper<NullWritable, BytesWritable, BytesWritable, BytesWritable> {
  static final String LEVEL = "kylinmr.cubing.level";

  private BlockCuber cuber;

  @Override
  protected void setup(Context context) throws IOException {
    TaskEnvironment environment = new TaskEnvironment(context.getConfiguration());
    CellSchema schema = environment.schema();
    SegmentPlan plan = environment.segment().plan();
    cuber =
        BlockCuber.forLevel(
            schema,
            plan,
            context.getConfiguration().getInt(LEVEL, 0),
            environment.budgetBytes(),
            BlockShuffle.writer(schema, plan, context));
  }

  @Override
  protected void map(NullWritable unused, BytesWritable block, Context context) {
    cuber.add(Block.fromBytes(block.getBytes()));
  }

  @Override
  protected void cleanup(Context context) {
    cuber.finish();
  }
}
