package io.kylinmr.job;

import com.google.common.util.concurrent.ThreadFactoryBuilder;
import io.kylinmr.job.JobStore.Stored;
import io.kylinmr.metadata.settings.Settings;
import java.io.IOException;
import java.time.Clock;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Runs jobs on threads of this process, and tracks each run until its outcome is stored. */
final class JobExecutor {
  static final Duration INTERRUPT_INTERVAL = Duration.ofSeconds(1);

  private static final Logger LOG = LoggerFactory.getLogger(JobExecutor.class);
  private static final int INTERRUPTS_AT_CLOSE = 20;

  private final JobStore store;
  private final JobPlanner planner;
  private final JobFinalizer finalizer;
  private final Settings settings;
  private final Clock clock;
  private final boolean singleServer;
  private final ExecutorService threads =
      Executors.newCachedThreadPool(
          new ThreadFactoryBuilder().setNameFormat("job-%d").setDaemon(true).build());
  private final Map<String, JobRun> runs = new ConcurrentHashMap<>();

  /** The runs that have a thread. The others have ended, but storing their outcome failed. */
  private final Set<JobRun> busy = ConcurrentHashMap.newKeySet();

  JobExecutor(
      JobStore store,
      JobPlanner planner,
      JobFinalizer finalizer,
      Settings settings,
      Clock clock,
      boolean singleServer) {
    this.store = store;
    this.planner = planner;
    this.finalizer = finalizer;
    this.settings = settings;
    this.clock = clock;
    this.singleServer = singleServer;
  }

  Optional<JobRun> runOf(String id) {
    return Optional.ofNullable(runs.get(id));
  }

  boolean isBusy(JobRun run) {
    return busy.contains(run);
  }

  boolean isIdle() {
    return busy.isEmpty();
  }

  /** The state in memory if this process runs the job, and otherwise the stored state. */
  Job latestState(Stored stored) {
    return runOf(stored.job().id())
        .filter(run -> run.owns(stored))
        .map(JobRun::job)
        // An outcome is shown only once it is stored, or once storing it has failed.
        .filter(job -> job.lease() != null || (singleServer && !isRunning(job.id())))
        .orElse(stored.job());
  }

  boolean isRunning(String id) {
    return runOf(id).filter(busy::contains).isPresent();
  }

  /** Starts a run if the limit allows one more, and says whether it did. */
  synchronized boolean launch(Stored waiting, Lease lease, Runnable afterwards) {
    if (threads.isShutdown() || busy.size() >= settings.get(JobSettings.MAX_CONCURRENT_JOBS)) {
      return false;
    }
    JobRun run = new JobRun(waiting, lease, store, planner, settings, clock);
    busy.add(run);
    runs.put(waiting.job().id(), run);
    threads.execute(
        () -> {
          try {
            run.run();
            finish(run);
          } finally {
            busy.remove(run);
            afterwards.run();
          }
        });
    return true;
  }

  void renewLeases() {
    for (JobRun run : busy) {
      try {
        run.renew();
      } catch (IOException | RuntimeException e) {
        LOG.warn("Cannot renew the lease on job {}", run.job().id(), e);
      }
    }
  }

  /** Stores the job's outcome, if one is still waiting for the store to recover. */
  void storeOutcome(String id) throws IOException {
    Optional<JobRun> run = runOf(id).filter(found -> !busy.contains(found));
    if (run.isPresent()) {
      Status notified = singleServer ? run.get().job().status() : Status.RUNNING;
      run.get()
          .release()
          .filter(job -> job.status() != notified)
          .ifPresent(finalizer::notifyIfEnded);
      runs.remove(id, run.get());
    }
  }

  /** Interrupts the runs, and waits for them for a while. */
  void close() throws InterruptedException {
    synchronized (this) {
      threads.shutdown();
    }
    for (int round = 0; round < INTERRUPTS_AT_CLOSE; round++) {
      busy.forEach(run -> run.stop(JobRun.Stop.SERVER_STOPS));
      if (threads.awaitTermination(INTERRUPT_INTERVAL.toMillis(), TimeUnit.MILLISECONDS)) {
        return;
      }
    }
    LOG.warn("A step did not stop; it will run again at the next start");
  }

  private void finish(JobRun run) {
    JobRequest request = run.job().request();
    Optional<Job> outcome;
    try {
      outcome = run.release();
    } catch (IOException | RuntimeException e) {
      LOG.error("Cannot store the outcome of job {}", request.id(), e);
      // No other server will take over, so without this a full disk would leave the job RUNNING.
      if (singleServer) {
        run.failToStore(e);
        if (run.job().status() == Status.ERROR) {
          finalizer.notifyIfEnded(run.job());
        }
      }
      return;
    }
    try {
      outcome.ifPresent(finalizer::notifyIfEnded);
      if (outcome.isEmpty() && run.hasClaimed() && isFencedOff(request)) {
        finalizer.discardFencedRun(request);
      } else if (outcome.isPresent() && outcome.get().status() == Status.FINISHED) {
        finalizer.releaseAndDequeue(outcome.get());
        finalizer.expireOldJobs();
      }
    } catch (IOException | RuntimeException e) {
      LOG.warn("Cannot tidy up after job {}", request.id(), e);
    } finally {
      runs.remove(request.id(), run);
    }
  }

  private boolean isFencedOff(JobRequest request) throws IOException {
    return store
        .find(request.id())
        .map(Stored::job)
        .filter(job -> job.status() == Status.DISCARDED || !job.request().equals(request))
        .isPresent();
  }
}
