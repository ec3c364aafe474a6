package io.kylinmr.spi.source;

import io.kylinmr.cube.join.LookupJoins;
import io.kylinmr.metadata.model.Join;
import io.kylinmr.metadata.model.Model;
import java.util.LinkedHashMap;
import java.util.Map;

/**
 * What went into a flat table.
 *
 * @param rows its rows, counted from the data
 * @param bytes the size of its files
 * @param factRows the fact table's rows in range, before any join and whether or not joins match
 * @param addedByJoins the extra rows made by joins that matched a row more than once
 * @param droppedByJoin for the alias of each inner join, the rows that were lost there
 */
public record FlatTableCounts(
    long rows, long bytes, long factRows, long addedByJoins, Map<String, Long> droppedByJoin) {
  /** The counts of a direct read, from the counters of {@link LookupJoins}. */
  public static FlatTableCounts ofJoins(
      Model model, long rows, long bytes, Map<String, Long> counters) {
    Map<String, Long> dropped = new LinkedHashMap<>();
    for (int join = 0; join < model.joins().size(); join++) {
      if (model.joins().get(join).type() == Join.Type.INNER) {
        dropped.put(
            model.joins().get(join).alias(),
            counters.getOrDefault(LookupJoins.droppedBy(join), 0L));
      }
    }
    return new FlatTableCounts(
        rows, bytes, counters.getOrDefault(LookupJoins.FACT_ROWS, 0L), 0, dropped);
  }
}
