package io.kylinmr.cube.measure;

import static org.assertj.core.api.Assertions.assertThat;

import io.kylinmr.cube.block.BlockCodec;
import io.kylinmr.cube.cell.MeasureColumn;
import io.kylinmr.cube.cell.MeasureType;
import io.kylinmr.cube.definition.Measure;
import io.kylinmr.cube.testing.KernelBuild;
import io.kylinmr.cube.testing.MemoryFolder;
import io.kylinmr.cube.testing.TestCube;
import io.kylinmr.dict.bytes.ByteReader;
import io.kylinmr.dict.bytes.ByteWriter;
import io.kylinmr.metadata.settings.Settings;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The bounds of TOP_N lists, against sums kept in maps. */
class TopBoundsTest {
  private static final int CELLS = 16;

  /** As release 0.1.0 stored {@link #twoCells}, and then their merge. */
  private static final String RELEASED_BUILD =
      "64000103140640200c44611c48a22c4ce33c50244d54655d58a66d5ce77d60288e64699e68aaae6cebbe700c04c24014c68124cac234ce0345d24455d68565dac675de0786e24896e689a6eacab6ee0bc70000140640200c44611c48a22c4ce33c50244d54655d58a66d5ce77d60288e64699e68aaae6cebbe700c04c24014c68124cac234ce0345d24455d68565dac675de0786e24896e689a6eacab6ee0bc7";

  private static final String RELEASED_MERGE =
      "64000103140640200c44611c48a22c4ce33c50244d54655d58a66d5ce77d60288e64699e68aaae6cebbe700c000028070001c18050301c1009c582d1703c2011c98452b15c3019cd86d3f17c4021d18854329d5029d58ad572bd6031";

  private MeasureType type;

  /** Each row is a cell, a value and a key. */
  private MeasureColumn build(List<List<Object>> rows) throws IOException {
    Measure top =
        new Measure(
            "TOP",
            Measure.Kind.TOP_N,
            List.of(TestCube.column("V", "int")),
            null,
            List.of(TestCube.key(TestCube.column("K", "int"))),
            1);
    TestCube cube =
        new TestCube(
            TestCube.define(List.of(TestCube.key(TestCube.column("G", "int"))), null, List.of(top)),
            rows);
    KernelBuild build = new KernelBuild(cube, 1, Settings.DEFAULTS, new MemoryFolder());
    type = build.files().schema().measures().get(1);
    return new BlockCodec(build.files().schema())
        .decode(build.inMemory(1 << 26, 4096).get(0))
        .measure(1);
  }

  private static byte[] stored(MeasureColumn column, int cells) {
    ByteWriter out = new ByteWriter();
    column.abridge(0, cells).orElse(column).write(0, cells, out);
    return out.drain();
  }

  @ParameterizedTest(name = "seed {0}")
  @ValueSource(ints = {0, 1, 2, 3, 4, 5})
  void theyHoldThroughMergesOfMerges(int seed) throws IOException {
    Random random = new Random(seed);
    List<List<Object>> rows = new ArrayList<>();
    List<Map<Long, Long>> truth = new ArrayList<>();
    for (long cell = 0; cell < CELLS; cell++) {
      truth.add(new HashMap<>());
      int least = List.of(0, -100, -400).get(random.nextInt(seed % 3 + 1));
      for (int row = random.nextInt(30, 200); row > 0; row--) {
        long key = random.nextInt(120);
        long value = least + random.nextInt(200) + (key < 5 ? 1000 : 0);
        rows.add(List.of(cell, value, key));
        truth.get((int) cell).merge(key, value, Long::sum);
      }
    }
    MeasureColumn column = build(rows);

    for (int cells = CELLS / 2; cells > 0; cells /= 2) {
      int count = cells;
      int[] groups = IntStream.range(0, 2 * cells).map(cell -> cell % count).toArray();
      MeasureColumn halves =
          column.concat(
              List.of(
                  column.slice(0, cells),
                  column.select(IntStream.range(cells, 2 * cells).toArray())));
      column = type.read(new ByteReader(stored(halves.aggregate(groups, cells), cells)), cells);
      for (int cell = 0; cell < cells; cell++) {
        Map<Long, Long> sums = truth.get(cell);
        truth.get(cell + cells).forEach((key, sum) -> sums.merge(key, sum, Long::sum));
        assertBounds((TopTotals) column.get(cell), sums);
      }
    }
    assertThat(column.agrees(0, inOneCell(rows), 0)).isTrue();
  }

  private MeasureColumn inOneCell(List<List<Object>> rows) throws IOException {
    return build(rows.stream().map(row -> List.of(0L, row.get(1), row.get(2))).toList());
  }

  /** Key 59 is in both merged lists, key 0 in neither, and key 11 only in the second. */
  @ParameterizedTest(name = "key {0} changes by {1}")
  @CsvSource({
    "59, 0, true",
    "59, 1, false",
    "59, -1, false",
    "0, 1, true",
    "0, 99, false",
    "11, 99, false"
  })
  void aMergedListAgreesOnlyWithRowsWithinItsBounds(long key, long change, boolean agrees)
      throws IOException {
    List<List<Object>> rows = new ArrayList<>();
    LongStream.range(0, 120).forEach(i -> rows.add(List.of(i / 60, i == 11 ? 0 : i % 60, i % 60)));
    MeasureColumn built = build(rows);
    MeasureColumn merged = type.read(new ByteReader(stored(built.aggregate(new int[2], 1), 1)), 1);
    rows.add(List.of(0L, change, key));

    assertThat(merged.agrees(0, inOneCell(rows), 0)).isEqualTo(agrees);
  }

  private static void assertBounds(TopTotals list, Map<Long, Long> sums) {
    assertThat(list.rest()).isLessThan(Double.POSITIVE_INFINITY);
    sums.forEach(
        (key, sum) -> {
          Long kept = (Long) list.totals().get(List.of(key));
          Double slack = list.slack().get(List.of(key));
          if (kept != null && slack == null) {
            assertThat(kept).isEqualTo(sum);
          } else {
            assertThat((double) sum).isLessThanOrEqualTo(kept == null ? list.rest() : kept + slack);
          }
        });
  }

  /** Keys 0 to 59, each with itself as its value. */
  private MeasureColumn twoCells() throws IOException {
    return build(
        LongStream.range(0, 120).mapToObj(i -> List.<Object>of(i / 60, i % 60, i % 60)).toList());
  }

  @Test
  void aReleasedBuildsListIsBoundedByItsSmallestSum() throws IOException {
    assertThat(HexFormat.of().formatHex(stored(twoCells(), 2))).isEqualTo(RELEASED_BUILD);

    TopTotals list = (TopTotals) released(RELEASED_BUILD, 2).get(1);
    assertThat(list.rest()).isBetween(10.0, 10.01);
    assertThat(list.slack()).isEmpty();
  }

  @Test
  void aReleasedMergesListProvesNothingEvenAfterAnotherMerge() throws IOException {
    MeasureColumn built = twoCells();
    MeasureColumn merged =
        built.concat(List.of(built, released(RELEASED_MERGE, 1))).aggregate(new int[3], 1);

    TopTotals list = (TopTotals) type.read(new ByteReader(stored(merged, 1)), 1).get(0);
    assertThat(list.totals()).containsEntry(List.of(59L), 236L);
    assertThat(list.rest()).isInfinite();
    assertThat(list.slack().keySet()).isEqualTo(list.totals().keySet());
  }

  private MeasureColumn released(String hex, int cells) {
    return type.read(new ByteReader(HexFormat.of().parseHex(hex)), cells);
  }
}
