package io.kylinmr.rest;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.kylinmr.advisor.log.LoggedQuery;
import io.kylinmr.catalog.DefinitionFile;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** The query log and drafts, as far as they need neither Hive nor HBase. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
@Timeout(120)
class DesignRoutesTest {
  private TwoProjects server;

  @BeforeAll
  void start(@TempDir Path data) throws Exception {
    server = new TwoProjects(data, api -> {});
  }

  @AfterAll
  void stop() throws IOException {
    server.close();
  }

  @Test
  void aReaderSeesTheirOwnQueriesAndAnOperatorThoseOfTheProject() throws Exception {
    ask("may_query", "SECRET", "select sum(d) from secret_table");
    ask("may_query", "secret", "select nonsense");
    ask("may_admin", "secret", "select 'private'");
    ask("outsider", "other", "select 'elsewhere'");
    assertThat(log("may_query", "secret").findValuesAsText("outcome"))
        .containsExactly("invalid", "refused");
    assertThat(log("may_operate", "secret").findValuesAsText("user"))
        .containsExactly("may_admin", "may_query");
    assertThat(log("outsider", "other").findValuesAsText("rows_returned")).containsExactly("1");
    assertThat(log("outsider", "other").findValuesAsText("protocol")).containsExactly("rest");
    assertThat(server.owner.status("GET /projects/none/queries")).isEqualTo(404);
  }

  @Test
  void aDeletedProjectsQueriesDoNotPassToItsNamesake() throws Exception {
    String create = Api.object().put("projectDescData", "{\"name\": \"brief\"}").toString();
    server.owner.send("POST /projects", create);
    ask("ADMIN", "brief", "select 1");
    assertThat(log("ADMIN", "brief")).hasSize(1);
    server.owner.send("DELETE /projects/BRIEF");
    assertThat(server.owner.send("POST /projects", create).statusCode()).isEqualTo(200);
    assertThat(log("ADMIN", "brief")).isEmpty();
  }

  @Test
  void aRemovedUsersQueriesDoNotPassToTheirNamesake() throws Exception {
    server.owner.send(
        "POST /projects", Api.object().put("projectDescData", "{\"name\": \"kept\"}").toString());
    server.owner.send("POST /users", "{\"username\": \"gone\", \"password\": \"the password\"}");
    server
        .kylin
        .queryLog()
        .add(
            "kept",
            new LoggedQuery(
                1,
                "gone",
                "select 'private'",
                LoggedQuery.Outcome.ANSWERED,
                null,
                1,
                1,
                List.of(),
                List.of(),
                "rest"));

    server.owner.send("DELETE /users/GONE");

    assertThat(log("ADMIN", "kept").findValuesAsText("user")).containsExactly("gone (removed)");
  }

  @Test
  void aDraftIsReadInTheCallersProjectAlone() throws Exception {
    List<DefinitionFile> theirs = TwoProjects.definitions("secret");
    ObjectNode draft = Api.object().put("cubeDescData", theirs.get(2).text());
    assertThat(server.owner.send("POST /design/cuboids", draft.toString()).body())
        .contains("\"cuboid_count\":1,");
    Client outsider = server.as("outsider");
    assertThat(outsider.send("POST /design/estimate", draft.toString()).statusCode())
        .isEqualTo(400);
    draft.put("project", "other");
    assertThat(outsider.send("POST /design/estimate", draft.toString()).body())
        .contains("has no model");
    draft.put("modelDescData", theirs.get(1).text());
    assertThat(outsider.send("POST /design/advise", draft.toString()).body())
        .contains("has no table");
    assertThat(outsider.send("POST /cubes/other_cube/advise", "{\"budget\": -1}").body())
        .contains("above 0");
  }

  private void ask(String user, String project, String sql) throws Exception {
    server
        .as(user)
        .send("POST /query", Api.object().put("project", project).put("sql", sql).toString());
  }

  private JsonNode log(String user, String project) throws Exception {
    return Api.parse(server.as(user).send("GET /projects/" + project + "/queries").body());
  }
}
