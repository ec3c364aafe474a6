package io.kylinmr.cube.tail;

import com.google.common.collect.Iterables;
import io.kylinmr.cube.block.Block;
import io.kylinmr.cube.block.CellSchema;
import io.kylinmr.cube.block.CuboidReader;
import io.kylinmr.cube.block.CuboidShard;
import io.kylinmr.cube.cell.Cells;
import io.kylinmr.cube.cubing.BlockFinisher;
import io.kylinmr.cube.cubing.CellSink;
import io.kylinmr.cube.cubing.CuboidTotals;
import io.kylinmr.cube.plan.SegmentPlan;
import io.kylinmr.metadata.error.Interrupts;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** Makes a stored segment's blocks of a tail's base cuboid, holding one other cuboid at a time. */
public final class TailBlocks {
  private final CellSchema schema;
  private final @Nullable Cells base;
  private final List<Block> rows;
  private final Map<Long, CuboidTotals> totals = new TreeMap<>();

  /** {@code base} is null if there are no rows. The kept {@code rows} are in storage order. */
  TailBlocks(CellSchema schema, @Nullable Cells base, List<Block> rows) {
    this.schema = schema;
    this.base = base;
    this.rows = rows;
  }

  /** The exact size of every cuboid. */
  public Map<Long, Long> countCells() throws IOException {
    Map<Long, Long> cells = new TreeMap<>();
    for (long cuboid : schema.definition().cuboids().ids()) {
      stopIfInterrupted();
      long count =
          base == null
              ? 0
              : schema
                  .key(baseId())
                  .project(new Cells(base.keys(), List.of()), schema.key(cuboid))
                  .aggregate()
                  .size();
      cells.put(cuboid, count);
    }
    return cells;
  }

  /** Call it once. */
  public CuboidReader.Blocks inStorageOrder(SegmentPlan plan, int cellsPerBlock) {
    List<CuboidShard> shards = plan.shardsOf(plan.cuboids().keySet());
    Iterable<Block> cells =
        Iterables.concat(Iterables.transform(shards, it -> blocksOf(it, plan, cellsPerBlock)));
    Iterator<Block> all = Iterables.concat(cells, rows).iterator();
    return new CuboidReader.Blocks() {
      @Override
      public @Nullable Block next() throws IOException {
        stopIfInterrupted();
        return all.hasNext() ? all.next() : null;
      }

      @Override
      public void close() {}
    };
  }

  /** Of the blocks that have been given. */
  public Map<Long, CuboidTotals> totals() {
    return totals;
  }

  private List<Block> blocksOf(CuboidShard shard, SegmentPlan plan, int cellsPerBlock) {
    if (base == null) {
      return List.of();
    }
    long cuboid = shard.cuboid();
    List<Block> blocks = new ArrayList<>();
    BlockFinisher finisher =
        new BlockFinisher(
            schema,
            cellsPerBlock,
            (block, sourceRows) -> {
              blocks.add(block.abridged());
              totals.merge(
                  cuboid,
                  new CuboidTotals(block.cellCount(), block.byteCount(), sourceRows),
                  CuboidTotals::plus);
            });
    CellSink ofShard =
        (location, cells, from, to) -> {
          if (location.equals(shard)) {
            finisher.accept(location, cells, from, to);
          }
        };
    ofShard.acceptByShard(
        schema, plan, cuboid, cuboid == baseId() ? base : schema.rollUp(base, baseId(), cuboid));
    return blocks;
  }

  private long baseId() {
    return schema.definition().cuboids().base();
  }

  private static void stopIfInterrupted() throws IOException {
    if (Thread.interrupted()) {
      throw Interrupts.asIoException("Stopped while cubing a live tail");
    }
  }
}
