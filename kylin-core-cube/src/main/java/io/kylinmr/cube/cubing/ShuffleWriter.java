package io.kylinmr.cube.cubing;

import com.google.common.primitives.Ints;
import io.kylinmr.cube.block.Block;
import io.kylinmr.cube.block.BlockCodec;
import io.kylinmr.cube.block.BlockCutter;
import io.kylinmr.cube.block.CellSchema;
import io.kylinmr.cube.block.CuboidShard;
import io.kylinmr.cube.cell.Cells;
import io.kylinmr.cube.plan.ReducerRanges;
import io.kylinmr.cube.plan.SegmentPlan;
import java.util.function.BiConsumer;

/** Sends sorted runs of cells to the shuffle, as blocks, split by shard and by reducer. */
public final class ShuffleWriter {
  /**
   * A reducer holds a block of every run at once, so the more mappers, the smaller their blocks.
   */
  private static final int CELLS_PER_BLOCK_OF_ALL_MAPPERS = 1 << 20;

  private static final int MAX_CELLS_PER_BLOCK = 2048;
  private static final int MIN_CELLS_PER_BLOCK = 64;

  private final CellSchema schema;
  private final SegmentPlan plan;
  private final ReducerRanges reducers;
  private final BlockCodec codec;
  private final BlockCutter cutter;
  private final BiConsumer<byte[], Block> shuffle;

  /** {@code shuffle} takes each block under a key that sorts it by its first cell. */
  public ShuffleWriter(
      CellSchema schema,
      SegmentPlan plan,
      int mappers,
      ReducerRanges reducers,
      BiConsumer<byte[], Block> shuffle) {
    this.schema = schema;
    this.plan = plan;
    this.reducers = reducers;
    this.shuffle = shuffle;
    codec = new BlockCodec(schema);
    cutter =
        new BlockCutter(
            codec,
            Ints.constrainToRange(
                CELLS_PER_BLOCK_OF_ALL_MAPPERS / mappers, MIN_CELLS_PER_BLOCK, MAX_CELLS_PER_BLOCK),
            false);
  }

  public void write(long cuboid, Cells sorted) {
    CellSink shard = this::write;
    shard.acceptByShard(schema, plan, cuboid, sorted);
  }

  private void write(CuboidShard location, Cells cells, int from, int to) {
    int start = from;
    while (start < to) {
      int end = endOfReducer(location, cells, start, to);
      cutter.cut(
          location,
          cells,
          start,
          end,
          (block, first, last) -> shuffle.accept(codec.rowKey(location, cells, first), block));
      start = end;
    }
  }

  /**
   * The first of these cells that goes to a later reducer than the one at {@code from}, or else
   * {@code to}.
   */
  private int endOfReducer(CuboidShard location, Cells cells, int from, int to) {
    int reducer = reducers.reducerOf(codec.rowKey(location, cells, from));
    int low = from + 1;
    int high = to;
    // Most shards have one reducer, so the last cell is tried first.
    for (int cell = to - 1; low < high; cell = (low + high) >>> 1) {
      if (reducers.reducerOf(codec.rowKey(location, cells, cell)) == reducer) {
        low = cell + 1;
      } else {
        high = cell;
      }
    }
    return low;
  }
}
