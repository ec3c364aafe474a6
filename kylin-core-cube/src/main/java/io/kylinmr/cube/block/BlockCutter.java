package io.kylinmr.cube.block;

import io.kylinmr.cube.cell.Cells;

/**
 * Cuts sorted cells into blocks, each within a count of cells and, unless it is one cell, of bytes.
 */
public final class BlockCutter {
  /** Takes each block, which holds the cells {@code from} to {@code to} of those being cut. */
  @FunctionalInterface
  public interface Sink {
    void accept(Block block, int from, int to);
  }

  private static final int MAX_BYTES = 64 << 10;
  private static final int MAX_MEMORY_BYTES = 4 << 20;

  private final BlockCodec codec;
  private final int maxCells;
  private final boolean finished;

  /** The last block's stored size over its size in memory, which predicts the next block's. */
  private double compression = 0.25;

  /** {@code finished} is as in {@link BlockCodec#encode}. */
  public BlockCutter(BlockCodec codec, int maxCells, boolean finished) {
    this.codec = codec;
    this.maxCells = maxCells;
    this.finished = finished;
  }

  public void cut(CuboidShard location, Cells cells, int from, int to, Sink sink) {
    int start = from;
    while (start < to) {
      int end = guessEnd(cells, start, Math.min(to, start + maxCells));
      Block block = codec.encode(location, cells, start, end, finished);
      double lastCompression = (double) block.byteCount() / cells.memoryBytes(start, end);
      if (block.byteCount() <= MAX_BYTES || end - start == 1) {
        sink.accept(block, start, end);
        start = end;
        compression = Math.min(1, lastCompression);
      } else {
        compression = lastCompression;
      }
    }
  }

  private int guessEnd(Cells cells, int start, int limit) {
    double allowed = Math.min(MAX_MEMORY_BYTES, 0.9 * MAX_BYTES / compression);
    int count = limit - start;
    while (count > 1 && (double) cells.memoryBytes(start, start + count) > allowed) {
      count = count * 7 / 8;
    }
    return start + count;
  }
}
