package io.kylinmr.build.verify;

import static java.util.Objects.requireNonNull;

import io.kylinmr.cube.block.Block;
import io.kylinmr.cube.block.BlockCodec;
import io.kylinmr.cube.block.CuboidShard;
import io.kylinmr.cube.cell.Cells;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** Walks the cells of a stream of blocks. */
final class CellCursor {
  /** Gives the next block, or null after the last. */
  @FunctionalInterface
  interface BlockSource {
    @Nullable Block next() throws IOException;
  }

  private final BlockCodec codec;
  private final BlockSource blocks;
  private @Nullable Block block;
  private @Nullable Cells cells;
  private int index;

  CellCursor(BlockCodec codec, BlockSource blocks) throws IOException {
    this.codec = codec;
    this.blocks = blocks;
    nextBlock();
  }

  /** Whether it stands on a cell of this shard. */
  boolean isIn(CuboidShard location) {
    return block != null && block.location().equals(location);
  }

  Cells cells() {
    return requireNonNull(cells);
  }

  int index() {
    return index;
  }

  void advance() throws IOException {
    if (++index == cells().size()) {
      nextBlock();
    }
  }

  private void nextBlock() throws IOException {
    block = blocks.next();
    cells = block == null ? null : codec.decode(block);
    index = 0;
  }
}
