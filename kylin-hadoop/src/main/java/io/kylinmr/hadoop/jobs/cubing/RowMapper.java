package io.kylinmr.hadoop.jobs.cubing;

import io.kylinmr.cube.block.CellSchema;
import io.kylinmr.cube.cubing.RowCuber;
import io.kylinmr.cube.plan.Algorithm;
import io.kylinmr.cube.plan.CubePartitions;
import io.kylinmr.cube.plan.SegmentPlan;
import io.kylinmr.hadoop.jobs.task.ReportingMapper;
import io.kylinmr.hadoop.jobs.task.SourceInput;
import io.kylinmr.hadoop.jobs.task.TaskEnvironment;
import io.kylinmr.metadata.type.RowBatch;
import java.io.IOException;
import java.util.List;
import java.util.function.UnaryOperator;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.io.BytesWritable;
import org.apache.hadoop.io.NullWritable;

/** Cubes rows into the base cuboid, and into whichever others the algorithm makes in mappers. */
public final class RowMapper
    extends ReportingMapper<NullWritable, RowBatch, BytesWritable, BytesWritable> {
  static final String ALGORITHM = "kylinmr.cubing.algorithm";

  private RowCuber cuber;
  private UnaryOperator<RowBatch> toFlat;

  @Override
  protected void setup(Context context) throws IOException {
    Configuration conf = context.getConfiguration();
    TaskEnvironment environment = new TaskEnvironment(conf);
    CellSchema schema = environment.schema();
    toFlat = SourceInput.toFlat(conf, schema.definition());
    Algorithm algorithm = Algorithm.valueOf(conf.get(ALGORITHM));
    SegmentPlan plan = environment.segment().plan();
    if (algorithm == Algorithm.PARTITIONED) {
      plan = CubePartitions.planOfRoots(plan, PartitionReducer.groups(conf));
    }
    cuber =
        new RowCuber(
            schema,
            plan,
            algorithm == Algorithm.LAYER
                ? List.of(schema.definition().cuboids().base())
                : plan.cuboids().keySet(),
            environment.budgetBytes(),
            BlockShuffle.writer(schema, plan, context));
  }

  @Override
  protected void map(NullWritable unused, RowBatch rows, Context context) {
    cuber.add(toFlat.apply(rows));
  }

  @Override
  protected void cleanup(Context context) {
    cuber.finish();
  }
}
