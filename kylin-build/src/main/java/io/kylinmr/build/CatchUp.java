package io.kylinmr.build;

import static java.util.Objects.requireNonNull;

import com.google.common.base.Joiner;
import com.google.common.collect.Iterables;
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
import java.io.Closeable;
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
 * Adds a step to builds and refreshes, which builds the cube's {@link Backlog} or {@link Drift}
 * before the job publishes. Whoever waits for the job then finds the cube complete. Each of those
 * segments is a refresh of its own in the history, and is made by the usual steps, run one after
 * another.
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
    try (Lease lease = cubes.lease()) {
      discardSideBuilds(request);
      SegmentBuild own = SegmentBuild.from(request);
      DeclaredCube declared = definitions.cube(request.subject());
      Settings settings = declared.settings().overriddenBy(request.settings());
      Cube before = lease.get(request.subject());
      FlatTable table =
          FlatTable.of(own.segmentId(), declared.definition(), own.extent(), settings);
      if (state == null) {
        takeBacklog(request, before, table, context);
      } else {
        try (Closeable ignored = state.freeze(table)) {
          followDatabase(request, before, table, making, state, context);
        }
      }
      reportUndated(table.model(), before, cubes.get(request.subject()), context);
    } finally {
      turn.unlock();
    }
  }

  private static boolean takesLateRows(JobRequest request) {
    return SegmentBuild.from(request).kind() == Operation.Kind.BUILD
        || request.parameters().keySet().containsAll(WITH_LATE_ROWS.keySet());
  }

  /** {@code making} has the steps that have made the job's own segment. */
  private void followDatabase(
      JobRequest request,
      Cube before,
      FlatTable table,
      List<Step> making,
      OneState state,
      StepContext context)
      throws IOException, InterruptedException {
    SegmentBuild own = SegmentBuild.from(request);
    if (before.segment(own.segmentId()).filter(Segment::isReady).isPresent()) {
      context.skip("the segment is already published");
      return;
    }
    List<Drift.Change> all = new Drift(backlog, before, table, clock.millis()).changes();
    List<Drift.Change> changes =
        all.stream().filter(change -> !own.extent().contains(change.extent())).toList();
    List<Segment> replaced = before.coveredBy(own.extent());
    boolean alone = changes.isEmpty() && replaced.equals(before.readySegments());
    if (!state.isMade(own.segmentId()) || (!alone && state.hasMoved(table))) {
      context.log(
          "Builds %s again, as it must be of the same moment as the other segments."
              .formatted(own.extent()));
      runAll(making, own.extent(), context);
    } else if (changes.isEmpty()) {
      context.skip("no such rows have come");
    }
    // A refresh is the way out of a refusal, so one that is forced or adds no rows only warns.
    boolean strict =
        takesLateRows(request)
            || (!own.force()
                && state.rowsOf(own.segmentId()) > Backlog.rowsOf(replaced, table.model()));
    try {
      Drift.refuseUnexplained(before, changes);
      for (Drift.Change change : changes) {
        follow(request, change, before, context);
      }
    } catch (InvalidInputException e) {
      if (strict) {
        throw e;
      }
      context.warn("Other segments still differ from the database. " + e.getMessage());
    }
    if (own.kind() == Operation.Kind.REFRESH && takesLateRows(request)) {
      all.stream()
          .filter(it -> it.extent().equals(own.extent()))
          .forEach(it -> it.warnOfLoss(context));
    }
  }

  private void follow(JobRequest request, Drift.Change change, Cube before, StepContext context)
      throws IOException, InterruptedException {
    String passed =
        "The job did not rebuild %s, though %s. ".formatted(change.extent(), change.reason());
    if (change.remedy() == Drift.Remedy.KEEP) {
      context.warn(passed + "It has the last copy of days that the database has purged.");
      return;
    }
    context.log("Builds %s, as %s.".formatted(change.extent(), change.reason()));
    try {
      build(request, change.extent(), before, context);
      change.warnOfLoss(context);
    } catch (InvalidInputException | ConflictException e) {
      // Two jobs that each hold a segment with late rows must not fail each other.
      if (e instanceof InvalidInputException || change.lost() > 0) {
        throw new InvalidInputException(
            "The job must first build %s, as %s. %s%s"
                .formatted(
                    change.extent(),
                    change.reason(),
                    whyNot(change.extent(), before, e),
                    change.lostDated() ? " " + Drift.IF_PURGED : ""),
            e);
      }
      context.warn(passed + e.getMessage());
    }
  }

  private void takeBacklog(JobRequest request, Cube before, FlatTable table, StepContext context)
      throws IOException, InterruptedException {
    SegmentBuild own = SegmentBuild.from(request);
    boolean withLate = takesLateRows(request);
    List<Backlog.Due> due =
        backlog
            .of(
                before,
                table,
                withLate ? table.settings().get(SegmentSettings.LATE_DAYS) : 0,
                context)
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
                  .formatted(each.extent(), each.reason(), whyNot(each.extent(), before, e)),
              e);
        }
        undatedMustWait |= each.holdsUndated();
        Consumer<String> tell = withLate || refused ? context::warn : context::log;
        tell.accept(
            "The job did not rebuild %s, though %s. %s"
                .formatted(each.extent(), each.reason(), whyNot(each.extent(), before, e)));
      }
    }
  }

  /**
   * The message advises resuming a job that does not exist, so it names the command that starts
   * one.
   */
  private static String whyNot(Extent extent, Cube cube, RuntimeException cause) {
    return cause instanceof InvalidInputException && extent instanceof TimeRange range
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
    return Backlog.rowsOf(cube.coveredBy(Untimed.UNDATED), model);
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
