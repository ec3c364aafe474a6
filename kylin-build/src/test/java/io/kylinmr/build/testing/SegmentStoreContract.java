package io.kylinmr.build.testing;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Lists;
import io.kylinmr.cube.block.Block;
import io.kylinmr.cube.block.BlockSummary;
import io.kylinmr.cube.block.CuboidShard;
import io.kylinmr.cube.definition.MeasureGroup;
import io.kylinmr.cube.stored.SegmentFiles;
import io.kylinmr.cube.testing.KernelBuild;
import io.kylinmr.cube.testing.MemoryFolder;
import io.kylinmr.cube.testing.NaiveCube;
import io.kylinmr.cube.testing.RandomCubes;
import io.kylinmr.cube.testing.StoredCells;
import io.kylinmr.cube.testing.TestCube;
import io.kylinmr.metadata.settings.Settings;
import io.kylinmr.spi.storage.SegmentBlock;
import io.kylinmr.spi.storage.SegmentStore;
import io.kylinmr.spi.storage.SegmentTable;
import io.kylinmr.spi.storage.StoredBlocks;
import io.kylinmr.spi.task.TaskContext;
import io.kylinmr.spi.workspace.SharedFolder;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.stream.Collectors;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** What builds, queries and backups may expect of any {@link SegmentStore}. */
public abstract class SegmentStoreContract {
  private static final TestCube CUBE = RandomCubes.generate(1, 400);
  private static final List<MeasureGroup> GROUPS = CUBE.definition().measureGroups();

  private final String id = UUID.randomUUID().toString();
  private SegmentFiles files;
  private SegmentTable table;
  private List<Block> blocks;

  protected abstract SegmentStore store();

  protected abstract SharedFolder newFolder();

  /** What an engine's task with these settings would be given. */
  protected abstract TaskContext task(Map<String, String> settings);

  @BeforeEach
  void cube() throws IOException {
    KernelBuild build =
        new KernelBuild(
            CUBE,
            1,
            Settings.of(Map.of("kylin.storage.hbase.min-region-count", "2")),
            new MemoryFolder());
    files = build.files();
    table = new SegmentTable(id, files.plan().regions(), GROUPS, Settings.DEFAULTS);
    blocks = build.inMemory(1 << 24, 20);
  }

  private void load() throws IOException {
    store().createTable(table);
    // As by two reducers, each with a range of the keys.
    List<SharedFolder> folders = List.of(newFolder(), newFolder());
    Tasks.write(store(), table, blocks.subList(0, blocks.size() / 2), folders.get(0), this::task);
    Tasks.write(
        store(),
        table,
        blocks.subList(blocks.size() / 2, blocks.size()),
        folders.get(1),
        this::task);
    store().load(table, folders);
  }

  private StoredCells stored() throws IOException {
    return StoredCells.read(files, store(), store().tableName(id));
  }

  private static List<String> contents(List<Block> some) {
    return some.stream().map(block -> MemorySegmentStore.hex(block.toBytes())).toList();
  }

  @Test
  void loadedBlocksAreScannedListedAndFetched() throws IOException {
    load();

    new NaiveCube(CUBE).assertEquals(stored());
    CuboidShard shard = blocks.get(blocks.size() - 1).location();
    List<Block> ofShard = blocks.stream().filter(block -> block.location().equals(shard)).toList();
    List<byte[]> keys =
        store().summaries(store().tableName(id), shard).stream().map(BlockSummary::rowKey).toList();
    assertThat(contents(store().fetch(store().tableName(id), Lists.reverse(keys), GROUPS)))
        .isEqualTo(contents(Lists.reverse(ofShard)));
  }

  @Test
  void tasksReadEveryBlockOnce() throws Exception {
    load();
    List<StoredBlocks> parts =
        files.plan().shardsOf(files.plan().cuboids().keySet()).stream()
            .map(
                shard ->
                    new StoredBlocks.Span(
                        MemorySegmentStore.hex(shard.prefix()),
                        MemorySegmentStore.hex(shard.end()),
                        1))
            .toList()
            .stream()
            .collect(Collectors.partitioningBy(span -> span.start().hashCode() % 2 == 0))
            .values()
            .stream()
            .filter(spans -> !spans.isEmpty())
            .map(spans -> new StoredBlocks(id, store().tableName(id), GROUPS, spans, 1))
            .toList();
    List<SegmentBlock> read = new ArrayList<>();

    Tasks.read(store().input(parts), 1, this::task, read::add);

    assertThat(read).extracting(SegmentBlock::segmentId).containsOnly(id);
    assertThat(contents(Lists.transform(read, SegmentBlock::block)))
        .containsExactlyInAnyOrderElementsOf(contents(blocks));
  }

  @Test
  void aCopyReplacesWhatAnEarlierAttemptLeftAndDroppingIsSafeTwice() throws IOException {
    assertThat(store().hasTable(id)).isFalse();
    load();
    List<Block> fewer = blocks.subList(0, 1);

    long cells = store().copyIn(table, MemorySegmentStore.blocksOf(fewer), newFolder());

    assertThat(cells).isEqualTo(fewer.get(0).cellCount());
    assertThat(stored().cuboids().values())
        .singleElement()
        .satisfies(cuboid -> assertThat(cuboid).hasSize((int) cells));
    assertThat(store().hasTable(id)).isTrue();
    store().dropTable(id);
    store().dropTable(id);
    assertThat(store().hasTable(id)).isFalse();
  }
}
