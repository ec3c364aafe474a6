package io.kylinmr.job;

import com.google.common.collect.Comparators;
import io.kylinmr.metadata.settings.Settings;
import java.io.IOException;
import java.time.Duration;

/**
 * A scheduler's place among several on one metadata store.
 *
 * @param server the same after a restart, and never that of another live process
 * @param runsJobs if not, it only submits, shows and steers them
 * @param heartbeat how often it renews its leases and looks for work
 * @param lease how long it may be silent before others take its jobs
 */
public record SchedulerMembership(
    String server, boolean runsJobs, Duration heartbeat, Duration lease, Fence fence) {
  private static final int HEARTBEATS_PER_LEASE = 4;

  /** Shuts a run that may still be alive out of its job's data. */
  @FunctionalInterface
  public interface Fence {
    /**
     * Returns the request under which the job starts over, after which no run of the given one can
     * affect the result; or the given one, if that is already so. Any server may repeat the call at
     * any time, and all get the same new request.
     */
    JobRequest fenceOff(JobRequest request) throws IOException;
  }

  public static SchedulerMembership of(
      String server, boolean runsJobs, Settings settings, Fence fence) {
    Duration lease = Duration.ofSeconds(settings.get(JobSettings.LEASE_SECONDS));
    Duration poll = Duration.ofSeconds(settings.get(JobSettings.POLL_SECONDS));
    return new SchedulerMembership(
        server,
        runsJobs,
        Comparators.min(poll, lease.dividedBy(HEARTBEATS_PER_LEASE)),
        lease,
        fence);
  }
}
