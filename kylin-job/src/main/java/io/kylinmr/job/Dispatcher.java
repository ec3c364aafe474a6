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
 * Goes through the queue, has leftovers recovered, and launches what is due. A server that is alone
 * hears of every change, so it looks only then; among others it looks at every beat.
 */
final class Dispatcher {
  private static final Logger LOG = LoggerFactory.getLogger(Dispatcher.class);
  private static final Duration NEVER = Duration.ofDays(365);
  private static final Duration AFTER_A_FAULT = Duration.ofSeconds(10);

  private final JobStore store;
  private final Workers workers;
  private final Recovery recovery;
  private final LeaseTimer stillness;
  private final @Nullable Sharing sharing;
  private final Runnable onChange;
  private final Set<String> submitting = ConcurrentHashMap.newKeySet();

  /** The jobs that were due when last read. They are not read again until there is room. */
  private final Set<String> waitingForRoom = new HashSet<>();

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
      Workers workers,
      Recovery recovery,
      LeaseTimer stillness,
      @Nullable Sharing sharing,
      Runnable onChange) {
    this.store = store;
    this.workers = workers;
    this.recovery = recovery;
    this.stillness = stillness;
    this.sharing = sharing;
    this.onChange = onChange;
    timer.setRemoveOnCancelPolicy(true);
    timer.setExecuteExistingDelayedTasksAfterShutdownPolicy(false);
    if (sharing != null && sharing.runsJobs()) {
      long beat = sharing.beat().toMillis();
      renewals =
          renewer.scheduleWithFixedDelay(workers::renewLeases, beat, beat, TimeUnit.MILLISECONDS);
    }
  }

  boolean runsJobs() {
    return sharing == null || sharing.runsJobs();
  }

  /** Keeps a request that has no job yet from being taken for a leftover. */
  void beginSubmission(String id) {
    submitting.add(id);
  }

  void endSubmission(String id) {
    submitting.remove(id);
    wake();
  }

  /** Has the queue looked at soon. */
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
    Duration wait = AFTER_A_FAULT;
    try {
      wait = launchWhatIsDue();
    } catch (IOException | RuntimeException e) {
      LOG.error("Cannot read the job queue", e);
    } finally {
      if (nextPass != null) {
        nextPass.cancel(false);
      }
      wait = sharing == null ? wait : Comparators.min(wait, sharing.beat());
      nextPass = timer.schedule(this::pass, wait.toNanos(), TimeUnit.NANOSECONDS);
      onChange.run();
    }
  }

  /** Reads a job, after recovering whatever can be. Empty if it is gone, or a run here has it. */
  Optional<Stored> tend(JobRequest request) throws IOException {
    workers.storeOutcome(request.id());
    while (true) {
      // Both come before the read: what is over by now has left its last write.
      boolean beingSubmitted = submitting.contains(request.id());
      Optional<JobRun> before = workers.runOf(request.id());
      Optional<Stored> stored = store.find(request.id());
      if (stored.isEmpty()) {
        if (!beingSubmitted) {
          recovery.ofSubmission(request);
        }
        return stored;
      }
      if (before.isPresent() || workers.runOf(request.id()).isPresent()) {
        return Optional.empty();
      }
      Lease lease = stored.get().job().lease();
      if (stored.get().job().status().isFinal()) {
        recovery.ofEnd(stored.get());
      }
      if (lease == null || !recovery.ofLease(stored.get(), lease)) {
        return stored;
      }
    }
  }

  void close() throws InterruptedException {
    timer.shutdown();
    try {
      workers.close();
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
    stillness.keepOnly(ids);
    waitingForRoom.retainAll(ids);
    Duration wait = NEVER;
    // All leftovers go first: a job that goes on must not find its next range held by one.
    for (JobRequest request : queue) {
      if (!waitingForRoom.contains(request.id())) {
        wait = Comparators.min(wait, lookAfter(request, due -> false));
      }
    }
    for (JobRequest request : queue) {
      if (waitingForRoom.remove(request.id())) {
        wait =
            Comparators.min(
                wait, lookAfter(request, due -> workers.launch(due, newLease(), this::wake)));
        if (waitingForRoom.contains(request.id())) {
          break;
        }
      }
    }
    return wait;
  }

  /** A job that is due waits for room unless {@code launches} it. Returns when to look again. */
  private Duration lookAfter(JobRequest request, Predicate<Stored> launches) {
    try {
      Optional<Stored> waiting =
          tend(request)
              .filter(found -> found.job().status().isActive() && found.job().lease() == null);
      Duration left = waiting.map(this::backOffLeft).orElse(NEVER);
      if (left.compareTo(Duration.ZERO) > 0) {
        return left;
      }
      if (!launches.test(waiting.orElseThrow())) {
        waitingForRoom.add(request.id());
      }
      return NEVER;
    } catch (IOException | RuntimeException e) {
      // One damaged job must not hold up the others.
      LOG.error("Cannot look after job {}", request.id(), e);
      return AFTER_A_FAULT;
    }
  }

  private Duration backOffLeft(Stored waiting) {
    Retry retry = waiting.job().retry();
    return retry == null
        ? Duration.ZERO
        : Duration.ofMillis(retry.delayMillis())
            .minus(stillness.of(waiting.job().id(), waiting.version()).total());
  }

  private Lease newLease() {
    String token = UUID.randomUUID().toString();
    return sharing == null
        ? new Lease("localhost", token, 0, null, false)
        : new Lease(sharing.server(), token, sharing.lease().toMillis(), null, false);
  }
}
