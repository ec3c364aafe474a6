package io.kylinmr.job;

import io.kylinmr.job.JobStore.Stored;
import io.kylinmr.metadata.store.MetadataStore;
import java.io.IOException;
import java.time.Clock;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Recovers what a dead or silent server left half done.
 *
 * <p>A single server, or one that finds its own name on a lease, knows that the earlier process is
 * dead. Any other server must first see the job unchanged for the length of a lease, and must still
 * expect the silent process to wake up.
 */
record JobRecovery(
    JobStore store,
    JobFinalizer finalizer,
    LeaseTimer leaseTimer,
    Clock clock,
    @Nullable SchedulerMembership membership) {
  private static final Logger LOG = LoggerFactory.getLogger(JobRecovery.class);

  /** Handles a queued request that has no job, and that this process is not submitting. */
  void recoverSubmission(JobRequest request) throws IOException {
    if (isAbandoned(request.id(), MetadataStore.ABSENT)) {
      withdraw(request);
    }
  }

  /** Undoes a submission unless its job exists, and says whether it did. */
  boolean withdraw(JobRequest request) throws IOException {
    long now = clock.millis();
    // With several servers, storing a cancelled job makes a late write of the submitter fail.
    boolean neverCreated =
        membership == null
            ? store.find(request.id()).isEmpty()
            : store.create(Job.submitted(request, now).halted(Status.DISCARDED, now));
    if (neverCreated) {
      finalizer.withdraw(request);
    }
    return neverCreated;
  }

  /** Handles a finished or cancelled job that is still in the queue. */
  void recoverEndedJob(Stored stored) throws IOException {
    if (stored.job().status() == Status.FINISHED
        || isAbandoned(stored.job().id(), stored.version())) {
      finalizer.releaseAndDequeue(stored.job());
    }
  }

  /** Handles a lease that no run in this process holds. Returns whether to read the job again. */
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
