package io.kylinmr.cube.cubing;

import io.kylinmr.cube.block.CuboidShard;
import io.kylinmr.cube.cell.Cells;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Holds back each shard's cells until they fill a block, as far as a budget allows. */
final class BlockFiller implements CellSink {
  private final int cellsPerBlock;
  private final long budgetBytes;
  private final CellSink out;
  private final Map<CuboidShard, Waiting> waiting = new HashMap<>();
  private long waitingBytes;

  private static final class Waiting {
    private final List<Cells> parts = new ArrayList<>();
    private int cells;
    private long bytes;
  }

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
    Waiting held = waiting.computeIfAbsent(location, shard -> new Waiting());
    long bytes = cells.memoryBytes(from, to);
    held.parts.add(cells.slice(from, to));
    held.cells += to - from;
    held.bytes += bytes;
    waitingBytes += bytes;
    if (held.cells >= cellsPerBlock) {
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

  private void send(CuboidShard location, Waiting held) {
    out.accept(location, Cells.concat(held.parts), 0, held.cells);
    waitingBytes -= held.bytes;
  }
}
