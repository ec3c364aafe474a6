package io.kylinmr.cube.testing;

import io.kylinmr.cube.block.Block;
import io.kylinmr.cube.block.CellSchema;
import io.kylinmr.cube.cubing.BlockCuber;
import io.kylinmr.cube.definition.CubeDefinition;
import io.kylinmr.cube.rewrite.CuboidRewrite;
import io.kylinmr.cube.rewrite.SegmentUnion;
import io.kylinmr.cube.segment.Segment;
import io.kylinmr.cube.stored.SegmentFiles;
import io.kylinmr.metadata.settings.Settings;
import java.io.IOException;
import java.util.List;
import java.util.function.Function;

/** Drives the kernels of a merge as its job does. */
public final class KernelRewrite {
  private KernelRewrite() {}

  /**
   * Writes all of the union's files, and returns its blocks. The inputs are among {@code ready}.
   */
  public static List<Block> run(
      List<Segment> inputs,
      List<Segment> ready,
      Function<String, SegmentFiles> files,
      Function<Segment, List<Block>> blocks,
      CubeDefinition wanted,
      SegmentFiles made,
      Settings settings,
      long budget)
      throws IOException {
    SegmentUnion union = new SegmentUnion(inputs, files, made);
    union.mergeSnapshots(wanted, ready);
    union.mergeDictionaries();
    union.plan(settings);
    CellSchema schema = made.schema();
    List<Block> merged =
        KernelBuild.job(
            made,
            inputs.size(),
            budget,
            4096,
            (mapper, out) -> {
              Segment input = inputs.get(mapper);
              BlockCuber cuber = CuboidRewrite.cuber(files.apply(input.id()), schema, budget, out);
              // Storage keeps no more than these parts.
              blocks
                  .apply(input)
                  .forEach(block -> cuber.add(new Block(block.rowKey(), block.parts())));
              cuber.finish();
            });
    made.writeTotals(KernelBuild.totals(schema, merged));
    union.writeStatistics(made.totals());
    return merged;
  }
}
