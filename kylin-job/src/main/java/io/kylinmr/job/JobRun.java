package io.kylinmr.job;

import io.kylinmr.job.JobStore.Stored;
import io.kylinmr.metadata.settings.Settings;
import java.io.IOException;
import java.time.Clock;
import java.util.Optional;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One run of a job's steps, under one lease. Its state in memory is ahead of the stored one. */
final class JobRun {
  /** Why a run is stopped. If there are several reasons, the last one listed here wins. */
  enum Stop {
    SERVER_STOPS,
    ASKED,
    LEASE_LOST
  }

  private static final Logger LOG = LoggerFactory.getLogger(JobRun.class);

  private final JobStore store;
  private final JobPlanner planner;
  private final Settings settings;
  private final Clock clock;
  private final Lease lease;
  private final long unclaimedVersion;

  /** Keeps a renewal from storing an older state over a newer one. */
  private final Object writing = new Object();

  private Job job;
  private boolean claimed;
  private boolean ended;
  private @Nullable Stop stop;

  /** Set only inside a step, so that an interrupt never breaks a write of the job's state. */
  private @Nullable Thread stepThread;

  JobRun(
      Stored waiting,
      Lease lease,
      JobStore store,
      JobPlanner planner,
      Settings settings,
      Clock clock) {
    this.job = waiting.job().started(clock.millis()).withLease(lease);
    this.unclaimedVersion = waiting.version();
    this.lease = lease;
    this.store = store;
    this.planner = planner;
    this.settings = settings;
    this.clock = clock;
  }

  synchronized Job job() {
    return job;
  }

  /** Whether this run ever held the lease, and so may have written output. */
  synchronized boolean hasClaimed() {
    return claimed;
  }

  /** Whether this run holds the lease, or can take it because the waiting job is unchanged. */
  boolean owns(Stored stored) {
    Lease held = stored.job().lease();
    return held == null
        ? stored.version() == unclaimedVersion
        : held.token().equals(lease.token()) && !held.revoked();
  }

  /** Interrupts the step. Some libraries swallow an interrupt, so callers repeat this. */
  synchronized void stop(Stop reason) {
    stop = stop == null || reason.compareTo(stop) > 0 ? reason : stop;
    if (stepThread != null) {
      stepThread.interrupt();
    }
  }

  /** Runs the steps. {@link #job} is then the outcome, which {@link #release} stores. */
  void run() {
    Job outcome = attempt();
    synchronized (writing) {
      synchronized (this) {
        job = outcome;
        ended = true;
      }
    }
  }

  /** Stores the state, which renews the lease, and learns whether the run must stop. */
  void renew() throws IOException {
    synchronized (writing) {
      while (!hasEnded()) {
        Optional<Stored> stored = store.find(job().id()).filter(this::owns);
        if (stored.isEmpty()) {
          stop(Stop.LEASE_LOST);
          return;
        }
        Status wanted = requestedStop(stored.get());
        if (wanted != null) {
          stop(Stop.ASKED);
        }
        Lease renewed = wanted == null ? lease : lease.wanting(wanted);
        if (store.replace(stored.get(), job().withLease(renewed))) {
          synchronized (this) {
            claimed = true;
          }
          return;
        }
      }
    }
  }

  /** Stores the outcome and gives up the lease. Empty if the job is no longer this run's. */
  Optional<Job> release() throws IOException {
    while (true) {
      Job outcome = job();
      Optional<Stored> stored = store.find(outcome.id()).filter(this::owns);
      if (stored.isEmpty()) {
        return Optional.empty();
      }
      if (outcome.status() != Status.FINISHED) {
        outcome = outcome.halted(requestedStop(stored.get()), clock.millis());
      }
      if (store.replace(stored.get(), outcome)) {
        return Optional.of(outcome);
      }
    }
  }

  /** Makes the outcome a failure, unless it is one already or the run was told to stop. */
  synchronized void failToStore(Exception cause) {
    if (job.status() != Status.ERROR && stop == null) {
      job = job.failed(Failure.of(cause), clock.millis());
    }
  }

  private static @Nullable Status requestedStop(Stored stored) {
    Lease held = stored.job().lease();
    return held == null ? null : held.wanted();
  }

  private synchronized boolean hasEnded() {
    return ended;
  }

  private Job attempt() {
    try {
      renew();
      checkNotStopped();
      JobPlan plan = planner.plan(job().request());
      change(state -> state.plannedAs(plan));
      for (int index = 0; index < plan.steps().size(); index++) {
        if (job().steps().get(index).status() != Status.FINISHED) {
          runStep(index, plan.steps().get(index));
        }
      }
      return job().finished(clock.millis());
    } catch (Throwable thrown) {
      return outcomeOf(thrown);
    }
  }

  private synchronized Job outcomeOf(Throwable thrown) {
    if (stop != null) {
      LOG.info("Job {} was stopped: {}", job.id(), stop);
      return job.requeued();
    }
    Optional<Retry> retry = Retry.after(thrown, job.retry(), settings);
    if (retry.isPresent()) {
      LOG.warn("Job {} failed, and goes on in {} ms", job.id(), retry.get().delayMillis(), thrown);
      return job.requeued().withRetry(retry.get());
    }
    LOG.error("Job {} failed", job.id(), thrown);
    return job.failed(Failure.of(thrown), clock.millis());
  }

  private void runStep(int index, Step step) throws IOException, InterruptedException {
    Retry retry = job().retry();
    change(state -> state.withStep(index, waiting -> waiting.started(clock.millis())));
    RunningStep context = new RunningStep(index);
    if (retry != null) {
      context.log("Retry %s, after: %s".formatted(retry.number(), retry.cause()));
    }
    // This write also records the end of the step before.
    renew();
    synchronized (this) {
      checkNotStopped();
      stepThread = Thread.currentThread();
    }
    try {
      LOG.info("Job {} begins: {}", job().id(), step.name());
      step.action().run(context);
    } finally {
      synchronized (this) {
        stepThread = null;
        Thread.interrupted();
      }
    }
    boolean skipped = job().steps().get(index).skipped() != null;
    LOG.info("Job {} {}: {}", job().id(), skipped ? "skips" : "ends", step.name());
    change(
        state ->
            state
                .withStep(index, done -> done.ended(Status.FINISHED, clock.millis()))
                .withRetry(null));
  }

  private synchronized void checkNotStopped() throws InterruptedException {
    if (stop != null) {
      throw new InterruptedException();
    }
  }

  private synchronized void change(UnaryOperator<Job> change) {
    job = change.apply(job);
  }

  private final class RunningStep implements StepContext {
    private final int index;

    RunningStep(int index) {
      this.index = index;
    }

    @Override
    public void info(String key, Object value) {
      record(step -> step.withInfo(key, String.valueOf(value)));
    }

    @Override
    public void progress(double fraction) {
      record(step -> step.withProgress(fraction));
    }

    @Override
    public void log(String line) {
      record(step -> step.withOutput(line));
    }

    @Override
    public void warn(String sentence) {
      record(step -> step.withWarning(sentence));
    }

    @Override
    public void skip(String reason) {
      record(step -> step.skippedBecause(reason));
    }

    @Override
    public boolean isServerStopping() {
      synchronized (JobRun.this) {
        return stop == Stop.SERVER_STOPS;
      }
    }

    private void record(UnaryOperator<StepState> report) {
      change(state -> state.withStep(index, report));
    }
  }
}
