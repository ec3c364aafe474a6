package io.kylinmr.service.backup;

import io.kylinmr.cube.block.Block;
import io.kylinmr.cube.block.CuboidReader;
import io.kylinmr.cube.block.CuboidShard;
import io.kylinmr.cube.definition.MeasureGroup;
import io.kylinmr.cube.plan.SegmentPlan;
import io.kylinmr.cube.stored.SegmentFiles;
import java.io.IOException;
import java.util.Iterator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** All the blocks of a stored segment, in storage order. */
final class SegmentBlocks implements CuboidReader.Blocks {
  private final CuboidReader storage;
  private final String table;
  private final List<MeasureGroup> groups;
  private final Iterator<CuboidShard> shards;
  private CuboidReader.@Nullable Blocks shard;

  SegmentBlocks(CuboidReader storage, String table, SegmentFiles files) throws IOException {
    this.storage = storage;
    this.table = table;
    groups = files.definition().measureGroups();
    SegmentPlan plan = files.plan();
    shards = plan.shardsOf(plan.cuboids().keySet()).iterator();
  }

  @Override
  public @Nullable Block next() throws IOException {
    Block block = shard == null ? null : shard.next();
    while (block == null && shards.hasNext()) {
      close();
      shard = storage.read(table, shards.next(), groups);
      block = shard.next();
    }
    return block;
  }

  @Override
  public void close() throws IOException {
    if (shard != null) {
      shard.close();
      shard = null;
    }
  }
}
