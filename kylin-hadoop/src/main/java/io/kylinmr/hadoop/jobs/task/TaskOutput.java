package io.kylinmr.hadoop.jobs.task;

import io.kylinmr.metadata.error.Interrupts;
import java.io.IOException;
import java.io.UncheckedIOException;
import org.apache.hadoop.mapreduce.TaskInputOutputContext;

/** Writing to Hadoop from the cubing code, whose callbacks throw no checked exceptions. */
public final class TaskOutput {
  private TaskOutput() {}

  public static <K, V> void write(TaskInputOutputContext<?, ?, K, V> context, K key, V value) {
    try {
      stopIfInterrupted();
      context.write(key, value);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    } catch (InterruptedException e) {
      throw new UncheckedIOException(Interrupts.asIoException("The task was stopped"));
    }
  }

  static void stopIfInterrupted() throws InterruptedException {
    if (Thread.interrupted()) {
      throw new InterruptedException("The task was stopped");
    }
  }
}
