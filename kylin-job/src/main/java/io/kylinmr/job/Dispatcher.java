package io.kylinmr.job;

import com.google.common.collect.Comparators;
import com.google.common.util.concurrent.MoreExecutors;
import com.google.common.util.concurrent.ThreadFactoryBuilder;
import io.kylinmr.job.JobStore.Stored;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Scans the queue, recovers abandoned jobs, and launches those that are due. A single server sees
 * every change, so it scans only after one. With several servers it also scans at every heartbeat.
 */
final class Dispatcher {
  private static final Logger LOG = LoggerFactory.getLogger(Dispatcher.class);
  private static final Duration NEVER = Duration.ofDays(365);
  private static final Duration RETRY_AFTER_FAULT = Duration.ofSeconds(10);

  private final JobStore store;
  private final JobExecutor executor;
  private final JobRecovery recovery;
  private final LeaseTimer leaseTimer;
  private final @Nullable SchedulerMembership membership;
  private final Runnable onChange;
  private final Set<String> submitting = ConcurrentHashMap.newKeySet();

  /** The jobs that were due when last read. They are not read again until a slot is free. */
  private final Set<String> waitingForSlot = new HashSet<>();

  private final AtomicBoolean woken = new AtomicBoolean();

  private final ScheduledThreadPoolExecutor timer =
      new ScheduledThreadPoolExecutor(
          1,
          new ThreadFactoryBuilder().setNameFormat("scheduler").setDaemon(true).build(),
          new ThreadPoolExecutor.DiscardPolicy());

  /** A thread of its own, so that a slow pass never delays a renewal. */
  private final ScheduledThreadPoolExecutor renewer =
      new ScheduledThreadPoolExecutor(
          1, new ThreadFactoryBuilder().setNameFormat("leases").setDaemon(true).build());

  private @Nullable Future<?> renewals;
  private @Nullable Future<?> nextPass;

  Dispatcher(
      JobStore store,
      JobExecutor executor,
      JobRecovery recovery,
      LeaseTimer leaseTimer,
      @Nullable SchedulerMembership membership,
      Runnable onChange) {
    this.store = store;
    this.executor = executor;
    this.recovery = recovery;
    this.leaseTimer = leaseTimer;
    this.membership = membership;
    this.onChange = onChange;
    timer.setRemoveOnCancelPolicy(true);
    timer.setExecuteExistingDelayedTasksAfterShutdownPolicy(false);
    if (membership != null && membership.runsJobs()) {
      long heartbeat = membership.heartbeat().toMillis();
      renewals =
          renewer.scheduleWithFixedDelay(
              executor::renewLeases, heartbeat, heartbeat, TimeUnit.MILLISECONDS);
    }
  }

  boolean runsJobs() {
    return membership == null || membership.runsJobs();
  }

  /** Keeps recovery from treating a request as abandoned while its job is being created. */
  void beginSubmission(String id) {
    submitting.add(id);
  }

  void endSubmission(String id) {
    submitting.remove(id);
    wake();
  }

  /** Asks for a pass over the queue, without waiting for it. */
  void wake() {
    onChange.run();
    if (woken.compareAndSet(false, true)) {
      timer.execute(this::pass);
    }
  }

  synchronized void pass() {
    woken.set(false);
    if (!runsJobs() || timer.isShutdown()) {
      return;
    }
    Duration wait = RETRY_AFTER_FAULT;
    try {
      wait = launchWhatIsDue();
    } catch (IOException | RuntimeException e) {
      LOG.error("Cannot read the job queue", e);
    } finally {
      if (nextPass != null) {
        nextPass.cancel(false);
      }
      wait = membership == null ? wait : Comparators.min(wait, membership.heartbeat());
      nextPass = timer.schedule(this::pass, wait.toNanos(), TimeUnit.NANOSECONDS);
      onChange.run();
    }
  }

  /** Reads a job, after recovering whatever can be. Empty if it is gone, or a run here has it. */
  Optional<Stored> recoverAndRead(JobRequest request) throws IOException {
    executor.storeOutcome(request.id());
    while (true) {
      // Check these before the read, so that the read sees the last write of whatever has ended.
      boolean beingSubmitted = submitting.contains(request.id());
      Optional<JobRun> before = executor.runOf(request.id());
      Optional<Stored> stored = store.find(request.id());
      if (stored.isEmpty()) {
        if (!beingSubmitted) {
          recovery.recoverSubmission(request);
        }
        return stored;
      }
      if (before.isPresent() || executor.runOf(request.id()).isPresent()) {
        return Optional.empty();
      }
      Lease lease = stored.get().job().lease();
      if (stored.get().job().status().isFinal()) {
        recovery.recoverEndedJob(stored.get());
      }
      if (lease == null || !recovery.recoverLease(stored.get(), lease)) {
        return stored;
      }
    }
  }

  void close() throws InterruptedException {
    timer.shutdown();
    try {
      executor.close();
    } finally {
      if (renewals != null) {
        renewals.cancel(false);
      }
      renewer.shutdown();
      MoreExecutors.shutdownAndAwaitTermination(timer, Duration.ofSeconds(20));
    }
  }

  /** Returns how long the next pass can wait. */
  private Duration launchWhatIsDue() throws IOException {
    List<JobRequest> queue = new ArrayList<>(store.queue());
    // The sort is stable, so equals go in the order of their arrival.
    queue.sort(Comparator.comparingInt(JobRequest::priority).reversed());
    Set<String> ids = queue.stream().map(JobRequest::id).collect(Collectors.toSet());
    leaseTimer.retainAll(ids);
    waitingForSlot.retainAll(ids);
    Duration wait = NEVER;
    // Recover all jobs first, or an abandoned one could hold a range that a launched one needs.
    for (JobRequest request : queue) {
      if (!waitingForSlot.contains(request.id())) {
        wait = Comparators.min(wait, dispatch(request, due -> false));
      }
    }
    for (JobRequest request : queue) {
      if (waitingForSlot.remove(request.id())) {
        wait =
            Comparators.min(
                wait, dispatch(request, due -> executor.launch(due, newLease(), this::wake)));
        if (waitingForSlot.contains(request.id())) {
          break;
        }
      }
    }
    return wait;
  }

  /**
   * Offers a due job to {@code tryLaunch}, or has it wait for a slot. Returns when to check again.
   */
  private Duration dispatch(JobRequest request, Predicate<Stored> tryLaunch) {
    try {
      Optional<Stored> waiting =
          recoverAndRead(request)
              .filter(found -> found.job().status().isActive() && found.job().lease() == null);
      Duration left = waiting.map(this::backOffLeft).orElse(NEVER);
      if (left.compareTo(Duration.ZERO) > 0) {
        return left;
      }
      if (!tryLaunch.test(waiting.orElseThrow())) {
        waitingForSlot.add(request.id());
      }
      return NEVER;
    } catch (IOException | RuntimeException e) {
      // One damaged job must not hold up the others.
      LOG.error("Cannot look after job {}", request.id(), e);
      return RETRY_AFTER_FAULT;
    }
  }

  private Duration backOffLeft(Stored waiting) {
    Retry retry = waiting.job().retry();
    return retry == null
        ? Duration.ZERO
        : Duration.ofMillis(retry.delayMillis())
            .minus(leaseTimer.of(waiting.job().id(), waiting.version()).total());
  }

  private Lease newLease() {
    String token = UUID.randomUUID().toString();
    return membership == null
        ? new Lease("localhost", token, 0, null, false)
        : new Lease(membership.server(), token, membership.lease().toMillis(), null, false);
  }
}
