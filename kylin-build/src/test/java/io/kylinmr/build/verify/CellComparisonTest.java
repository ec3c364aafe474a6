package io.kylinmr.build.verify;

import static org.assertj.core.api.Assertions.assertThat;

import io.kylinmr.cube.block.BlockCodec;
import io.kylinmr.cube.block.CuboidShard;
import io.kylinmr.cube.definition.CubeDefinition;
import io.kylinmr.cube.definition.Measure;
import io.kylinmr.cube.testing.KernelBuild;
import io.kylinmr.cube.testing.MemoryFolder;
import io.kylinmr.cube.testing.TestCube;
import io.kylinmr.metadata.model.ColumnRef;
import io.kylinmr.metadata.settings.Settings;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.List;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

class CellComparisonTest {
  private static final ColumnRef VALUE = TestCube.column("V", "int");
  private static final CubeDefinition CUBE =
      TestCube.define(
          List.of(TestCube.key(TestCube.column("G", "string"))),
          null,
          List.of(
              new Measure(
                  "MIDDLE", Measure.Kind.PERCENTILE, List.of(VALUE), null, List.of(), 100)));

  private static KernelBuild build(long... values) throws IOException {
    return new KernelBuild(
        new TestCube(CUBE, LongStream.of(values).mapToObj(v -> List.<Object>of("a", v)).toList()),
        1,
        Settings.DEFAULTS,
        new MemoryFolder());
  }

  private static CellCursor cellsOf(KernelBuild build) throws IOException {
    return new CellCursor(
        new BlockCodec(build.files().schema()),
        new ArrayDeque<>(build.inMemory(1 << 20, 10))::poll);
  }

  private static List<String> differences(KernelBuild stored, KernelBuild source)
      throws IOException {
    Findings findings = new Findings();
    new CellComparison(stored.files().schema(), findings)
        .compare(new CuboidShard(0, 1), cellsOf(stored), cellsOf(source));
    return findings.result().differences();
  }

  @Test
  void theOrderOfRowsIsNoDifferenceButOtherValuesWithTheSameMedianAre() throws IOException {
    assertThat(differences(build(6, 1, 5), build(5, 6, 1))).isEmpty();
    assertThat(differences(build(6, 1, 5), build(4, 5, 9)))
        .containsExactly("Cuboid 1 at F.G = 'a': MIDDLE holds other values than the source.");
  }
}
