package io.kylinmr.query.scan;

import com.google.common.collect.ArrayListMultimap;
import com.google.common.collect.ListMultimap;
import com.google.common.collect.Lists;
import com.google.common.collect.Multimaps;
import io.kylinmr.cube.block.Block;
import io.kylinmr.cube.block.BlockSummary;
import io.kylinmr.cube.block.CuboidShard;
import io.kylinmr.cube.definition.MeasureGroup;
import io.kylinmr.query.runtime.QueryBudget;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Fills the cache for a scan that is the first to read a small cuboid of many segments. Each would
 * otherwise cost two trips to storage. What it cannot read is left to the scan, which says why.
 */
public final class ReadAhead {
  private static final int FEWEST_SEGMENTS = 8;
  private static final int SEGMENTS_AT_ONCE = 500;
  private static final long LARGEST_CUBOID_BYTES = 32 << 10;

  private ReadAhead() {}

  public static void of(
      CubeScan scan, List<OpenSegment> segments, CubeCache cache, QueryBudget budget) {
    if (segments.size() < FEWEST_SEGMENTS) {
      return;
    }
    ListMultimap<List<MeasureGroup>, OpenSegment> unread = ArrayListMultimap.create();
    for (OpenSegment segment : segments) {
      if (segment.isSmallAndUnread(segment.cuboidFor(scan), LARGEST_CUBOID_BYTES)) {
        unread.put(segment.definition().measureGroups(), segment);
      }
    }
    for (List<OpenSegment> alike : Multimaps.asMap(unread).values()) {
      for (List<OpenSegment> some : Lists.partition(alike, SEGMENTS_AT_ONCE)) {
        budget.check();
        try {
          read(scan, some, cache);
        } catch (IOException e) {
          // The damage may be in a block that the scan skips.
          budget.check();
        }
      }
    }
  }

  private static void read(CubeScan scan, List<OpenSegment> segments, CubeCache cache)
      throws IOException {
    Map<String, CuboidShard> shards = new HashMap<>();
    for (OpenSegment segment : segments) {
      shards.put(segment.contents().table(), segment.plan().shard(segment.cuboidFor(scan), 0));
    }
    List<MeasureGroup> groups = segments.get(0).definition().measureGroups();
    Map<String, List<Block>> found = cache.storage().readTogether(shards, groups);
    for (OpenSegment segment : segments) {
      long cuboid = segment.cuboidFor(scan);
      List<Block> blocks = found.getOrDefault(segment.contents().table(), List.of());
      if (blocks.stream().mapToLong(Block::cellCount).sum() == segment.cellsOf(cuboid)) {
        List<BlockSummary> summaries = segment.summariesOf(cuboid, blocks);
        List<Integer> measures = Lists.transform(scan.measures(), segment.definition()::indexOf);
        for (int i = 0; i < blocks.size(); i++) {
          cache.decode(segment, cuboid, summaries.get(i), blocks.get(i), groups, measures);
        }
      }
    }
  }
}
