package io.kylinmr.cube.cubing;

import io.kylinmr.cube.block.Block;
import io.kylinmr.cube.block.BlockCodec;
import io.kylinmr.cube.block.CellSchema;
import io.kylinmr.cube.block.CuboidShard;
import io.kylinmr.cube.cell.CellBuffer;
import io.kylinmr.cube.cell.Cells;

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
  private final CellBuffer held = new CellBuffer();
  private CuboidShard location = new CuboidShard(0, 0);

  /** The part of the held bytes that the last merge left over. */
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
    } else if (held.bytes() - unfinishedBytes > Math.max(batchBytes, unfinishedBytes)) {
      Cells merged = takeMerged();
      int complete = merged.lowerBound(0, merged.size(), cells, 0);
      sink.accept(location, merged, 0, complete);
      held.add(merged.slice(complete, merged.size()));
      unfinishedBytes = held.bytes();
    }
    held.add(cells);
  }

  /** Sends on whatever is held. No more blocks of that shard may follow. */
  public void finish() {
    if (held.size() > 0) {
      Cells merged = takeMerged();
      sink.accept(location, merged, 0, merged.size());
    }
  }

  private Cells takeMerged() {
    unfinishedBytes = 0;
    return held.drain().aggregate();
  }
}
