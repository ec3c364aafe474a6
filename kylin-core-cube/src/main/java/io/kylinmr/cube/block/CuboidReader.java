package io.kylinmr.cube.block;

import io.kylinmr.cube.definition.MeasureGroup;
import java.io.Closeable;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Reads a segment's stored blocks. Safe for many threads. */
public interface CuboidReader {
  /** Blocks in key order. */
  interface Blocks extends Closeable {
    /** The next block, or null after the last. */
    @Nullable Block next() throws IOException;
  }

  /** All the blocks of one shard of a cuboid, each with a part for every one of {@code groups}. */
  Blocks read(String table, CuboidShard location, List<MeasureGroup> groups) throws IOException;

  /**
   * The same for one small shard of each of many tables, by table. It leaves out those that storage
   * cannot read together with others, and may give too few blocks of one that is being moved.
   */
  default Map<String, List<Block>> readTogether(
      Map<String, CuboidShard> shards, List<MeasureGroup> groups) throws IOException {
    return Map.of();
  }

  /** The summaries of those blocks, in key order, without reading their cells. */
  List<BlockSummary> summaries(String table, CuboidShard location) throws IOException;

  /**
   * The blocks with these row keys, in this order, each with a part for every one of {@code
   * groups}.
   */
  List<Block> fetch(String table, List<byte[]> rowKeys, List<MeasureGroup> groups)
      throws IOException;
}
