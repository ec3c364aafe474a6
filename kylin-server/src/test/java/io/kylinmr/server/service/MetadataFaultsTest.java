package io.kylinmr.server.service;

import static org.assertj.core.api.Assertions.assertThat;

import io.kylinmr.build.SegmentFence;
import io.kylinmr.catalog.Catalog;
import io.kylinmr.catalog.DefinitionFile;
import io.kylinmr.catalog.cleanup.Cleanup;
import io.kylinmr.cube.definition.CubeDefinition;
import io.kylinmr.cube.segment.Cube;
import io.kylinmr.cube.segment.CubeRepository;
import io.kylinmr.cube.segment.Operation;
import io.kylinmr.job.Job;
import io.kylinmr.job.Scheduler;
import io.kylinmr.job.SchedulerMembership;
import io.kylinmr.job.Status;
import io.kylinmr.metadata.settings.Settings;
import io.kylinmr.server.Kylin;
import io.kylinmr.server.service.BreakingStore.Fault;
import io.kylinmr.service.build.BuildRequest;
import io.kylinmr.service.build.Builds;
import io.kylinmr.service.build.CleanupScheduler;
import io.kylinmr.service.build.FollowUpPlanner;
import io.kylinmr.service.build.Merges;
import io.kylinmr.service.build.SegmentJobs;
import java.io.IOException;
import java.time.Clock;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * Fails each metadata write in turn, while an operator builds a second day, pauses and resumes it,
 * lets auto-merge follow, and cancels a third. Only the steps' work is a stand-in.
 */
@Timeout(120)
class MetadataFaultsTest {
  private static final Clock CLOCK = Clock.systemUTC();
  private static final Settings SETTINGS =
      Settings.of(Map.of("kylin.storage.cleanup-interval-minutes", "0"));
  private static Catalog catalog;

  @BeforeAll
  static void define() throws IOException {
    BreakingStore store = new BreakingStore();
    catalog =
        new Catalog(
            store, new CubeRepository(store), any -> null, SETTINGS, List.of(), model -> {});
    List<DefinitionFile> files = new ArrayList<>(SmallCube.files("date", "yyyy-MM-dd"));
    files.set(
        2,
        new DefinitionFile(
            "cube_desc/c.json",
            """
            {"name": "c", "model_name": "m", "dimensions": ["D"], "measures": ["SUM(V)"],
             "partition_date_start": "2024-01-01", "auto_merge_time_ranges": [172800000]}"""));
    catalog.apply(files, "p", false);
  }

  @ParameterizedTest(name = "{0}, on a shared store: {1}")
  @CsvSource({
    "BEFORE_IT_TAKES_EFFECT, false",
    "AFTER_IT_TAKES_EFFECT, false",
    "WITH_THE_PROCESS, false",
    "BEFORE_IT_TAKES_EFFECT, true",
    "AFTER_IT_TAKES_EFFECT, true",
    "WITH_THE_PROCESS, true"
  })
  void nothingIsLostDoubledOrLeftHeld(Fault fault, boolean shared) throws Exception {
    int write = 0;
    while (new Trial(shared).survives(write, fault)) {
      write++;
    }
    assertThat(write).isGreaterThan(30);
  }

  private static final class Trial {
    private final BreakingStore store = new BreakingStore();
    private final CubeRepository cubes = new CubeRepository(store);
    private final DayListPlanner planner = new DayListPlanner(cubes);
    private final Set<List<Integer>> answers = ConcurrentHashMap.newKeySet();
    private final List<String> ends = new CopyOnWriteArrayList<>();
    private final boolean shared;
    private Scheduler jobs;
    private Builds builds;
    private Merges merges;

    Trial(boolean shared) throws IOException {
      this.shared = shared;
      start();
    }

    /** Says whether the story had that many writes. */
    boolean survives(int write, Fault fault) throws Exception {
      try {
        build("2024-01-02");
        settle();
        store.breakAt(
            write, fault, () -> answers.add(planner.daysOf(cubes.get("c").readySegments())));

        String second = holdBack("2024-01-03");
        assertThat(insist(() -> jobs.pause(second)).status()).isEqualTo(Status.STOPPED);
        planner.holdsBack = false;
        resume(second);
        settle();
        if (shared && fault == Fault.WITH_THE_PROCESS) {
          // A half submitted merge holds its range for a lease, and is then due at the next job.
          insist(() -> merges.autoMerge("c"));
          settle();
        }

        String third = holdBack("2024-01-04");
        insist(() -> jobs.cancel(third));
        settle();
      } finally {
        jobs.close();
      }
      check("write " + write);
      return store.hasBroken();
    }

    private void check(String fault) throws IOException {
      Cube cube = cubes.get("c");
      assertThat(answers).as(fault).containsOnly(List.of(1), List.of(1, 2));
      assertThat(cube.segments()).as(fault).hasSize(1).isEqualTo(cube.readySegments());
      assertThat(cube.history().operations())
          .as(fault)
          .extracting(Operation::kind)
          .containsExactly(Operation.Kind.BUILD, Operation.Kind.BUILD, Operation.Kind.MERGE);
      assertThat(planner.tables.keySet())
          .as(fault)
          .hasSize(3)
          .allMatch(id -> cube.segment(id).isPresent());
      assertThat(jobs.list()).as(fault).allMatch(job -> job.status().isFinal());
      assertThat(ends).as(fault).hasSize(4).doesNotHaveDuplicates();
    }

    private String holdBack(String end) throws Exception {
      planner.holdsBack = true;
      String id = build(end);
      until(() -> planner.isHeld);
      return id;
    }

    private String build(String end) throws Exception {
      BuildRequest request = new BuildRequest("c", null, end, false, Map.of(), "ADMIN");
      return insist(
          () -> {
            settle();
            return builds.submit(request).id();
          });
    }

    private void settle() throws Exception {
      until(
          () ->
              jobs.liveRequests().isEmpty()
                  && jobs.list().stream().allMatch(job -> job.status().isFinal())
                  && jobs.isIdle());
    }

    private void until(Callable<Boolean> done) throws Exception {
      while (!done.call()) {
        restartIfDead();
        for (Job job : jobs.list()) {
          if (job.status() == Status.ERROR && !store.isDead()) {
            resume(job.id());
          }
        }
        Thread.sleep(1);
      }
    }

    /** A resume that seemed to fail may have taken effect, and the job have finished since. */
    private void resume(String id) throws Exception {
      insist(
          () -> {
            Job job = jobs.get(id);
            return job.status().isActive() || job.status().isFinal() ? job : jobs.resume(id);
          });
    }

    /** An operator repeats a command that failed. */
    private <T> T insist(Callable<T> command) throws Exception {
      try {
        return command.call();
      } catch (IOException e) {
        restartIfDead();
        return command.call();
      }
    }

    private void restartIfDead() throws IOException {
      if (store.isDead()) {
        jobs.close();
        store.revive();
        start();
      }
    }

    private void start() throws IOException {
      CubeDefinition definition = catalog.cube("c").definition();
      CleanupScheduler janitor =
          new CleanupScheduler(
              new Cleanup(cubes, catalog, List.of(), Set::of, Set::of, SETTINGS, CLOCK), SETTINGS);
      Duration beat = Duration.ofMillis(20);
      jobs =
          new Scheduler(
              store,
              new FollowUpPlanner(
                  planner, () -> new FollowUpPlanner.Services(merges, null, janitor)),
              SETTINGS,
              CLOCK,
              shared
                  ? new SchedulerMembership(
                      "a", true, beat, beat.multipliedBy(3), new SegmentFence(cubes))
                  : null);
      jobs.onEnd(
          job -> {
            if (job.status().isFinal()) {
              ends.add(job.id());
            }
          });
      SegmentJobs segmentJobs = new SegmentJobs(catalog, cubes, jobs, Kylin.SETTINGS, CLOCK);
      builds = new Builds(segmentJobs, table -> Optional.empty());
      merges = new Merges(segmentJobs, segment -> definition);
      jobs.recover();
    }
  }
}
