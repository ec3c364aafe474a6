package io.kylinmr.cube.cubing;

import io.kylinmr.cube.block.BlockCodec;
import io.kylinmr.cube.block.BlockCutter;
import io.kylinmr.cube.block.CellSchema;
import io.kylinmr.cube.block.CuboidShard;
import io.kylinmr.cube.cell.Cells;

/** Turns cells that nothing more will be added to into blocks for storage. */
public final class BlockFinisher implements CellSink {
  private final CellSchema schema;
  private final BlockCutter cutter;
  private final BlockSink sink;

  public BlockFinisher(CellSchema schema, int cellsPerBlock, BlockSink sink) {
    this.schema = schema;
    this.sink = sink;
    cutter = new BlockCutter(new BlockCodec(schema), cellsPerBlock, true);
  }

  @Override
  public void accept(CuboidShard location, Cells cells, int from, int to) {
    cutter.cut(
        location,
        cells,
        from,
        to,
        (block, first, end) -> sink.accept(block, schema.countRows(cells, first, end)));
  }
}
