package io.kylinmr.rest;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.kylinmr.catalog.DefinitionFile;
import io.kylinmr.metadata.settings.Settings;
import io.kylinmr.server.Kylin;
import io.kylinmr.server.RestWiring;
import io.kylinmr.server.service.SmallCube;
import io.kylinmr.service.security.Authenticator;
import io.kylinmr.service.security.Users;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Base64;
import java.util.List;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The API over real HTTP on loopback, with real Hive and HBase behind it. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
@Timeout(300)
class RestServerTest {
  private record Answer(int status, JsonNode body) {}

  private static final String PASSWORD = "pass:wörd";
  private static final String ADMIN = basic("ADMIN:" + PASSWORD);

  private final HttpClient http =
      HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
  private Kylin kylin;
  private RestServer server;
  private String base;
  private String owner;

  @BeforeAll
  void start(@TempDir Path data) throws IOException {
    kylin = Kylin.open(data, Settings.DEFAULTS);
    kylin.catalog().apply(SmallCube.files("date", "yyyy-MM-dd"), "p", false);
    Users users = new Users(kylin.metadata(), 1);
    users.setFirstPassword(PASSWORD);
    Authenticator logins = new Authenticator(users);
    owner = "Bearer " + logins.token();
    server = RestWiring.server(kylin, logins, data, api -> {});
    base = server.start();
  }

  @AfterAll
  void stop() throws IOException {
    server.close();
    kylin.close();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "GET /cubes",
        "GET /admin/version",
        "POST /user/authentication",
        "POST /hive",
        "PUT /cubes/c/build",
        "GET /unknown",
        "DELETE /cubes"
      })
  void nothingAnswersWithoutALogin(String call) throws Exception {
    assertThat(send(call, "").statusCode()).isEqualTo(401);
    // A new name each time, since repeating one failed login earns 429.
    for (String wrong :
        List.of(
            "Bearer 0", "Basic !", basic("ADMIN"), basic("U" + call.hashCode() + ":" + PASSWORD))) {
      assertThat(send(call, "", "Authorization", wrong).statusCode()).isEqualTo(401);
    }
    assertThat(send(call, "", "Cookie", "JSESSIONID=0").statusCode()).isEqualTo(401);
  }

  @Test
  void thePasswordEarnsACookieButNeverTheOwnersRights() throws Exception {
    assertThat(call(basic("ADMIN:KYLIN"), "GET /cubes", "").status()).isEqualTo(401);
    HttpResponse<String> login = send("POST /user/authentication", "{}", "Authorization", ADMIN);
    String cookie = login.headers().firstValue("Set-Cookie").orElseThrow().split(";")[0];
    JsonNode user = Api.parse(login.body());
    assertThat(List.of(user.at("/username").asText(), user.at("/userDetails/username").asText()))
        .containsOnly("ADMIN");
    assertThat(send("GET /cubes", "", "Cookie", cookie).statusCode()).isEqualTo(200);
    assertThat(send("GET /cubes", "", "Cookie", cookie, "Origin", "null").statusCode())
        .isEqualTo(403);
    assertThat(send("POST /hive", "{}", "Cookie", cookie).statusCode()).isEqualTo(403);
    assertThat(call(ADMIN, "POST /import", "{}").status()).isEqualTo(403);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          GET /cubes/cc         | ``                       | 404 | cc
          GET /jobs/x           | ``                       | 404 | There is no job 'x'
          GET /unknown          | ``                       | 404 | /unknown. /kylin/api/openapi.json lists them
          POST /cubes/c/build   | {}                       | 405 | /cubes/c/build takes no POST. Use PUT.
          GET /jobs?limit=-1    | ``                       | 400 | limit
          GET /tables           | ``                       | 400 | project
          PUT /cubes/c/build    | {                        | 400 | not valid JSON
          PUT /cubes/c/build    | []                       | 400 | JSON object
          PUT /cubes/c/build    | {"endTime": "soon"}      | 400 | endTime has the wrong kind of value. Send a whole number
          PUT /cubes/c/build    | {"force": "please"}      | 400 | Send true or false
          POST /query           | {"sql": ["select 1"]}    | 400 | Send text
          PUT /cubes/c/build    | {"buildType": "MERGE"}   | 409 | two or more ready segments
          PUT /cubes/c/rebuild  | {"settings": {"kylin.server.port": "1"}} | 400 | cannot set
          POST /definitions     | {"files": [null]}        | 400 | files
          """)
  void aRefusalHasKylinsBodyAndTheFittingStatus(
      String call, String body, int status, String message) throws Exception {
    Answer answer = call(ADMIN, call, body);
    assertThat(answer.status()).isEqualTo(status);
    assertThat(answer.body().path("code").asText()).isEqualTo("999");
    assertThat(answer.body().path("msg").asText()).contains(message);
    assertThat(answer.body().toString()).doesNotContain("io.kylinmr");
  }

  @Test
  void aBodyPastTheLimitIsRefused() throws Exception {
    assertThat(call(ADMIN, "PUT /cubes/c/build", " ".repeat(RequestBodies.SMALL + 1)).status())
        .isEqualTo(413);
  }

  @Test
  void definitionsComeInKylinsShapes() throws Exception {
    assertThat(get("/cubes?cubeName=C&projectName=p").at("/0/partitionDateStart").asLong())
        .isEqualTo(1704067200000L);
    assertThat(get("/cubes?cubeName=x")).isEmpty();
    assertThat(get("/cube_desc/c").at("/0/model_name").asText()).isEqualTo("m");
    assertThat(get("/projects").at("/0/realizations/0/realization").asText()).isEqualTo("c");
    assertThat(get("/tables/p/DB.T").at("/columns/1/id").textValue()).isEqualTo("2");
  }

  @Test
  void aScriptBuildsFailsResumesAndCancels(@TempDir Path folder) throws Exception {
    // It ends at 16:00, as a scheduler in UTC+8 has it.
    String january =
        "{\"buildType\": \"BUILD\", \"startTime\": 0, \"endTime\": 1706803200000, \"priorityOffset\": 0}";
    String first = call(ADMIN, "PUT /cubes/c/rebuild", january).body().path("uuid").asText();
    assertThat(await(first).path("job_status").asText()).isEqualTo("ERROR");
    assertThat(
            get("/jobs/%s/steps/%s-00/output".formatted(first, first)).path("cmd_output").asText())
        .contains("DB.T");
    assertThat(get("/jobs?status=8&status=16").findValuesAsText("related_segment_name"))
        .containsExactly("20240101000000_20240201000000");
    assertThat(call(ADMIN, "PUT /cubes/c/build", january).status()).isEqualTo(409);

    String second = call(ADMIN, "PUT /cubes/c/build", "{}").body().path("uuid").asText();
    assertThat(
            call(ADMIN, "PUT /jobs/" + second + "/cancel", "").body().path("job_status").asText())
        .isEqualTo("DISCARDED");

    importFile(folder, "DB.T.csv", "2024-01-05,1\n2024-01-05,2\n2024-02-01,4\n", "CREATE");
    call(ADMIN, "PUT /jobs/" + first + "/resume", "");
    assertThat(await(first).path("progress").asInt()).isEqualTo(100);
    JsonNode cube = get("/cubes/c");
    assertThat(cube.path("status").asText()).isEqualTo("READY");
    assertThat(cube.path("segments").findValuesAsText("input_records")).containsExactly("2");
    assertThat(
            call(ADMIN, "PUT /cubes/c/build", "{\"end\": \"2024-02-01\", \"ifNeeded\": true}")
                .body()
                .isNull())
        .isTrue();
  }

  @Test
  void aReplacementIsInferredAfreshUnlessItsColumnsWereDeclared(@TempDir Path folder)
      throws Exception {
    importFile(folder, "DB.U.csv", "a,b\n1,2\n", "CREATE");
    assertThat(kylin.metadata().get("inferred-table/p.db.u").orElseThrow().content())
        .isEqualTo(
            """
        {"format":"inferred-table","format_version":1,"content":{"columns":["A bigint","B bigint"]}}""");
    importFile(folder, "DB.U.csv", "a,c,d\nx,2,3\n", "REPLACE");
    assertThat(get("/tables/p/DB.U").path("columns").findValuesAsText("name"))
        .containsExactly("A", "C", "D");

    String declared =
        "{\"name\": \"DB.U\", \"columns\": [{\"name\": \"C\", \"datatype\": \"int\"}]}";
    kylin.catalog().apply(List.of(new DefinitionFile("table/DB.U.json", declared)), "p", false);
    importFile(folder, "DB.U.csv", "a,c,d\nx,2,3\n", "REPLACE");
    JsonNode results =
        call(owner, "POST /hive", "{\"script\": \"select * from db.u\", \"maxRows\": 9}").body();
    assertThat(results.at("/0/rows")).hasToString("[[\"2\"]]");
  }

  private void importFile(Path folder, String name, String content, String mode) throws Exception {
    ObjectNode body = Api.object().put("project", "p").put("mode", mode);
    body.putArray("files")
        .addObject()
        .put("name", name)
        .put("path", Files.writeString(folder.resolve(name), content).toString());
    Answer answer = call(owner, "POST /import", body.toString());
    assertThat(answer.status()).as(answer.toString()).isEqualTo(200);
  }

  private JsonNode await(String job) throws Exception {
    kylin.jobs().await(job);
    return get("/jobs/" + job);
  }

  private JsonNode get(String path) throws Exception {
    Answer answer = call(ADMIN, "GET " + path, "");
    assertThat(answer.status()).as(answer.toString()).isEqualTo(200);
    return answer.body();
  }

  private Answer call(String login, String call, String body) throws Exception {
    HttpResponse<String> response = send(call, body, "Authorization", login);
    return new Answer(response.statusCode(), Api.parse(response.body()));
  }

  private HttpResponse<String> send(String call, String body, String... headers) throws Exception {
    String[] parts = call.split(" ");
    HttpRequest.Builder request =
        HttpRequest.newBuilder(URI.create(base + parts[1]))
            .header("Content-Type", "application/json;charset=utf-8")
            .method(parts[0], HttpRequest.BodyPublishers.ofString(body));
    for (int i = 0; i < headers.length; i += 2) {
      request.header(headers[i], headers[i + 1]);
    }
    return http.send(request.build(), HttpResponse.BodyHandlers.ofString());
  }

  private static String basic(String pair) {
    return "Basic " + Base64.getEncoder().encodeToString(pair.getBytes(UTF_8));
  }
}
