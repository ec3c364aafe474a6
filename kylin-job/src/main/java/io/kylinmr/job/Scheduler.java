package io.kylinmr.job;

import com.google.common.collect.Lists;
import com.google.common.collect.Multiset;
import io.kylinmr.job.JobStore.Stored;
import io.kylinmr.metadata.error.ConflictException;
import io.kylinmr.metadata.error.NotFoundException;
import io.kylinmr.metadata.error.UserException;
import io.kylinmr.metadata.settings.Settings;
import io.kylinmr.metadata.store.MetadataStore;
import java.io.Closeable;
import java.io.IOException;
import java.time.Clock;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Runs jobs by priority, a few at a time, and across restarts. Every change to a job is one swap of
 * its document, so any server may make it.
 */
public final class Scheduler implements Closeable {
  /** Reserves what a job needs, such as a segment's range. {@link JobPlanner#discard} frees it. */
  @FunctionalInterface
  public interface Reservation {
    /** A {@link UserException} refuses the job, and must leave nothing taken. */
    void take() throws IOException;
  }

  private static final Logger LOG = LoggerFactory.getLogger(Scheduler.class);

  private final JobStore store;
  private final Clock clock;
  private final JobFinalizer finalizer;
  private final JobExecutor executor;
  private final JobRecovery recovery;
  private final Dispatcher dispatcher;
  private final JobCounts counts;

  /** How often a waiting caller reads a job again, since other servers send no signal. */
  private final long pollMillis;

  private final ChangeSignal changes = new ChangeSignal();
  private volatile boolean closed;

  /** For a process that has the store to itself, so that any lease it finds is a dead one's. */
  public Scheduler(MetadataStore metadata, JobPlanner planner, Settings settings, Clock clock) {
    this(metadata, planner, settings, clock, null);
  }

  /** {@code membership} is null for a process that has the store to itself. */
  public Scheduler(
      MetadataStore metadata,
      JobPlanner planner,
      Settings settings,
      Clock clock,
      @Nullable SchedulerMembership membership) {
    Duration heartbeat =
        membership == null ? JobExecutor.INTERRUPT_INTERVAL : membership.heartbeat();
    LeaseTimer leaseTimer = new LeaseTimer(heartbeat);
    this.clock = clock;
    pollMillis = Math.min(heartbeat.toMillis(), JobExecutor.INTERRUPT_INTERVAL.toMillis());
    store = new JobStore(metadata);
    finalizer = new JobFinalizer(store, planner, settings, clock);
    executor = new JobExecutor(store, planner, finalizer, settings, clock, membership == null);
    counts = new JobCounts(store, executor, clock);
    recovery = new JobRecovery(store, finalizer, leaseTimer, clock, membership);
    dispatcher = new Dispatcher(store, executor, recovery, leaseTimer, membership, changes::signal);
  }

  /**
   * Tells {@code listener}, which must return at once, of each job that finishes, fails for good or
   * is cancelled. Of several servers, only the one that stored the end tells of it.
   */
  public void onEnd(Consumer<Job> listener) {
    finalizer.onEnd(listener);
  }

  /** Goes on with whatever a stop or a crash interrupted. Call it once, before any other use. */
  public void recover() throws IOException {
    // Fail to start if the queue cannot be read.
    store.queue();
    dispatcher.pass();
  }

  /** If this fails or crashes half way, the reservation is given back, at latest by a restart. */
  public Job submit(JobRequest request, Reservation reservation) throws IOException {
    Job job = Job.submitted(request, clock.millis());
    dispatcher.beginSubmission(request.id());
    try {
      store.enqueue(request);
      if (reserveAndCreate(job, reservation)) {
        return job;
      }
      store.enqueue(request);
      finalizer.withdraw(request);
      throw new IOException(
          "Submitting job %s took so long that another server cancelled it. Submit it again."
              .formatted(job.id()));
    } finally {
      dispatcher.endSubmission(request.id());
    }
  }

  private boolean reserveAndCreate(Job job, Reservation reservation) throws IOException {
    try {
      reservation.take();
      return store.create(job);
    } catch (UserException refusal) {
      store.dequeue(job.id());
      throw refusal;
    } catch (IOException | RuntimeException e) {
      try {
        // Either write may have gone through. A job that exists runs, so it has been submitted.
        if (!recovery.withdraw(job.request())
            && store
                .find(job.id())
                .filter(it -> it.job().status() != Status.DISCARDED)
                .isPresent()) {
          return true;
        }
      } catch (IOException | RuntimeException another) {
        e.addSuppressed(another);
      }
      throw e;
    }
  }

  /** Empty also for a job that was dropped or has expired. */
  public Optional<Job> find(String id) throws IOException {
    Optional<Stored> stored = store.find(id);
    // A job that is still being submitted may already be named by its reservation.
    Optional<JobRequest> queued = stored.isEmpty() ? store.queued(id) : Optional.empty();
    return stored
        .map(executor::latestState)
        .or(() -> queued.map(request -> Job.submitted(request, clock.millis())));
  }

  public Job get(String id) throws IOException {
    return find(id).orElseThrow(() -> unknown(id));
  }

  /** Every job, the newest first. */
  public List<Job> list() throws IOException {
    List<Job> jobs = new ArrayList<>();
    for (String id : store.ids()) {
      store.find(id).map(executor::latestState).ifPresent(jobs::add);
    }
    jobs.sort(Comparator.comparingLong(Job::submittedAt).reversed());
    return jobs;
  }

  /** Each job's status. A job that another server has deleted may count for a minute more. */
  public Multiset<Status> statuses() throws IOException {
    return counts.count();
  }

  /** The requests of the jobs that are waiting, running, or giving back what they held. */
  public List<JobRequest> liveRequests() throws IOException {
    List<JobRequest> requests = new ArrayList<>();
    for (JobRequest request : store.queue()) {
      Job job = ifReadable(request.id()).orElseGet(() -> Job.submitted(request, 0));
      if (job.status().isActive() || job.status() == Status.DISCARDED) {
        requests.add(job.request());
      }
    }
    return requests;
  }

  /** The jobs that are waiting, running, paused or failed, apart from any that are damaged. */
  public List<Job> unfinished() throws IOException {
    return unfinished(request -> true);
  }

  /** The same, of some requests. */
  public List<Job> unfinished(Predicate<JobRequest> wanted) throws IOException {
    return store.queue().stream()
        .filter(wanted)
        .flatMap(request -> ifReadable(request.id()).stream())
        .filter(job -> !job.status().isFinal())
        .toList();
  }

  /** Waits until the job has finished, failed for good or been stopped, or this has closed. */
  public Job await(String id) throws IOException, InterruptedException {
    while (true) {
      long seen = changes.count();
      Job job = get(id);
      if (closed || !(job.status().isActive() || executor.isRunning(id))) {
        return job;
      }
      changes.awaitAfter(seen, pollMillis);
    }
  }

  /** Whether no job is running here, and none is waiting that could. */
  public boolean isIdle() {
    try {
      // In this order, because a job that ends may have queued another.
      return executor.isIdle() && !(dispatcher.runsJobs() && hasWaitingJob()) && executor.isIdle();
    } catch (IOException e) {
      LOG.warn("Cannot read the job queue", e);
      return true;
    }
  }

  /**
   * Resumes a failed or paused job, or ends the wait for a retry. Other active jobs are unchanged.
   */
  public Job resume(String id) throws IOException {
    return change(
        id,
        job -> {
          if (job.status().isFinal()) {
            throw refusal("resume", job, "Only a failed or paused job can be resumed.");
          }
          boolean alreadyProceeding = job.status().isActive() && job.retry() == null;
          return job.lease() != null || alreadyProceeding ? job : job.requeued();
        });
  }

  /** Stops a job until it is resumed, and waits for its step to end. It keeps what it holds. */
  public Job pause(String id) throws IOException, InterruptedException {
    Job job = halt(id, Status.STOPPED);
    if (job.status() != Status.STOPPED) {
      throw refusal("pause", job, "Only a pending or running job can be paused.");
    }
    return job;
  }

  /** Stops a job for good, waits for its step to end, and frees what it holds. */
  public Job cancel(String id) throws IOException, InterruptedException {
    try {
      Job job = halt(id, Status.DISCARDED);
      if (job.status() == Status.FINISHED) {
        throw new ConflictException("Cannot cancel job %s: it has finished.".formatted(id));
      }
      store.enqueue(job.request());
      finalizer.releaseAndDequeue(job);
      return job;
    } finally {
      dispatcher.wake();
    }
  }

  /**
   * Cancels several jobs, and returns those that had not finished first. The waiting ones are all
   * stopped before a running one frees its slot, so none of them starts. After a crash, recovery
   * frees what the stopped ones hold.
   */
  public List<Job> cancelAll(List<String> ids) throws IOException, InterruptedException {
    List<Job> jobs = new ArrayList<>();
    for (String id : ids) {
      jobs.add(read(id).job());
    }
    jobs.sort(Comparator.comparing(job -> job.lease() != null));
    for (Job job : jobs) {
      change(job.id(), found -> withStopRequest(found, Status.DISCARDED));
    }
    List<Job> cancelled = new ArrayList<>();
    try {
      for (Job job : Lists.reverse(jobs)) {
        Job halted = halt(job.id(), Status.DISCARDED);
        if (halted.status() == Status.DISCARDED) {
          finalizer.releaseAndDequeue(halted);
          cancelled.add(halted);
        }
      }
    } finally {
      dispatcher.wake();
    }
    return cancelled;
  }

  /** Makes a failed or paused job run this step and all later ones again when it is resumed. */
  public Job rollback(String id, int step) throws IOException {
    return change(
        id,
        job -> {
          if (job.status().isActive()) {
            throw refusal("roll back", job, "Pause it first.");
          }
          if (job.status().isFinal()) {
            throw refusal("roll back", job, "Start a new job instead.");
          }
          if (step < 0 || step >= job.steps().size()) {
            throw new NotFoundException(
                "Job %s has no such step. `jobs %1$s` shows its steps.".formatted(id));
          }
          return job.rolledBackTo(step);
        });
  }

  /** Deletes the record of a finished or cancelled job, and returns it. */
  public Job drop(String id) throws IOException {
    while (true) {
      Stored stored = read(id);
      if (!stored.job().status().isFinal()) {
        throw refusal("drop", stored.job(), "Cancel it first, or let it finish.");
      }
      finalizer.releaseAndDequeue(stored.job());
      if (store.delete(stored)) {
        return stored.job();
      }
    }
  }

  /** Interrupts the running jobs. They, and the waiting ones, go on after {@link #recover}. */
  @Override
  public void close() {
    try {
      dispatcher.close();
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    } finally {
      closed = true;
    }
  }

  /** Asks the job to stop, and waits until no server runs it. It may end by itself first. */
  private Job halt(String id, Status wanted) throws IOException, InterruptedException {
    while (true) {
      long seen = changes.count();
      Optional<JobRun> run = executor.runOf(id);
      Job job = change(id, found -> withStopRequest(found, wanted));
      if (job.lease() == null && run.filter(executor::isBusy).isEmpty()) {
        return job;
      }
      if (closed) {
        throw new IOException("The server is stopping. Ask again once it has started.");
      }
      if (job.lease() != null) {
        run.ifPresent(here -> here.stop(JobRun.Stop.ASKED));
        // The job's server may be dead, with no other server left to recover it.
        dispatcher.recoverAndRead(job.request());
      }
      changes.awaitAfter(seen, pollMillis);
    }
  }

  private Job withStopRequest(Job job, Status wanted) {
    Lease lease = job.lease();
    if (lease != null) {
      return lease.wanted() == Status.DISCARDED ? job : job.withLease(lease.wanting(wanted));
    }
    boolean allowed = wanted == Status.STOPPED ? job.status().isActive() : !job.status().isFinal();
    return allowed ? job.halted(wanted, clock.millis()) : job;
  }

  /** {@code change} may run more than once, so it must touch nothing. */
  private Job change(String id, UnaryOperator<Job> change) throws IOException {
    while (true) {
      Stored stored = read(id);
      Job next = change.apply(stored.job());
      if (next.equals(stored.job())) {
        return next;
      }
      if (store.replace(stored, next)) {
        if (next.status() != stored.job().status()) {
          finalizer.notifyIfEnded(next);
        }
        dispatcher.wake();
        return next;
      }
    }
  }

  private Stored read(String id) throws IOException {
    executor.storeOutcome(id);
    return store.find(id).orElseThrow(() -> unknown(id));
  }

  private boolean hasWaitingJob() throws IOException {
    return unfinished().stream().anyMatch(job -> job.status().isActive() && job.lease() == null);
  }

  /** Empty also if it is damaged, so that one such job does not hide the others. */
  public Optional<Job> ifReadable(String id) {
    try {
      return store.find(id).map(executor::latestState);
    } catch (IOException e) {
      LOG.warn("Cannot read job {}", id, e);
      return Optional.empty();
    }
  }

  private static ConflictException refusal(String action, Job job, String wayOut) {
    return new ConflictException(
        "Cannot %s job %s: it is %s. %s".formatted(action, job.id(), job.status(), wayOut));
  }

  private static NotFoundException unknown(String id) {
    return new NotFoundException("There is no job '%s'. `jobs` lists them.".formatted(id));
  }
}
