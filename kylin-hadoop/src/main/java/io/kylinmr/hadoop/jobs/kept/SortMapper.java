package io.kylinmr.hadoop.jobs.kept;

import io.kylinmr.cube.block.Block;
import io.kylinmr.cube.definition.CubeDefinition;
import io.kylinmr.cube.kept.RowWriter;
import io.kylinmr.hadoop.jobs.task.ReportingMapper;
import io.kylinmr.hadoop.jobs.task.TaskEnvironment;
import io.kylinmr.hadoop.jobs.task.TaskOutput;
import io.kylinmr.metadata.type.RowBatch;
import java.io.IOException;
import org.apache.hadoop.io.LongWritable;
import org.apache.hadoop.io.NullWritable;

/** Makes new runs of stored rows, so that those of small segments come together. */
public final class SortMapper extends ReportingMapper<NullWritable, RowBatch, LongWritable, Block> {
  private RowWriter writer;

  @Override
  protected void setup(Context context) throws IOException {
    TaskEnvironment environment = new TaskEnvironment(context.getConfiguration());
    CubeDefinition definition = environment.segment().definition();
    writer =
        new RowWriter(
            definition,
            definition.rowColumns(),
            RunFiles.numberOf(context),
            environment.budgetBytes() / 2,
            RowWriter.Sizes.DEFAULT,
            block -> TaskOutput.write(context, new LongWritable(), block));
  }

  @Override
  protected void map(NullWritable unused, RowBatch rows, Context context) throws IOException {
    writer.add(rows);
  }

  @Override
  protected void cleanup(Context context) throws IOException, InterruptedException {
    RunFiles.finish(writer, context);
  }
}
