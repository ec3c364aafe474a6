package io.kylinmr.service.home;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.hash.Hashing;
import com.google.common.io.Closer;
import io.kylinmr.build.SegmentFence;
import io.kylinmr.catalog.cleanup.Cleanup;
import io.kylinmr.catalog.cleanup.ReaderHeartbeats;
import io.kylinmr.cube.segment.CubeRepository;
import io.kylinmr.job.JobPlanner;
import io.kylinmr.job.JobSettings;
import io.kylinmr.job.Scheduler;
import io.kylinmr.job.SchedulerMembership;
import io.kylinmr.metadata.error.InvalidInputException;
import io.kylinmr.metadata.settings.Settings;
import io.kylinmr.metadata.store.MetadataStore;
import java.io.IOException;
import java.net.InetAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Clock;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * Registers this server with the others that share its metadata store, for jobs and for cleanup. A
 * server with a store of its own polls nothing.
 */
public final class ServerRegistration {
  /** A cluster's daemons restart, so a retry may succeed. Embedded, it rarely would. */
  private static final int RETRIES_ON_A_CLUSTER = 3;

  private static final int NAME_DIGITS = 12;

  private final MetadataStore metadata;
  private final Settings settings;
  private final @Nullable SchedulerMembership sharing;
  private final Cleanup.OtherServers others;

  /** Leaves the closing of what it opens to {@code closer}. */
  public ServerRegistration(
      MetadataStore metadata,
      CubeRepository cubes,
      DataFolder folder,
      Settings settings,
      Closer closer)
      throws IOException {
    this.metadata = metadata;
    this.settings = settings;
    boolean runsJobs = settings.get(ServerMode.SETTING).runsJobs();
    if (metadata.isShared()) {
      sharing = SchedulerMembership.of(nameOf(folder), runsJobs, settings, new SegmentFence(cubes));
      others =
          closer.register(
              new ReaderHeartbeats(
                  metadata, cubes, sharing.server(), sharing.heartbeat(), sharing.lease()));
    } else if (runsJobs) {
      sharing = null;
      others = Set::of;
    } else {
      throw new InvalidInputException(
          "%s is query, but no other server can reach this one's metadata to run its jobs. Use the mode all, or share the metadata through kylin.metadata.url."
              .formatted(ServerMode.SETTING.key()));
    }
  }

  public Cleanup.OtherServers others() {
    return others;
  }

  public Scheduler newScheduler(JobPlanner planner, Clock clock) {
    Map<String, String> values = new HashMap<>(settings.server());
    if (settings.get(JobSettings.RETRIES).isEmpty() && ServerSettings.isOnCluster(settings)) {
      values.put(JobSettings.RETRIES.key(), Integer.toString(RETRIES_ON_A_CLUSTER));
    }
    return new Scheduler(metadata, planner, Settings.of(values), clock, sharing);
  }

  /**
   * The name belongs to the data folder, because whoever holds its lock knows that earlier holders
   * are dead. The host and the path tell copies of a folder apart.
   */
  private static String nameOf(DataFolder folder) throws IOException {
    Path salt = folder.run().resolve("server.salt");
    if (!Files.exists(salt)) {
      Files.writeString(salt, UUID.randomUUID().toString());
    }
    String digest =
        Hashing.sha256().hashString(Files.readString(salt) + salt.toRealPath(), UTF_8).toString();
    return InetAddress.getLocalHost().getHostName() + "-" + digest.substring(0, NAME_DIGITS);
  }
}
