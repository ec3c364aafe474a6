package io.kylinmr.service.home;

import com.google.common.util.concurrent.Uninterruptibles;
import io.kylinmr.build.SegmentBuild;
import io.kylinmr.cube.segment.Operation;
import io.kylinmr.job.JobPlan;
import io.kylinmr.job.JobPlanner;
import io.kylinmr.job.JobRequest;
import java.io.Closeable;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Starts the slow services side by side, once, ahead of the work that needs them. */
public final class WarmUp implements Closeable {
  /** Starts one service, or returns at once if it is running. */
  @FunctionalInterface
  public interface Start {
    void run() throws IOException, InterruptedException;
  }

  private static final Logger LOG = LoggerFactory.getLogger(WarmUp.class);

  private final List<Start> starts;
  private final List<Thread> threads = new ArrayList<>();
  private boolean begun;

  public WarmUp(List<Start> starts) {
    this.starts = List.copyOf(starts);
  }

  public synchronized void begin() {
    if (!begun) {
      begun = true;
      starts.forEach(start -> threads.add(new Thread(() -> run(start), "warm-up")));
      threads.forEach(Thread::start);
    }
  }

  /** A planner that begins the warm-up whenever a job that may need Hive is about to run. */
  public JobPlanner before(JobPlanner planner) {
    return new JobPlanner() {
      @Override
      public JobPlan plan(JobRequest request) throws IOException {
        if (SegmentBuild.from(request).kind() != Operation.Kind.MERGE) {
          begin();
        }
        return planner.plan(request);
      }

      @Override
      public void discard(JobRequest request) throws IOException {
        planner.discard(request);
      }

      @Override
      public void withdraw(JobRequest request) throws IOException {
        planner.withdraw(request);
      }
    };
  }

  /** Waits for the starts, because a service cannot be shut down while it is half started. */
  @Override
  public synchronized void close() {
    begun = true;
    threads.forEach(Uninterruptibles::joinUninterruptibly);
  }

  private static void run(Start start) {
    try {
      start.run();
    } catch (IOException | InterruptedException | RuntimeException e) {
      LOG.warn("A warm-up failed; the first real use will try again", e);
    }
  }
}
