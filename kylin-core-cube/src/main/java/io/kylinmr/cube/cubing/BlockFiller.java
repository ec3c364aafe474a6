package io.kylinmr.cube.cubing;

import io.kylinmr.cube.block.CuboidShard;
import io.kylinmr.cube.cell.CellBuffer;
import io.kylinmr.cube.cell.Cells;
import java.util.HashMap;
import java.util.Map;

/** Holds back each shard's cells until they fill a block, as far as a budget allows. */
final class BlockFiller implements CellSink {
  private final int cellsPerBlock;
  private final long budgetBytes;
  private final CellSink out;
  private final Map<CuboidShard, CellBuffer> waiting = new HashMap<>();
  private long waitingBytes;

  BlockFiller(int cellsPerBlock, long budgetBytes, CellSink out) {
    this.cellsPerBlock = cellsPerBlock;
    this.budgetBytes = budgetBytes;
    this.out = out;
  }

  /** A shard's cells must come in order. */
  @Override
  public void accept(CuboidShard location, Cells cells, int from, int to) {
    if (from == to) {
      return;
    }
    CellBuffer held = waiting.computeIfAbsent(location, shard -> new CellBuffer());
    Cells part = cells.slice(from, to);
    held.add(part);
    waitingBytes += part.memoryBytes();
    if (held.size() >= cellsPerBlock) {
      send(location, held);
      waiting.remove(location);
    } else if (waitingBytes > budgetBytes) {
      flush();
    }
  }

  void flush() {
    waiting.forEach(this::send);
    waiting.clear();
  }

  private void send(CuboidShard location, CellBuffer held) {
    waitingBytes -= held.bytes();
    Cells cells = held.drain();
    out.accept(location, cells, 0, cells.size());
  }
}
