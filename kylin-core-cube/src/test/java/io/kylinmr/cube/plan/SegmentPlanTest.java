package io.kylinmr.cube.plan;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Maps;
import io.kylinmr.cube.block.CellSchema;
import io.kylinmr.cube.block.CuboidShard;
import io.kylinmr.cube.definition.CubeDefinition;
import io.kylinmr.cube.plan.SegmentPlan.CuboidPlan;
import io.kylinmr.cube.statistics.Statistics;
import io.kylinmr.cube.testing.KernelBuild;
import io.kylinmr.cube.testing.MemoryFolder;
import io.kylinmr.cube.testing.TestCube;
import io.kylinmr.metadata.settings.Settings;
import java.io.IOException;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SegmentPlanTest {
  private static CellSchema twoColumns() throws IOException {
    return columns(2);
  }

  private static CellSchema columns(int count) throws IOException {
    CubeDefinition definition =
        TestCube.define(
            IntStream.range(0, count)
                .mapToObj(i -> TestCube.key(TestCube.column("C" + i, "int")))
                .toList(),
            null,
            List.of());
    return new KernelBuild(
            TestCube.of(definition, Collections.nCopies(count, 1L).toArray()),
            1,
            Settings.DEFAULTS,
            new MemoryFolder())
        .files()
        .schema();
  }

  private static Settings with(String key, String value) {
    return key == null ? Settings.DEFAULTS : Settings.of(Map.of(key, value));
  }

  @ParameterizedTest(name = "{0} GB with {1}={2} gives {3} regions")
  @CsvSource({
    "50,,,10",
    "0,,,1",
    "7,,,1",
    "8,,,2",
    "100000,,,500",
    "50,kylin.hbase.region.cut,10,5",
    "50,kylin.storage.hbase.region-cut-gb,0.5,100",
    "1,kylin.hbase.region.count.min,3,3",
    "50,kylin.storage.hbase.max-region-count,4,4"
  })
  void regionsFollowTheEstimatedSize(long gigabytes, String key, String value, int regions) {
    assertThat(SegmentPlan.regionsFor(gigabytes << 30, with(key, value))).isEqualTo(regions);
  }

  @ParameterizedTest(name = "{0}: {1} columns, {2} cells, {3} mappers overlapping {4} times: {5}")
  @CsvSource({
    "auto,1,1000,1,1,INMEM",
    "auto,1,1000,501,1,PARTITIONED",
    "auto,6,1000000,2,1.5,PARTITIONED",
    "auto,6,10000000000,20,1,INMEM",
    "auto,6,10000000000,20,3,PARTITIONED",
    "auto,2,10000000,5000,100,LAYER",
    "LAYER,6,1000,1,1,LAYER",
    "Partitioned,1,1000,1,1,PARTITIONED",
    "InMem,6,1000,9999,99,INMEM"
  })
  void autoChoosesWhatShufflesLeast(
      String setting, int columns, long cellsEach, int mappers, double overlap, Algorithm chosen)
      throws IOException {
    CellSchema schema = columns(columns);
    Statistics statistics =
        new Statistics(
            1000 * cellsEach,
            14,
            100,
            mappers,
            overlap,
            Maps.toMap(schema.definition().cuboids().ids(), id -> cellsEach),
            List.of());

    assertThat(
            SegmentPlan.of(schema, statistics, with("kylin.cube.algorithm", setting)).algorithm())
        .isEqualTo(chosen);
  }

  @Test
  void largeCuboidsAreShardedAndSmallOnesAreNot() throws IOException {
    CellSchema schema = twoColumns();
    long rows = 40_000_000_000L;

    SegmentPlan plan =
        SegmentPlan.of(
            schema,
            new Statistics(
                rows, 14, 100, 1, 1, Map.of(1L, 10L, 2L, 300_000_000L, 3L, rows), List.of()),
            Settings.DEFAULTS);

    assertThat(plan.regions()).isEqualTo(9);
    assertThat(Stream.of(1L, 2L, 3L).map(id -> plan.cuboid(id).shards())).containsExactly(1, 3, 9);
    assertThat(plan.shardsOf(List.of(3L)).stream().map(CuboidShard::shard))
        .containsExactly(0, 1, 2, 3, 4, 5, 6, 7, 8);
  }

  @Test
  void eachCuboidComesFromItsSmallestParent() {
    SegmentPlan plan =
        new SegmentPlan(
            Algorithm.LAYER,
            1,
            Map.of(
                3L,
                new CuboidPlan(90, 0, 0, 1),
                5L,
                new CuboidPlan(10, 0, 0, 1),
                6L,
                new CuboidPlan(50, 0, 0, 1)));

    assertThat(plan.assignToSmallest(List.of(1L, 2L, 4L), List.of(3L, 5L, 6L)))
        .isEqualTo(Map.of(5L, List.of(1L, 4L), 6L, List.of(2L)));
  }

  @Test
  void reducersGetConsecutiveRangesOfAboutEqualSize() throws IOException {
    CellSchema schema = twoColumns();
    SegmentPlan plan =
        new SegmentPlan(
            Algorithm.LAYER,
            4,
            Map.of(1L, new CuboidPlan(0, 1 << 20, 2, 1), 3L, new CuboidPlan(0, 1900L << 20, 1, 4)));
    List<Long> cuboids = List.of(1L, 3L);

    ReducerRanges ranges = ReducerRanges.of(schema, plan, Workload.of(plan), 1, Settings.DEFAULTS);

    assertThat(plan.shardsOf(cuboids).stream().map(CuboidShard::prefix).map(ranges::reducerOf))
        .containsExactly(0, 1, 2, 2, 3);
    assertThat(
            ReducerRanges.of(
                    schema,
                    plan,
                    Workload.of(plan),
                    1,
                    with("kylin.engine.mr.max-reducer-number", "2"))
                .reducerCount())
        .isEqualTo(2);
    assertThat(
            ReducerRanges.of(
                    schema, plan, Workload.of(plan).only(List.of(1L)), 8, Settings.DEFAULTS)
                .reducerCount())
        .isEqualTo(1);
  }

  @Test
  void aSmallCuboidThatEveryMapperMakesIsMuchWork() throws IOException {
    CellSchema schema = twoColumns();
    long cells = 500_000;
    int mappers = 10_000;
    Statistics statistics =
        new Statistics(10_000_000_000L, 14, 100, mappers, mappers, Map.of(3L, cells), List.of());
    long stored = SegmentPlan.of(schema, statistics, Settings.DEFAULTS).cuboid(3).bytes();

    Workload work =
        Workload.ofRows(
            schema,
            statistics,
            Map.of(3L, new Statistics.Count(cells, cells * mappers)),
            id -> List.of());

    assertThat(work.bytes().get(3L)).isBetween(stored * mappers / 4, stored * mappers);
  }

  @Test
  void aJobThatOneReducerCouldDoNeverReadsTheSample() throws IOException {
    SegmentPlan plan =
        new SegmentPlan(
            Algorithm.INMEM,
            1,
            Map.of(1L, new CuboidPlan(0, 100 << 20, 0, 1), 3L, new CuboidPlan(0, 100 << 20, 0, 1)));
    Workload work =
        new Workload(
            Workload.of(plan).bytes(),
            id -> {
              throw new AssertionError("The sample was read");
            });

    assertThat(ReducerRanges.of(twoColumns(), plan, work, 2, Settings.DEFAULTS).reducerCount())
        .isEqualTo(2);
  }
}
