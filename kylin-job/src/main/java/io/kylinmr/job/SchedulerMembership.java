package io.kylinmr.job;

import com.google.common.collect.Comparators;
import io.kylinmr.metadata.settings.Settings;
import java.io.IOException;
import java.time.Duration;

/**
 * How a scheduler works with others that share its metadata store.
 *
 * @param server its name: the same after a restart, and never that of another live process
 * @param runsJobs false for a server that only submits, shows and controls jobs
 * @param heartbeat how often it renews its leases and looks for work
 * @param lease how long it may be silent before others take over its jobs
 */
public record SchedulerMembership(
    String server, boolean runsJobs, Duration heartbeat, Duration lease, Fence fence) {
  private static final int HEARTBEATS_PER_LEASE = 4;

  /** Keeps a run that lost its lease, but may still be alive, from changing its job's data. */
  @FunctionalInterface
  public interface Fence {
    /**
     * Returns a new request, under which the job starts over and which no run of the old one can
     * affect. Returns the same request if an old run can do no harm. Any server may repeat the call
     * at any time, and all get the same result.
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
