package io.kylinmr.service.backup;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.collect.Iterators;
import io.kylinmr.cube.block.Block;
import io.kylinmr.cube.block.CuboidReader;
import io.kylinmr.hive.embedded.EmbeddedHive;
import io.kylinmr.imports.HiveImporter;
import io.kylinmr.metadata.settings.Settings;
import io.kylinmr.metadata.store.Damage;
import io.kylinmr.metadata.table.TableName;
import io.kylinmr.spi.imports.TableCopies;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class UnreadableBackupTest {
  private static final String BLOCKS = Manifest.blocksOf("s");

  @TempDir Path root;

  @BeforeEach
  void write() throws IOException {
    // A version, the count of cells, and two empty lists.
    byte[] summary = {1, 7, 0, 0};
    Iterator<Block> blocks =
        Stream.of("first", "second")
            .map(key -> new Block(key.getBytes(UTF_8), List.of(summary, new byte[9])))
            .iterator();
    CuboidReader.Blocks scan =
        new CuboidReader.Blocks() {
          @Override
          public Block next() {
            return Iterators.getNext(blocks, null);
          }

          @Override
          public void close() {}
        };
    try (BackupWriter backup = BackupWriter.in(root)) {
      backup.write(BLOCKS, out -> BlockStream.write(scan, out));
      backup.finish(1234567);
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {Manifest.FILE, "segments/s/blocks.bin"})
  void damageIsNoticedBeforeARestore(String name) throws Exception {
    Damage.assertNoticed(
        Files.readAllBytes(root.resolve(name)),
        300,
        bytes -> {
          Files.write(root.resolve(name), bytes);
          CheckedBackup backup = CheckedBackup.in(root);
          return List.of(backup.manifest(), blocksIn(backup));
        },
        name);
  }

  @Test
  void damageIsNoticedDuringARestore() throws Exception {
    CheckedBackup backup = CheckedBackup.in(root);
    assertThat(blocksIn(backup)).hasSize(2);
    Damage.assertNoticed(
        Files.readAllBytes(root.resolve(BLOCKS)),
        300,
        bytes -> {
          Files.write(root.resolve(BLOCKS), bytes);
          return blocksIn(backup);
        },
        BLOCKS);
  }

  @ParameterizedTest
  @CsvSource({
    "DB.T, a.orc, a.orc, int, true",
    "DB.T, sub/a.orc, sub/a.orc, 'decimal(9,2)', true",
    "DB.T, b.orc, a.orc, int, false",
    "DB.T, ../table.json, a.orc, int, false",
    "DB.T, file:/a.orc, file:/a.orc, int, false",
    "DB.T, _import-1/_change.json, _import-1/_change.json, int, false",
    "DB.T, a.orc, a.orc, number, false",
    "db.t, a.orc, a.orc, int, false"
  })
  void aTableThatWasEditedIsRefusedThoughItsChecksumsFit(
      String table, String listed, String held, String type, boolean sound, @TempDir Path edited)
      throws Exception {
    TableCopies.Copy copy =
        new TableCopies.Copy(List.of(new TableCopies.Field("N", type, false)), Map.of(listed, 1L));
    try (BackupWriter backup = BackupWriter.in(edited)) {
      backup.write("tables/" + table + "/files/" + held, out -> out.write(1));
      backup.write(
          "tables/" + table + "/table.json",
          out -> out.write(SavedTables.FORMAT.writeFile(copy).getBytes(UTF_8)));
      backup.finish(1234567);
    }
    // Hive starts at its first statement, and checking a copy needs none.
    TableCopies tables = new HiveImporter(new EmbeddedHive(root, Settings.DEFAULTS), root).copies();
    Callable<?> read =
        () -> SavedTables.read(CheckedBackup.in(edited), TableName.parse(table), tables);

    if (sound) {
      assertThat(read.call()).isEqualTo(copy);
    } else {
      assertThatThrownBy(read::call).hasMessageContaining("nothing was restored");
    }
  }

  @Test
  void aNewerStreamOfBlocksIsRefused() {
    assertThatThrownBy(
            () -> BlockStream.read(new ByteArrayInputStream(new byte[] {0, 0, 0, 2}), BLOCKS))
        .hasMessageContaining(BLOCKS + " has format version 2, but this release reads version 1");
  }

  private static List<String> blocksIn(CheckedBackup backup) throws IOException {
    List<String> found = new ArrayList<>();
    backup.read(
        BLOCKS,
        in -> {
          CuboidReader.Blocks blocks = BlockStream.read(in, BLOCKS);
          for (Block block = blocks.next(); block != null; block = blocks.next()) {
            found.add(block.cellCount() + Arrays.toString(block.toBytes()));
          }
        });
    return found;
  }
}
