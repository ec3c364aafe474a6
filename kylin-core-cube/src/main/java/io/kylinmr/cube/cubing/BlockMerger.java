package io.kylinmr.cube.cubing;

import io.kylinmr.cube.block.Block;
import io.kylinmr.cube.block.BlockCodec;
import io.kylinmr.cube.block.CellSchema;
import io.kylinmr.cube.block.CuboidShard;
import io.kylinmr.cube.cell.Cells;
import java.util.ArrayList;
import java.util.List;

/**
 * Merges overlapping blocks into complete cells. Blocks arrive in order of their first cell, so
 * every cell before that of the newest block is complete. It holds one block of each run, and a
 * batch.
 */
public final class BlockMerger {
  private static final long BATCH_BYTES = 2 << 20;

  private final BlockCodec codec;

  private final long batchBytes;
  private final CellSink sink;
  private final List<Cells> held = new ArrayList<>();
  private CuboidShard location = new CuboidShard(0, 0);
  private long newBytes;
  private long unfinishedBytes;

  public BlockMerger(CellSchema schema, long budgetBytes, CellSink sink) {
    this.sink = sink;
    codec = new BlockCodec(schema);

    batchBytes = Math.min(BATCH_BYTES, budgetBytes / CuboidTreeWalker.WORKING_COPIES);
  }

  public void add(Block block) {
    Cells cells = codec.decode(block);
    if (!block.location().equals(location)) {
      finish();
      location = block.location();
    } else if (newBytes > Math.max(batchBytes, unfinishedBytes)) {
      Cells merged = takeMerged();
      int complete = merged.countBefore(cells);
      sink.accept(location, merged, 0, complete);
      held.add(merged.slice(complete, merged.size()));
      unfinishedBytes = merged.memoryBytes(complete, merged.size());
    }
    held.add(cells);
    newBytes += cells.memoryBytes();
  }

  /** Sends on whatever is held. No more blocks of that shard may follow. */
  public void finish() {
    if (!held.isEmpty()) {
      Cells merged = takeMerged();
      sink.accept(location, merged, 0, merged.size());
    }
  }

  private Cells takeMerged() {
    Cells all = Cells.concat(held);
    held.clear();
    newBytes = 0;
    unfinishedBytes = 0;
    return all.aggregate();
  }
}
