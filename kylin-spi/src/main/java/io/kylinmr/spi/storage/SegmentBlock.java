package io.kylinmr.spi.storage;

import io.kylinmr.cube.block.Block;

/** A stored block, and the segment whose ids it has. */
public record SegmentBlock(String segmentId, Block block) {}
