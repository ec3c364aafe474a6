package io.kylinmr.hadoop.jobs.cubing;

import io.kylinmr.cube.block.CellSchema;
import io.kylinmr.cube.cubing.BlockCuber;
import io.kylinmr.cube.rewrite.CuboidRewrite;
import io.kylinmr.hadoop.jobs.task.ReportingMapper;
import io.kylinmr.hadoop.jobs.task.TaskEnvironment;
import io.kylinmr.spi.storage.SegmentBlock;
import java.io.IOException;
import org.apache.hadoop.io.BytesWritable;
import org.apache.hadoop.io.NullWritable;
import org.jspecify.annotations.Nullable;

/** Cubes a stored segment's blocks into a new segment's. A split has blocks of only one segment. */
public final class RewriteMapper
    extends ReportingMapper<NullWritable, SegmentBlock, BytesWritable, BytesWritable> {
  private @Nullable BlockCuber cuber;

  @Override
  protected void map(NullWritable unused, SegmentBlock stored, Context context) throws IOException {
    if (cuber == null) {
      TaskEnvironment environment = new TaskEnvironment(context.getConfiguration());
      CellSchema schema = environment.schema();
      cuber =
          CuboidRewrite.cuber(
              environment.otherSegment(stored.segmentId()),
              schema,
              environment.budgetBytes(),
              BlockShuffle.writer(schema, environment.segment().plan(), context));
    }
    cuber.add(stored.block());
  }

  @Override
  protected void cleanup(Context context) {
    if (cuber != null) {
      cuber.finish();
    }
  }
}
