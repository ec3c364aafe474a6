package io.kylinmr.rest;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.kylinmr.service.security.Role;
import java.io.IOException;
import java.net.http.HttpResponse;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** Groups and rules over HTTP, with no data. Each test has users of its own. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
@Timeout(120)
class RuleRoutesTest {
  private TwoProjects server;

  @BeforeAll
  void start(@TempDir Path data) throws Exception {
    server = new TwoProjects(data, api -> {});
  }

  @AfterAll
  void stop() throws IOException {
    server.close();
  }

  private TestServer.Answer asAdmin(String call, Object... fields) {
    Map<String, Object> body = new HashMap<>();
    for (int i = 0; i < fields.length; i += 2) {
      body.put((String) fields[i], fields[i + 1]);
    }
    return server.call("ADMIN", call, body);
  }

  private TestServer.Answer limit(String holder, String name, String condition) {
    return asAdmin(
        "POST /rules",
        "project",
        "SECRET",
        holder,
        name,
        "kind",
        "rows",
        "table",
        "secret_table",
        "condition",
        condition);
  }

  @Test
  void aGroupsRoleAndRulesComeAndGoInAnOpenSession() throws Exception {
    server.addUser("ann", "secret", Role.QUERY);
    Client session = server.as("ann").loggedIn();
    String job = "GET /jobs/" + TwoProjects.nameOf(Target.Kind.JOB, "secret");
    asAdmin("POST /groups", "name", "Night Shift").ok();
    asAdmin("POST /groups", "name", "night shift").refused(409, "Night Shift");
    asAdmin("PUT /groups/night%20shift/roles/SECRET", "role", "operate").ok();
    assertThat(session.status(job)).isEqualTo(403);

    assertThat(asAdmin("PUT /groups/night%20shift/members/ANN").ok())
        .hasToString(
            "{\"name\":\"Night Shift\",\"members\":[\"ann\"],\"roles\":{\"secret\":\"operate\"}}");
    assertThat(session.status(job)).isEqualTo(200);

    long rule = limit("group", "NIGHT SHIFT", "d = 1").ok().path("id").asLong();
    assertThat(session.status(job)).isEqualTo(404);
    asAdmin("DELETE /groups/night%20shift").refused(409, "rule remove");
    asAdmin("DELETE /rules/" + rule).ok();
    assertThat(session.status(job)).isEqualTo(200);
    assertThat(limit("user", "ann", "d = 1").ok().path("id").asLong()).isGreaterThan(rule);

    asAdmin("DELETE /users/ann").ok();
    server.addUser("ann", "secret", Role.QUERY);
    JsonNode namesake = server.call("ann", "GET /user/authentication", Map.of()).ok();
    assertThat(namesake.path("groups")).hasToString("[\"ALL_USERS\"]");
    assertThat(namesake.path("ruled")).isEmpty();
    asAdmin("DELETE /groups/night%20shift").ok();
  }

  @Test
  void aRuleLeavesEvenAProjectsAdminNoRouteButQueriesAndTables() throws Exception {
    server.addUser("steward", "secret", Role.ADMIN);
    limit("user", "steward", "d > 0").ok();
    Client steward = server.as("steward");

    for (Endpoint route : server.operations()) {
      HttpResponse<String> answer = AccessTest.call(steward, route, "secret");
      if (route.access() instanceof Access.InProject rule
          && (rule.role() != Role.QUERY || rule.target().kind() != Target.Kind.PROJECT)) {
        assertThat(answer.statusCode()).as("%s", route).isIn(403, 404);
      } else {
        assertThat(answer.body()).as("%s", route).doesNotContain("secret_cube", "secret_model");
      }
    }
    assertThat(steward.send("GET /tables?project=secret").body()).contains("SECRET_TABLE");
  }

  @Test
  void aRuleThatCannotHoldIsRefused() {
    String user = TwoProjects.userWith(Role.OPERATE);

    limit("user", "may_operat", "d = 1").refused(404, user);
    limit("group", "nobody", "d = 1").refused(404, "group add");
    limit("user", "admin", "d = 1").refused(409, "server admin");
    limit("user", user, "").refused(400, "takes a condition");
    limit("user", user, "e = 1").refused(400, "'E' not found");
    limit("role", user, "d = 1").refused(400, "either a user or a group");
    asAdmin(
            "POST /rules",
            "project",
            "secret",
            "user",
            user,
            "kind",
            "hide",
            "table",
            "secret_table",
            "columns",
            List.of("E"))
        .refused(404, "no column 'E'");
    asAdmin(
            "POST /rules",
            "project",
            "secret",
            "user",
            user,
            "kind",
            "deny",
            "table",
            "other_table")
        .refused(404, "no single table");
    asAdmin("DELETE /rules/999").refused(404, "rule list");
    asAdmin("POST /groups", "name", "a/b").refused(400, "no slash");
    asAdmin("DELETE /groups/all_users").refused(409, "always stays");
    assertThat(server.get("/rules").toString()).doesNotContain(user);
  }

  @Test
  void kylinsCallsGrantRolesAndDenyTables() throws Exception {
    server.users.add("kim", TestServer.PASSWORD, false);
    String list = "/acl/table/other/user/";
    String roles = "/access/ProjectInstance/other";
    Client kim = server.as("kim");

    assertThat(
            asAdmin("POST " + roles, "sid", "kim", "principal", true, "permission", "READ")
                .ok()
                .get(0))
        .hasToString(
            "{\"id\":0,\"granting\":true,\"sid\":{\"principal\":\"kim\"},\"permission\":{\"mask\":1}}");
    asAdmin("DELETE " + list + "DB.OTHER_TABLE/kim").ok();
    assertThat(server.get(list + "black/DB.OTHER_TABLE")).hasToString("[\"kim\"]");
    assertThat(server.get(list + "DB.OTHER_TABLE").toString())
        .contains("outsider")
        .doesNotContain("kim");
    assertThat(kim.send("GET /tables_and_columns?project=other").body()).isEqualTo("[]");

    asAdmin("POST " + list + "DB.OTHER_TABLE/kim").ok();
    assertThat(kim.send("GET /tables_and_columns?project=other").body()).contains("OTHER_TABLE");
    asAdmin("DELETE " + roles + "?accessEntryId=0").ok();
    assertThat(kim.status("GET /tables?project=other")).isEqualTo(404);
  }
}
