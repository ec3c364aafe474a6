package io.kylinmr.engine.spark.driver;

import java.io.Serializable;
import java.util.List;
import java.util.Map;

/** A job, as the server writes it to the driver's standard input. */
public record Submission(String name, Job job, List<MapInput> inputs, int reducers)
    implements Serializable {
  /**
   * What all its tasks are told.
   *
   * @param classPath the server's libraries, as executors find them; {@code FOLDER/*} stands for a
   *     folder's files in the order of their names
   * @param conf Hadoop's configuration
   */
  public record Job(List<String> classPath, Map<String, String> conf) implements Serializable {}

  /**
   * What one mapper is told. Spark sends it with the task and, unlike a broadcast, never stores it.
   *
   * @param credentials the job's tokens and secrets
   */
  @SuppressWarnings("ArrayRecordComponent") // Never compared.
  public record MapInput(byte[] split, byte[] credentials) implements Serializable {}
}
