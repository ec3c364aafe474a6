package io.kylinmr.job;

import io.kylinmr.job.JobStore.Stored;
import io.kylinmr.metadata.store.MetadataStore;
import java.io.IOException;
import java.time.Clock;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Takes up what a dead or silent process left half done. A server that is alone, or that finds its
 * own name, knows that the process is dead. Anyone else must first see the job unchanged for the
 * length of a lease, and must still assume that the process will wake.
 */
final class JobRecovery {
  private static final Logger LOG = LoggerFactory.getLogger(JobRecovery.class);

  private final JobStore store;
  private final JobFinalizer finalizer;
  private final LeaseTimer leaseTimer;
  private final Clock clock;
  private final @Nullable SchedulerMembership membership;

  JobRecovery(
      JobStore store,
      JobFinalizer finalizer,
      LeaseTimer leaseTimer,
      Clock clock,
      @Nullable SchedulerMembership membership) {
    this.store = store;
    this.finalizer = finalizer;
    this.leaseTimer = leaseTimer;
    this.clock = clock;
    this.membership = membership;
  }

  /** For a queued request without a job, which this process is not submitting. */
  void recoverSubmission(JobRequest request) throws IOException {
    if (isAbandoned(request.id(), MetadataStore.ABSENT)) {
      withdraw(request);
    }
  }

  /** Undoes a submission unless its job exists, and says whether it did. */
  boolean withdraw(JobRequest request) throws IOException {
    long now = clock.millis();
    // Among servers, a cancelled job in its place stops a submitter that wakes, or a late write.
    boolean neverCreated =
        membership == null
            ? store.find(request.id()).isEmpty()
            : store.create(Job.submitted(request, now).halted(Status.DISCARDED, now));
    if (neverCreated) {
      finalizer.withdraw(request);
    }
    return neverCreated;
  }

  /** For a job of a final status that is still queued. */
  void recoverEndedJob(Stored stored) throws IOException {
    if (stored.job().status() == Status.FINISHED
        || isAbandoned(stored.job().id(), stored.version())) {
      finalizer.releaseAndDequeue(stored.job());
    }
  }

  /** For a lease that no run in this process has. Says whether to read the job again. */
  boolean recoverLease(Stored stored, Lease lease) throws IOException {
    Job job = stored.job();
    if (membership == null || (lease.server().equals(membership.server()) && !lease.revoked())) {
      release(stored, job, lease);
    } else if (lease.revoked()) {
      JobRequest next = membership.fence().fenceOff(job.request());
      if (!next.equals(job.request())) {
        finalizer.discardFencedRun(job.request());
      }
      release(stored, job.movedTo(next), lease);
    } else if (leaseTimer.of(job.id(), stored.version()).observed().toMillis() >= lease.millis()) {
      LOG.warn("Server {} is silent, and loses job {}", lease.server(), job.id());
      store.replace(stored, job.withLease(lease.revoke()));
    } else {
      return false;
    }
    return true;
  }

  private void release(Stored stored, Job job, Lease lease) throws IOException {
    Job next = job.requeued().halted(lease.wanted(), clock.millis());
    if (store.replace(stored, next)) {
      finalizer.notifyIfEnded(next);
    }
  }

  private boolean isAbandoned(String id, long version) {
    return membership == null
        || leaseTimer.of(id, version).observed().compareTo(membership.lease()) >= 0;
  }
}
