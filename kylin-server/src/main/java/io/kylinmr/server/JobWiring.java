package io.kylinmr.server;

import com.google.common.io.Closer;
import io.kylinmr.build.Backlog;
import io.kylinmr.build.CatchUp;
import io.kylinmr.build.OneState;
import io.kylinmr.build.SegmentBuild;
import io.kylinmr.build.SegmentPlanner;
import io.kylinmr.catalog.Catalog;
import io.kylinmr.catalog.cleanup.Cleanup;
import io.kylinmr.cube.segment.CubeRepository;
import io.kylinmr.job.JobPlanner;
import io.kylinmr.job.Scheduler;
import io.kylinmr.metadata.settings.Settings;
import io.kylinmr.metadata.store.MetadataStore;
import io.kylinmr.service.backup.Backups;
import io.kylinmr.service.backup.InstallationStores;
import io.kylinmr.service.build.Builds;
import io.kylinmr.service.build.CleanupScheduler;
import io.kylinmr.service.build.FollowUpPlanner;
import io.kylinmr.service.build.Merges;
import io.kylinmr.service.build.Optimizations;
import io.kylinmr.service.build.SegmentJobs;
import io.kylinmr.service.home.DataFolder;
import io.kylinmr.service.home.ServerMode;
import io.kylinmr.service.home.ServerRegistration;
import io.kylinmr.service.home.ServerSettings;
import io.kylinmr.service.notice.Notifier;
import io.kylinmr.service.stream.StreamParts;
import io.kylinmr.service.stream.Streams;
import java.io.IOException;
import java.time.Clock;
import java.util.HashSet;
import java.util.Set;

/** The scheduler, with the services that it calls when a job ends and that need it in turn. */
final class JobWiring {
  final Backlog backlog;
  final Cleanup cleanup;
  final Scheduler scheduler;
  final SegmentJobs segmentJobs;
  final Builds builds;
  final Streams streams;
  final Merges merges;
  final Optimizations optimizations;
  private final CleanupScheduler cleanupScheduler;

  /** Leaves the closing of what it opens to {@code closer}. */
  JobWiring(
      InstallationStores stores, Plugins plugins, DataFolder folder, Clock clock, Closer closer)
      throws IOException {
    Catalog catalog = stores.catalog();
    CubeRepository cubes = stores.cubes();
    Settings settings = stores.settings();
    ServerRegistration server =
        new ServerRegistration(stores.metadata(), cubes, folder, settings, closer);
    cleanup =
        new Cleanup(
            cubes,
            catalog,
            plugins.cleanupTargets(),
            () -> segmentsInUse(stores.metadata()),
            server.others(),
            settings,
            clock);
    cleanupScheduler = closer.register(new CleanupScheduler(cleanup, settings));
    backlog = new Backlog(plugins.parts().source().changes(), stores.workspace()::files);

    JobPlanner planner = new SegmentPlanner(catalog, cubes, plugins.parts(), settings, clock);
    planner =
        new CatchUp(
            planner, catalog, cubes, backlog, model -> OneState.of(plugins.parts(), model), clock);
    planner = new FollowUpPlanner(planner, this::followUps);
    Notifier notifier = closer.register(new Notifier(catalog, settings));
    scheduler = closer.register(server.newScheduler(plugins.warmUp().before(planner), clock));
    scheduler.onEnd(notifier);

    Clock local = clock.withZone(settings.get(ServerSettings.TIME_ZONE));
    segmentJobs = new SegmentJobs(catalog, cubes, scheduler, Kylin.SETTINGS, local);
    builds = new Builds(segmentJobs, plugins.parts().source()::stream);
    StreamParts parts = new StreamParts(segmentJobs, builds.streams(), stores.workspace());
    streams = closer.register(new Streams(parts, stores.metadata(), settings));
    merges = new Merges(segmentJobs, stores.workspace().definitions());
    optimizations = new Optimizations(segmentJobs, stores.workspace().definitions());
  }

  /** Goes on with interrupted jobs, and starts the periodic cleanup. */
  void start(ServerMode mode) throws IOException {
    scheduler.recover();
    if (mode.runsJobs()) {
      cleanupScheduler.start();
    }
  }

  private FollowUpPlanner.Services followUps() {
    return new FollowUpPlanner.Services(merges, optimizations, cleanupScheduler);
  }

  private Set<String> segmentsInUse(MetadataStore metadata) throws IOException {
    Set<String> ids = new HashSet<>(Backups.arrivingSegments(metadata));
    scheduler.liveRequests().forEach(request -> ids.add(SegmentBuild.from(request).segmentId()));
    return ids;
  }
}
