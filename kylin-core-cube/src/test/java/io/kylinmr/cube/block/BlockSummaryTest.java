package io.kylinmr.cube.block;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.primitives.Longs;
import io.kylinmr.cube.cell.KeyLayout;
import io.kylinmr.dict.Fingerprints;
import java.util.List;
import java.util.Random;
import java.util.TreeSet;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class BlockSummaryTest {
  private static BlockSummary summaryOf(long[] ids, int bits) {
    KeyLayout layout = new KeyLayout(new int[] {13, bits});
    long[][] keys =
        layout.pack(List.of(LongStream.range(0, ids.length).toArray(), ids), ids.length);
    long[] bounds = layout.bounds(keys, 1, 0, ids.length);
    IdFilter filter = IdFilter.of(layout, keys, 1, 0, ids.length, bounds);
    long[] all = {0, ids.length - 1, bounds[0], bounds[1]};
    return new BlockSummary(
        new byte[0],
        BlockSummary.write(ids.length, List.of(), all, List.of(IdFilter.NONE, filter)));
  }

  @ParameterizedTest(name = "{0} cells with {1} ids of {2} bits")
  @CsvSource({
    "4096, 5, 3, 0",
    "500, 40, 6, 0",
    "4096, 3000, 13, 0",
    "4096, 4096, 20, 0.25",
    "4096, 100, 40, 0.25",
    "33, 33, 62, 0.25",
    "700, 700, 12, 0.25"
  })
  void aFilterLosesNoIdAndPassesFewOthers(int cells, int distinct, int bits, double falseShare) {
    for (int seed = 0; seed < 5; seed++) {
      Random random = new Random(Fingerprints.mix(seed));
      long[] pool = random.longs(distinct, 0, 1L << bits).toArray();
      long[] ids = random.ints(cells, 0, distinct).mapToLong(i -> pool[i]).toArray();
      TreeSet<Long> present = new TreeSet<>(Longs.asList(ids));
      BlockSummary summary = summaryOf(ids, bits);

      assertThat(present).as("seed %d", seed).allMatch(id -> summary.mayHave(1, id, id));
      assertThat(summary.filterBytes()).isLessThanOrEqualTo(cells);
      int passed = 0;
      for (long id : random.longs(1000, 0, 1L << bits).toArray()) {
        passed += !present.contains(id) && summary.mayHave(1, id, id) ? 1 : 0;
        long last = id + random.nextInt(random.nextBoolean() ? 4 : 200);
        boolean has = !present.subSet(id, true, last, true).isEmpty();
        // A bitmap is exact for ranges too.
        assertThat(summary.mayHave(1, id, last))
            .as("seed %d", seed)
            .isIn(has, has || falseShare > 0);
        assertThat(summary.withoutFilters().mayHave(1, id, last))
            .isEqualTo(id <= present.last() && last >= present.first());
      }
      assertThat(passed / 1000.0).as("seed %d", seed).isLessThanOrEqualTo(falseShare);
    }
  }

  @Test
  void aFieldWithNearlyAllItsIdsCostsNothing() {
    assertThat(summaryOf(new Random(1).longs(4096, 0, 1000).toArray(), 10).filterBytes()).isZero();
  }
}
