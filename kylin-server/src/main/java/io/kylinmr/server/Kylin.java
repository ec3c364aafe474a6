package io.kylinmr.server;

import com.google.common.io.Closer;
import io.kylinmr.advisor.log.QueryLog;
import io.kylinmr.build.Backlog;
import io.kylinmr.build.BuildParts;
import io.kylinmr.build.CatchUp;
import io.kylinmr.build.SegmentBuild;
import io.kylinmr.build.SegmentPlanner;
import io.kylinmr.build.verify.CubeVerifier;
import io.kylinmr.catalog.Catalog;
import io.kylinmr.catalog.cleanup.Cleanup;
import io.kylinmr.cube.segment.CubeRepository;
import io.kylinmr.hive.Hive;
import io.kylinmr.imports.HiveImporter;
import io.kylinmr.job.JobPlanner;
import io.kylinmr.job.Scheduler;
import io.kylinmr.metadata.settings.Settings;
import io.kylinmr.metadata.store.MetadataStore;
import io.kylinmr.query.QueryEngine;
import io.kylinmr.query.filter.HiveFilters;
import io.kylinmr.server.runtime.Platform;
import io.kylinmr.server.runtime.SegmentPlaces;
import io.kylinmr.service.backup.Backups;
import io.kylinmr.service.backup.InstallationStores;
import io.kylinmr.service.build.Builds;
import io.kylinmr.service.build.CleanupScheduler;
import io.kylinmr.service.build.FollowUpPlanner;
import io.kylinmr.service.build.LateRows;
import io.kylinmr.service.build.Merges;
import io.kylinmr.service.build.Optimizations;
import io.kylinmr.service.build.SegmentJobs;
import io.kylinmr.service.cube.CubeAdmin;
import io.kylinmr.service.cube.Inspections;
import io.kylinmr.service.design.Designs;
import io.kylinmr.service.home.DataFolder;
import io.kylinmr.service.home.KnownSettings;
import io.kylinmr.service.home.ServerMode;
import io.kylinmr.service.home.ServerRegistration;
import io.kylinmr.service.home.ServerSettings;
import io.kylinmr.service.home.WarmUp;
import io.kylinmr.service.notice.Notifier;
import io.kylinmr.service.query.LazyQueryEngine;
import io.kylinmr.service.query.QueryQueue;
import io.kylinmr.service.query.QueryService;
import io.kylinmr.service.sample.SampleProject;
import io.kylinmr.service.security.Users;
import io.kylinmr.service.staleness.Staleness;
import io.kylinmr.service.table.ProjectTables;
import io.kylinmr.source.hive.FlatTableCleanup;
import io.kylinmr.source.hive.HiveCatalog;
import io.kylinmr.source.hive.HiveQueries;
import io.kylinmr.source.hive.HiveSource;
import io.kylinmr.source.hive.HiveTotals;
import io.kylinmr.spi.source.SourceQueries;
import io.kylinmr.spi.storage.CleanupTarget;
import io.kylinmr.spi.workspace.Workspace;
import io.kylinmr.storage.hbase.HBase;
import io.kylinmr.storage.hbase.HBaseStorage;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Clock;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** A whole installation in this process. Hive and HBase start when they are first needed. */
public final class Kylin implements Closeable {
  public static final KnownSettings SETTINGS = AllSettings.gather();

  private final Closer closer;
  private final Settings settings;
  private final DataFolder folder;
  private final MetadataStore metadata;
  private final Users users;
  private final CubeRepository cubes;
  private final Catalog catalog;
  private final Hive hive;
  private final HiveCatalog sourceCatalog;
  private final HBaseStorage storage;

  private final Workspace workspace;
  private final BuildParts parts;
  private final Scheduler jobs;
  private final Builds builds;
  private final LateRows lateRows;
  private final Merges merges;
  private final Optimizations optimizations;
  private final Staleness staleness;
  private final CubeAdmin admin;
  private final Cleanup cleanup;
  private final CleanupScheduler janitor;
  private final Inspections inspections;
  private final ProjectTables tables;
  private final SampleProject sample;
  private final LazyQueryEngine queries;
  private final QueryService queryService;
  private final QueryLog queryLog;
  private final Designs designs;
  private final Backups backups;

  private Kylin(Path data, Settings settings, Clock clock, Closer closer) throws IOException {
    this.closer = closer;
    this.settings = settings;
    folder = closer.register(DataFolder.open(data));
    Platform platform = Platform.open(folder, settings, System.getenv(), closer);
    metadata = platform.home().open(platform.hbase());
    String installationId = platform.home().installationId();
    users = new Users(metadata);
    cubes = new CubeRepository(metadata);
    workspace = platform.workspace();
    catalog =
        new Catalog(
            metadata,
            cubes,
            workspace.definitions(),
            settings,
            SETTINGS.forDefinitions(),
            HiveFilters::check);

    SegmentPlaces.check(folder, metadata, settings, hasSegments());
    hive = platform.hive();
    sourceCatalog = new HiveCatalog(hive, HiveFilters::write);
    HBase hbase = platform.hbase();
    WarmUp warmUp = closer.register(new WarmUp(List.of(hive::warmUp, hbase::warmUp)));
    HiveSource source = new HiveSource(hive, installationId, HiveFilters::write);
    storage = new HBaseStorage(hbase, installationId, settings);

    parts = new BuildParts(source, platform.engine(), storage, workspace);
    List<CleanupTarget> stores = new ArrayList<>(workspace.cleanupTargets());
    stores.add(storage);
    stores.add(new FlatTableCleanup(hive, installationId, settings));
    ServerRegistration membership =
        new ServerRegistration(metadata, cubes, folder, settings, closer);
    cleanup =
        new Cleanup(cubes, catalog, stores, this::idsInUse, membership.others(), settings, clock);
    janitor = closer.register(new CleanupScheduler(cleanup, settings));
    Backlog backlog = new Backlog(source.changes(), workspace::files);
    Notifier notifier = closer.register(new Notifier(catalog, settings));
    jobs = closer.register(membership.newScheduler(warmUp.before(planner(backlog, clock)), clock));
    jobs.onEnd(notifier);
    SegmentJobs segmentJobs =
        new SegmentJobs(
            catalog, cubes, jobs, SETTINGS, clock.withZone(settings.get(ServerSettings.TIME_ZONE)));
    builds = new Builds(segmentJobs);
    lateRows = new LateRows(segmentJobs, cubes, backlog);
    merges = new Merges(segmentJobs, workspace.definitions());
    optimizations = new Optimizations(segmentJobs, workspace.definitions());
    staleness = new Staleness(catalog, cubes, workspace, sourceCatalog, source, segmentJobs);
    admin = new CubeAdmin(catalog, cubes, clock);
    inspections =
        new Inspections(
            catalog,
            cubes,
            workspace,
            new CubeVerifier(parts, new HiveTotals(hive, installationId, HiveFilters::write)),
            warmUp);
    HiveImporter imports = new HiveImporter(hive, folder.resolve("unfinished-imports"));
    imports.recover();
    tables = new ProjectTables(catalog, metadata, sourceCatalog, imports);
    SourceQueries pushDown = new HiveQueries(hive);
    queries =
        closer.register(
            new LazyQueryEngine(
                () ->
                    new QueryEngine(catalog, cubes, workspace::files, storage, pushDown, settings),
                hbase::warmUp));
    sample =
        new SampleProject(
            catalog, cubes, tables, builds, jobs, warmUp, queries, folder.temporary());
    queryLog = closer.register(new QueryLog(metadata, settings));
    designs = new Designs(catalog, sourceCatalog, queries, queryLog, settings, clock);
    QueryQueue queue = closer.register(new QueryQueue(settings));
    queryService =
        new QueryService(catalog, queries, queue, queryLog, settings.get(ServerMode.SETTING));
    InstallationStores site =
        new InstallationStores(
            metadata, cubes, catalog, workspace, storage, imports.copies(), settings);
    backups = new Backups(site, data, clock);
    jobs.recover();
    if (settings.get(ServerMode.SETTING).runsJobs()) {
      janitor.start();
    }
  }

  private JobPlanner planner(Backlog backlog, Clock clock) {
    JobPlanner segments = new SegmentPlanner(catalog, cubes, parts, settings, clock);
    return new FollowUpPlanner(
        new CatchUp(segments, catalog, cubes, backlog, clock),
        () -> new FollowUpPlanner.Services(merges(), optimizations(), janitor));
  }

  private Set<String> idsInUse() throws IOException {
    Set<String> ids = new HashSet<>(Backups.arrivingSegments(metadata));
    jobs.liveRequests().forEach(request -> ids.add(SegmentBuild.from(request).segmentId()));
    return ids;
  }

  /** Locks the data folder, creating it if need be, and goes on with any interrupted job. */
  public static Kylin open(Path data, Settings settings) throws IOException {
    return open(data, settings, Clock.systemUTC());
  }

  public static Kylin open(Path data, Settings settings, Clock clock) throws IOException {
    // A bad value is refused now, not in the middle of the first job that reads it.
    SETTINGS.all().forEach(settings::get);
    Closer closer = Closer.create();
    try {
      return new Kylin(data, settings, clock, closer);
    } catch (IOException | RuntimeException e) {
      closer.close();
      throw e;
    }
  }

  public Settings settings() {
    return settings;
  }

  public DataFolder folder() {
    return folder;
  }

  public MetadataStore metadata() {
    return metadata;
  }

  public Users users() {
    return users;
  }

  public CubeRepository cubes() {
    return cubes;
  }

  public Catalog catalog() {
    return catalog;
  }

  public Hive hive() {
    return hive;
  }

  public HiveCatalog sourceCatalog() {
    return sourceCatalog;
  }

  public HBaseStorage storage() {
    return storage;
  }

  public Workspace workspace() {
    return workspace;
  }

  public BuildParts parts() {
    return parts;
  }

  public Scheduler jobs() {
    return jobs;
  }

  public Builds builds() {
    return builds;
  }

  public LateRows lateRows() {
    return lateRows;
  }

  public Merges merges() {
    return merges;
  }

  public Optimizations optimizations() {
    return optimizations;
  }

  public Staleness staleness() {
    return staleness;
  }

  public CubeAdmin admin() {
    return admin;
  }

  public Cleanup cleanup() {
    return cleanup;
  }

  public Inspections inspections() {
    return inspections;
  }

  public ProjectTables tables() {
    return tables;
  }

  public SampleProject sample() {
    return sample;
  }

  public LazyQueryEngine queries() {
    return queries;
  }

  public QueryLog queryLog() {
    return queryLog;
  }

  public Designs designs() {
    return designs;
  }

  public Backups backups() {
    return backups;
  }

  public QueryService queryService() {
    return queryService;
  }

  /** Stops the queries and the jobs, then HBase and Hive, and lets go of the data folder last. */
  @Override
  public void close() throws IOException {
    closer.close();
  }

  private boolean hasSegments() throws IOException {
    for (String name : cubes.names()) {
      if (!cubes.get(name).readySegments().isEmpty()) {
        return true;
      }
    }
    return false;
  }
}
