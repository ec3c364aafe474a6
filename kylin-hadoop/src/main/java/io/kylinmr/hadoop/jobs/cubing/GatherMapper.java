package io.kylinmr.hadoop.jobs.cubing;

import io.kylinmr.cube.block.Block;
import io.kylinmr.hadoop.jobs.task.ReportingMapper;
import java.io.IOException;
import org.apache.hadoop.io.BytesWritable;
import org.apache.hadoop.io.NullWritable;

/** Sends on finished blocks as they are. They do not overlap, so their row keys sort them. */
public final class GatherMapper
    extends ReportingMapper<NullWritable, BytesWritable, BytesWritable, BytesWritable> {
  @Override
  protected void map(NullWritable unused, BytesWritable block, Context context)
      throws IOException, InterruptedException {
    context.write(new BytesWritable(Block.fromBytes(block.getBytes()).rowKey()), block);
  }
}
