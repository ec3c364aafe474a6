package io.kylinmr.cube.statistics;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import io.kylinmr.cube.cuboid.CuboidTree;
import io.kylinmr.cube.measure.HyperLogLog;
import io.kylinmr.cube.testing.TestCube;
import io.kylinmr.dict.Fingerprints;
import io.kylinmr.metadata.type.RowBatch;
import java.util.Arrays;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class CuboidCounterTest {
  private static TestCube cube(int columns, int cardinality, int rows) {
    Random random = new Random(5);
    return new TestCube(
        TestCube.define(
            IntStream.range(0, columns)
                .mapToObj(i -> TestCube.key(TestCube.column("D" + i, "int")))
                .toList(),
            null,
            List.of()),
        Stream.generate(
                () ->
                    random
                        .longs(columns, -1, cardinality - 1)
                        .<Object>mapToObj(value -> value < 0 ? null : value)
                        .toList())
            .limit(rows)
            .toList());
  }

  private static Statistics count(TestCube cube, int percentage, int threads) {
    CuboidTree tree = cube.definition().cuboids();
    CuboidCounter counter = new CuboidCounter(tree, 14, percentage, threads);
    long[] prints = new long[RowBatch.CAPACITY];
    for (RowBatch batch : cube.batches(0, 1, RowBatch.CAPACITY)) {
      for (int column = 0; column < tree.columnCount(); column++) {
        Fingerprints.of(batch.column(column), batch.size(), prints);
        counter.setColumn(column, batch.column(column), batch.size(), prints);
      }
      counter.addBatch(batch.size());
    }
    Map<Long, Statistics.Count> counts = new HashMap<>();
    List<Long> ids = tree.ids();
    IntStream.range(0, ids.size())
        .forEach(
            i ->
                counts.put(
                    ids.get(i),
                    new Statistics.Count(HyperLogLog.estimate(counter.registers(i)), 0)));
    return Statistics.of(tree, counts, new BitSet(), cube.rows().size(), 14, percentage, 1);
  }

  @Test
  void estimatesAreCloseEvenWhenColumnsShareTheirValues() {
    TestCube cube = cube(3, 50, 100_000);
    Statistics statistics = count(cube, 100, 1);

    for (long cuboid : cube.definition().cuboids().ids()) {
      int[] columns = cube.definition().cuboids().columnsOf(cuboid);
      long exact =
          cube.rows().stream()
              .map(row -> Arrays.stream(columns).mapToObj(row::get).toList())
              .distinct()
              .count();
      assertThat(statistics.rowsOf(cuboid))
          .as("cuboid %d", cuboid)
          .isCloseTo(exact, withinPercentage(3));
    }
  }

  @Test
  void threadsChangeNothing() {
    TestCube cube = cube(8, 4, 10_000);

    assertThat(count(cube, 100, 3)).isEqualTo(count(cube, 100, 1));
  }

  @Test
  void aSampleIsScaledUpOnlyWhereKeysAreRare() {
    assertThat(count(cube(1, 20, 50_000), 10, 1).rowsOf(1)).isCloseTo(20, withinPercentage(10));
    assertThat(count(cube(1, Integer.MAX_VALUE, 50_000), 10, 1).rowsOf(1))
        .isCloseTo(50_000, withinPercentage(10));
  }
}
