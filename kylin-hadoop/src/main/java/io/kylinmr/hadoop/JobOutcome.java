package io.kylinmr.hadoop;

import java.util.Optional;
import org.apache.hadoop.mapreduce.Counters;

/**
 * How a job ended.
 *
 * @param failure what Hadoop knows of the cause, if it did not succeed
 */
public record JobOutcome(Optional<String> failure, Counters counters, long mappers) {
  public static JobOutcome succeeded(Counters counters, long mappers) {
    return new JobOutcome(Optional.empty(), counters, mappers);
  }

  public static JobOutcome failed(String cause) {
    return new JobOutcome(Optional.of(cause), new Counters(), 0);
  }
}
