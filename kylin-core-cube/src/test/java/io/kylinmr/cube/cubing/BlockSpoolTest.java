package io.kylinmr.cube.cubing;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.kylinmr.cube.block.Block;
import io.kylinmr.metadata.store.Damage;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class BlockSpoolTest {
  @Test
  void damageToTheScratchFileIsNoticed(@TempDir Path folder) throws Exception {
    Block block =
        new Block("a row key".getBytes(UTF_8), List.of("a part of some length".getBytes(UTF_8)));
    Damage.assertNoticed(
        block.toBytes(),
        200,
        bytes -> {
          List<String> drained = new ArrayList<>();
          try (BlockSpool spool = new BlockSpool(folder)) {
            spool.add(block.rowKey(), block, 1);
            Files.write(folder.resolve(folder.toFile().list()[0]), bytes);
            spool.drain((found, rows) -> drained.add(Arrays.toString(found.toBytes())));
          }
          return drained;
        },
        folder.toString());
  }
}
