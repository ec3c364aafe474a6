package io.kylinmr.server.lifecycle;

import static org.assertj.core.api.Assertions.assertThat;

import io.kylinmr.build.Backlog;
import io.kylinmr.build.CatchUp;
import io.kylinmr.build.SegmentBuild;
import io.kylinmr.catalog.Catalog;
import io.kylinmr.catalog.cleanup.Cleanup;
import io.kylinmr.cube.block.CuboidReader;
import io.kylinmr.cube.definition.DeclaredCube;
import io.kylinmr.cube.segment.CubeRepository;
import io.kylinmr.cube.segment.Segment;
import io.kylinmr.cube.stored.SegmentDefinitions;
import io.kylinmr.job.Job;
import io.kylinmr.job.JobSettings;
import io.kylinmr.job.Scheduler;
import io.kylinmr.job.Status;
import io.kylinmr.metadata.error.InvalidInputException;
import io.kylinmr.metadata.settings.Settings;
import io.kylinmr.query.QueryEngine;
import io.kylinmr.server.Kylin;
import io.kylinmr.server.build.SettableClock;
import io.kylinmr.service.build.BuildRequest;
import io.kylinmr.service.build.Builds;
import io.kylinmr.service.build.CleanupScheduler;
import io.kylinmr.service.build.FollowUpPlanner;
import io.kylinmr.service.build.Merges;
import io.kylinmr.service.build.Optimizations;
import io.kylinmr.service.build.SegmentJobs;
import io.kylinmr.service.cube.CubeAdmin;
import io.kylinmr.spi.CleanupTarget;
import java.io.Closeable;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Collectors;

/** The server's services on a backend, wired as in an installation but for the jobs' gates. */
final class Site implements Closeable {
  static final String PROJECT = "test";
  static final String USER = "ann";
  private static final Settings SETTINGS =
      Settings.of(
          Map.of(JobSettings.MAX_CONCURRENT_JOBS.key(), "16", JobSettings.RETRIES.key(), "0"));

  final Backend backend;
  final SettableClock clock = new SettableClock();
  final CubeRepository cubes;
  final Catalog catalog;
  final Scheduler jobs;
  final Builds builds;
  final Merges merges;
  final Optimizations optimizations;
  final CubeAdmin admin;
  final Cleanup cleanup;
  final QueryEngine engine;
  private final Gates gates;
  private final CleanupScheduler janitor;

  Site(Backend backend) throws IOException {
    this.backend = backend;
    SegmentDefinitions stored = SegmentDefinitions.in(backend::files);
    cubes = new CubeRepository(backend.metadata());
    catalog =
        new Catalog(
            backend.metadata(),
            cubes,
            stored,
            SETTINGS,
            Kylin.SETTINGS.forDefinitions(),
            model -> {});
    // The pause lets jobs and rollbacks come between a listing and its deleting.
    cleanup =
        cleanupThat(
            () -> {
              if (Thread.currentThread().getName().startsWith(Bystanders.THREADS)) {
                LockSupport.parkNanos(ThreadLocalRandom.current().nextInt(3_000_000));
              }
            });
    janitor = new CleanupScheduler(cleanup, SETTINGS);
    gates =
        new Gates(
            new CatchUp(
                backend.planner(catalog, cubes, clock),
                catalog,
                cubes,
                new Backlog(backend.changes(), backend::files),
                model -> Optional.empty(),
                clock));
    jobs =
        new Scheduler(
            backend.metadata(), new FollowUpPlanner(gates, this::services), SETTINGS, clock);
    SegmentJobs segmentJobs = new SegmentJobs(catalog, cubes, jobs, Kylin.SETTINGS, clock);
    builds = new Builds(segmentJobs, table -> Optional.empty());
    merges = new Merges(segmentJobs, stored);
    optimizations = new Optimizations(segmentJobs, stored);
    admin = new CubeAdmin(catalog, cubes, clock);
    engine = engineOn(backend.reader(), SETTINGS);
    jobs.recover();
  }

  private FollowUpPlanner.Services services() {
    return new FollowUpPlanner.Services(merges, optimizations, janitor);
  }

  QueryEngine engineOn(CuboidReader reader, Settings settings) {
    return new QueryEngine(
        catalog,
        cubes,
        backend::files,
        reader,
        (sql, rows) -> {
          throw new AssertionError("Pushed down: " + sql);
        },
        settings);
  }

  /** A cleanup that runs {@code afterListing} once it has listed all storage. */
  Cleanup cleanupThat(Runnable afterListing) {
    List<CleanupTarget> stores = new ArrayList<>(backend.cleanupTargets());
    stores.add(
        new CleanupTarget() {
          @Override
          public Kind kind() {
            return Kind.WORKING_FILES;
          }

          @Override
          public List<Item> list() {
            afterListing.run();
            return List.of();
          }

          @Override
          public long bytesOf(Item item) {
            return 0;
          }

          @Override
          public void delete(Item item) {}
        });
    return new Cleanup(
        cubes,
        catalog,
        stores,
        () ->
            jobs.liveRequests().stream()
                .map(job -> SegmentBuild.from(job).segmentId())
                .collect(Collectors.toSet()),
        Set::of,
        SETTINGS,
        clock);
  }

  void define(String cube, Shape shape, Rules rules) throws IOException {
    catalog.apply(shape.files(cube, rules.json()), PROJECT, false);
  }

  static BuildRequest request(String cube, Days days, boolean force) {
    return days.equals(Days.EVERYTHING)
        ? new BuildRequest(cube, null, null, force, Map.of(), USER)
        : new BuildRequest(
            cube, Days.date(days.from()), Days.date(days.to()), force, Map.of(), USER);
  }

  /** Lets a job run until it is about to publish, or has failed. */
  Job prepare(String jobId) throws IOException, InterruptedException {
    // No two jobs read the source in the same millisecond.
    clock.advance(Duration.ofMillis(1));
    gates.start(jobId);
    while (!gates.isAboutToPublish(jobId) && jobs.get(jobId).status().isActive()) {
      pause();
    }
    return jobs.get(jobId);
  }

  static void pause() throws InterruptedException {
    LockSupport.parkNanos(1_000_000);
    if (Thread.interrupted()) {
      throw new InterruptedException();
    }
  }

  void finish(String jobId) throws IOException, InterruptedException {
    assertThat(prepare(jobId).failure()).isNull();
    gates.open(jobId, context -> {});
    assertThat(jobs.await(jobId).failure()).isNull();
  }

  /** Fails a job as it is about to publish. */
  void fail(String jobId, boolean blamingInput) throws IOException, InterruptedException {
    assertThat(prepare(jobId).failure()).isNull();
    gates.open(
        jobId,
        context -> {
          if (blamingInput) {
            throw new InvalidInputException("The source is at fault.");
          }
          throw new IOException("The disk is full.");
        });
    assertThat(jobs.await(jobId).status()).isEqualTo(Status.ERROR);
  }

  /** The ids that something of this kind is stored for. */
  List<String> owners(CleanupTarget.Kind kind) throws IOException, InterruptedException {
    List<String> owners = new ArrayList<>();
    for (CleanupTarget store : backend.cleanupTargets()) {
      if (store.kind() == kind) {
        store.list().forEach(item -> owners.add(item.owner()));
      }
    }
    return owners;
  }

  /** Each of these segments has its table and its files, and nothing else is stored. */
  void assertStoresOnly(Collection<String> segmentIds, Set<String> ignored)
      throws IOException, InterruptedException {
    for (CleanupTarget.Kind kind : CleanupTarget.Kind.values()) {
      boolean lasts =
          kind == CleanupTarget.Kind.HBASE_TABLE || kind == CleanupTarget.Kind.SEGMENT_FILES;
      assertThat(owners(kind))
          .as(kind.label())
          .filteredOn(id -> !ignored.contains(id))
          .containsExactlyInAnyOrderElementsOf(lasts ? segmentIds : List.of());
    }
  }

  /** Cancels every job, drops every cube, and has cleanup take all that they stored. */
  void clear() throws IOException, InterruptedException {
    for (DeclaredCube declared : catalog.cubes()) {
      String cube = declared.definition().name();
      for (Segment segment : cubes.get(cube).segments()) {
        if (!segment.isReady()) {
          jobs.cancel(segment.jobId());
        }
      }
      admin.drop(cube, USER);
    }
    clock.advance(Duration.ofDays(7));
    cleanup.deleteDue();
    assertStoresOnly(List.of(), Set.of());
  }

  @Override
  public void close() {
    engine.close();
    jobs.close();
    janitor.close();
  }
}
