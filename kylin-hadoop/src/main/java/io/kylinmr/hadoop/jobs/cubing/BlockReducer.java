package io.kylinmr.hadoop.jobs.cubing;

import io.kylinmr.cube.block.Block;
import io.kylinmr.cube.block.CellSchema;
import io.kylinmr.cube.cubing.BlockFinisher;
import io.kylinmr.cube.cubing.BlockMerger;
import io.kylinmr.cube.cubing.BlockSink;
import io.kylinmr.hadoop.jobs.task.ReportingReducer;
import io.kylinmr.hadoop.jobs.task.TaskEnvironment;
import io.kylinmr.hadoop.jobs.task.TaskOutput;
import io.kylinmr.spi.BuildSettings;
import java.io.IOException;
import org.apache.hadoop.io.BytesWritable;
import org.apache.hadoop.io.LongWritable;
import org.apache.hadoop.mapreduce.TaskInputOutputContext;

/** Merges shuffled blocks into finished ones, each keyed by the source rows that it stands for. */
public final class BlockReducer
    extends ReportingReducer<BytesWritable, BytesWritable, LongWritable, Block> {
  private BlockMerger merger;

  @Override
  protected void setup(Context context) throws IOException {
    TaskEnvironment environment = new TaskEnvironment(context.getConfiguration());
    CellSchema schema = environment.schema();
    merger =
        new BlockMerger(
            schema,
            environment.budgetBytes(),
            new BlockFinisher(
                schema, environment.get(BuildSettings.CELLS_PER_BLOCK), sink(context)));
  }

  static BlockSink sink(TaskInputOutputContext<?, ?, LongWritable, Block> context) {
    return (block, sourceRows) -> TaskOutput.write(context, new LongWritable(sourceRows), block);
  }

  @Override
  protected void reduce(BytesWritable firstCell, Iterable<BytesWritable> blocks, Context context) {
    blocks.forEach(block -> merger.add(Block.fromBytes(block.getBytes())));
  }

  @Override
  protected void cleanup(Context context) {
    merger.finish();
  }
}
