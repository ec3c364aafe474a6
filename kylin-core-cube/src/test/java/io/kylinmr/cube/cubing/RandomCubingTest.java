package io.kylinmr.cube.cubing;

import static org.assertj.core.api.Assertions.assertThat;

import io.kylinmr.cube.block.Block;
import io.kylinmr.cube.block.BlockCodec;
import io.kylinmr.cube.block.CellSchema;
import io.kylinmr.cube.block.CuboidShard;
import io.kylinmr.cube.cell.Cells;
import io.kylinmr.cube.cuboid.CuboidTree;
import io.kylinmr.cube.definition.CubeDefinition;
import io.kylinmr.cube.definition.Measure;
import io.kylinmr.cube.plan.CubePartitions;
import io.kylinmr.cube.plan.PlanSettings;
import io.kylinmr.cube.testing.KernelBuild;
import io.kylinmr.cube.testing.MemoryFolder;
import io.kylinmr.cube.testing.NaiveCube;
import io.kylinmr.cube.testing.RandomCubes;
import io.kylinmr.cube.testing.StoredCells;
import io.kylinmr.cube.testing.TestCube;
import io.kylinmr.dict.Fingerprints;
import io.kylinmr.metadata.model.ColumnRef;
import io.kylinmr.metadata.settings.Settings;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

class RandomCubingTest {
  static LongStream seeds() {
    return LongStream.range(0, 30);
  }

  @ParameterizedTest(name = "seed {0}")
  @MethodSource("seeds")
  void everyAlgorithmGivesEveryCuboidAsAPlainGroupByDoes(long seed, @TempDir Path scratch)
      throws IOException {
    Random random = new Random(Fingerprints.mix(seed));
    TestCube cube = RandomCubes.generate(seed, 800);
    Settings settings =
        Settings.of(
            Map.of(PlanSettings.MIN_REGIONS.key(), Integer.toString(1 + random.nextInt(4))));
    KernelBuild build = new KernelBuild(cube, 1 + random.nextInt(4), settings, new MemoryFolder());
    long budget = List.of(1L, 100_000L, 100_000_000L).get(random.nextInt(3));
    int cellsPerBlock = List.of(1, 7, 4096).get(random.nextInt(3));
    CellSchema schema = build.files().schema();

    List<Block> blocks = build.inMemory(budget, cellsPerBlock);

    new NaiveCube(cube).assertEquals(StoredCells.of(schema, blocks));
    assertAgree(schema, blocks, build.byLayer(budget, cellsPerBlock));
    for (int reducers : List.of(1, 2, 5, 40)) {
      CubePartitions partitions =
          build.partitions(
              Settings.of(Map.of(PlanSettings.MIN_REDUCERS.key(), Integer.toString(reducers))));
      assertAgree(schema, blocks, build.partitioned(partitions, budget, cellsPerBlock, scratch));
    }
    assertThat(scratch).isEmptyDirectory();
    assertThat(blocks)
        .isSortedAccordingTo(Comparator.comparing(Block::rowKey, Arrays::compareUnsigned))
        .allMatch(block -> block.cellCount() <= cellsPerBlock);
    if (seed % 2 == 1) {
      assertThat(schema.key(cube.definition().cuboids().base()).layout().bitCount())
          .isGreaterThan(Long.SIZE);
    }
  }

  /** Such a cube's groups have roots that it does not store. */
  @ParameterizedTest(name = "seed {0}")
  @ValueSource(longs = {1, 2, 3, 4, 5, 6})
  void aFewCuboidsOfManyArePartitionedToo(long seed, @TempDir Path scratch) throws IOException {
    Random random = new Random(Fingerprints.mix(seed));
    CubeDefinition full =
        TestCube.define(
            IntStream.range(0, 6)
                .mapToObj(i -> TestCube.key(TestCube.column("D" + i, "int")))
                .toList(),
            null,
            List.of(TestCube.measure(Measure.Kind.SUM, TestCube.column("V", "bigint"))));
    NavigableMap<Long, Long> parents = new TreeMap<>(Map.of(0b010100L, 63L, 0b010010L, 63L));
    random.longs(6, 1, 63).forEach(cuboid -> parents.put(cuboid, 63L));
    TestCube cube =
        new TestCube(
            new CubeDefinition(
                full.name(),
                full.model(),
                full.rowKey(),
                null,
                full.derived(),
                full.measures(),
                full.measureGroups(),
                new CuboidTree(6, parents),
                List.of()),
            Stream.generate(
                    () ->
                        random
                            .longs(7, 0, 5)
                            .<Object>mapToObj(value -> value == 0 ? null : value)
                            .toList())
                .limit(3000)
                .toList());
    KernelBuild build = new KernelBuild(cube, 2, Settings.DEFAULTS, new MemoryFolder());
    CubePartitions partitions =
        build.partitions(Settings.of(Map.of(PlanSettings.MIN_REDUCERS.key(), Long.toString(seed))));

    new NaiveCube(cube)
        .assertEquals(
            StoredCells.of(
                build.files().schema(),
                build.partitioned(partitions, seed % 2 == 0 ? 20_000 : 1 << 26, 50, scratch)));
  }

  /** As verify compares them, which for all but sums of doubles and variances is exactly. */
  private static void assertAgree(CellSchema schema, List<Block> left, List<Block> right) {
    Map<CuboidShard, Cells> expected = byShard(schema, left);
    Map<CuboidShard, Cells> actual = byShard(schema, right);
    assertThat(actual.keySet()).isEqualTo(expected.keySet());
    actual.forEach(
        (shard, cells) -> {
          Cells others = expected.get(shard);
          assertThat(cells.keys()).isDeepEqualTo(others.keys());
          for (int m = 0; m < schema.measures().size(); m++) {
            for (int cell = 0; cell < cells.size(); cell++) {
              if (!cells.measure(m).agrees(cell, others.measure(m), cell)) {
                throw new AssertionError("Measure %d of cell %d in %s".formatted(m, cell, shard));
              }
            }
          }
        });
  }

  private static Map<CuboidShard, Cells> byShard(CellSchema schema, List<Block> blocks) {
    return blocks.stream()
        .collect(
            Collectors.groupingBy(
                Block::location,
                Collectors.mapping(
                    new BlockCodec(schema)::decode,
                    Collectors.collectingAndThen(Collectors.toList(), Cells::concat))));
  }

  @Test
  void largeCuboidsAreCutIntoBlocksOfBoundedSizeAndShardedByTheirColumn() throws IOException {
    ColumnRef shop = TestCube.column("SHOP", "int");
    ColumnRef amount = TestCube.column("AMOUNT", "bigint");
    CubeDefinition definition =
        TestCube.define(
            List.of(TestCube.key(TestCube.column("DAY", "int")), TestCube.key(shop)),
            shop,
            List.of(TestCube.measure(Measure.Kind.MAX, amount)));
    Random random = new Random(1);
    TestCube cube =
        new TestCube(
            definition,
            Stream.generate(
                    () ->
                        List.<Object>of(
                            random.nextLong(400), random.nextLong(400), random.nextLong()))
                .limit(60_000)
                .toList());
    KernelBuild build =
        new KernelBuild(
            cube, 3, Settings.of(Map.of(PlanSettings.MIN_REGIONS.key(), "3")), new MemoryFolder());
    CellSchema schema = build.files().schema();

    List<Block> blocks = build.inMemory(4_000_000, 1 << 16);

    new NaiveCube(cube).assertEquals(StoredCells.of(schema, blocks));
    assertThat(blocks)
        .allMatch(block -> block.byteCount() <= 64 << 10)
        .anyMatch(block -> block.byteCount() > 48 << 10);
    Map<Object, Set<Integer>> shardsOfShop = new HashMap<>();
    blocks.forEach(
        block ->
            StoredCells.of(schema, List.of(block))
                .cuboid(3)
                .keySet()
                .forEach(
                    key ->
                        shardsOfShop
                            .computeIfAbsent(key.get(1), any -> new HashSet<>())
                            .add(block.location().shard())));
    assertThat(new HashSet<>(shardsOfShop.values()))
        .containsExactlyInAnyOrder(Set.of(0), Set.of(1), Set.of(2));
  }
}
