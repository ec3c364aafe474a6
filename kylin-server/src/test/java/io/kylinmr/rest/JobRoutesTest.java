package io.kylinmr.rest;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import io.kylinmr.build.SegmentBuild;
import io.kylinmr.cube.segment.Operation;
import io.kylinmr.job.JobPlan;
import io.kylinmr.job.JobPlanner;
import io.kylinmr.job.JobRequest;
import io.kylinmr.job.Scheduler;
import io.kylinmr.job.Step;
import io.kylinmr.metadata.model.Untimed;
import io.kylinmr.metadata.settings.Settings;
import io.kylinmr.server.service.SmallCube;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Instant;
import java.time.ZonedDateTime;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Semaphore;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** Steering over HTTP, of a job whose steps need neither Hive nor HBase. */
@Timeout(120)
class JobRoutesTest {
  private final Semaphore entered = new Semaphore(0);
  private final JobPlanner secondStepHangs =
      new JobPlanner() {
        @Override
        public JobPlan plan(JobRequest request) {
          Step.Action hang =
              context -> {
                entered.release();
                new Semaphore(0).acquire();
              };
          return new JobPlan(
              "",
              List.of(new Step("a", context -> context.warn("Mind this.")), new Step("b", hang)));
        }

        @Override
        public void discard(JobRequest request) {}
      };

  @Test
  void aPausedJobIsListedRolledBackAndInTheEndDropped(@TempDir Path data) throws Exception {
    try (TestServer server = new TestServer(data, Map.of())) {
      try (Scheduler other = schedulerBeside(server)) {
        Map<String, String> build =
            new SegmentBuild(Operation.Kind.BUILD, "s", Untimed.WHOLE, false, false).toParameters();
        other.submit(new JobRequest("j", "BUILD", "j", "p", "c", "A", build, Map.of()), () -> {});
        entered.acquire();
      }
      call(server, "PUT /jobs/j/steps/j-00/rollback").refused(409, "Pause it first");
      call(server, "PUT /jobs/j/pause").ok();
      assertThat(server.get("/jobs?status=32").findValuesAsText("job_status"))
          .containsExactly("STOPPED");
      assertThat(stepsOf(server.get("/jobs/j"))).containsExactly("FINISHED", "PENDING");
      assertThat(server.get("/jobs/j").path("warnings")).hasToString("[\"Mind this.\"]");
      assertThat(stepsOf(call(server, "PUT /jobs/j/steps/j-00/rollback").ok()))
          .containsExactly("PENDING", "PENDING");
      call(server, "PUT /jobs/j/steps/j-02/rollback").refused(404, "no step");
      call(server, "DELETE /jobs/j/drop").refused(409, "Cancel it first");

      try (Scheduler other = schedulerBeside(server)) {
        other.cancel("j");
      }
      call(server, "DELETE /jobs/j/drop").ok();
      assertThat(server.get("/jobs")).isEmpty();
    }
  }

  @Test
  void aJobServerTakesBuildsButNoQueries(@TempDir Path data) throws Exception {
    try (TestServer server = new TestServer(data, Map.of("kylin.server.mode", "job"))) {
      server.kylin.catalog().apply(SmallCube.files("date", "yyyy-MM-dd"), "p", false);
      server
          .call("ADMIN", "POST /query", Map.of("project", "p", "sql", "select 1"))
          .refused(409, "kylin.server.mode is job");
      server
          .call("ADMIN", "PUT /cubes/c/build", Map.of("priorityOffset", 1001))
          .refused(400, "from -1000 to 1000");
      // So that the job stays in the queue.
      server.kylin.jobs().close();
      JsonNode job = server.call("ADMIN", "PUT /cubes/c/build", Map.of("priorityOffset", 7)).ok();
      assertThat(job.path("priority").asInt()).isEqualTo(7);
    }
  }

  @Test
  void aQueryServerThatIsAloneIsRefused(@TempDir Path data) {
    assertThatThrownBy(() -> new TestServer(data, Map.of("kylin.server.mode", "query")))
        .hasMessageContaining("no other server");
  }

  @Test
  void todayBeginsAtMidnightOnADayWhenTheClocksChange() {
    ZonedDateTime noon = ZonedDateTime.parse("2024-10-27T12:00+01:00[Europe/Berlin]");

    assertThat(Instant.ofEpochMilli(JobRoutes.since(0, noon))).isEqualTo("2024-10-26T22:00:00Z");
  }

  private Scheduler schedulerBeside(TestServer server) {
    return new Scheduler(
        server.kylin.metadata(), secondStepHangs, Settings.DEFAULTS, Clock.systemUTC());
  }

  private static TestServer.Answer call(TestServer server, String call) {
    return server.call("ADMIN", call, Map.of());
  }

  private static List<String> stepsOf(JsonNode job) {
    return job.findValuesAsText("step_status");
  }
}
