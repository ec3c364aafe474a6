package io.kylinmr.query.scan;

import static org.assertj.core.api.Assertions.assertThat;

import io.kylinmr.cube.cell.Cells;
import io.kylinmr.cube.cell.KeyLayout;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class BlockSearchTest {
  @Test
  void findsTheCellsThatTestingEachOneDoes() {
    for (int seed = 0; seed < 300; seed++) {
      Random random = new Random(seed);
      int[] values = random.ints(1 + random.nextInt(6), 0, 7).map(bits -> 1 << bits).toArray();
      int size = 1 + random.nextInt(3000);
      // Wide fields make keys of several words.
      KeyLayout layout = new KeyLayout(random.ints(values.length, 6, 40).toArray());
      List<long[]> fields =
          IntStream.of(values).mapToObj(bound -> random.longs(size, 0, bound).toArray()).toList();
      long[][] keys = new Cells(layout.pack(fields, size), List.of()).aggregate().keys();

      IdSet[] wanted = new IdSet[1 + random.nextInt(values.length)];
      List<Set<Long>> rejected = new ArrayList<>();
      for (int field = 0; field < wanted.length; field++) {
        Set<Long> left = new HashSet<>();
        rejected.add(left);
        if (random.nextInt(3) > 0) {
          IdSet.Builder ids = new IdSet.Builder();
          for (long id = 0; id < values[field]; id++) {
            if (random.nextInt(4) > 0) {
              ids.add(id, id + 1);
            } else {
              left.add(id);
            }
          }
          wanted[field] = ids.build();
        }
      }
      int[] expected =
          IntStream.range(0, keys[0].length)
              .filter(
                  cell ->
                      IntStream.range(0, wanted.length)
                          .noneMatch(
                              field ->
                                  rejected.get(field).contains(layout.field(keys, field, cell))))
              .toArray();

      assertThat(BlockSearch.passing(layout, keys, wanted)).as("seed %d", seed).isEqualTo(expected);
    }
  }
}
