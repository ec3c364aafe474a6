package io.kylinmr.cube.cubing;

import io.kylinmr.cube.block.CellSchema;
import io.kylinmr.cube.block.CuboidShard;
import io.kylinmr.cube.cell.Cells;
import io.kylinmr.cube.plan.SegmentPlan;
import io.kylinmr.cube.plan.ShardHash;

/** Takes some sorted cells of one shard of a cuboid. */
@FunctionalInterface
public interface CellSink {
  void accept(CuboidShard location, Cells cells, int from, int to);

  /** Takes sorted cells of a cuboid, a shard at a time. */
  default void acceptByShard(CellSchema schema, SegmentPlan plan, long cuboid, Cells sorted) {
    int shards = plan.cuboid(cuboid).shards();
    if (shards == 1) {
      accept(plan.shard(cuboid, 0), sorted, 0, sorted.size());
      return;
    }
    int[] places = ShardHash.indexes(schema, cuboid, sorted, shards);
    int[] ends = new int[shards + 1];
    for (int index : places) {
      ends[index + 1]++;
    }
    for (int index = 0; index < shards; index++) {
      ends[index + 1] += ends[index];
    }
    int[] order = new int[places.length];
    for (int cell = 0; cell < places.length; cell++) {
      order[ends[places[cell]]++] = cell;
    }
    Cells byShard = sorted.select(order);
    for (int index = 0; index < shards; index++) {
      accept(plan.shard(cuboid, index), byShard, index == 0 ? 0 : ends[index - 1], ends[index]);
    }
  }
}
