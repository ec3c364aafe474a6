package io.kylinmr.build.testing;

import io.kylinmr.cube.block.Block;
import io.kylinmr.cube.block.BlockSummary;
import io.kylinmr.cube.block.CuboidShard;
import io.kylinmr.cube.definition.MeasureGroup;
import io.kylinmr.metadata.store.Json;
import io.kylinmr.spi.storage.LoadableFormat;
import io.kylinmr.spi.storage.SegmentBlock;
import io.kylinmr.spi.storage.SegmentStore;
import io.kylinmr.spi.storage.SegmentTable;
import io.kylinmr.spi.storage.StoredBlocks;
import io.kylinmr.spi.task.Split;
import io.kylinmr.spi.task.SplitReader;
import io.kylinmr.spi.task.TaskContext;
import io.kylinmr.spi.task.TaskInput;
import io.kylinmr.spi.workspace.SharedFolder;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;

/** Keeps blocks in this process, so that engines can be tested without HBase. */
public final class MemorySegmentStore implements SegmentStore {
  private static final Json<StoredBlocks> PART = new Json<>("part", 1, StoredBlocks.class);
  private static final Map<String, Stored> TABLES = new ConcurrentHashMap<>();

  /** The blocks are by their row keys, in hex. */
  private record Stored(List<MeasureGroup> groups, NavigableMap<String, Block> blocks) {
    Block get(String key, List<MeasureGroup> wanted) {
      Block whole = blocks.get(key);
      List<byte[]> parts = new ArrayList<>(whole.parts().subList(0, 2));
      wanted.forEach(group -> parts.add(whole.parts().get(2 + groups.indexOf(group))));
      return new Block(whole.rowKey(), parts);
    }

    Stream<Block> between(String start, String stop, List<MeasureGroup> wanted) {
      return blocks.subMap(start, stop).keySet().stream().map(key -> get(key, wanted));
    }
  }

  @Override
  public String tableName(String segmentId) {
    return segmentId;
  }

  @Override
  public void createTable(SegmentTable table) {
    TABLES.put(table.segmentId(), new Stored(table.measureGroups(), new TreeMap<>()));
  }

  @Override
  public TaskInput<SegmentBlock> input(List<StoredBlocks> parts) {
    return new Parts(parts);
  }

  @Override
  public Class<BlockFiles> format() {
    return BlockFiles.class;
  }

  @Override
  public Map<String, String> formatSettings(SegmentTable table) {
    return Map.of();
  }

  @Override
  public void load(SegmentTable table, List<SharedFolder> folders) throws IOException {
    for (SharedFolder folder : folders) {
      for (String name : folder.list("")) {
        put(table, Block.fromBytes(folder.read(name)));
      }
      folder.delete();
    }
  }

  @Override
  public long copyIn(SegmentTable table, Blocks blocks, SharedFolder scratch) throws IOException {
    createTable(table);
    long cells = 0;
    for (Block block = blocks.next(); block != null; block = blocks.next()) {
      put(table, block);
      cells += block.cellCount();
    }
    return cells;
  }

  private static void put(SegmentTable table, Block block) {
    TABLES.get(table.segmentId()).blocks().put(hex(block.rowKey()), block);
  }

  @Override
  public boolean hasTable(String segmentId) {
    return TABLES.containsKey(segmentId);
  }

  @Override
  public void dropTable(String segmentId) {
    TABLES.remove(segmentId);
  }

  @Override
  public Blocks read(String table, CuboidShard location, List<MeasureGroup> groups) {
    return blocksOf(inShard(table, location, groups));
  }

  @Override
  public List<BlockSummary> summaries(String table, CuboidShard location) {
    return inShard(table, location, List.of()).stream().map(Block::summary).toList();
  }

  @Override
  public List<Block> fetch(String table, List<byte[]> rowKeys, List<MeasureGroup> groups) {
    return rowKeys.stream().map(key -> TABLES.get(table).get(hex(key), groups)).toList();
  }

  private static List<Block> inShard(String table, CuboidShard shard, List<MeasureGroup> groups) {
    return TABLES.get(table).between(hex(shard.prefix()), hex(shard.end()), groups).toList();
  }

  public static Blocks blocksOf(List<Block> list) {
    Iterator<Block> blocks = list.iterator();
    return new Blocks() {
      @Override
      public Block next() {
        return blocks.hasNext() ? blocks.next() : null;
      }

      @Override
      public void close() {}
    };
  }

  static String hex(byte[] key) {
    return HexFormat.of().formatHex(key);
  }

  static final class BlockFiles implements LoadableFormat {
    @Override
    public Writer open(SharedFolder folder, List<MeasureGroup> groups, TaskContext task) {
      return new Writer() {
        @Override
        public void write(Block block) throws IOException {
          folder.write(UUID.randomUUID().toString(), block.toBytes());
        }

        @Override
        public void close() {}
      };
    }
  }

  private record Parts(List<StoredBlocks> parts) implements TaskInput<SegmentBlock> {
    @Override
    public Class<PartReader> reader() {
      return PartReader.class;
    }

    @Override
    public Map<String, String> settings() {
      return Map.of();
    }

    @Override
    public List<Split> splits(long bytesEach) {
      return parts.stream()
          .map(part -> new Split(PART.write(part), part.bytes(), List.of()))
          .toList();
    }
  }

  static final class PartReader implements SplitReader<SegmentBlock> {
    @Override
    public Records<SegmentBlock> open(String split, TaskContext task) throws IOException {
      StoredBlocks part = PART.read(split, "A split");
      return new StreamRecords<>(
          part.spans().stream()
              .flatMap(
                  span ->
                      TABLES.get(part.table()).between(span.start(), span.stop(), part.groups()))
              .map(block -> new SegmentBlock(part.segmentId(), block))
              .iterator());
    }
  }
}
