package io.kylinmr.rest;

import static org.assertj.core.api.Assertions.assertThat;

import io.kylinmr.catalog.DefinitionFile;
import io.swagger.v3.oas.models.OpenAPI;
import io.swagger.v3.oas.models.media.Schema;
import io.swagger.v3.parser.OpenAPIV3Parser;
import io.swagger.v3.parser.core.models.SwaggerParseResult;
import java.io.IOException;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

@Timeout(120)
class ServerRoutesTest {
  @TempDir Path data;
  private TwoProjects server;

  @BeforeEach
  void start() throws Exception {
    server = new TwoProjects(data, api -> {});
  }

  @AfterEach
  void stop() throws IOException {
    server.close();
  }

  @Test
  void healthSaysWhetherAllIsWellAndNothingElse() throws Exception {
    assertThat(server.anyone.send("GET /health").body()).isEqualTo("{\"status\":\"UP\"}");
    Files.writeString(data.resolve("metadata/users.txt"), "damaged");
    HttpResponse<String> answer = server.anyone.send("GET /health");
    assertThat(answer.statusCode()).isEqualTo(503);
    assertThat(answer.body()).doesNotContain(data.toString());
    assertThat(server.as("ADMIN").send("GET /cubes").body()).doesNotContain(data.toString());
  }

  @Test
  void aDamagedCubeStopsNeitherAStartNorListsNorChangesToOthers() throws Exception {
    server.close();
    Path state = Files.createDirectories(data.resolve("metadata/cube")).resolve("other_cube.txt");
    Files.writeString(state, "damaged");

    try (TestServer again = new TestServer(data, Map.of(), data, api -> {})) {
      Client admin = again.as("ADMIN");
      assertThat(Api.parse(admin.send("GET /cubes").body()))
          .map(cube -> cube.path("name").asText() + " " + cube.path("status").asText())
          .containsExactlyInAnyOrder("other_cube UNREADABLE", "secret_cube DISABLED");
      assertThat(Api.parse(admin.send("GET /jobs").body()).findValuesAsText("related_cube"))
          .containsExactlyInAnyOrder("other_cube", "secret_cube");
      assertThat(admin.send("GET /cubes/other_cube").statusCode()).isEqualTo(500);
      String neighbour =
          """
          {"name": "neighbour", "model_name": "other_model", "dimensions": ["D"], "measures": ["SUM(D)"]}""";
      again
          .kylin
          .catalog()
          .apply(List.of(new DefinitionFile("file.json", neighbour)), "other", false);
      assertThat(admin.send("GET /cubes/neighbour").statusCode()).isEqualTo(200);
    }
    assertThat(state).hasContent("damaged");
  }

  @Test
  void metricsCountByRouteAndHoldNothingThatACallerWrote() throws Exception {
    Client user = server.as("outsider");
    for (int i = 0; i < 3; i++) {
      user.send("GET /cubes/invented" + i);
      server.anyone.send("INVENTED" + i + " /invented" + i);
    }
    user.send("POST /query", "{\"project\": \"other\", \"sql\": \"select 1\"}");
    user.send("POST /query", "{\"project\": \"other\", \"sql\": \"invented\"}");
    user.send("POST /query", "{\"project\": \"other\", \"sql\": \"select 1 / 0\"}");
    Files.writeString(
        Files.createDirectories(data.resolve("metadata/cube")).resolve("other_cube.txt"),
        "damaged");
    assertThat(
            user.send(
                    "POST /query",
                    "{\"project\": \"other\", \"sql\": \"select count(*) from db.other_table\"}")
                .statusCode())
        .isEqualTo(500);
    Files.delete(data.resolve("metadata/cube/other_cube.txt"));
    assertThat(
            Api.parse(user.send("GET /projects/other/queries").body()).findValuesAsText("outcome"))
        .containsExactly("failed", "invalid", "invalid", "answered");

    List<String> expected =
        List.of(
            "kylin_http_requests_total{route=\"GET /cubes/{cube}\",status=\"404\"} 3.0",
            "kylin_http_requests_total{route=\"none\",status=\"401\"} 3.0",
            "kylin_query_duration_seconds_count{outcome=\"answered\"} 1",
            "kylin_query_duration_seconds_count{outcome=\"refused\"} 2",
            "kylin_query_duration_seconds_count{outcome=\"failed\"} 1",
            "kylin_jobs{status=\"finished\"} 2.0",
            "kylin_jobs{status=\"error\"} 0.0",
            "jvm_memory_used_bytes{area=\"heap\"}");
    // A request is counted just after its answer has left.
    String text = "";
    for (int tries = 0; tries < 50 && !expected.stream().allMatch(text::contains); tries++) {
      text = user.send("GET /metrics").body();
    }
    assertThat(text).contains(expected).doesNotContainIgnoringCase("invented");
  }

  @Test
  void theDescriptionIsValidOpenApiAndHasEveryRoute() throws Exception {
    SwaggerParseResult parsed =
        new OpenAPIV3Parser().readContents(server.as("outsider").send("GET /openapi.json").body());
    assertThat(parsed.getMessages()).isEmpty();
    OpenAPI api = parsed.getOpenAPI();
    assertThat(api.getPaths().values())
        .flatMap(path -> path.readOperations())
        .hasSameSizeAs(server.operations());
    assertThat(api.getPaths().keySet())
        .map(path -> path.replaceAll("\\{\\w+}", "{}"))
        .doesNotHaveDuplicates();
    assertThat(api.getPaths().get("/health").getGet().getSecurity()).isEmpty();
    assertThat(api.getPaths().get("/tables").getGet().getParameters())
        .anyMatch(parameter -> parameter.getName().equals("project") && parameter.getRequired());

    var build = api.getPaths().get("/cubes/{cube}/build").getPut();
    Schema<?> body = build.getRequestBody().getContent().get("application/json").getSchema();
    assertThat(build.getDescription()).contains("operate");
    assertThat(body.getProperties().get("endTime").getFormat()).isEqualTo("int64");
    assertThat(body.getProperties().get("force").getType()).isEqualTo("boolean");
  }
}
