package io.kylinmr.rest;

import static io.kylinmr.rest.TwoProjects.OTHER;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.net.Socket;
import java.net.URI;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.webjars.WebJarVersionLocator;

/** What the server does for the console, without a browser or Hive. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
@Timeout(120)
class ConsoleRoutesTest {
  private TwoProjects server;
  private Client site;

  @BeforeAll
  void start(@TempDir Path data) throws Exception {
    server = new TwoProjects(data, api -> {});
    site = new Client(server.anyone.base().replace(Api.BASE, ""));
  }

  @AfterAll
  void stop() throws IOException {
    server.close();
  }

  @Test
  void anotherSiteMayLinkToThePageButNeitherFrameItNorUseItsSession() throws Exception {
    HttpResponse<String> page = site.with("Sec-Fetch-Site", "cross-site").send("GET /kylin/");
    Client session = server.as("ADMIN").loggedIn();

    assertThat(page.statusCode()).isEqualTo(200);
    assertThat(page.headers().firstValue("Content-Security-Policy").orElseThrow())
        .contains("default-src 'self'", "frame-ancestors 'none'")
        .containsPattern("script-src 'self' 'sha256-[^' ]+';");
    assertThat(site.send("GET /").headers().firstValue("Location")).contains("/kylin/");
    assertThat(session.with("Sec-Fetch-Site", "same-origin").status("GET /cubes")).isEqualTo(200);
    for (String other : List.of("cross-site", "same-site")) {
      assertThat(session.with("Sec-Fetch-Site", other).status("POST /tables/upload"))
          .isEqualTo(403);
    }
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "GET /kylin/console/../api/cubes",
        "GET /kylin/console/%2e%2e/api/cubes",
        "GET /kylin/console/..%2fconsole/main.js",
        "GET /kylin/console/index.html",
        "GET /kylin/console/core",
        "GET /kylin/lib/bootstrap/package.json",
        "GET /kylin/lib/unknown/main.js",
        "GET /kylin/api",
        "POST /kylin/console/main.js"
      })
  void nothingElseIsServedWithoutALogin(String call) throws Exception {
    assertThat(site.status(call)).isIn(400, 401, 404);
  }

  @ParameterizedTest
  @ValueSource(strings = {"GET /kylin/console/main.js", "GET /kylin/lib/lit-html/lit-html.js"})
  void aFileIsSentAgainOnlyIfItDiffers(String call) throws Exception {
    String tag = site.send(call).headers().firstValue("ETag").orElseThrow();

    assertThat(site.with("If-None-Match", tag).status(call)).isEqualTo(304);
    assertThat(site.with("If-None-Match", "\"0\"").status(call)).isEqualTo(200);
  }

  @Test
  void aScriptsRefusalOpensNoPasswordBox() throws Exception {
    assertThat(challengeTo(server.anyone)).startsWith("Basic ");
    assertThat(challengeTo(server.anyone.with("X-Requested-With", "fetch"))).startsWith("Cookie ");
  }

  @ParameterizedTest
  @ValueSource(strings = {"ace-builds", "echarts", "lit-html"})
  void theTypeCheckerSeesTheVersionThatIsServed(String library) throws IOException {
    JsonNode checks =
        Api.parse(Files.readString(TestServer.ROOT.resolve("kylin-console/package.json")));

    assertThat(checks.path("devDependencies").path(library).asText())
        .isEqualTo(new WebJarVersionLocator().version(library));
  }

  @Test
  void aSoundDraftGetsItsCuboidsAndSqlButIsNotSaved() throws Exception {
    JsonNode answer =
        check(
            "{'name': 'fresh', 'model': 'other_model', 'dimensions': ['D'], 'measures': ['MAX(D)']}");

    assertThat(answer.path("problems")).isEmpty();
    assertThat(answer.path("outcome").asText()).isEqualTo("created");
    assertThat(answer.path("cuboid_count").asInt()).isEqualTo(1);
    assertThat(answer.path("sql").asText()).containsIgnoringCase("other_table");
    assertThat(server.owner.status("GET /cubes/fresh")).isEqualTo(404);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          {'name': 'a b', 'fact_table': 'DB.other_table'} | name
          {'name': 'm', 'fact_table': 'DB.secret_table'}  | fact_table
          {'name': 'c', 'model': 'other_model', 'dimensions': ['D', 'E'], 'measures': ['SUM(D)', 'SUM(F)']} | dimensions[1] measures[1]
          {'name':                                        | null
          """)
  void aDraftsProblemsNameTheirFields(String draft, String fields) throws Exception {
    JsonNode problems = check(draft).path("problems");

    assertThat(problems.findValuesAsText("field")).containsExactly(fields.split(" "));
    assertThat(problems.findValuesAsText("message"))
        .noneMatch(message -> message.isBlank() || message.startsWith("draft"));
  }

  @Test
  void aNewDraftUnderATakenNameIsJudgedAsNew() throws Exception {
    String text =
        "{\"name\": \"SECRET_cube\", \"model\": \"other_model\", \"dimensions\": [\"E\"], \"measures\": []}";
    Map<String, Object> body = Map.of("project", OTHER, "text", text, "creating", true);
    JsonNode problems =
        server.call("outsider", "POST /definitions/check", body).ok().path("problems");

    assertThat(problems.findValuesAsText("field")).containsExactly("name", "dimensions[0]");
    assertThat(problems.at("/0/message").asText()).startsWith("That name is taken");
  }

  @ParameterizedTest
  @CsvSource({
    "name=a.csv, project",
    "project=other, name",
    "project=other&name=a.csv&mode=merge, replace or replace_range",
    "project=other&name=%E9%94%80%E5%94%AE.csv, in the parameter table",
    "project=other&name=%E9%94%80%E5%94%AE.csv&form=true, in the field Table",
    "project=other&name=a.csv&type=A=int&type=a=date, Two types are given for A",
    "project=other&name=a.csv&quote=none&escape=%5C, only inside quotes",
    "project=other&name=a.csv&mode=replace&start=2024-01-01&end=2024-01-02, mode=replace_range",
    "project=other&name=a.csv&header=maybe, true or false"
  })
  void aBadUploadIsRefusedWithItsCause(String parameters, String cause) throws Exception {
    HttpResponse<String> answer = server.owner.send("POST /tables/upload?" + parameters, "A\n1\n");

    assertThat(answer.statusCode()).isEqualTo(400);
    assertThat(Api.parse(answer.body()).path("msg").asText()).contains(cause);
  }

  @Test
  void tooLargeAnUploadIsRefusedBeforeItIsSent() throws IOException {
    URI address = URI.create(site.base());
    String request =
        String.join(
            "\r\n",
            "POST /kylin/api/tables/upload?project=other&name=a.csv HTTP/1.1",
            "Host: " + address.getAuthority(),
            "Authorization: " + server.owner.headers().get("Authorization"),
            "Content-Length: 2000000000",
            "",
            "A");
    try (Socket socket = new Socket(address.getHost(), address.getPort())) {
      socket.getOutputStream().write(request.getBytes(UTF_8));
      assertThat(
              new BufferedReader(new InputStreamReader(socket.getInputStream(), UTF_8)).readLine())
          .startsWith("HTTP/1.1 413");
    }
  }

  private static String challengeTo(Client client) throws Exception {
    return client.send("GET /cubes").headers().firstValue("WWW-Authenticate").orElseThrow();
  }

  private JsonNode check(String draft) throws Exception {
    String body =
        Api.object().put("project", OTHER).put("text", draft.replace('\'', '"')).toString();
    HttpResponse<String> answer = server.as("outsider").send("POST /definitions/check", body);
    assertThat(answer.statusCode()).as(answer.body()).isEqualTo(200);
    return Api.parse(answer.body());
  }
}
