package io.kylinmr.build;

import static java.util.Objects.requireNonNull;

import com.google.common.base.Joiner;
import com.google.common.collect.Iterables;
import com.google.common.io.Closer;
import io.kylinmr.cube.definition.CubeDefinitions;
import io.kylinmr.cube.definition.DeclaredCube;
import io.kylinmr.cube.segment.Cube;
import io.kylinmr.cube.segment.CubeRepository;
import io.kylinmr.cube.segment.Lease;
import io.kylinmr.cube.segment.Operation;
import io.kylinmr.cube.segment.Segment;
import io.kylinmr.cube.segment.SegmentSettings;
import io.kylinmr.job.JobPlan;
import io.kylinmr.job.JobPlanner;
import io.kylinmr.job.JobRequest;
import io.kylinmr.job.Step;
import io.kylinmr.job.StepContext;
import io.kylinmr.metadata.error.ConflictException;
import io.kylinmr.metadata.error.InvalidInputException;
import io.kylinmr.metadata.model.Extent;
import io.kylinmr.metadata.model.Model;
import io.kylinmr.metadata.model.Partitioning;
import io.kylinmr.metadata.model.TimeRange;
import io.kylinmr.metadata.model.Untimed;
import io.kylinmr.metadata.settings.Settings;
import io.kylinmr.spi.source.FlatTable;
import java.io.IOException;
import java.time.Clock;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Adds a step to builds and refreshes, which builds the cube's {@link Backlog} before the job
 * publishes. Whoever waits for the job then finds the cube complete. Each of those segments is a
 * refresh of its own in the history, and is made by the usual steps, run one after another.
 */
public final class CatchUp implements JobPlanner {
  public static final String STEP = "Build Undated and Late Rows";

  /** Marks a refresh that takes in late rows, as every build does. */
  public static final Map<String, String> WITH_LATE_ROWS = Map.of("late-rows", "true");

  private final JobPlanner planner;
  private final CubeDefinitions definitions;
  private final CubeRepository cubes;
  private final Backlog backlog;
  private final Function<Model, Optional<OneState>> states;
  private final Clock clock;

  /** The pieces of a backfill take turns, so that none publishes while another is catching up. */
  private final Map<String, Lock> turns = new ConcurrentHashMap<>();

  public CatchUp(
      JobPlanner planner,
      CubeDefinitions definitions,
      CubeRepository cubes,
      Backlog backlog,
      Function<Model, Optional<OneState>> states,
      Clock clock) {
    this.clock = clock;
    this.planner = planner;
    this.definitions = definitions;
    this.cubes = cubes;
    this.backlog = backlog;
    this.states = states;
  }

  @Override
  public JobPlan plan(JobRequest request) throws IOException {
    JobPlan plan = planner.plan(request);
    SegmentBuild asked = SegmentBuild.from(request);
    if (!(asked.extent() instanceof TimeRange || asked.extent() == Untimed.UNDATED)
        || (asked.kind() != Operation.Kind.BUILD && asked.kind() != Operation.Kind.REFRESH)) {
      return plan;
    }
    List<Step> steps = new ArrayList<>(plan.steps());
    int made = Iterables.indexOf(steps, step -> step.name().equals(Publication.STEP));
    OneState state =
        states.apply(definitions.cube(request.subject()).definition().model()).orElse(null);
    if (state != null) {
      steps.set(made - 1, state.marking(steps.get(made - 1), asked.segmentId()));
    }
    List<Step> making = List.copyOf(steps.subList(0, made));
    steps.add(made, new Step(STEP, context -> runInTurn(request, making, state, context)));
    return new JobPlan(plan.fingerprint(), steps);
  }

  private void runInTurn(
      JobRequest request, List<Step> making, @Nullable OneState state, StepContext context)
      throws IOException, InterruptedException {
    Lock turn = turns.computeIfAbsent(request.subject(), cube -> new ReentrantLock());
    turn.lockInterruptibly();
    try (Lease lease = cubes.lease();
        Closer frozen = Closer.create()) {
      discardSideBuilds(request);
      run(request, making, state, frozen, lease, context);
    } finally {
      turn.unlock();
    }
  }

  /** {@code making} has the steps that have made the job's own segment. */
  private void run(
      JobRequest request,
      List<Step> making,
      @Nullable OneState state,
      Closer frozen,
      Lease lease,
      StepContext context)
      throws IOException, InterruptedException {
    SegmentBuild own = SegmentBuild.from(request);
    DeclaredCube declared = definitions.cube(request.subject());
    Settings settings = declared.settings().overriddenBy(request.settings());
    boolean withLate =
        own.kind() == Operation.Kind.BUILD
            || request.parameters().keySet().containsAll(WITH_LATE_ROWS.keySet());
    Cube before = lease.get(request.subject());
    FlatTable table = FlatTable.of(own.segmentId(), declared.definition(), own.extent(), settings);
    boolean published = before.segment(own.segmentId()).filter(Segment::isReady).isPresent();
    if (state != null) {
      frozen.register(state.freeze(table));
      if (!published && !state.isMade(own.segmentId())) {
        context.log("Builds %s again, as that was cut off.".formatted(own.extent()));
        runAll(making, own.extent(), context);
      }
    }
    List<Backlog.Due> due =
        backlog
            .of(before, table, withLate ? settings.get(SegmentSettings.LATE_DAYS) : 0, context)
            .stream()
            .filter(other -> !own.extent().contains(other.extent()))
            .toList();
    if (due.isEmpty()) {
      context.skip("no such rows have come");
    }
    boolean undatedMustWait = false;
    for (Backlog.Due each : due) {
      boolean undated = each.extent() == Untimed.UNDATED;
      if (undated && undatedMustWait) {
        context.warn(
            "The segment UNDATED waits for a later build, as it would count some rows twice.");
        break;
      }
      if (state != null && !published && state.hasMoved(table, declared.definition(), context)) {
        context.log(
            "Builds %s again, as rows may have moved between it and %s since it was read."
                .formatted(own.extent(), each.extent()));
        runAll(making, own.extent(), context);
      }
      context.log("Builds %s, as %s.".formatted(each.extent(), each.reason()));
      try {
        build(request, each.extent(), before, context);
      } catch (InvalidInputException | ConflictException e) {
        // An older segment that cannot be rebuilt, or that another job holds, must not fail this
        // build.
        boolean refused = e instanceof InvalidInputException;
        if ((undated && refused) || (each.holdsUndated() && own.extent() == Untimed.UNDATED)) {
          throw new InvalidInputException(
              "The job must first build %s, as %s. %s"
                  .formatted(each.extent(), each.reason(), whyNot(each, before, e)),
              e);
        }
        if (state != null && refused) {
          // A read that was refused halfway has ended its transaction.
          frozen.close();
          frozen.register(state.freeze(table));
        }
        undatedMustWait |= each.holdsUndated();
        Consumer<String> tell = withLate || refused ? context::warn : context::log;
        tell.accept(
            "The job did not rebuild %s, though %s. %s"
                .formatted(each.extent(), each.reason(), whyNot(each, before, e)));
      }
    }
    reportUndated(declared.definition().model(), before, cubes.get(request.subject()), context);
  }

  /**
   * The message advises resuming a job that does not exist, so it names the command that starts
   * one.
   */
  private static String whyNot(Backlog.Due due, Cube cube, RuntimeException cause) {
    return cause instanceof InvalidInputException && due.extent() instanceof TimeRange range
        ? "`%s` would say: %s".formatted(cube.commandToFill(range), cause.getMessage())
        : String.valueOf(cause.getMessage());
  }

  private void build(JobRequest parent, Extent extent, Cube seen, StepContext context)
      throws IOException, InterruptedException {
    Segment segment =
        new Segment(UUID.randomUUID().toString(), extent, parent.id(), clock.millis(), null);
    JobRequest side = sideRequest(parent, segment);
    cubes.update(parent.subject(), cube -> cube.reserve(segment, seen));
    try {
      runAll(planner.plan(side).steps(), extent, context);
    } catch (IOException | InterruptedException | RuntimeException e) {
      discardAfter(e, side);
      throw e;
    }
  }

  private static void runAll(List<Step> steps, Extent extent, StepContext context)
      throws IOException, InterruptedException {
    for (Step step : steps) {
      context.log(step.name());
      step.action().run(new SideContext(context, extent));
    }
  }

  /** Frees the extent, so that later builds can take it while this job is failed or paused. */
  private void discardAfter(Exception failure, JobRequest side) {
    boolean interrupted = Thread.interrupted();
    try {
      planner.discard(side);
    } catch (IOException | RuntimeException e) {
      failure.addSuppressed(e);
    } finally {
      if (interrupted) {
        Thread.currentThread().interrupt();
      }
    }
  }

  private static JobRequest sideRequest(JobRequest parent, Segment segment) {
    return new JobRequest(
        parent.id(),
        Operation.Kind.REFRESH.name(),
        parent.name(),
        parent.project(),
        parent.subject(),
        parent.submitter(),
        new SegmentBuild(Operation.Kind.REFRESH, segment.id(), segment.extent(), false, false)
            .toParameters(),
        parent.settings());
  }

  private static void reportUndated(Model model, Cube before, Cube after, StepContext context) {
    long rows = undatedRows(after, model);
    if (rows > 0) {
      context.info("undated_rows", rows);
    }
    if (rows > 0 && rows != undatedRows(before, model)) {
      Partitioning partitioning = requireNonNull(model.partitioning());
      context.warn(
          "%s no date in %s. %s kept in the segment UNDATED, and in every total. If that is wrong, correct the values or the model's partition_desc."
              .formatted(
                  rows == 1 ? "1 row has" : "%,d rows have".formatted(rows),
                  Joiner.on(", ").join(partitioning.columns()),
                  rows == 1 ? "It is" : "They are"));
    }
  }

  private static long undatedRows(Cube cube, Model model) {
    return cube.coveredBy(Untimed.UNDATED).stream()
        .mapToLong(segment -> Backlog.rowsOf(segment, model))
        .sum();
  }

  /** What a run that was killed has left. */
  private void discardSideBuilds(JobRequest request) throws IOException {
    for (Segment segment : cubes.get(request.subject()).segments()) {
      if (!segment.isReady()
          && segment.jobId().equals(request.id())
          && !segment.extent().equals(SegmentBuild.from(request).extent())) {
        planner.discard(sideRequest(request, segment));
      }
    }
  }

  @Override
  public void discard(JobRequest request) throws IOException {
    discardSideBuilds(request);
    planner.discard(request);
  }

  @Override
  public void withdraw(JobRequest request) throws IOException {
    planner.withdraw(request);
  }

  /** The job's figures stay those of its own segment. */
  private record SideContext(StepContext job, Extent extent) implements StepContext {
    @Override
    public void info(String key, Object value) {}

    @Override
    public void progress(double fraction) {}

    @Override
    public void log(String line) {
      job.log(line);
    }

    @Override
    public void warn(String sentence) {
      job.warn("In %s: %s".formatted(extent, sentence));
    }

    @Override
    public void skip(String reason) {}
  }
}
