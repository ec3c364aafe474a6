package io.kylinmr.hadoop.jobs.kept;

import io.kylinmr.cube.block.Block;
import io.kylinmr.hadoop.jobs.task.ReportingMapper;
import java.io.IOException;
import org.apache.hadoop.io.BytesWritable;
import org.apache.hadoop.io.LongWritable;
import org.apache.hadoop.io.NullWritable;

/** Passes on the blocks of a working file, which are in storage order. */
public final class CopyMapper
    extends ReportingMapper<NullWritable, BytesWritable, LongWritable, Block> {
  @Override
  protected void map(NullWritable unused, BytesWritable block, Context context)
      throws IOException, InterruptedException {
    context.write(new LongWritable(), Block.fromBytes(block.getBytes()));
  }
}
