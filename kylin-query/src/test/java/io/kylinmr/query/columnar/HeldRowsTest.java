package io.kylinmr.query.columnar;

import static org.assertj.core.api.Assertions.assertThat;

import io.kylinmr.dict.Dictionaries;
import io.kylinmr.metadata.settings.Settings;
import io.kylinmr.metadata.type.ColumnVector;
import io.kylinmr.metadata.type.DataType;
import io.kylinmr.query.api.QuerySettings;
import io.kylinmr.query.columnar.Vector.Coded;
import io.kylinmr.query.runtime.Expressions;
import io.kylinmr.query.runtime.QueryBudget;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class HeldRowsTest {
  private static final int VALUES = 2000;

  static Settings withMegabytes(int megabytes) {
    return Settings.of(Map.of(QuerySettings.MEMORY_MB.key(), Integer.toString(megabytes)));
  }

  @Test
  void aFewRowsOfManySegmentsDoNotKeepAllTheirDictionaries() {
    try (QueryBudget budget = new QueryBudget(withMegabytes(1));
        ScanThreads threads = new ScanThreads(1000);
        Run run = new Run(List.of(), new Expressions(), budget, threads)) {
      HeldRows held = new HeldRows(run);
      List<String> expected = new ArrayList<>();
      for (int segment = 0; segment < 60; segment++) {
        ColumnVector texts = new ColumnVector(DataType.parse("string"), VALUES);
        for (int id = 0; id < VALUES; id++) {
          texts.set(id, "customer " + (1000 + segment + id));
        }
        // Id 0 is NULL.
        long[] ids = {8, 0, 3, 8};
        held.add(
            new Batch(4, List.of(Vectors.of(ids, 1, Dictionaries.of(texts, new long[VALUES])))));
        String eighth = "customer " + (1007 + segment);
        expected.addAll(Arrays.asList(eighth, null, "customer " + (1002 + segment), eighth));
      }

      // The dictionaries take 2 MB together.
      assertThat(
              held.batches().stream()
                  .mapToLong(batch -> ((Coded) batch.column(0)).coding.pinnedBytes())
                  .sum())
          .isLessThan(200_000);
      Batch all = held.replace(rows -> rows);
      assertThat(IntStream.range(0, all.size()).mapToObj(all.column(0)::get).toList())
          .isEqualTo(expected);
      held.clear();
      assertThat(budget.held()).isZero();
    }
  }
}
