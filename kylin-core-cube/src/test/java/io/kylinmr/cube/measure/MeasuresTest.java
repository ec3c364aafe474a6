package io.kylinmr.cube.measure;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.withinPercentage;

import io.kylinmr.cube.definition.CubeDefinition;
import io.kylinmr.cube.definition.KeyColumn;
import io.kylinmr.cube.definition.Measure;
import io.kylinmr.cube.testing.KernelBuild;
import io.kylinmr.cube.testing.MemoryFolder;
import io.kylinmr.cube.testing.StoredCells;
import io.kylinmr.cube.testing.TestCube;
import io.kylinmr.metadata.error.InvalidInputException;
import io.kylinmr.metadata.model.ColumnRef;
import io.kylinmr.metadata.settings.Settings;
import java.io.IOException;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class MeasuresTest {
  private static final KeyColumn GROUP = TestCube.key(TestCube.column("G", "string"));
  private static final ColumnRef KEY = TestCube.column("K", "bigint");

  /** SUM, MIN and MAX of one group's values. */
  private static List<Object> aggregate(String type, Object... values) throws IOException {
    ColumnRef column = TestCube.column("V", type);
    CubeDefinition definition =
        TestCube.define(
            List.of(GROUP),
            null,
            Stream.of(Measure.Kind.SUM, Measure.Kind.MIN, Measure.Kind.MAX)
                .map(kind -> TestCube.measure(kind, column))
                .toList());
    return KernelBuild.cellsOf(
            new TestCube(
                definition, Stream.of(values).map(value -> Arrays.asList("a", value)).toList()))
        .at(1, "a")
        .subList(1, 4);
  }

  @Test
  void aSumThatPassesBigintOnlyOnTheWayIsRight() throws IOException {
    assertThat(aggregate("bigint", Long.MAX_VALUE, Long.MAX_VALUE, null, -Long.MAX_VALUE, -5L))
        .containsExactly(Long.MAX_VALUE - 5, -Long.MAX_VALUE, Long.MAX_VALUE);
  }

  @Test
  void theLowestLongIsAValueAndNotNull() throws IOException {
    assertThat(aggregate("bigint", Long.MIN_VALUE, null))
        .containsExactly(Long.MIN_VALUE, Long.MIN_VALUE, Long.MIN_VALUE);
    assertThat(aggregate("bigint", Long.MIN_VALUE + 1, -1L))
        .containsExactly(Long.MIN_VALUE, Long.MIN_VALUE + 1, -1L);
    assertThat(aggregate("bigint", null, Long.MAX_VALUE))
        .containsExactly(Long.MAX_VALUE, Long.MAX_VALUE, Long.MAX_VALUE);
  }

  @Test
  void aSumPastItsTypeFailsWithItsValue() {
    BigDecimal huge = new BigDecimal("9".repeat(38));
    BigDecimal large = new BigDecimal("6e37");

    assertThatThrownBy(() -> aggregate("bigint", Long.MAX_VALUE, 1L))
        .isInstanceOf(InvalidInputException.class)
        .hasMessageContainingAll("F.V", "9223372036854775808", "BIGINT");
    assertThatThrownBy(() -> aggregate("decimal(38,0)", large, large))
        .hasMessageContainingAll("F.V", "12" + "0".repeat(37), "38 digits");
    assertThatThrownBy(() -> aggregate("decimal(38,0)", huge, huge, huge, huge))
        .hasMessageContainingAll("F.V", "38 digits");
  }

  @Test
  void aSumOfDoublesThatOverflowsFails() {
    assertThatThrownBy(() -> aggregate("double", 1e308, 1e308))
        .isInstanceOf(InvalidInputException.class)
        .hasMessageContainingAll("F.V", "1.0E308");
  }

  @Test
  void aKeyThatIsLastInEveryCellButFirstOverallWinsByEitherAlgorithm() throws IOException {
    Measure top =
        new Measure(
            "TOP",
            Measure.Kind.TOP_N,
            List.of(TestCube.column("V", "int")),
            null,
            List.of(TestCube.key(KEY)),
            1);
    List<List<Object>> rows =
        LongStream.range(0, 20 * 61)
            .mapToObj(
                i -> List.<Object>of("a", i / 61, i % 61 == 0 ? 9L : 10L, i % 61 == 0 ? -1 : i))
            .toList();
    KernelBuild build =
        new KernelBuild(
            new TestCube(
                TestCube.define(
                    List.of(GROUP, TestCube.key(TestCube.column("B", "int"))), null, List.of(top)),
                rows),
            3,
            Settings.DEFAULTS,
            new MemoryFolder());

    StoredCells byLayer = StoredCells.of(build.files().schema(), build.byLayer(1, 4096));

    assertThat(((TopTotals) byLayer.at(2, "a").get(1)).totals())
        .hasSize(50)
        .containsEntry(List.of(-1L), 180L);
    assertThat(StoredCells.of(build.files().schema(), build.inMemory(1 << 26, 4096)))
        .isEqualTo(byLayer);
  }

  @Test
  void decimalsWidenPastALong() throws IOException {
    Object[] values = Collections.nCopies(100, new BigDecimal("9999999999999999.99")).toArray();

    assertThat(aggregate("decimal(18,2)", values).get(0))
        .isEqualTo(new BigDecimal("999999999999999999.00"));
  }

  @Test
  void doublesLoseNothingToTheOrderOfAdding() throws IOException {
    assertThat(aggregate("double", 1e16, 1.0, null, 1.0, -1e16)).containsExactly(2.0, -1e16, 1e16);
    assertThat(aggregate("double", 1.0, Double.POSITIVE_INFINITY))
        .containsExactly(Double.POSITIVE_INFINITY, 1.0, Double.POSITIVE_INFINITY);
    assertThat(aggregate("double", 1.0, Double.NaN)).containsExactly(Double.NaN, 1.0, Double.NaN);
    assertThat(aggregate("double", null, null)).containsExactly(null, null, null);
  }

  @ParameterizedTest(name = "{1} values at precision {0}")
  @CsvSource({"10, 100", "10, 2500", "10, 100000", "14, 40000", "18, 5000"})
  void distinctCountsAreWithinThreeStandardErrors(int precision, int distinct) throws IOException {
    Measure measure =
        new Measure(
            "N", Measure.Kind.APPROXIMATE_COUNT_DISTINCT, List.of(KEY), null, List.of(), precision);
    TestCube cube =
        new TestCube(
            TestCube.define(List.of(GROUP), null, List.of(measure)),
            LongStream.range(0, distinct * 3L / 2)
                .mapToObj(i -> List.<Object>of("a", i % distinct))
                .toList());

    assertThat((Long) KernelBuild.cellsOf(cube).at(1, "a").get(1))
        .isCloseTo(distinct, withinPercentage(3 * 104 / Math.sqrt(1 << precision)));
  }

  @Test
  void anOverfullTopNKeepsItsLargestAndSaysThatItIsIncomplete() throws IOException {
    Measure top =
        new Measure(
            "TOP",
            Measure.Kind.TOP_N,
            List.of(TestCube.column("V", "int")),
            null,
            List.of(TestCube.key(KEY)),
            1);
    List<List<Object>> rows = new ArrayList<>();
    LongStream.range(0, 200)
        .forEach(i -> rows.add(List.of("full", i * 37 % 200 - 100, i * 37 % 200)));
    LongStream.range(0, 50).forEach(i -> rows.add(List.of("fits", i, i)));
    Collections.shuffle(rows, new Random(1));

    StoredCells cells =
        KernelBuild.cellsOf(
            new TestCube(TestCube.define(List.of(GROUP), null, List.of(top)), rows));

    TopTotals full = (TopTotals) cells.at(1, "full").get(1);
    assertThat(full.totals())
        .isEqualTo(
            LongStream.range(150, 200)
                .boxed()
                .collect(Collectors.toMap(List::of, key -> key - 100)));
    assertThat(full.rest()).isBetween(49.0, 50.01);
    assertThat(full.slack()).isEmpty();
    assertThat(cells.at(1, "fits").get(1))
        .isEqualTo(
            new TopTotals(
                LongStream.range(0, 50).boxed().collect(Collectors.toMap(List::of, key -> key))));
  }
}
