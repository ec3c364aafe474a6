package io.kylinmr.storage.hbase;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.collect.Iterables;
import com.google.common.collect.Lists;
import com.google.common.reflect.Reflection;
import com.sun.management.UnixOperatingSystemMXBean;
import io.kylinmr.build.testing.MemorySegmentStore;
import io.kylinmr.cube.block.Block;
import io.kylinmr.cube.block.CuboidReader;
import io.kylinmr.cube.block.CuboidShard;
import io.kylinmr.cube.definition.MeasureGroup;
import io.kylinmr.cube.stored.SegmentFiles;
import io.kylinmr.cube.testing.KernelBuild;
import io.kylinmr.cube.testing.MemoryFolder;
import io.kylinmr.cube.testing.NaiveCube;
import io.kylinmr.cube.testing.RandomCubes;
import io.kylinmr.cube.testing.StoredCells;
import io.kylinmr.cube.testing.TestCube;
import io.kylinmr.hadoop.embedded.EmbeddedHadoop;
import io.kylinmr.metadata.settings.Settings;
import io.kylinmr.spi.CleanupTarget;
import io.kylinmr.spi.storage.SegmentTable;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.lang.reflect.InvocationTargetException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.hadoop.hbase.Cell;
import org.apache.hadoop.hbase.CellUtil;
import org.apache.hadoop.hbase.TableName;
import org.apache.hadoop.hbase.client.Admin;
import org.apache.hadoop.hbase.client.Connection;
import org.apache.hadoop.hbase.client.Get;
import org.apache.hadoop.hbase.client.Put;
import org.apache.hadoop.hbase.client.ResultScanner;
import org.apache.hadoop.hbase.client.Scan;
import org.apache.hadoop.hbase.client.Table;
import org.apache.hadoop.hbase.client.TableDescriptor;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Small segments in one table of real HBase, and the move of released ones into it. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
@Timeout(300)
class SharedTableTest {
  private static final TestCube CUBE = RandomCubes.generate(1, 400);
  private static final List<MeasureGroup> GROUPS = CUBE.definition().measureGroups();

  private Path folder;
  private EmbeddedHBase hbase;
  private SegmentFiles files;
  private List<Block> blocks;
  private String installation;
  private HBaseStorage storage;

  /** As the releases were that gave each segment a table. */
  private HBaseStorage released;

  @BeforeAll
  void start(@TempDir Path home) throws IOException {
    folder = home;
    hbase = new EmbeddedHBase(home.resolve("hbase"));
    KernelBuild build = new KernelBuild(CUBE, 1, Settings.DEFAULTS, new MemoryFolder());
    files = build.files();
    blocks = build.inMemory(1 << 24, 20);
  }

  @AfterAll
  void stop() throws IOException {
    hbase.close();
  }

  @BeforeEach
  void install() {
    installation = UUID.randomUUID().toString();
    storage = storage(hbase, 64);
    released = storage(hbase, 0);
  }

  private HBaseStorage storage(HBase through, int sharedMegabytes) {
    return new HBaseStorage(
        through,
        installation,
        Settings.of(Map.of(StorageSettings.SHARED_MB.key(), Integer.toString(sharedMegabytes))));
  }

  private String store(HBaseStorage in, List<Block> some, String codec) throws IOException {
    return store(in, UUID.randomUUID().toString(), some, codec);
  }

  private String store(HBaseStorage in, String id, List<Block> some, String codec)
      throws IOException {
    Settings settings = Settings.of(Map.of(StorageSettings.COMPRESSION.key(), codec));
    in.copyIn(
        new SegmentTable(id, 1, GROUPS, settings),
        MemorySegmentStore.blocksOf(some),
        EmbeddedHadoop.workspace(folder.resolve("cubes")).workFolder(id));
    return id;
  }

  private void assertWhole(HBaseStorage in, String id) throws IOException {
    new NaiveCube(CUBE).assertEquals(StoredCells.read(files, in, in.tableName(id)));
  }

  @Test
  void shardsOfSharedSegmentsAreReadTogether() throws IOException {
    List<Block> first = List.copyOf(blocks.subList(0, 1));
    CuboidShard last = Iterables.getLast(blocks).location();
    String whole = storage.tableName(store(storage, blocks, "none"));
    String packed = storage.tableName(store(storage, blocks, "gz"));
    String unasked = storage.tableName(store(storage, blocks, "none"));
    String partial = storage.tableName(store(storage, first, "none"));
    String own = storage.tableName(store(released, blocks, "none"));

    Map<String, List<Block>> found =
        storage.readTogether(
            Map.of(whole, last, packed, last, partial, first.get(0).location(), own, last), GROUPS);

    List<Block> ofLast = blocks.stream().filter(block -> block.location().equals(last)).toList();
    assertThat(found).doesNotContainKeys(unasked, own).hasSize(3);
    Map.of(whole, ofLast, packed, ofLast, partial, first)
        .forEach(
            (table, expected) ->
                assertThat(Lists.transform(found.get(table), Block::toBytes))
                    .containsExactlyElementsOf(Lists.transform(expected, Block::toBytes)));
  }

  /** This installation's. */
  private List<TableName> tables() throws IOException {
    try (Admin admin = hbase.connection().getAdmin()) {
      return admin.listTableDescriptors().stream()
          .filter(table -> installation.equals(table.getValue(HBaseStorage.INSTALLATION_TAG)))
          .map(TableDescriptor::getTableName)
          .toList();
    }
  }

  private long sharedRows() throws IOException {
    try (Table table = hbase.connection().getTable(Iterables.getOnlyElement(tables()));
        ResultScanner rows = table.getScanner(new Scan())) {
      return Iterables.size(rows);
    }
  }

  private Map<String, Long> finished(String... ids) {
    return Stream.of(ids).collect(Collectors.toMap(storage::tableName, id -> 1L));
  }

  @Test
  void smallSegmentsOpenNoMoreFilesAndLeaveNoRows() throws Exception {
    String first = store(storage, blocks, "gz");
    UnixOperatingSystemMXBean system =
        (UnixOperatingSystemMXBean) ManagementFactory.getOperatingSystemMXBean();
    long open = system.getOpenFileDescriptorCount();
    List<String> others = new ArrayList<>();
    for (int i = 0; i < 20; i++) {
      others.add(store(storage, blocks.subList(0, 3), "none"));
    }
    assertThat(system.getOpenFileDescriptorCount()).isLessThan(open + 20);
    assertThat(tables()).hasSize(1);
    assertThat(storage.list()).hasSize(21);

    for (String id : others) {
      assertThat(storage.bytesOf(new CleanupTarget.Item(id, ""))).isPositive();
      storage.dropTable(id);
    }
    assertWhole(storage, first);
    assertThat(sharedRows()).isEqualTo(blocks.size() + 1);
    // The deletes of its first copy must not hide the second.
    assertWhole(storage, store(storage, first, blocks, "none"));
    assertThat(sharedRows()).isEqualTo(blocks.size() + 1);
  }

  @ParameterizedTest(name = "a part of {0} MB under a limit of {1}")
  @CsvSource({"1, 1", "11, 64"})
  void whatIsTooLargeGetsATableOfItsOwn(int megabytes, int limit) throws IOException {
    List<byte[]> parts = new ArrayList<>(blocks.get(0).parts());
    parts.set(1, Arrays.copyOf(parts.get(1), megabytes << 20));
    Block large = new Block(blocks.get(0).rowKey(), parts);
    HBaseStorage limited = storage(hbase, limit);

    String table = limited.tableName(store(limited, List.of(large), "gz"));
    assertThat(limited.upgradeSome(Map.of(table, 1L))).isFalse();
    assertThat(tables()).contains(TableName.valueOf(table));
    assertThat(limited.list()).hasSize(1);
    assertThat(limited.fetch(table, List.of(large.rowKey()), GROUPS).get(0).parts().get(1))
        .hasSize(megabytes << 20);
  }

  @Test
  void readersFollowAFinishedTableThatMovesAndOtherTablesStay() throws IOException {
    String moving = store(released, blocks, "gz");
    String building = store(released, blocks.subList(0, 1), "none");
    String table = storage.tableName(moving);
    List<byte[]> key = List.of(blocks.get(0).rowKey());
    HBaseStorage otherServer = storage(hbase, 64);
    otherServer.fetch(table, key, GROUPS);
    CuboidShard last = Iterables.getLast(blocks).location();

    try (CuboidReader.Blocks begun = released.read(table, last, GROUPS)) {
      new HBaseStorage(hbase, "theirs", Settings.DEFAULTS).upgradeSome(finished(moving));
      assertThat(tables()).contains(TableName.valueOf(table));
      storage.upgradeSome(finished(moving));
      assertThat(tables())
          .contains(TableName.valueOf(storage.tableName(building)))
          .doesNotContain(TableName.valueOf(table));

      for (Block block : blocks) {
        if (block.location().equals(last)) {
          assertThat(begun.next().toBytes()).isEqualTo(block.toBytes());
        }
      }
      assertThat(begun.next()).isNull();
    }
    assertThat(otherServer.fetch(table, key, GROUPS).get(0).toBytes())
        .isEqualTo(blocks.get(0).toBytes());
    assertWhole(storage, moving);
  }

  @Test
  void aMoveThatDiesAtEveryWriteLosesNothingAndLeavesOneCopy() throws IOException {
    String id = store(released, blocks, "none");
    TableName own = TableName.valueOf(storage.tableName(id));
    // It dies after the shared table, the entry, the cells, the mark that they are whole, and then
    // after each of what is left: the flush, the disabling and the deletion.
    for (int writes : new int[] {1, 1, 2, 3, 1, 2, 2}) {
      assertThat(tables()).contains(own);
      assertThatThrownBy(() -> storage(dyingAfter(writes), 64).upgradeSome(finished(id)))
          .hasMessage("killed");
      assertWhole(storage(hbase, 64), id);
    }
    assertThat(sharedRows()).isEqualTo(blocks.size() + 1);
  }

  @Test
  void aLoadThatDiesIsFoundByCleanupAndIsNotRead() throws IOException {
    store(storage, blocks.subList(0, 1), "none");
    // The empty entry takes three writes and its deletion two. Then come the entry and the cells.
    assertThatThrownBy(() -> store(storage(dyingAfter(7), 64), "dead", blocks, "none"))
        .hasMessage("killed");
    assertThat(sharedRows()).isEqualTo(2 + blocks.size() + 1);
    assertThatThrownBy(() -> assertWhole(storage, "dead")).isInstanceOf(IOException.class);

    storage.delete(Iterables.find(storage.list(), item -> item.owner().equals("dead")));
    assertThat(sharedRows()).isEqualTo(2);
  }

  @ParameterizedTest(name = "built with a limit of {0} MB, and read by key: {1}")
  @CsvSource({"64, false", "64, true", "0, false", "0, true"})
  void aServerThatReadTheDirectoryDuringABuildFindsTheFinishedSegment(int limit, boolean byKey)
      throws IOException {
    String earlier = store(storage, blocks, "none");
    String id = UUID.randomUUID().toString();
    storage.createTable(new SegmentTable(id, 1, GROUPS, Settings.DEFAULTS));
    HBaseStorage otherServer = storage(hbase, 64);
    assertWhole(otherServer, earlier);

    store(storage(hbase, limit), id, blocks, "none");

    if (byKey) {
      List<byte[]> key = List.of(blocks.get(0).rowKey());
      assertThat(otherServer.fetch(storage.tableName(id), key, GROUPS).get(0).toBytes())
          .isEqualTo(blocks.get(0).toBytes());
    }
    assertWhole(otherServer, id);
  }

  @Test
  void aCopyIsDeletedAlsoAfterTheClockWasSetBack() throws IOException {
    String id = store(storage, blocks.subList(0, 1), "none");
    TableName shared = Iterables.getOnlyElement(tables());
    Places.Copy copy = Iterables.getOnlyElement(new Places(shared).copies(hbase.connection(), ""));
    try (Table table = hbase.connection().getTable(shared)) {
      Put tomorrow = new Put(copy.row(), System.currentTimeMillis() + 86_400_000);
      for (Cell cell : table.get(new Get(copy.row())).rawCells()) {
        tomorrow.addColumn(
            CellUtil.cloneFamily(cell), CellUtil.cloneQualifier(cell), CellUtil.cloneValue(cell));
      }
      table.put(tomorrow);
    }

    assertWhole(storage, store(storage, id, blocks, "none"));
    assertThat(sharedRows()).isEqualTo(blocks.size() + 1);
  }

  @Test
  void cellsThatOnlyTheLogHasAreThereAfterAPowerCut(@TempDir Path copy) throws IOException {
    Path home = copy.resolve("before");
    Path after = copy.resolve("after");
    String id;
    try (EmbeddedHBase running = new EmbeddedHBase(home)) {
      id = store(storage(running, 64), blocks, "gz");
      for (Path file : filesIn(home.resolve("data"))) {
        Path same = after.resolve(home.relativize(file));
        Files.createDirectories(same.getParent());
        Files.copy(file, same);
      }
    }
    assertThat(filesIn(after.resolve("data/data/default")))
        .noneMatch(file -> file.getParent().endsWith("gz"));
    // A write that the cut broke off can leave a longer file, with zeros for its last bytes.
    for (String logs : List.of("data/WALs", "data/MasterData/WALs")) {
      assertThat(filesIn(after.resolve(logs))).isNotEmpty();
      for (Path log : filesIn(after.resolve(logs))) {
        Files.write(log, new byte[700], StandardOpenOption.APPEND);
      }
    }

    try (EmbeddedHBase restarted = new EmbeddedHBase(after)) {
      assertWhole(storage(restarted, 64), id);
    }
  }

  private static List<Path> filesIn(Path top) throws IOException {
    try (Stream<Path> all = Files.walk(top)) {
      return all.filter(Files::isRegularFile).toList();
    }
  }

  private HBase dyingAfter(int writes) throws IOException {
    Connection wired = counting(Connection.class, hbase.connection(), new AtomicInteger(writes));
    return Reflection.newProxy(HBase.class, (self, method, arguments) -> wired);
  }

  private static <T> T counting(Class<T> type, Object real, AtomicInteger writesLeft) {
    return Reflection.newProxy(
        type,
        (self, method, arguments) -> {
          Object result;
          try {
            result = method.invoke(real, arguments);
          } catch (InvocationTargetException e) {
            throw e.getCause();
          }
          if (method.getName().matches("put|delete|flush|(create|disable|delete)Table")
              && writesLeft.decrementAndGet() == 0) {
            throw new IllegalStateException("killed");
          }
          return result instanceof Admin || result instanceof Table
              ? counting(method.getReturnType(), result, writesLeft)
              : result;
        });
  }
}
