package io.kylinmr.engine.source;

import io.kylinmr.metadata.model.Join;
import io.kylinmr.metadata.model.Model;
import java.util.LinkedHashMap;
import java.util.Map;
import org.apache.hadoop.mapreduce.Counters;

/**
 * How the survey reads the source's own files, in place of a flat table. Its mappers join the
 * segment's snapshots, and keep the counters named here.
 *
 * @param rows an estimate, which is 0 only if there are none
 * @param bytes the size of the files
 * @param jobSettings they choose the job's input format, and tell it what to read
 */
public record DirectReading(long rows, long bytes, Map<String, String> jobSettings) {
  public static final String COUNTERS = "Source rows";
  public static final String FACT_ROWS = "In range";

  /** By the join's place in the model, since Hadoop cuts long names short. */
  public static String droppedBy(int join) {
    return "Dropped by join " + (join + 1);
  }

  /** What a flat table would have been given, from the counters of a job that read {@code read}. */
  public FlatTableCounts counts(Model model, long read, Counters counters) {
    Map<String, Long> dropped = new LinkedHashMap<>();
    for (int join = 0; join < model.joins().size(); join++) {
      if (model.joins().get(join).type() == Join.Type.INNER) {
        dropped.put(
            model.joins().get(join).alias(),
            counters.findCounter(COUNTERS, droppedBy(join)).getValue());
      }
    }
    return new FlatTableCounts(
        read, bytes, counters.findCounter(COUNTERS, FACT_ROWS).getValue(), 0, dropped);
  }
}
