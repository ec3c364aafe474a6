package io.kylinmr.build;

import io.kylinmr.metadata.model.Join;
import io.kylinmr.metadata.model.Model;
import io.kylinmr.spi.source.FlatTableCounts;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;

/** Puts into words which of the fact table's rows did not reach the cube, and why. */
public final class LostRows {
  private LostRows() {}

  public static List<String> sentences(Model model, FlatTableCounts counts) {
    List<String> sentences = new ArrayList<>();
    long joined = counts.factRows() + counts.addedByJoins();
    for (Join join : model.joins()) {
      long dropped = counts.droppedByJoin().getOrDefault(join.alias(), 0L);
      joined -= dropped;
      if (dropped > 0) {
        sentences.add(
            "The inner join to %s dropped %s that had no match."
                .formatted(join.alias(), rows(dropped)));
      }
    }
    boolean filtered = !model.filter().isEmpty();
    if (filtered && joined > counts.rows()) {
      sentences.add(
          "The model's filter%s left out %s of %s."
              .formatted(
                  model.partitioning() == null || model.isPartitionedByFact()
                      ? ""
                      : " and the range",
                  number(joined - counts.rows()),
                  rows(joined)));
    }
    if (counts.rows() == 0 && joined == 0 && counts.factRows() > 0) {
      sentences.add("The joins left no rows, so the segment is empty. Check the model's keys.");
    } else if (counts.rows() == 0 && filtered) {
      // Hive does not read the partitions that a filter rules out, so those rows are not counted.
      sentences.add(
          "No row in this range meets the model's filter, so the segment is empty. Check the filter.");
    }
    return sentences;
  }

  private static String rows(long count) {
    return number(count) + (count == 1 ? " row" : " rows");
  }

  private static String number(long count) {
    return String.format(Locale.ROOT, "%,d", count);
  }
}
