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
final class Recovery {
  private static final Logger LOG = LoggerFactory.getLogger(Recovery.class);

  private final JobStore store;
  private final JobFinalizer settlement;
  private final LeaseTimer stillness;
  private final Clock clock;
  private final @Nullable Sharing sharing;

  Recovery(
      JobStore store,
      JobFinalizer settlement,
      LeaseTimer stillness,
      Clock clock,
      @Nullable Sharing sharing) {
    this.store = store;
    this.settlement = settlement;
    this.stillness = stillness;
    this.clock = clock;
    this.sharing = sharing;
  }

  /** For a queued request without a job, which this process is not submitting. */
  void ofSubmission(JobRequest request) throws IOException {
    if (isAbandoned(request.id(), MetadataStore.ABSENT)) {
      withdraw(request);
    }
  }

  /** Undoes a submission unless its job exists, and says whether it did. */
  boolean withdraw(JobRequest request) throws IOException {
    long now = clock.millis();
    // Among servers, a cancelled job in its place stops a submitter that wakes, or a late write.
    boolean unborn =
        sharing == null
            ? store.find(request.id()).isEmpty()
            : store.create(Job.submitted(request, now).halted(Status.DISCARDED, now));
    if (unborn) {
      settlement.withdraw(request);
    }
    return unborn;
  }

  /** For a job of a final status that is still queued. */
  void ofEnd(Stored stored) throws IOException {
    if (stored.job().status() == Status.FINISHED
        || isAbandoned(stored.job().id(), stored.version())) {
      settlement.settle(stored.job());
    }
  }

  /** For a lease that no run in this process has. Says whether to read the job again. */
  boolean ofLease(Stored stored, Lease lease) throws IOException {
    Job job = stored.job();
    if (sharing == null || (lease.server().equals(sharing.server()) && !lease.revoked())) {
      release(stored, job, lease);
    } else if (lease.revoked()) {
      JobRequest next = sharing.fence().shutOut(job.request());
      if (!next.equals(job.request())) {
        settlement.clearAway(job.request());
      }
      release(stored, job.movedTo(next), lease);
    } else if (stillness.of(job.id(), stored.version()).watched().toMillis() >= lease.millis()) {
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
      settlement.announce(next);
    }
  }

  private boolean isAbandoned(String id, long version) {
    return sharing == null || stillness.of(id, version).watched().compareTo(sharing.lease()) >= 0;
  }
}
