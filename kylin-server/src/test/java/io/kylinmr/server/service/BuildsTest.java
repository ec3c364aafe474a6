package io.kylinmr.server.service;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.kylinmr.build.SegmentBuild;
import io.kylinmr.catalog.Catalog;
import io.kylinmr.cube.segment.CubeRepository;
import io.kylinmr.cube.segment.Operation;
import io.kylinmr.cube.segment.Segment;
import io.kylinmr.cube.stored.SegmentDefinitions;
import io.kylinmr.cube.testing.Cubes;
import io.kylinmr.job.Job;
import io.kylinmr.job.JobPlan;
import io.kylinmr.job.JobPlanner;
import io.kylinmr.job.JobRequest;
import io.kylinmr.job.Scheduler;
import io.kylinmr.job.Step;
import io.kylinmr.metadata.error.ConflictException;
import io.kylinmr.metadata.error.InvalidInputException;
import io.kylinmr.metadata.model.TimeRange;
import io.kylinmr.metadata.settings.Settings;
import io.kylinmr.metadata.store.FileMetadataStore;
import io.kylinmr.metadata.store.MetadataStore;
import io.kylinmr.server.Kylin;
import io.kylinmr.service.build.BuildRequest;
import io.kylinmr.service.build.Builds;
import io.kylinmr.service.build.SegmentJobs;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Instant;
import java.time.ZoneId;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Ranges and their reservation, on real definitions, with a planner whose one step only waits. */
class BuildsTest {
  /** In Shanghai it is already the 11th. */
  private static final Clock CLOCK =
      Clock.fixed(Instant.parse("2024-03-10T20:00:00Z"), ZoneId.of("Asia/Shanghai"));

  @TempDir Path root;
  private final CompletableFuture<Void> outcome = new CompletableFuture<>();
  private Catalog catalog;
  private CubeRepository cubes;
  private Scheduler jobs;
  private Builds builds;

  @BeforeEach
  void wire() {
    MetadataStore store = new FileMetadataStore(root);
    cubes = new CubeRepository(store);
    catalog =
        new Catalog(
            store,
            cubes,
            SegmentDefinitions.in(id -> null),
            Settings.DEFAULTS,
            Kylin.SETTINGS.all(),
            model -> {});
    JobPlanner planner =
        new JobPlanner() {
          @Override
          public JobPlan plan(JobRequest request) {
            return new JobPlan("", List.of(new Step("wait", context -> outcome.join())));
          }

          @Override
          public void discard(JobRequest request) throws IOException {
            cubes.update("c", cube -> cube.release(SegmentBuild.from(request).segmentId()));
          }
        };
    jobs = new Scheduler(store, planner, Settings.DEFAULTS, CLOCK);
    builds =
        new Builds(
            new SegmentJobs(catalog, cubes, jobs, Kylin.SETTINGS, CLOCK),
            table -> Optional.empty());
  }

  @AfterEach
  void stop() {
    outcome.cancel(true);
    jobs.close();
  }

  @ParameterizedTest(name = "{0} {1}: {2} to {3}")
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
          date      | yyyy-MM-dd |                     |                  | [2024-01-01, 2024-03-11)
          date      | yyyy-MM-dd | yesterday           | Today            | [2024-03-10, 2024-03-11)
          date      | yyyy-MM-dd | 2024/2/1            | 1710201600000    | [2024-02-01, 2024-03-12)
          date      | yyyy-MM-dd | 1969-12-01          | 0                | [1969-12-01, 1970-01-01)
          string    | yyyy-MM    |                     |                  | [2024-01-01, 2024-03-01)
          bigint    | yyyyMMddHH | 2024-01-01T16:00    | 2024-01-02       | [2024-01-01 16:00:00, 2024-01-02)
          bigint    | yyyy-MM-dd | 2024-01-01 16:00:01 | 2024-01-02       | [2024-01-01 16:00:01, 2024-01-02)
          timestamp | yyyy-MM-dd | 2024-01-01 16:00    | 2024-01-02       | [2024-01-01 16:00:00, 2024-01-02)
          date      |            | 2024-01-01          | 2024-01-02       | all rows
          """)
  void aRequestReservesItsRange(String type, String format, String start, String end, String range)
      throws IOException {
    define(type, format);
    Job job = builds.submit(request(start, end, false));
    assertThat(SegmentBuild.from(job.request()).extent()).hasToString(range);
    assertThat(cubes.get("c").segments()).extracting(Segment::jobId).containsExactly(job.id());
  }

  @ParameterizedTest(name = "{0} {1}: {2} to {3}")
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
          date   | yyyy-MM-dd |            | 2024-01-05 16:00  | Use 2024-01-05 (1704412800000) or 2024-01-06 (1704499200000)
          int    | yyyyMMdd   | 1704124800000 |                | whole days
          string | yyyy-MM    |            | today             | Use 2024-03-01 (1709251200000) or 2024-04-01
          date   | yyyy-MM-dd |            | 2024-03-13        | beyond tomorrow
          date   | yyyy-MM-dd | 2024-02-01 | 2024-02-01        | must end after it starts
          date   | yyyy-MM-dd |            | 2023-06-01        | must end after it starts
          date   | yyyy-MM-dd |            | 2024-02-30        | is not a time
          date   | yyyy-MM-dd |            | 2024-02-01T00:00+08:00 | with no zone
          bigint | yyyy-MM-dd | 20240201   |                   | Write a date with dashes
          bigint | yyyy-MM-dd | 1704067200 |                   | multiply epoch seconds by 1000
          date   | yyyy-MM-dd |            | 9223372036854775807 | outside the years
          """)
  void aDoubtfulRangeIsRefused(String type, String format, String start, String end, String message)
      throws IOException {
    define(type, format);
    assertThatThrownBy(() -> builds.submit(request(start, end, false)))
        .isInstanceOf(InvalidInputException.class)
        .hasMessageContaining(message);
    assertThat(cubes.get("c").segments()).isEmpty();
    assertThat(jobs.list()).isEmpty();
  }

  @ParameterizedTest(name = "{0} {1}")
  @CsvSource({
    "date, yyyy-MM-dd, 2024-01-05",
    "timestamp, yyyy-MM-dd, 2024-01-05",
    "string, yyyy-MM, 2024-01-01",
    "bigint, yyyyMMddHH, 2024-01-05 16:00:00",
    "bigint, yyyy-MM-dd, 2024-01-05 16:30:00"
  })
  void kylinsBoundsAreCutDownToTheFormat(String type, String format, String cut)
      throws IOException {
    define(type, format);

    assertThat(
            TimeRange.format(
                builds.truncateLikeKylin(
                    "c", Instant.parse("2024-01-05T16:30:00Z").toEpochMilli())))
        .isEqualTo(cut);
  }

  @Test
  void aSegmentsOwnBoundIsNotCut() throws IOException {
    define("timestamp", "yyyy-MM-dd");
    builds.submit(request(null, "2024-01-05 16:30", false));
    long end = Instant.parse("2024-01-05T16:30:00Z").toEpochMilli();

    assertThat(builds.truncateLikeKylin("c", end)).isEqualTo(end);
  }

  @Test
  void aBuildContinuesAfterOneThatIsStillBuilding() throws IOException {
    define("date", "yyyy-MM-dd");
    builds.submit(request(null, "2024-02-01", false));
    assertThatThrownBy(() -> builds.submit(request("2024-01-31", null, false)))
        .isInstanceOf(ConflictException.class);
    Job next = builds.submit(request(null, "2025-01-01", true));
    assertThat(SegmentBuild.from(next.request()).extent()).hasToString("[2024-02-01, 2025-01-01)");
  }

  @Test
  void aRepeatJoinsTheJobAtWorkAndNeverHidesItsFailure() throws Exception {
    define("date", "yyyy-MM-dd");
    BuildRequest nightly = request(null, null, false);
    String id = builds.submitIfNeeded(nightly).orElseThrow().id();
    assertThat(builds.submitIfNeeded(nightly).map(Job::id)).contains(id);

    outcome.completeExceptionally(new IOException());
    jobs.await(id);
    assertThatThrownBy(() -> builds.submitIfNeeded(nightly))
        .hasMessageContaining(id + " has failed");
    jobs.cancel(id);
    assertThat(builds.submitIfNeeded(nightly).orElseThrow().id()).isNotEqualTo(id);
  }

  @Test
  void aBackfillLetsTonightsBuildGoFirstAndARepeatDoesNotHideAPause() throws Exception {
    define("date", "yyyy-MM-dd");
    List<Job> pieces = builds.backfill(request("2024-01-01", "2024-03-01", false), "1mo");
    BuildRequest nightly = request(null, null, false);
    Job tonight = builds.submitIfNeeded(nightly).orElseThrow();
    assertThat(pieces)
        .hasSize(2)
        .allMatch(piece -> piece.request().priority() < tonight.request().priority());

    while (jobs.get(pieces.get(1).id()).steps().isEmpty()) {
      Thread.sleep(1);
    }
    jobs.pause(tonight.id());
    assertThatThrownBy(() -> builds.submitIfNeeded(nightly))
        .hasMessageContaining(tonight.id() + " is paused");
  }

  @ParameterizedTest(name = "{1} to {2} every {0}")
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          1d       |                  | 2024-01-03       | [2024-01-01, 2024-01-02), [2024-01-02, 2024-01-03)
          2 Days   | 1969-12-30       | 1970-01-02       | [1969-12-30, 1970-01-01), [1970-01-01, 1970-01-02)
          week     | 2024-03-01       |                  | [2024-03-01, 2024-03-08), [2024-03-08, 2024-03-11)
          1mo      | 2023-12-31       | 2024-03-05       | [2023-12-31, 2024-01-31), [2024-01-31, 2024-02-29), [2024-02-29, 2024-03-05)
          1mo      | 2023-01-31       | 2023-03-31       | [2023-01-31, 2023-02-28), [2023-02-28, 2023-03-31)
          1y       | 2020-02-29       | 2021-03-01       | [2020-02-29, 2021-02-28), [2021-02-28, 2021-03-01)
          16h      | 2024-01-01       | 2024-01-02       | [2024-01-01, 2024-01-01 16:00:00), [2024-01-01 16:00:00, 2024-01-02)
          45min    | 2024-01-01 23:00 | 2024-01-02       | [2024-01-01 23:00:00, 2024-01-01 23:45:00), [2024-01-01 23:45:00, 2024-01-02)
          99999y   | 2024-01-01       | 2024-01-02       | [2024-01-01, 2024-01-02)
          """)
  void aBackfillIsCutAtEachStrideFromItsStart(String every, String start, String end, String ranges)
      throws IOException {
    define("timestamp", "yyyy-MM-dd");

    assertThat(rangesOf(builds.backfill(request(start, end, false), every))).isEqualTo(ranges);
  }

  @ParameterizedTest(name = "{0} from {1}")
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          0d   | 2024-01-01 | is not a length of time
          -1d  | 2024-01-01 | is not a length of time
          1.5d | 2024-01-01 | is not a length of time
          1m   | 2024-01-01 | is not a length of time
          7    | 2024-01-01 | is not a length of time
          36h  | 2024-01-01 | Give the length in whole days
          1d   | 2010-01-01 | more than 2000 jobs
          1d   | 1000-01-01 | more than 2000 jobs
          """)
  void aDoubtfulBackfillStartsNothing(String every, String start, String message)
      throws IOException {
    define("date", "yyyy-MM-dd");

    assertThatThrownBy(() -> builds.backfill(request(start, null, false), every))
        .isInstanceOf(InvalidInputException.class)
        .hasMessageContaining(message);
    assertThat(cubes.get("c").segments()).isEmpty();
  }

  @Test
  void aBackfillFillsOnlyHolesAndARepeatJoinsItsJobs() throws IOException {
    defineWithTwoSegments();
    BuildRequest all = request(null, "1970-01-11", false);

    List<Job> first = builds.backfill(all, "4d");

    assertThat(rangesOf(first))
        .isEqualTo(
            "[1970-01-03, 1970-01-05), [1970-01-05, 1970-01-06), [1970-01-08, 1970-01-09), [1970-01-09, 1970-01-11)");
    assertThat(builds.backfill(all, "1d"))
        .map(Job::id)
        .isEqualTo(first.stream().map(Job::id).toList());
  }

  @ParameterizedTest(name = "{0} to {1}")
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          1970-01-02 16:00 | 1970-01-02 17:00 | [1970-01-01, 1970-01-03)
          1970-01-03       | 1970-01-07       | [1970-01-06, 1970-01-08)
                           | 1970-01-06       | [1970-01-01, 1970-01-03)
          1970-01-02       |                  | [1970-01-01, 1970-01-08)
          1960-01-01       | 2100-01-01       | [1970-01-01, 1970-01-08)
          """)
  void aRefreshIsWidenedToTheSegmentsThatItTouches(String start, String end, String range)
      throws IOException {
    defineWithTwoSegments();

    assertThat(rangesOf(List.of(builds.refresh(request(start, end, false))))).isEqualTo(range);
  }

  @Test
  void aRefreshOfNothingOrOfAHeldRangeIsRefused() throws IOException {
    defineWithTwoSegments();
    Job holder = builds.submit(request("1970-01-04", "1970-01-05", false));

    assertThatThrownBy(() -> builds.refresh(request(null, null, false)))
        .hasMessageContaining("Say what to refresh");
    assertThatThrownBy(() -> builds.refresh(request("1970-01-03", "1970-01-06", false)))
        .hasMessageContaining("no ready segment");
    assertThatThrownBy(() -> builds.refresh(request("1970-01-01", null, false)))
        .hasMessageContaining(holder.id());
  }

  private void defineWithTwoSegments() throws IOException {
    define("date", "yyyy-MM-dd");
    cubes.update(
        "c", unbuilt -> Cubes.after(Cubes.built(0, 2), Operation.Kind.BUILD, Cubes.days(5, 7)));
  }

  private static String rangesOf(List<Job> jobs) {
    return jobs.stream()
        .map(job -> SegmentBuild.from(job.request()).extent().toString())
        .collect(joining(", "));
  }

  private static BuildRequest request(String start, String end, boolean force) {
    return new BuildRequest("C", start, end, force, Map.of(), "ADMIN");
  }

  private void define(String type, String format) throws IOException {
    catalog.apply(SmallCube.files(type, format), "p", false);
  }
}
