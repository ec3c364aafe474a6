package io.kylinmr.server;

import com.google.common.base.Ticker;
import com.google.common.io.Closer;
import io.kylinmr.advisor.log.QueryLog;
import io.kylinmr.build.BuildParts;
import io.kylinmr.build.verify.CubeVerifier;
import io.kylinmr.catalog.Catalog;
import io.kylinmr.catalog.cleanup.Cleanup;
import io.kylinmr.cube.segment.CubeRepository;
import io.kylinmr.hive.Hive;
import io.kylinmr.job.Scheduler;
import io.kylinmr.metadata.settings.Settings;
import io.kylinmr.metadata.store.MetadataStore;
import io.kylinmr.query.QueryEngine;
import io.kylinmr.query.filter.DefinitionSql;
import io.kylinmr.server.runtime.Platform;
import io.kylinmr.server.runtime.StorageLocationCheck;
import io.kylinmr.service.backup.Backups;
import io.kylinmr.service.backup.InstallationStores;
import io.kylinmr.service.build.Builds;
import io.kylinmr.service.build.LateRows;
import io.kylinmr.service.build.Merges;
import io.kylinmr.service.build.Optimizations;
import io.kylinmr.service.cube.CubeAdmin;
import io.kylinmr.service.cube.Inspections;
import io.kylinmr.service.design.Designs;
import io.kylinmr.service.design.SampleCache;
import io.kylinmr.service.home.DataFolder;
import io.kylinmr.service.home.KnownSettings;
import io.kylinmr.service.home.ServerMode;
import io.kylinmr.service.query.LazyQueryEngine;
import io.kylinmr.service.query.QueryQueue;
import io.kylinmr.service.query.QueryService;
import io.kylinmr.service.sample.SampleProject;
import io.kylinmr.service.security.Users;
import io.kylinmr.service.staleness.Staleness;
import io.kylinmr.service.stream.Streams;
import io.kylinmr.service.table.ProjectTables;
import io.kylinmr.spi.source.SourceCatalog;
import io.kylinmr.spi.source.SourceSql;
import io.kylinmr.spi.workspace.Workspace;
import io.kylinmr.storage.hbase.HBaseStorage;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Clock;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import org.slf4j.LoggerFactory;

/**
 * A whole installation in this process, wired together. Hive and HBase start when they are first
 * needed. The components are for the wiring, tests and benchmarks: a service or a route is handed
 * the ones that it uses, never this.
 */
public record Kylin(
    Settings settings,
    DataFolder folder,
    MetadataStore metadata,
    CubeRepository cubes,
    Catalog catalog,
    Users users,
    Hive hive,
    HBaseStorage storage,
    BuildParts parts,
    SourceCatalog sourceCatalog,
    SourceSql sourceSql,
    Scheduler jobs,
    Builds builds,
    Streams streams,
    LateRows lateRows,
    Merges merges,
    Optimizations optimizations,
    Staleness staleness,
    Cleanup cleanup,
    CubeAdmin admin,
    Inspections inspections,
    ProjectTables tables,
    SampleProject sample,
    LazyQueryEngine queries,
    QueryLog queryLog,
    QueryService queryService,
    Designs designs,
    Backups backups,
    Closer closer)
    implements Closeable {
  public static final KnownSettings SETTINGS = AllSettings.gather();

  /** Locks the data folder, creating it if need be, and goes on with any interrupted job. */
  public static Kylin open(Path data, Settings settings) throws IOException {
    return open(data, settings, Clock.systemUTC());
  }

  public static Kylin open(Path data, Settings settings, Clock clock) throws IOException {
    return open(data, settings, clock, UnaryOperator.identity());
  }

  /** {@code changes} may replace parts of the runtime that the settings name. */
  public static Kylin open(
      Path data, Settings settings, Clock clock, UnaryOperator<Platform> changes)
      throws IOException {
    // A bad value is refused now, not in the middle of the first job that reads it.
    SETTINGS.all().forEach(settings::get);
    Closer closer = Closer.create();
    try {
      return wire(data, settings, clock, changes, closer);
    } catch (IOException | RuntimeException e) {
      closer.close();
      throw e;
    }
  }

  private static Kylin wire(
      Path data, Settings settings, Clock clock, UnaryOperator<Platform> changes, Closer closer)
      throws IOException {
    DataFolder folder = closer.register(DataFolder.open(data));
    Platform platform = changes.apply(Platform.open(folder, settings, System.getenv(), closer));
    MetadataStore metadata = platform.home().open(platform.hbase());
    CubeRepository cubes = new CubeRepository(metadata);
    StorageLocationCheck.check(folder, metadata, settings, StorageLocationCheck.hasSegments(cubes));
    Workspace workspace = platform.workspace();
    Catalog catalog = newCatalog(metadata, cubes, workspace, settings);
    Plugins plugins = Plugins.open(platform, folder, settings, closer);
    HBaseStorage storage = plugins.storage();
    SourceCatalog source = plugins.sourceCatalog();
    InstallationStores stores =
        new InstallationStores(
            metadata, cubes, catalog, workspace, storage, plugins.importedTables(), settings);

    JobWiring jobs = new JobWiring(stores, plugins, folder, clock, closer);
    Builds builds = jobs.builds;
    ProjectTables tables = new ProjectTables(catalog, metadata, source, plugins.importer());
    CubeVerifier verifier = new CubeVerifier(plugins.parts(), plugins.totals());
    LazyQueryEngine engine = closer.register(lazyEngine(stores, jobs.streams, plugins, platform));
    QueryLog log = closer.register(new QueryLog(metadata, settings));
    QueryQueue queue = closer.register(new QueryQueue(settings));
    ServerMode mode = settings.get(ServerMode.SETTING);
    jobs.start(mode);
    return new Kylin(
        settings,
        folder,
        metadata,
        cubes,
        catalog,
        openUsers(metadata),
        platform.hive(),
        storage,
        plugins.parts(),
        source,
        plugins.sourceSql(),
        jobs.scheduler,
        builds,
        jobs.streams,
        new LateRows(jobs.segmentJobs, cubes, jobs.backlog),
        jobs.merges,
        jobs.optimizations,
        new Staleness(
            catalog, cubes, workspace, source, plugins.parts().source(), jobs.segmentJobs),
        jobs.cleanup,
        new CubeAdmin(catalog, cubes, clock),
        new Inspections(catalog, cubes, workspace, verifier, plugins.warmUp()),
        tables,
        new SampleProject(
            catalog,
            cubes,
            tables,
            builds,
            jobs.scheduler,
            plugins.warmUp(),
            engine,
            folder.temporary()),
        engine,
        log,
        new QueryService(catalog, engine, queue, log, mode),
        new Designs(
            catalog,
            new SampleCache(source, plugins.parts().source()::versions, settings),
            engine,
            log,
            settings,
            jobs.segmentJobs.clock()),
        new Backups(stores, data, clock),
        closer);
  }

  private static LazyQueryEngine lazyEngine(
      InstallationStores stores, Streams streams, Plugins plugins, Platform platform) {
    Supplier<QueryEngine> load =
        () ->
            new QueryEngine(
                stores.catalog(),
                stores.cubes(),
                streams,
                stores.workspace()::files,
                stores.storage(),
                plugins.pushDown(),
                stores.settings(),
                Ticker.systemTicker());
    return new LazyQueryEngine(load, platform.hbase()::warmUp);
  }

  private static Users openUsers(MetadataStore metadata) {
    Users users = new Users(metadata);
    try {
      users.upgrade();
    } catch (IOException e) {
      // The command line needs no user, and must still get in to mend things.
      LoggerFactory.getLogger(Kylin.class).warn("The users could not be upgraded", e);
    }
    return users;
  }

  private static Catalog newCatalog(
      MetadataStore metadata, CubeRepository cubes, Workspace workspace, Settings settings) {
    return new Catalog(
        metadata,
        cubes,
        workspace.definitions(),
        settings,
        SETTINGS.forDefinitions(),
        new DefinitionSql());
  }

  public Workspace workspace() {
    return parts.workspace();
  }

  /** Stops the queries and the jobs, then HBase and Hive, and lets go of the data folder last. */
  @Override
  public void close() throws IOException {
    closer.close();
  }
}
