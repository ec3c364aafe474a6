package io.kylinmr.cube.cubing;

import io.kylinmr.cube.block.Block;

/** Takes blocks, each with the number of source rows that it stands for. */
@FunctionalInterface
public interface BlockSink {
  void accept(Block block, long sourceRows);
}
