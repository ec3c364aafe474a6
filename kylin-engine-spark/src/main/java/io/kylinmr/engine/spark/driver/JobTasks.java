package io.kylinmr.engine.spark.driver;

import java.io.IOException;
import java.util.Comparator;
import java.util.Iterator;
import java.util.Map;
import java.util.function.Consumer;

/**
 * The work of a job's tasks. An attempt leaves its files uncommitted and returns a report, by which
 * the server commits them and adds up its counters.
 */
public interface JobTasks {
  /**
   * One try at a task.
   *
   * @param id no other attempt of the application has it
   * @param tokens those that Spark has obtained, and keeps renewed
   */
  @SuppressWarnings("ArrayRecordComponent") // Never compared.
  record Attempt(Map<String, String> conf, int task, int id, byte[] tokens) {}

  /** A record of the shuffle. Its key starts with four bytes that number its reducer. */
  @SuppressWarnings("ArrayRecordComponent") // Never compared.
  record Shuffled(byte[] key, byte[] value) {}

  String map(Attempt attempt, Submission.MapInput input, Consumer<Shuffled> shuffle)
      throws IOException, InterruptedException;

  String reduce(Attempt attempt, Iterator<Shuffled> sorted)
      throws IOException, InterruptedException;

  /** The order in which a reducer takes its keys. */
  Comparator<byte[]> keyOrder(Map<String, String> conf);
}
