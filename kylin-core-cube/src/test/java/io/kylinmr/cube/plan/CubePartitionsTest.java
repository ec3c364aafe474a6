package io.kylinmr.cube.plan;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import io.kylinmr.cube.testing.KernelBuild;
import io.kylinmr.cube.testing.MemoryFolder;
import io.kylinmr.cube.testing.TestCube;
import io.kylinmr.metadata.settings.Settings;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class CubePartitionsTest {
  /** A, B and C, of which A has one value in this part of the rows. */
  private static CubePartitions partitions(double dominant, int reducers) throws IOException {
    Random random = new Random(1);
    TestCube cube =
        new TestCube(
            TestCube.define(
                Stream.of("A", "B", "C")
                    .map(name -> TestCube.key(TestCube.column(name, "int")))
                    .toList(),
                null,
                List.of()),
            Stream.generate(
                    () ->
                        List.<Object>of(
                            random.nextDouble() < dominant ? 0 : random.nextLong(200),
                            random.nextLong(200),
                            random.nextLong(200)))
                .limit(4000)
                .toList());
    return new KernelBuild(cube, 1, Settings.DEFAULTS, new MemoryFolder())
        .partitions(
            Settings.of(Map.of(PlanSettings.MIN_REDUCERS.key(), Integer.toString(reducers))));
  }

  @Test
  void cuboidsAreGroupedByTheirFirstColumn() throws IOException {
    CubePartitions partitions = partitions(0, 4);

    assertThat(partitions.groups())
        .extracting(PrefixGroup::root, PrefixGroup::prefix)
        .containsExactlyInAnyOrder(
            tuple(0b111L, 0b100L), tuple(0b011L, 0b010L), tuple(0b001L, 0b001L));
    assertThat(partitions.reducers().reducerCount()).isEqualTo(4);
  }

  @Test
  void aDominantValueSplitsItsGroupOnlyIfThereAreReducersToShareIt() throws IOException {
    assertThat(partitions(0.9, 1).groups()).hasSize(3);
    assertThat(partitions(0.9, 4).groups())
        .extracting(PrefixGroup::cuboids)
        .contains(List.of(0b110L, 0b111L), List.of(0b101L), List.of(0b100L));
  }

  @Test
  void aRootNeedNotBeACuboidAndAPrefixTakesInMandatoryColumns() {
    assertThat(PrefixGroup.of(List.of(0b1101L, 0b1110L)))
        .extracting(PrefixGroup::root, PrefixGroup::prefix)
        .containsExactly(tuple(0b1111L, 0b1100L));
  }
}
