package io.kylinmr.storage.hbase;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.kylinmr.build.testing.MemorySegmentStore;
import io.kylinmr.build.testing.SegmentStoreContract;
import io.kylinmr.cube.block.Block;
import io.kylinmr.cube.testing.KernelBuild;
import io.kylinmr.cube.testing.MemoryFolder;
import io.kylinmr.cube.testing.NaiveCube;
import io.kylinmr.cube.testing.RandomCubes;
import io.kylinmr.cube.testing.StoredCells;
import io.kylinmr.cube.testing.TestCube;
import io.kylinmr.hadoop.HadoopFolder;
import io.kylinmr.hadoop.HadoopTask;
import io.kylinmr.hadoop.embedded.EmbeddedHadoop;
import io.kylinmr.metadata.error.ConflictException;
import io.kylinmr.metadata.settings.Settings;
import io.kylinmr.metadata.store.MetadataStore;
import io.kylinmr.metadata.store.MetadataStoreContract;
import io.kylinmr.spi.CleanupTarget;
import io.kylinmr.spi.storage.SegmentStore;
import io.kylinmr.spi.storage.SegmentTable;
import io.kylinmr.spi.task.TaskContext;
import io.kylinmr.spi.workspace.SharedFolder;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.apache.hadoop.hbase.TableName;
import org.apache.hadoop.hbase.client.Admin;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/**
 * Our client and our HFiles against the first HBase 2, or the one that kylin.test.hbase names. An
 * old server ignores the fields that it does not know, so only answers show what works.
 */
@Timeout(300)
class OldHBaseIT {
  private static final String VERSION = System.getProperty("kylin.test.hbase", "2.0.0");
  private static final Settings SETTINGS =
      Settings.of(Map.of(StorageSettings.NAMESPACE.key(), "cubes"));

  @TempDir static Path folder;
  private static OldHBase old;
  private static HBase hbase;
  private static HBaseStorage storage;

  @BeforeAll
  @Timeout(300)
  static void start() throws Exception {
    old = new OldHBase(VERSION, folder);
    hbase = old.client();
    storage = new HBaseStorage(hbase, "ours", SETTINGS);
  }

  @AfterAll
  static void stop() throws IOException {
    try {
      hbase.close();
    } finally {
      old.close();
    }
  }

  @Test
  void doctorPassesIt() throws IOException {
    assertThat(HBaseCheck.run(hbase, SETTINGS, "probe")).contains(VERSION, "Created, wrote, read");
  }

  @Test
  void hbase1IsRefusedByNameAtStartAndByDoctor(@TempDir Path home) throws Exception {
    try (OldHBase first = new OldHBase("1.4.13", home);
        HBase client = first.client()) {
      assertThatThrownBy(() -> new MetadataTable(SETTINGS).open(client))
          .isInstanceOf(ConflictException.class)
          .hasMessageContaining("HBase 1.4.13 is too old");
      assertThatThrownBy(() -> HBaseCheck.run(client, SETTINGS, "probe"))
          .hasMessageContaining("HBase 1.4.13 is too old");
    }
  }

  /** That takes a bulk load, a flush, a second codec's family, deletes and a drop. */
  @Test
  void aSegmentMovesToTheSharedTableAndIsCleanedUp() throws IOException {
    TestCube cube = RandomCubes.generate(1, 400);
    KernelBuild build = new KernelBuild(cube, 1, Settings.DEFAULTS, new MemoryFolder());
    List<Block> blocks = build.inMemory(1 << 24, 20);
    Settings unshared = Settings.of(Map.of(StorageSettings.SHARED_MB.key(), "0"));
    HBaseStorage own = new HBaseStorage(hbase, "moving", unshared);
    HBaseStorage shared = new HBaseStorage(hbase, "moving", Settings.DEFAULTS);

    for (String codec : List.of("gz", "none")) {
      Settings settings = Settings.of(Map.of(StorageSettings.COMPRESSION.key(), codec));
      own.copyIn(
          new SegmentTable(codec, 1, cube.definition().measureGroups(), settings),
          MemorySegmentStore.blocksOf(blocks),
          EmbeddedHadoop.workspace(folder.resolve("work")).workFolder(codec));
      String table = own.tableName(codec);
      new NaiveCube(cube).assertEquals(StoredCells.read(build.files(), own, table));
      shared.upgradeSome(Map.of(table, 1L));
      try (Admin admin = hbase.connection().getAdmin()) {
        assertThat(admin.tableExists(TableName.valueOf(table))).isFalse();
      }
      new NaiveCube(cube).assertEquals(StoredCells.read(build.files(), shared, table));
    }
    assertThat(shared.list()).hasSize(2);
    for (CleanupTarget.Item segment : shared.list()) {
      assertThat(shared.bytesOf(segment)).isPositive();
      shared.delete(segment);
    }
    assertThat(shared.list()).isEmpty();
  }

  @Nested
  class Metadata extends MetadataStoreContract {
    private final String url = "meta:t" + UUID.randomUUID() + "@hbase";

    @Override
    protected MetadataStore open() throws IOException {
      return new MetadataTable(Settings.of(Map.of(MetadataTable.URL.key(), url))).open(hbase);
    }
  }

  @Nested
  class Segments extends SegmentStoreContract {
    @Override
    protected SegmentStore store() {
      return storage;
    }

    @Override
    protected SharedFolder newFolder() {
      return EmbeddedHadoop.workspace(folder.resolve("work"))
          .workFolder(UUID.randomUUID().toString());
    }

    @Override
    protected TaskContext task(Map<String, String> settings) {
      return HadoopTask.with(HadoopFolder.of(newFolder()).conf(), settings);
    }
  }
}
