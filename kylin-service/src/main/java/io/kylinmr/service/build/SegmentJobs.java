package io.kylinmr.service.build;

import io.kylinmr.build.SegmentBuild;
import io.kylinmr.cube.definition.CubeDefinitions;
import io.kylinmr.cube.definition.DeclaredCube;
import io.kylinmr.cube.segment.Actor;
import io.kylinmr.cube.segment.Cube;
import io.kylinmr.cube.segment.CubeRepository;
import io.kylinmr.cube.segment.Operation;
import io.kylinmr.cube.segment.Segment;
import io.kylinmr.job.Job;
import io.kylinmr.job.JobRequest;
import io.kylinmr.job.JobSettings;
import io.kylinmr.job.Scheduler;
import io.kylinmr.metadata.model.Extent;
import io.kylinmr.metadata.settings.Settings;
import io.kylinmr.service.home.KnownSettings;
import io.kylinmr.spi.engine.EngineSettings;
import java.io.IOException;
import java.time.Clock;
import java.time.format.DateTimeFormatter;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.UUID;

/** Reserves a range and queues the job that makes its segment. The clock's zone defines today. */
public record SegmentJobs(
    CubeDefinitions definitions,
    CubeRepository cubes,
    Scheduler scheduler,
    KnownSettings known,
    Clock clock) {
  /** Marks a piece of a backfill, or of a refresh of all stale segments. */
  public static final Map<String, String> BACKFILL = Map.of("backfill", "true");

  /** Backfills, automatic merges and optimize jobs let the nightly build go first. */
  private static final int BACKGROUND_PRIORITY = -10;

  private static final DateTimeFormatter STAMP =
      DateTimeFormatter.ofPattern("z uuuu-MM-dd HH:mm:ss", Locale.ROOT);

  /**
   * What a job is for, apart from its range.
   *
   * @param extra parameters beyond those of {@link SegmentBuild}
   */
  public record Order(
      DeclaredCube cube,
      Operation.Kind kind,
      boolean force,
      Map<String, String> settings,
      String submitter,
      boolean dryRun,
      Map<String, String> extra) {
    public Order with(Map<String, String> parameters) {
      return new Order(cube, kind, force, settings, submitter, dryRun, parameters);
    }
  }

  public Order order(Operation.Kind kind, BuildRequest request) throws IOException {
    Map<String, String> settings = known.checkedForJob(request.settings());
    return new Order(
        definitions.cube(request.cube()),
        kind,
        request.force(),
        settings,
        request.submitter(),
        request.dryRun(),
        Map.of());
  }

  BuildRanges ranges(BuildRequest request, DeclaredCube cube) {
    return new BuildRanges(request, cube, clock);
  }

  public Cube stateOf(DeclaredCube cube) throws IOException {
    return cubes.get(cube.definition().name());
  }

  public Job jobOf(Segment building) throws IOException {
    return scheduler.get(building.jobId());
  }

  /** A job keeps its engine, whatever becomes of its cube or the server before it ends. */
  private static Map<String, String> withEngine(Order order) {
    Map<String, String> settings = new TreeMap<>(order.settings());
    if (order.kind() != Operation.Kind.REFRESH_LOOKUP) {
      Settings inForce = order.cube().settings().overriddenBy(settings);
      settings.put(EngineSettings.ENGINE.key(), EngineSettings.usable(inForce).label());
    }
    return settings;
  }

  private static int priorityOf(Order order, boolean automatic) {
    boolean canWait =
        automatic
            || order.kind() == Operation.Kind.OPTIMIZE
            || order.extra().keySet().containsAll(BACKFILL.keySet());
    return order.cube().settings().overriddenBy(order.settings()).get(JobSettings.PRIORITY)
        + (canWait ? BACKGROUND_PRIORITY : 0);
  }

  /** Refuses if the segments in the range have changed since {@code seen} was read. */
  public Job submit(Order order, Extent extent, Cube seen) throws IOException {
    String cube = order.cube().definition().name();
    Segment segment =
        new Segment(
            UUID.randomUUID().toString(),
            extent,
            UUID.randomUUID().toString(),
            clock.millis(),
            null);
    boolean automatic =
        order.kind() == Operation.Kind.MERGE && order.submitter().equals(Actor.SYSTEM);
    Map<String, String> parameters = new TreeMap<>(order.extra());
    parameters.putAll(
        new SegmentBuild(order.kind(), segment.id(), extent, order.force(), automatic)
            .toParameters());
    JobRequest job =
        new JobRequest(
            segment.jobId(),
            order.kind().name(),
            "%s CUBE - %s - %s - %s"
                .formatted(
                    // As in Kylin, whose scripts look for this.
                    order.kind() == Operation.Kind.REFRESH ? Operation.Kind.BUILD : order.kind(),
                    cube,
                    segment.name(),
                    STAMP.format(clock.instant().atZone(clock.getZone()))),
            order.cube().project(),
            cube,
            order.submitter(),
            parameters,
            withEngine(order),
            priorityOf(order, automatic));
    if (order.dryRun()) {
      seen.reserve(segment);
      return Job.submitted(job, clock.millis());
    }
    return scheduler.submit(job, () -> cubes.update(cube, state -> state.reserve(segment, seen)));
  }
}
