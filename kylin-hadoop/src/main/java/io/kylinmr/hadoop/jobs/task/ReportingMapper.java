package io.kylinmr.hadoop.jobs.task;

import com.google.common.io.Closer;
import java.io.Closeable;
import java.io.IOException;
import org.apache.hadoop.mapreduce.Mapper;

/**
 * A mapper that reports why it failed, stops when interrupted, and runs cleanup only on success.
 */
public abstract class ReportingMapper<K, V, L, W> extends Mapper<K, V, L, W> {
  private final Closer opened = Closer.create();

  /** Closes a resource when the task ends, however it does. */
  protected final <T extends Closeable> T closedAtEnd(T resource) {
    return opened.register(resource);
  }

  @Override
  public final void run(Context context) throws IOException, InterruptedException {
    try (opened) {
      setup(context);
      while (context.nextKeyValue()) {
        TaskOutput.stopIfInterrupted();
        map(context.getCurrentKey(), context.getCurrentValue(), context);
      }
      cleanup(context);
    } catch (IOException | RuntimeException | Error e) {
      TaskFailures.in(new TaskEnvironment(context.getConfiguration()).work()).record(e);
      throw e;
    }
  }
}
