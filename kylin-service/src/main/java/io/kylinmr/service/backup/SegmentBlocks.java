package io.kylinmr.service.backup;

import com.google.common.collect.Iterables;
import com.google.common.collect.Maps;
import io.kylinmr.cube.block.Block;
import io.kylinmr.cube.block.CuboidReader;
import io.kylinmr.cube.block.CuboidShard;
import io.kylinmr.cube.block.RowRun;
import io.kylinmr.cube.definition.MeasureGroup;
import io.kylinmr.cube.plan.SegmentPlan;
import io.kylinmr.cube.stored.SegmentFiles;
import java.io.IOException;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** All the blocks of a stored segment, in storage order. */
final class SegmentBlocks implements CuboidReader.Blocks {
  private final CuboidReader storage;
  private final String table;
  private final List<MeasureGroup> groups;
  private final Iterator<CuboidShard> shards;
  private final Map<CuboidShard, RowRun> runs;
  private CuboidReader.@Nullable Blocks shard;
  private @Nullable RowRun run;
  private long runBytes;

  SegmentBlocks(CuboidReader storage, String table, SegmentFiles files) throws IOException {
    this.storage = storage;
    this.table = table;
    groups = files.definition().measureGroups();
    SegmentPlan plan = files.plan();
    runs = Maps.uniqueIndex(files.rowRuns(), RowRun::location);
    shards = Iterables.concat(plan.shardsOf(plan.cuboids().keySet()), runs.keySet()).iterator();
  }

  @Override
  public @Nullable Block next() throws IOException {
    Block block = shard == null ? null : shard.next();
    while (block == null) {
      if (run != null) {
        run.checkWhole(runBytes);
      }
      if (!shards.hasNext()) {
        return null;
      }
      close();
      CuboidShard next = shards.next();
      run = runs.get(next);
      runBytes = 0;
      shard = storage.read(table, next, run == null ? groups : List.of());
      block = shard.next();
    }
    runBytes += block.byteCount();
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
