package io.kylinmr.cube.measure;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Lists;
import com.google.common.collect.Sets;
import io.kylinmr.cube.block.BlockCodec;
import io.kylinmr.cube.block.CellSchema;
import io.kylinmr.cube.cell.Cells;
import io.kylinmr.cube.cell.KeySchema;
import io.kylinmr.cube.cell.MeasureColumn;
import io.kylinmr.cube.definition.CubeDefinition;
import io.kylinmr.cube.definition.KeyColumn;
import io.kylinmr.cube.definition.Measure;
import io.kylinmr.cube.testing.KernelBuild;
import io.kylinmr.cube.testing.MemoryFolder;
import io.kylinmr.cube.testing.NaiveCube;
import io.kylinmr.cube.testing.RandomCubes;
import io.kylinmr.cube.testing.TestCube;
import io.kylinmr.dict.Fingerprints;
import io.kylinmr.metadata.settings.Settings;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Random;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** States from segments that were built apart, merged as a query merges them. */
class MeasureStatesTest {
  private static final KeyColumn GROUP = TestCube.key(TestCube.column("G", "bigint"));

  /** The base cuboid of a segment of these rows. */
  private static Cells segment(CubeDefinition definition, List<List<Object>> rows)
      throws IOException {
    KernelBuild build =
        new KernelBuild(new TestCube(definition, rows), 2, Settings.DEFAULTS, new MemoryFolder());
    return Cells.concat(
        build.inMemory(1 << 22, 4096).stream()
            .filter(block -> block.location().cuboid() == definition.cuboids().base())
            .map(new BlockCodec(build.files().schema())::decode)
            .toList());
  }

  private static CubeDefinition cubeOf(Measure.Kind kind, String type, int size) {
    return TestCube.define(
        List.of(GROUP),
        null,
        List.of(
            new Measure("M", kind, List.of(TestCube.column("V", type)), null, List.of(), size)));
  }

  /** The measure of a segment that has these values in its only cell. */
  private static MeasureColumn cell(CubeDefinition definition, Object... values)
      throws IOException {
    return segment(definition, Stream.of(values).map(value -> Arrays.asList(0L, value)).toList())
        .measure(1);
  }

  private static MeasureState merged(List<MeasureColumn> cells) {
    MeasureState total = ((MeasureState) cells.get(0).state(0)).copy();
    cells.stream().skip(1).forEach(cell -> total.add((MeasureState) cell.state(0)));
    return total;
  }

  private static MeasureState merged(MeasureColumn... cells) {
    return merged(List.of(cells));
  }

  /** Checks the one measure of these values, spread over ten cells of each of three segments. */
  private static MeasureState assertAcrossSegments(CubeDefinition definition, List<?> values)
      throws IOException {
    List<List<Object>> rows =
        IntStream.range(0, values.size())
            .mapToObj(row -> List.<Object>of(row % 10L, values.get(row)))
            .toList();
    List<MeasureColumn> cells = new ArrayList<>();
    for (List<List<Object>> some : Lists.partition(rows, rows.size() / 3 + 1)) {
      Cells segment = segment(definition, some);
      IntStream.range(0, segment.size())
          .forEach(cell -> cells.add(segment.measure(1).slice(cell, cell + 1)));
    }
    MeasureState state = merged(cells);
    new NaiveCube(new TestCube(definition, rows)).assertState(definition.measures().get(1), state);
    return state;
  }

  static LongStream seeds() {
    return LongStream.range(0, 20);
  }

  @ParameterizedTest(name = "seed {0}")
  @MethodSource("seeds")
  void chosenCellsOfSeveralSegmentsMergeToThePlainAnswer(long seed) throws IOException {
    TestCube cube = RandomCubes.generate(2 * seed, 900);
    CubeDefinition definition = cube.definition();
    Object unwanted = cube.rows().get(0).get(0);
    List<Cells> chosen = new ArrayList<>();
    for (List<List<Object>> some : Lists.partition(cube.rows(), 200)) {
      KernelBuild build =
          new KernelBuild(new TestCube(definition, some), 1, Settings.DEFAULTS, new MemoryFolder());
      CellSchema schema = build.files().schema();
      KeySchema key = schema.key(definition.cuboids().base());
      Cells all =
          Cells.concat(
              build.inMemory(1 << 22, 16).stream()
                  .filter(block -> block.location().cuboid() == definition.cuboids().base())
                  .map(new BlockCodec(schema)::decode)
                  .toList());
      Cells wanted =
          all.select(
              IntStream.range(0, all.size())
                  .filter(cell -> !Objects.equals(key.decode(all.keys(), cell).get(0), unwanted))
                  .toArray());
      int groups = Math.min(wanted.size(), 7);
      chosen.add(
          wanted.regroup(
              IntStream.range(0, wanted.size()).map(cell -> cell % groups).toArray(), groups));
    }
    NaiveCube naive =
        new NaiveCube(
            new TestCube(
                definition,
                cube.rows().stream()
                    .filter(row -> !Objects.equals(row.get(0), unwanted))
                    .toList()));
    int checked = 0;
    for (int m = 0; m < definition.measures().size(); m++) {
      MeasureState total = null;
      for (Cells cells : chosen) {
        for (int cell = 0; cell < cells.size(); cell++) {
          if (cells.measure(m).state(cell) instanceof MeasureState state) {
            // The large state goes into the small one, so it is read while it has unmerged parts.
            MeasureState next = state.copy();
            if (total != null) {
              next.add(total);
            }
            total = next;
          }
        }
      }
      if (total != null) {
        naive.assertState(definition.measures().get(m), total);
        checked++;
      }
    }
    assertThat(checked).isEqualTo(chosen.stream().anyMatch(cells -> cells.size() > 0) ? 5 : 0);
  }

  @Test
  void aUserSeenInTwoSegmentsIsCountedOnce() throws IOException {
    CubeDefinition users = cubeOf(Measure.Kind.EXACT_COUNT_DISTINCT, "string", 0);
    MeasureState total = merged(cell(users, "ann", "bob", null), cell(users, "bob", "cy"));
    assertThat(((MeasureState.Distinct) total).count()).isEqualTo(3);
    assertThat(((MeasureState.Distinct) merged(cell(users, null, null))).count()).isZero();
  }

  @ParameterizedTest(name = "seed {0}")
  @MethodSource("seeds")
  void unionsAndIntersectionsAreThoseOfPlainSets(long seed) throws IOException {
    Random random = new Random(Fingerprints.mix(seed));
    CubeDefinition definition = cubeOf(Measure.Kind.EXACT_COUNT_DISTINCT, "bigint", 0);
    List<MeasureColumn> cells = new ArrayList<>();
    List<Set<Object>> sets = new ArrayList<>();
    for (int segment = 0; segment < 3; segment++) {
      // The first two cells are sorted, and the last one goes through the bitmap.
      List<List<Object>> rows =
          LongStream.range(0, 3000)
              .mapToObj(row -> List.<Object>of(Math.min(row / 2, 2), random.nextLong(-1500, 1500)))
              .toList();
      MeasureColumn column = segment(definition, rows).measure(1);
      for (int cell = 0; cell < 3; cell++) {
        Long group = (long) cell;
        cells.add(column.slice(cell, cell + 1));
        sets.add(
            rows.stream()
                .filter(row -> row.get(0).equals(group))
                .map(row -> row.get(1))
                .collect(Collectors.toSet()));
      }
    }
    MeasureState.DistinctValues actual = (MeasureState.DistinctValues) merged(cells.get(2));
    Set<Object> expected = new HashSet<>(sets.get(2));
    for (int step = 0; step < 12; step++) {
      int first = random.nextInt(cells.size());
      int second = 3 * random.nextInt(3) + 2;
      MeasureState other = merged(cells.get(first), cells.get(second));
      if (random.nextBoolean()) {
        actual.add(other);
        expected.addAll(Sets.union(sets.get(first), sets.get(second)));
      } else {
        actual = actual.intersect((MeasureState.DistinctValues) other);
        expected.retainAll(Sets.union(sets.get(first), sets.get(second)));
      }
      assertThat(actual.count()).isEqualTo(expected.size());
    }
  }

  @ParameterizedTest
  @EnumSource(
      names = {"APPROXIMATE_COUNT_DISTINCT", "EXACT_COUNT_DISTINCT", "PERCENTILE", "STDDEV_SUM"})
  void addingToACopyLeavesBothStatesAsTheyWere(Measure.Kind kind) throws IOException {
    CubeDefinition definition = cubeOf(kind, "bigint", 12);
    MeasureState first = (MeasureState) cell(definition, 1L, 2L).state(0);
    MeasureState second = (MeasureState) cell(definition, 7L).state(0);
    MeasureState both = first.copy();
    both.add(second);
    both.add(first);
    Measure measure = definition.measures().get(1);
    new NaiveCube(TestCube.of(definition, 0L, 1L, 0L, 2L)).assertState(measure, first);
    new NaiveCube(TestCube.of(definition, 0L, 7L)).assertState(measure, second);
    new NaiveCube(TestCube.of(definition, 0L, 1L, 0L, 2L, 0L, 7L, 0L, 1L, 0L, 2L))
        .assertState(measure, both);
  }

  @ParameterizedTest
  @EnumSource(names = {"APPROXIMATE_COUNT_DISTINCT", "PERCENTILE", "STDDEV_SUM"})
  void otherValuesWithTheSameResultDoNotAgree(Measure.Kind kind) throws IOException {
    CubeDefinition definition = cubeOf(kind, "bigint", 12);
    MeasureColumn stored = cell(definition, 1L, 5L, 6L);
    assertThat(stored.agrees(0, cell(definition, 6L, 1L, 5L), 0)).isTrue();
    assertThat(stored.agrees(0, cell(definition, 4L, 5L, 9L), 0)).isFalse();
  }

  @Test
  void otherIdsOfTheSameCountDoNotAgree() throws IOException {
    CubeDefinition definition = cubeOf(Measure.Kind.EXACT_COUNT_DISTINCT, "bigint", 0);
    MeasureColumn cells =
        segment(definition, TestCube.of(definition, 0L, 7L, 1L, 7L, 2L, 8L).rows()).measure(1);
    assertThat(cells.agrees(0, cells, 1)).isTrue();
    assertThat(cells.agrees(0, cells, 2)).isFalse();
  }

  @ParameterizedTest
  @ValueSource(strings = {"uniform", "long tail", "both signs", "far from zero", "any size"})
  void percentilesOfManyValuesAreWithinOnePercent(String shape) throws IOException {
    Random random = new Random(1);
    Supplier<Double> value =
        switch (shape) {
          case "uniform" -> () -> 1000 * random.nextDouble();
          case "long tail" -> () -> Math.exp(3 * random.nextGaussian());
          case "both signs" -> random::nextGaussian;
          case "far from zero" -> () -> 1e12 + random.nextInt(100_000);
          default -> () -> Math.scalb(random.nextGaussian(), random.nextInt(-900, 900));
        };
    MeasureState state =
        assertAcrossSegments(
            cubeOf(Measure.Kind.PERCENTILE, "double", 100),
            Stream.generate(value).limit(40_000).toList());
    if (!shape.equals("any size")) {
      assertThat(state.copy().memoryBytes()).isLessThan(100_000);
    }
  }

  @Test
  void percentilesOfFewValuesInterpolateBetweenRanks() throws IOException {
    CubeDefinition definition = cubeOf(Measure.Kind.PERCENTILE, "double", 1);
    MeasureState.Quantiles values =
        (MeasureState.Quantiles)
            merged(cell(definition, 40.0, null, 10.0), cell(definition, 20.0, 10.0, 1 / 0.0));
    assertThat(DoubleStream.of(0, 0.25, 0.375, 0.5, 0.75, 1).mapToObj(values::quantile))
        .containsExactly(10.0, 10.0, 15.0, 20.0, 40.0, Double.POSITIVE_INFINITY);
    assertThat(((MeasureState.Quantiles) merged(cell(definition, null, null))).quantile(0.5))
        .isNull();
  }

  @Test
  void aSmallSpreadFarFromZeroKeepsItsDigits() throws IOException {
    CubeDefinition definition = cubeOf(Measure.Kind.STDDEV_SUM, "double", 0);
    assertAcrossSegments(
        definition, new Random(1).doubles(5000).mapToObj(noise -> 1e14 + noise).toList());
    assertAcrossSegments(definition, Collections.nCopies(100, 0.1));
    assertThat((Double) cell(definition, 1.0, Double.POSITIVE_INFINITY).get(0)).isNaN();
  }
}
