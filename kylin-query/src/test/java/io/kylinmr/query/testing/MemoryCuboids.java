package io.kylinmr.query.testing;

import com.google.common.collect.Maps;
import io.kylinmr.cube.block.Block;
import io.kylinmr.cube.block.BlockSummary;
import io.kylinmr.cube.block.CuboidReader;
import io.kylinmr.cube.block.CuboidShard;
import io.kylinmr.cube.definition.MeasureGroup;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Stream;

/** Segments' blocks in memory. Like HBase, it hands out only the measure groups asked for. */
public final class MemoryCuboids implements CuboidReader {
  private record Stored(List<MeasureGroup> groups, NavigableMap<byte[], Block> blocks) {}

  private final Map<String, Stored> tables = new ConcurrentHashMap<>();
  private final AtomicLong blocksRead = new AtomicLong();
  private final AtomicLong shardsListed = new AtomicLong();

  void store(String table, List<MeasureGroup> groups, List<Block> blocks) {
    NavigableMap<byte[], Block> sorted = new TreeMap<>(Arrays::compareUnsigned);
    blocks.forEach(block -> sorted.put(block.rowKey(), block));
    tables.put(table, new Stored(groups, sorted));
  }

  /** The blocks that were scanned or fetched so far. */
  public long blocksRead() {
    return blocksRead.get();
  }

  /** The calls of {@link #summaries} so far. */
  public long shardsListed() {
    return shardsListed.get();
  }

  @Override
  public Blocks read(String table, CuboidShard location, List<MeasureGroup> groups) {
    Iterator<Block> blocks = shard(table, location).iterator();
    return new Blocks() {
      @Override
      public Block next() {
        return blocks.hasNext() ? handOut(table, blocks.next(), groups) : null;
      }

      @Override
      public void close() {}
    };
  }

  @Override
  public Map<String, List<Block>> readTogether(
      Map<String, CuboidShard> shards, List<MeasureGroup> groups) {
    return Map.copyOf(
        Maps.transformEntries(
            shards,
            (table, location) ->
                shard(table, location).map(block -> handOut(table, block, groups)).toList()));
  }

  @Override
  public List<BlockSummary> summaries(String table, CuboidShard location) {
    shardsListed.incrementAndGet();
    return shard(table, location).map(Block::summary).toList();
  }

  @Override
  public List<Block> fetch(String table, List<byte[]> rowKeys, List<MeasureGroup> groups) {
    return rowKeys.stream()
        .map(key -> handOut(table, tables.get(table).blocks().get(key), groups))
        .toList();
  }

  private Stream<Block> shard(String table, CuboidShard location) {
    return tables.get(table).blocks().tailMap(location.prefix()).values().stream()
        .takeWhile(block -> block.location().equals(location));
  }

  private Block handOut(String table, Block block, List<MeasureGroup> groups) {
    blocksRead.incrementAndGet();
    List<byte[]> parts = new ArrayList<>(block.parts().subList(0, 2));
    groups.forEach(
        group -> parts.add(block.measureGroups().get(tables.get(table).groups().indexOf(group))));
    return new Block(block.rowKey(), parts);
  }
}
