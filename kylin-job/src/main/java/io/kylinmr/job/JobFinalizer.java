package io.kylinmr.job;

import com.google.common.util.concurrent.Striped;
import io.kylinmr.job.JobStore.Stored;
import io.kylinmr.metadata.settings.Settings;
import java.io.IOException;
import java.time.Clock;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.Lock;
import java.util.function.Consumer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Cleans up after a job ends: tells listeners, releases its reservation, and expires old jobs. */
final class JobFinalizer {
  private static final Logger LOG = LoggerFactory.getLogger(JobFinalizer.class);
  private static final long EXPIRY_INTERVAL = Duration.ofHours(1).toMillis();

  private final JobStore store;
  private final JobPlanner planner;
  private final Clock clock;
  private final Duration history;
  private final List<Consumer<Job>> listeners = new CopyOnWriteArrayList<>();
  private final Striped<Lock> releaseLocks = Striped.lock(64);
  private final AtomicLong nextExpiry = new AtomicLong(Long.MIN_VALUE);

  JobFinalizer(JobStore store, JobPlanner planner, Settings settings, Clock clock) {
    this.store = store;
    this.planner = planner;
    this.clock = clock;
    history = Duration.ofDays(settings.get(JobSettings.HISTORY_DAYS));
  }

  void onEnd(Consumer<Job> listener) {
    listeners.add(listener);
  }

  /** Only the server that stored this state calls it, so listeners hear of each end once. */
  void notifyIfEnded(Job job) {
    if (job.status().isFinal() || job.status() == Status.ERROR) {
      for (Consumer<Job> listener : listeners) {
        try {
          listener.accept(job);
        } catch (RuntimeException e) {
          LOG.error("A listener failed at the end of job {}", job.id(), e);
        }
      }
    }
  }

  /** Removes an ended job from the queue. A cancelled one first releases its reservation. */
  void releaseAndDequeue(Job job) throws IOException {
    Lock lock = releaseLocks.get(job.id());
    lock.lock();
    try {
      if (job.status() == Status.DISCARDED && store.queued(job.id()).isPresent()) {
        planner.discard(job.request());
      }
      store.dequeue(job.id());
    } finally {
      lock.unlock();
    }
  }

  /** Releases the reservation of a request that never became a job. */
  void withdraw(JobRequest request) throws IOException {
    planner.withdraw(request);
    store.dequeue(request.id());
  }

  /** Deletes the output of a run that lost its lease. Cleanup collects whatever is left. */
  void discardFencedRun(JobRequest fenced) {
    try {
      planner.discard(fenced);
    } catch (IOException | RuntimeException e) {
      LOG.warn("Cannot remove what an earlier run of job {} left", fenced.id(), e);
    }
  }

  /** Deletes old jobs, at most once an hour. It is called when a job ends, so it needs no timer. */
  void expireOldJobs() {
    long now = clock.millis();
    if (history.isZero()
        || nextExpiry.getAndUpdate(next -> next > now ? next : now + EXPIRY_INTERVAL) > now) {
      return;
    }
    try {
      for (String id : store.ids()) {
        expire(id, now - history.toMillis());
      }
    } catch (IOException e) {
      LOG.warn("Cannot list the jobs to expire old ones", e);
    }
  }

  private void expire(String id, long limit) {
    try {
      Optional<Stored> old =
          store
              .find(id)
              .filter(found -> found.job().status().isFinal())
              .filter(found -> found.job().endedAt() != null && found.job().endedAt() < limit);
      if (old.isPresent() && store.queued(id).isEmpty()) {
        store.delete(old.get());
      }
    } catch (IOException e) {
      LOG.warn("Cannot expire job {}", id, e);
    }
  }
}
