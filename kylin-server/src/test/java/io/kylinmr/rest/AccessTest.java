package io.kylinmr.rest;

import static io.kylinmr.rest.TwoProjects.OTHER;
import static io.kylinmr.rest.TwoProjects.SECRET;
import static io.kylinmr.rest.TwoProjects.nameOf;
import static io.kylinmr.rest.TwoProjects.userWith;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.javalin.http.HandlerType;
import io.kylinmr.catalog.DefinitionFile;
import io.kylinmr.metadata.settings.Settings;
import io.kylinmr.server.Kylin;
import io.kylinmr.service.security.Role;
import java.io.IOException;
import java.net.http.HttpResponse;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Walks the table of routes, so a route that is added later is tested too. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
@Timeout(120)
class AccessTest {
  private record ProbeBody(String project) {}

  private static final List<String> PUBLIC = List.of("GET /health");

  /** All that anyone may send but GET without at least the role operate. None changes a project. */
  private static final List<String> HARMLESS =
      List.of(
          "POST /user/authentication",
          "POST /user/logout",
          "PUT /user/password",
          "POST /query",
          "POST /query/prestate",
          "POST /query/detail",
          "PUT /query/{queryId}/stop");

  private static final Map<String, Target.Kind> PATH_NAMES =
      Map.of(
          "project",
          Target.Kind.PROJECT,
          "cube",
          Target.Kind.CUBE,
          "model",
          Target.Kind.MODEL,
          "id",
          Target.Kind.JOB);

  private TwoProjects server;

  @BeforeAll
  void start(@TempDir Path data) throws Exception {
    server = new TwoProjects(data, AccessTest::addProbes);
  }

  @AfterAll
  void stop() throws IOException {
    server.close();
  }

  /**
   * One for each role and target. They do nothing, so they can also be called with enough rights.
   */
  private static void addProbes(Api api) {
    for (Role role : Role.values()) {
      for (Target target :
          List.of(
              Target.PROJECT,
              Target.CUBE,
              Target.MODEL,
              Target.JOB,
              Target.PROJECT_PARAMETER,
              Target.PROJECT_FIELD)) {
        String path = "/probe/%s/%s/%s".formatted(role, target.kind(), target.place());
        api.post(
                target.place() == Target.Place.PATH ? path + "/{" + target.name() + "}" : path,
                new Access.InProject(role, target),
                "Names the project")
            .answer(ProbeBody.class, (request, body) -> Api.tree(Api.project(request)));
      }
    }
  }

  List<Endpoint> operations() {
    return server.operations();
  }

  @Test
  void thePublicListIsShort() {
    assertThat(operations())
        .filteredOn(route -> route.access() == Access.PUBLIC)
        .map(Endpoint::toString)
        .isEqualTo(PUBLIC);
  }

  @ParameterizedTest
  @MethodSource("operations")
  void aRouteRefusesAllWhoAreNotLoggedIn(Endpoint route) throws Exception {
    for (Client stranger :
        List.of(
            server.anyone,
            server.anyone.with("Cookie", "JSESSIONID=0.admin"),
            server.anyone.with("Authorization", "Bearer 0"))) {
      assertThat(call(stranger, route, SECRET).statusCode())
          .isEqualTo(PUBLIC.contains(route.toString()) ? 200 : 401);
    }
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "POST /health",
        "GET /health/../users",
        "GET /health/%2e%2e/users",
        "GET /health;/../users",
        "HEAD /users",
        "OPTIONS /users"
      })
  void noOtherSpellingOrMethodIsPublic(String call) throws Exception {
    assertThat(server.anyone.status(call)).isIn(400, 401);
  }

  @ParameterizedTest
  @MethodSource("operations")
  void aRouteRefusesEachWeakerRightAndShowsNothingOfAnotherProject(Endpoint route)
      throws Exception {
    Client outsider = server.as("outsider");
    if (route.access() instanceof Access.InProject rule) {
      for (Role weaker : Arrays.copyOf(Role.values(), rule.role().ordinal())) {
        assertThat(call(server.as(userWith(weaker)), route, SECRET).statusCode())
            .as("as %s", weaker)
            .isEqualTo(403);
      }
      HttpResponse<String> hidden = call(outsider, route, SECRET);
      assertThat(hidden.statusCode()).isEqualTo(404);
      // One letter off, which would earn a "Did you mean" if the name were in sight.
      assertThat(call(outsider, route, "secrex").body())
          .isEqualTo(
              hidden
                  .body()
                  .replace(
                      nameOf(rule.target().kind(), SECRET),
                      nameOf(rule.target().kind(), "secrex")));
    } else if (route.access() == Access.SERVER_ADMIN || route.access() == Access.OWNER) {
      assertThat(call(server.as(userWith(Role.ADMIN)), route, SECRET).statusCode()).isEqualTo(403);
    } else {
      assertThat(call(outsider, route, OTHER).body())
          .doesNotContainIgnoringCase(SECRET + "_")
          .doesNotContain('"' + SECRET + '"');
    }
    if (route.access() == Access.OWNER) {
      assertThat(call(server.as("ADMIN"), route, SECRET).statusCode()).isEqualTo(403);
    }
  }

  /** The walk above trusts each route's declaration. This says which declarations can be right. */
  @ParameterizedTest
  @MethodSource("operations")
  void aRouteAsksForEnough(Endpoint route) {
    boolean anyUser = route.access() == Access.ANY_USER;
    boolean anyReader =
        route.access() instanceof Access.InProject rule && rule.role() == Role.QUERY;
    boolean changes =
        !route.method().equals(HandlerType.GET)
            && !HARMLESS.contains(route.toString())
            && !route.path().startsWith("/probe");
    boolean namesSomething =
        PATH_NAMES.keySet().stream().anyMatch(name -> route.path().contains("{" + name + "}"));

    assertThat(changes && (anyUser || anyReader)).as("a reader may change something").isFalse();
    assertThat(namesSomething && anyUser).as("nothing guards what the path names").isFalse();
    if (Stream.of("/users", "/groups", "/rules", "/acl", "/access")
            .anyMatch(route.path()::startsWith)
        || route.toString().startsWith("POST /tables/")
        || route.path().startsWith("/tables/hive")) {
      assertThat(route.access()).isEqualTo(Access.SERVER_ADMIN);
    }
    if (route.path().endsWith("/profile")) {
      assertThat(route.access()).as("it shows source rows").isEqualTo(Access.admin(Target.PROJECT));
    }
    if (List.of("/hive", "/import", "/backup", "/restore").contains(route.path())) {
      assertThat(route.access()).isEqualTo(Access.OWNER);
    }
  }

  @Test
  void aRoleThatSufficesIsLetIn() throws Exception {
    List<Endpoint> probes =
        operations().stream().filter(route -> route.path().startsWith("/probe")).toList();
    assertThat(probes).hasSize(18);
    for (Endpoint probe : probes) {
      List<Client> allowed = new ArrayList<>(List.of(server.owner, server.as("ADMIN")));
      Stream.of(Role.values())
          .skip(((Access.InProject) probe.access()).role().ordinal())
          .forEach(role -> allowed.add(server.as(userWith(role))));
      for (Client client : allowed) {
        assertThat(call(client, probe, SECRET).body())
            .as("%s", probe)
            .isEqualTo('"' + SECRET + '"');
      }
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"/projects", "/cubes", "/models", "/jobs"})
  void aListingHasTheCallersProjectsAlone(String path) throws Exception {
    assertThat(server.as("outsider").send("GET " + path).body())
        .contains(OTHER + "_")
        .doesNotContain(SECRET);
    assertThat(server.as("outsider").send("GET " + path + "?projectName=secret").body())
        .doesNotContain(SECRET);
    assertThat(server.as("ADMIN").send("GET " + path).body()).contains(OTHER + "_", SECRET + "_");
  }

  @Test
  void noAnswerCarriesASecret() throws Exception {
    List<String> secrets =
        new ArrayList<>(
            List.of(
                TestServer.PASSWORD,
                server.owner.headers().get("Authorization").replace("Bearer ", "")));
    JsonNode stored = Api.parse(server.kylin.metadata().get("users").orElseThrow().content());
    secrets.addAll(stored.findValuesAsText("hash"));
    secrets.addAll(stored.findValuesAsText("salt"));
    for (Endpoint route : operations()) {
      // Listing Hive's tables would start Hive.
      if (route.method().equals(HandlerType.GET) && !route.path().startsWith("/tables/hive")) {
        assertThat(call(server.owner, route, SECRET).body())
            .as("%s", route)
            .doesNotContain(secrets);
      }
    }
  }

  @Test
  void aProjectsAdminChangesModelsAndCubesButGetsAtNoNewData() throws Exception {
    List<DefinitionFile> before = server.kylin.catalog().export(OTHER);
    List<String> own = TwoProjects.definitions(OTHER).stream().map(DefinitionFile::text).toList();
    List<String> theirs =
        TwoProjects.definitions(SECRET).stream().map(DefinitionFile::text).toList();
    String wider = own.get(0).replace("}]", "}, {\"name\": \"SALARY\", \"datatype\": \"int\"}]");
    String subquery =
        own.get(1)
            .replace("}", ", \"filter_condition\": \"D IN (SELECT D FROM DB.secret_table)\"}");
    String function =
        own.get(1)
            .replace("}", ", \"filter_condition\": \"reflect('java.lang.Math', 'random') = 'x'\"}");

    assertThat(apply(OTHER, theirs.get(0), theirs.get(1)).body())
        .contains("only a server admin may add or change the table");
    assertThat(apply(OTHER, wider).statusCode()).isEqualTo(403);
    assertThat(apply(OTHER, theirs.get(1)).statusCode()).isEqualTo(400);
    assertThat(apply(OTHER, subquery).statusCode()).isEqualTo(400);
    assertThat(apply(OTHER, function).statusCode()).isEqualTo(400);
    assertThat(apply(null, theirs.get(2)).statusCode()).isEqualTo(400);
    assertThat(apply("fresh", own.get(0)).statusCode()).isEqualTo(404);
    // Cubes' names are unique across projects, so this must be refused, but need not say where it
    // is.
    assertThat(apply(OTHER, own.get(2).replace("other_cube", "secret_cube")).body())
        .contains("unique across projects")
        .doesNotContain("'secret'");
    assertThat(server.kylin.catalog().export(OTHER)).isEqualTo(before);

    assertThat(
            apply(OTHER, own.get(0), own.get(1), own.get(2).replace("other_cube", "second"))
                .statusCode())
        .isEqualTo(200);
  }

  @Test
  void theJsonInsideARequestReachesNoFurtherThanTheRequest() throws Exception {
    List<DefinitionFile> before = server.kylin.catalog().export(SECRET);
    List<String> texts =
        new ArrayList<>(
            List.of(
                "{\"name\": \"secret\", \"description\": \"changed\"}",
                "{\"name\": \"fresh\"}",
                "{\"name\": \"m\", \"fact_table\": \"DB.NONE\"}"));
    TwoProjects.definitions(SECRET).forEach(file -> texts.add(file.text()));
    for (String text : texts) {
      ObjectNode body = Api.object().put("project", OTHER).put("formerProjectName", OTHER);
      Stream.of("projectDescData", "modelDescData", "cubeDescData")
          .forEach(field -> body.put(field, text));
      for (String call :
          List.of("PUT /projects", "POST /models", "PUT /models", "POST /cubes", "PUT /cubes")) {
        HttpResponse<String> answer = server.as("outsider").send(call, body.toString());
        assertThat(answer.statusCode()).as("%s %s", call, text).isBetween(400, 409);
        if (!text.contains(SECRET)) {
          assertThat(answer.body()).as("%s %s", call, text).doesNotContainIgnoringCase(SECRET);
        }
      }
    }
    assertThat(server.kylin.catalog().export(SECRET)).isEqualTo(before);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "kylin.engine.mr.config-override.mapreduce.job.map.class",
        "kylin.source.hive.config-override.javax.jdo.option.ConnectionDriverName",
        "kylin.source.hive.config-override.javax.jdo.option.ConnectionURL",
        "kylin.source.hive.database-for-flat-table",
        "kylin.source.hive.input",
        "kylin.storage.hbase.compression-codec",
        "kylin.server.https.keystore"
      })
  void noRequestChoosesAClassOrADriversProperty(String key) throws Exception {
    ObjectNode settings = Api.object().put(key, "java.lang.Object");
    HttpResponse<String> answer =
        server.owner.send(
            "PUT /cubes/other_cube/build", Api.object().set("settings", settings).toString());
    assertThat(answer.statusCode()).isEqualTo(400);
    assertThat(answer.body()).contains(key);

    // Kylin's own files are full of such keys, so a definition may be accepted without them.
    ObjectNode cube = (ObjectNode) Api.parse(TwoProjects.definitions(OTHER).get(2).text());
    apply(OTHER, cube.set("override_kylin_properties", settings).toString());
    Settings inForce = server.kylin.catalog().cube("other_cube").settings();
    assertThat(inForce.withPrefix("kylin.")).isEmpty();
    assertThat(Kylin.SETTINGS.all())
        .map(setting -> String.valueOf(inForce.get(setting)))
        .doesNotContain("java.lang.Object");
    apply(OTHER, TwoProjects.definitions(OTHER).get(2).text());
  }

  @Test
  void aQueryReachesNoOtherProjectAndChoosesNoClass() throws Exception {
    ObjectNode query =
        Api.object().put("project", OTHER).put("sql", "select d from db.secret_table group by d");
    HttpResponse<String> answer = server.as("outsider").send("POST /query", query.toString());
    assertThat(answer.statusCode()).isEqualTo(400);
    assertThat(answer.body()).contains("not found").doesNotContainIgnoringCase("secret_cube");

    query.put("sql", "select cast(? as varchar)");
    ObjectNode parameter = query.putArray("params").addObject().put("value", "x");
    parameter.put("className", "java.lang.StringBuilder");
    assertThat(server.as("outsider").send("POST /query", query.toString()).statusCode())
        .isEqualTo(400);

    // Calcite would fail on each of these, if it were handed them.
    parameter.put("className", "java.lang.String");
    query
        .putObject("backdoorToggles")
        .put(
            "JDBC_CLIENT_CALCITE_PROPS",
            "model=missing.json\nparserFactory=no.Such#FACTORY\ntypeSystem=no.Such");
    answer = server.as("outsider").send("POST /query", query.toString());
    assertThat(answer.body()).contains("\"results\":[[\"x\"]]");
  }

  @Test
  void aDeletedProjectsRolesDoNotPassToItsNamesake() throws Exception {
    String create = "{\"projectDescData\": \"{\\\"name\\\": \\\"brief\\\"}\"}";
    assertThat(server.owner.send("POST /projects", create).statusCode()).isEqualTo(200);
    server.users.grant("outsider", "brief", Role.QUERY);
    assertThat(server.as("outsider").status("GET /tables?project=brief")).isEqualTo(200);
    assertThat(server.owner.status("DELETE /projects/BRIEF")).isEqualTo(200);
    assertThat(server.owner.send("POST /projects", create).statusCode()).isEqualTo(200);
    assertThat(server.as("outsider").status("GET /tables?project=brief")).isEqualTo(404);
  }

  private HttpResponse<String> apply(String project, String... texts) throws Exception {
    ObjectNode body = Api.object().put("project", project);
    ArrayNode files = body.putArray("files");
    for (String text : texts) {
      files
          .addObject()
          .put("path", "file" + files.size() + ".json")
          .put("content", Base64.getEncoder().encodeToString(text.getBytes(UTF_8)));
    }
    return server.as("outsider").send("POST /definitions", body.toString());
  }

  /** Aims the route at a project, or at the cube, model or job in it. */
  static HttpResponse<String> call(Client client, Endpoint route, String project) throws Exception {
    String path =
        Pattern.compile("\\{(\\w+)}")
            .matcher(route.path())
            .replaceAll(
                name ->
                    PATH_NAMES.containsKey(name.group(1))
                        ? nameOf(PATH_NAMES.get(name.group(1)), project)
                        : "x");
    String body = "";
    if (route.access() instanceof Access.InProject rule) {
      Target target = rule.target();
      String name = nameOf(target.kind(), project);
      switch (target.place()) {
        case QUERY -> path += "?" + target.name() + "=" + name;
        case BODY -> body = Api.object().put(target.name(), name).toString();
        case PATH -> assertThat(path).contains(name);
      }
    }
    return client.send(route.method().name() + " " + path, body);
  }
}
