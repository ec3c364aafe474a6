package io.kylinmr.hadoop.jobs.task;

import com.google.common.io.Closer;
import java.io.Closeable;
import java.io.IOException;
import org.apache.hadoop.mapreduce.Reducer;

/** The reducer's counterpart of {@link ReportingMapper}. */
public abstract class ReportingReducer<K, V, L, W> extends Reducer<K, V, L, W> {
  private final Closer opened = Closer.create();

  /** Closes a resource when the task ends, however it does. */
  protected final <T extends Closeable> T closedAtEnd(T resource) {
    return opened.register(resource);
  }

  @Override
  public final void run(Context context) throws IOException, InterruptedException {
    try (opened) {
      setup(context);
      while (context.nextKey()) {
        TaskOutput.stopIfInterrupted();
        reduce(context.getCurrentKey(), context.getValues(), context);
      }
      cleanup(context);
    } catch (IOException | RuntimeException | Error e) {
      TaskFailures.in(new TaskEnvironment(context.getConfiguration()).work()).record(e);
      throw e;
    }
  }
}
