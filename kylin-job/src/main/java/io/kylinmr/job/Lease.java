package io.kylinmr.job;

import org.jspecify.annotations.Nullable;

/**
 * The right of one run to write a job. It is stored in the job's document, so each write checks and
 * renews it. It has a length but no expiry time, because the servers' clocks may differ.
 *
 * @param token unique to the run
 * @param millis how long others must see the document unchanged before they revoke it
 * @param wanted STOPPED or DISCARDED, once a user has asked to pause or cancel the job
 * @param revoked whether the run has lost the job, but is not yet fenced off from its data
 */
public record Lease(
    String server, String token, long millis, @Nullable Status wanted, boolean revoked) {
  Lease wanting(Status outcome) {
    return new Lease(server, token, millis, outcome, revoked);
  }

  Lease revoke() {
    return new Lease(server, token, millis, wanted, true);
  }
}
