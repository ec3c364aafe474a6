package io.kylinmr.rest;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.kylinmr.cube.segment.BuildMethod;
import io.kylinmr.cube.segment.Operation;
import io.kylinmr.cube.segment.Segment;
import io.kylinmr.metadata.model.TimeRange;
import io.kylinmr.server.service.SmallCube;
import io.kylinmr.service.build.Times;
import io.kylinmr.service.security.Role;
import java.io.IOException;
import java.nio.file.Path;
import java.time.LocalDate;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.UUID;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Segments that exist only in the cube's state, so neither Hive nor HBase starts. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
@Timeout(120)
class LifecycleRoutesTest {
  private static final String DAY_2 = "20240102000000_20240103000000";

  private TestServer server;

  @BeforeAll
  void start(@TempDir Path data) throws IOException {
    server = new TestServer(data, Map.of());
    server.kylin.catalog().apply(SmallCube.files("date", "yyyy-MM-dd"), "p", false);
    for (Role role : Role.values()) {
      server.addUser("may_" + role.label(), "p", role);
    }
  }

  @AfterAll
  void stop() throws IOException {
    server.close();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          query   | GET /cubes/c/segments               | {}                   | 200 | "holes":[]
          query   | GET /cubes/c/outdated?end=today     | {}                   | 200 | []
          query   | GET /cubes/c/outdated?start=soon    | {}                   | 400 | is not a time
          query   | GET /cubes/c/segs/x/sql             | {}                   | 404 | has no segment
          operate | GET /cubes/c/history                | {}                   | 200 | [
          operate | PUT /cubes/c/build                  | {"buildType": "REFRESH"} | 400 | Say what to refresh
          operate | PUT /cubes/c/build                  | {"buildType": "UNDO"} | 400 | BUILD, REFRESH or MERGE
          operate | PUT /cubes/c/backfill               | {}                   | 400 | every
          operate | PUT /cubes/c/backfill               | {"every": "often"}   | 400 | not a length of time
          operate | PUT /cubes/c/holes                  | {}                   | 200 | []
          operate | PUT /cubes/c/refresh_lookup         | {}                   | 400 | has no lookup table
          operate | PUT /cubes/c/automerge              | {}                   | 200 | null
          operate | PUT /cubes/c/optimize               | {}                   | 200 | null
          admin   | PUT /cubes/c/enable                 | {}                   | 409 | no ready segment
          admin   | PUT /cubes/c/disable                | {}                   | 409 | disabled already
          admin   | PUT /cubes/c/purge                  | {}                   | 200 | "segments":[]
          admin   | PUT /cubes/c/clone                  | {"cubeName": "C"}    | 409 | Choose another name
          admin   | PUT /cubes/c/clone                  | {"cubeName": "../d"} | 400 | ../d
          admin   | PUT /cubes/c/clone                  | {"cubeName": "d", "project": "q"} | 400 | stays in its cube
          admin   | DELETE /cubes/c/segs/x              | {}                   | 404 | has no segment
          admin   | PUT /cubes/c/delete_segments        | {"segments": []}     | 400 | Name those to delete
          admin   | PUT /cubes/c/delete_segments        | {"segments": [null]} | 400 | each of segments
          admin   | DELETE /cubes/c?dryRun=yes          | {}                   | 400 | true or false
          operate | PUT /cubes/c/cancel_jobs            | {}                   | 200 | []
          operate | PUT /cubes/c/cancel_jobs            | {"jobs": ["x"]}      | 404 | No job was cancelled
          operate | GET /cubes/c/verify                 | {}                   | 200 | null
          admin   | PUT /cubes/c/rollback               | {}                   | 409 | nothing to roll back
          admin   | PUT /cubes/c/rollback               | {"operation": 99}    | 404 | no operation 99
          """)
  @SuppressWarnings("unchecked")
  void anEmptyCubeAnswersTheLowestRoleThatMayAsk(
      String role, String call, String json, int status, String words) throws IOException {
    Map<String, ?> body = new ObjectMapper().readValue(json, Map.class);
    TestServer.Answer answer = server.call("may_" + role, call, body);
    assertThat(answer.status()).as("%s", answer.body()).isEqualTo(status);
    assertThat(status == 200 ? answer.body().toString() : answer.body().path("msg").asText())
        .contains(words);

    int rank = Role.valueOf(role.toUpperCase(Locale.ROOT)).ordinal();
    if (rank > 0) {
      server.call("may_" + Role.values()[rank - 1].label(), call, body).refused(403);
    }
  }

  @Test
  void onlyAServerAdminSeesOrDeletesStorage() {
    server.call("may_admin", "GET /admin/storage", Map.of()).refused(403);
    server.call("may_admin", "DELETE /admin/storage", Map.of()).refused(403);
  }

  @Test
  void aDeletionIsInTheHistoryAndARollbackAnswersWithItsOwnEntry() throws IOException {
    cubeOfThreeDays("edited");
    String delete = "DELETE /cubes/edited/segs/" + DAY_2;
    call(delete)
        .refused(
            409,
            "Cannot delete segment '"
                + DAY_2
                + "' from ready cube 'edited'. Please disable the cube first.");
    JsonNode cube = call(delete + "?force=true").ok();
    assertThat(cube.path("status").asText()).isEqualTo("READY");
    assertThat(cube.path("segments")).hasSize(2);
    assertThat(server.get("/cubes/edited/holes").findValuesAsText("name")).containsExactly(DAY_2);

    JsonNode rollback = call("PUT /cubes/edited/rollback").ok();
    JsonNode history = server.get("/cubes/edited/history");
    assertThat(history.findValuesAsText("operation"))
        .containsExactly("clone", "build", "build", "build", "enable", "delete", "rollback");
    JsonNode deletion = history.get(5);
    assertThat(deletion.path("user").asText()).isEqualTo("may_admin");
    assertThat(deletion.at("/retired/0/name").asText()).isEqualTo(DAY_2);
    assertThat(deletion.at("/retired/0/stored").asBoolean()).isTrue();
    assertThat(deletion.path("undone_by")).isEqualTo(rollback.path("id"));
    assertThat(rollback)
        .isEqualTo(history.get(6).<ObjectNode>deepCopy().set("notes", Api.tree(List.of())));
    assertThat(rollback.path("undoes")).containsExactly(deletion.path("id"));
    assertThat(rollback.path("added")).isEqualTo(deletion.path("retired"));
  }

  @Test
  void aDisabledCubeLosesASegmentByUuidThenAllThenItsName() throws IOException {
    cubeOfThreeDays("ending");
    call("PUT /cubes/ending/purge").refused(409, "disable the cube first");
    JsonNode disabled = call("PUT /cubes/ending/disable").ok();
    assertThat(disabled.path("status").asText()).isEqualTo("DISABLED");
    assertThat(
            call("DELETE /cubes/ending/segs2/" + disabled.at("/segments/0/uuid").asText())
                .ok()
                .path("segments"))
        .hasSize(2);
    assertThat(call("PUT /cubes/ending/purge").ok().path("segments")).isEmpty();

    server.call("may_operate", "DELETE /cubes/ending", Map.of()).refused(403);
    assertThat(call("DELETE /cubes/ending").ok().isMissingNode()).isTrue();
    call("GET /cubes/ending").refused(404);
  }

  @Test
  void aDryRunSaysWhatWouldHappenAndChangesNothing() throws IOException {
    cubeOfThreeDays("tried");
    JsonNode before = server.get("/cubes/tried/history");

    JsonNode build =
        dryRun("PUT /cubes/tried/build", Map.of("start", "2024-01-02", "end", "2024-01-06"));
    JsonNode backfill =
        dryRun("PUT /cubes/tried/backfill", Map.of("end", "2025-01-01", "every", "1d"));

    assertThat(build.path("jobs").findValuesAsText("range"))
        .containsExactly("[2024-01-02, 2024-01-06)");
    assertThat(build.path("retired").findValuesAsText("range"))
        .containsExactly("[2024-01-02, 2024-01-03)", "[2024-01-03, 2024-01-04)");
    assertThat(backfill.path("jobs")).hasSize(366 - 3);
    assertThat(backfill.path("retired")).isEmpty();
    assertThat(
            dryRun(
                    "PUT /cubes/tried/delete_segments",
                    Map.of("segments", List.of(DAY_2), "force", true))
                .path("retired")
                .findValuesAsText("name"))
        .containsExactly(DAY_2);
    assertThat(dryRun("PUT /cubes/tried/rollback", Map.of()).path("retired")).hasSize(1);
    assertThat(dryRun("DELETE /cubes/tried", Map.of()).path("retired")).hasSize(3);
    call("PUT /cubes/tried/purge?dryRun=true").refused(409, "disable the cube first");
    call("PUT /cubes/tried/automerge?dryRun=true").refused(400, "Nothing was done");
    call("DELETE /cubes/tried?dry_run=true").refused(400, "Nothing was done. Write dryRun.");
    for (String change : List.of("PUT /cubes/tried/rollback", "PUT /cubes/tried/disable")) {
      server.call("may_admin", change, Map.of("dryRun", true)).refused(400, "Nothing was done");
    }
    assertThat(server.get("/cubes/tried/history")).isEqualTo(before);
    assertThat(server.get("/cubes/tried").path("segments")).hasSize(3);
    assertThat(server.get("/jobs")).isEmpty();
  }

  private JsonNode dryRun(String call, Map<String, ?> body) {
    return server.call("may_admin", call + "?dryRun=true", body).ok();
  }

  private void cubeOfThreeDays(String name) throws IOException {
    assertThat(
            server
                .call("may_admin", "PUT /cubes/c/clone", Map.of("cubeName", name))
                .ok()
                .path("name")
                .asText())
        .isEqualTo(name);
    for (int day = 1; day <= 3; day++) {
      LocalDate date = LocalDate.of(2024, 1, day);
      String id = UUID.randomUUID().toString();
      Segment segment =
          new Segment(
              id, new TimeRange(Times.startOf(date), Times.startOf(date.plusDays(1))), id, 0, null);
      Segment.Contents contents =
          new Segment.Contents(
              "", "", BuildMethod.INMEM, 0, 0, 1, 1, 1, 0, Map.of(), 1, 1, List.of(), null);
      server
          .kylin
          .cubes()
          .update(
              name,
              cube -> cube.reserve(segment).publish(id, contents, Operation.Kind.BUILD, "ADMIN"));
    }
    call("PUT /cubes/" + name + "/enable").ok();
  }

  private TestServer.Answer call(String call) {
    return server.call("may_admin", call, Map.of());
  }
}
