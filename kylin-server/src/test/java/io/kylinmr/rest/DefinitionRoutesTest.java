package io.kylinmr.rest;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.fasterxml.jackson.databind.JsonNode;
import io.kylinmr.catalog.DefinitionFile;
import io.kylinmr.cube.definition.DeclaredCube;
import io.kylinmr.server.service.SmallCube;
import io.kylinmr.service.security.Role;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.io.TempDir;

/** Projects, tables, models and cubes by Kylin's calls. None of them needs Hive or HBase. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class DefinitionRoutesTest {
  private TestServer server;

  @BeforeAll
  void start(@TempDir Path data) throws IOException {
    server = new TestServer(data, Map.of());
    server.apply(TestServer.ROOT.resolve("examples"), "sample");
    server.addUser("boss", "sample", Role.ADMIN);
    server.addUser("reader", "sample", Role.QUERY);
  }

  @AfterAll
  void stop() throws IOException {
    server.close();
  }

  @Test
  void aShortCubeComesBackInKylinsFullShape() throws IOException {
    JsonNode cube = server.get("/cube_desc/sample_sales/desc");
    assertThat(cube.at("/dimensions/0"))
        .isEqualTo(
            json("{'name': 'DATE1', 'table': 'DW_SALES', 'column': 'DATE1', 'derived': null}"));
    assertThat(cube.at("/measures/5/function"))
        .isEqualTo(
            json(
                """
                {'expression': 'TOP_N', 'returntype': 'topn(100)',
                 'parameter': {'type': 'column', 'value': 'DW_SALES.PRICE',
                   'next_parameter': {'type': 'column', 'value': 'DW_SALES.SELLERID'}},
                 'configuration': {'topn.encoding.DW_SALES.SELLERID': 'dict'}}"""));
    assertThat(cube.at("/aggregation_groups/0/select_rule"))
        .isEqualTo(
            json(
                """
                {'mandatory_dims': [], 'joint_dims': [],
                 'hierarchy_dims': [['DIM_REGION.CONTINENT', 'DIM_REGION.COUNTRY', 'DW_SALES.REGIONID']]}"""));
    assertThat(cube.at("/rowkey/rowkey_columns")).hasSize(6);
    assertThat(cube.at("/hbase_mapping/column_family/0/columns/0/measure_refs/0").asText())
        .isEqualTo("_COUNT_");
    assertThat(cube.path("partition_date_start").longValue()).isEqualTo(1704067200000L);
    assertRoundTrip("sample", "sample_sales");
  }

  @Test
  void everyKindOfMeasureMeansTheSameInFull() throws IOException {
    String cube =
        """
        {'name': 'all_kinds', 'model': 'sales_model', 'dimensions': ['REGIONID', 'CHANNEL'],
         'rowkey': {'rowkey_columns': ['CHANNEL', {'column': 'REGIONID', 'encoding': 'integer:2', 'isShardBy': true}]},
         'measures': ['SUM(2)', 'COUNT(CHANNEL)', 'MIN(PRICE)', 'COUNT(DISTINCT SALEID)', 'RAW(PRICE)',
           'APPROX_COUNT_DISTINCT(SELLERID, CHANNEL)', 'PERCENTILE_APPROX(PRICE)', 'STDDEV_SUM(AMOUNT)',
           'EXTENDED_COLUMN(REGIONID, REGIONNAME)', 'TOP_N(1, SELLERID, CHANNEL)']}""";
    JsonNode echo = save("boss", "POST /cubes", "sample", json(cube)).ok();
    assertThat(echo.path("successful").booleanValue()).isTrue();
    assertThat(echo.path("cubeName").asText()).isEqualTo("all_kinds");
    assertRoundTrip("sample", "all_kinds");
  }

  @Test
  void whatKylinWroteComesBackAsItWas() throws IOException {
    Path ci = TestServer.ROOT.resolve("../shared/kylin-files/ci");
    assumeTrue(Files.isDirectory(ci));
    server.apply(ci, "ci");
    for (String name : List.of("ci_inner_join_cube", "ci_left_join_cube")) {
      JsonNode written = Api.parse(Files.readString(ci.resolve("cube_desc/" + name + ".json")));
      JsonNode served = server.get("/cube_desc/" + name).path(0);
      for (String field : List.of("dimensions", "measures", "rowkey", "hbase_mapping")) {
        assertThat(served.path(field)).isEqualTo(written.path(field));
      }
      assertRoundTrip("ci", name);
    }
  }

  @Test
  void aProjectIsFilledAndEmptiedAgain() throws IOException {
    Map<String, String> create = Map.of("projectDescData", "{\"name\": \"shop\"}");
    assertThat(admin("POST /projects", create).ok().path("status").asText()).isEqualTo("ENABLED");
    admin("POST /projects", create).refused(409, "exists already");
    server.addUser("keeper", "shop", Role.ADMIN);
    assertThat(updateProject("keeper", "shop", "{'name': 'shop', 'description': 'Tea'}").ok())
        .contains(json("'Tea'"));
    updateProject("keeper", "shop", "{'name': 'sample'}").refused(400, "nothing can be renamed");

    server.kylin.catalog().apply(SmallCube.files("date", null).subList(0, 1), "shop", false);
    JsonNode model = json("{'name': 'm', 'fact_table': 'DB.T'}");
    save("keeper", "PUT /models", "shop", model).refused(404, "Create it instead");
    save("keeper", "POST /models", "shop", model).ok();
    save("keeper", "POST /models", "shop", model).refused(409, "exists already");
    assertThat(call("keeper", "GET /models").ok().findValuesAsText("project"))
        .containsExactly("shop");

    call("ADMIN", "DELETE /projects/shop").refused(409, "DB.T", "1 more");
    call("keeper", "DELETE /tables/db.t/shop").refused(409, "the model 'm'");
    call("keeper", "DELETE /models/M").ok();
    call("keeper", "DELETE /tables/db.t,db.none/shop").refused(404, "DB.NONE");
    assertThat(call("keeper", "DELETE /tables/db.t/shop").ok().path("result.unload.success"))
        .isEqualTo(json("['DB.T']"));
    call("ADMIN", "DELETE /projects/SHOP").ok();
    assertThat(server.kylin.catalog().projects()).doesNotContain("shop").contains("sample");

    admin("POST /projects", create).ok();
    assertThat(call("keeper", "GET /projects").ok()).as("the old project's role").isEmpty();
  }

  @Test
  void aCallSavesOnlyWhatItIsFor() throws IOException {
    List<DefinitionFile> before = server.kylin.catalog().export("sample");
    JsonNode table = json("{'name': 'DB.SECRET', 'columns': [{'name': 'A', 'datatype': 'int'}]}");
    JsonNode cube = server.get("/cube_desc/sample_sales/desc");

    save("boss", "POST /models", "sample", table).refused(403, "only a server admin");
    save("ADMIN", "POST /models", "sample", table).refused(400, "defines a table");
    save("ADMIN", "PUT /cubes", "smaple", cube).refused(404, "Did you mean 'sample'?");
    save("reader", "PUT /cubes", "sample", cube).refused(403, "needs the role admin");
    admin("PUT /cubes", Map.of("project", "sample", "cubeDescData", "{"))
        .refused(400, "not valid JSON");
    call("reader", "DELETE /models/sales_model").refused(403, "needs the role admin");
    call("boss", "DELETE /models/sales_model").refused(409, "the cube '");
    assertThat(server.kylin.catalog().export("sample")).isEqualTo(before);
  }

  /** Reads a cube and its model, saves them as they came, and finds that nothing has changed. */
  private void assertRoundTrip(String project, String name) throws IOException {
    DeclaredCube before = server.kylin.catalog().cube(name);
    JsonNode model = server.get("/model/" + before.definition().model().name());
    save("ADMIN", "PUT /models", project, model).ok();
    save("ADMIN", "PUT /cubes", project, server.get("/cube_desc/" + name + "/desc")).ok();
    DeclaredCube after = server.kylin.catalog().cube(name);
    assertThat(after.definition()).isEqualTo(before.definition());
    assertThat(after.firstStart()).isEqualTo(before.firstStart());
  }

  private TestServer.Answer save(String user, String call, String project, JsonNode definition) {
    String field = call.endsWith("cubes") ? "cubeDescData" : "modelDescData";
    return server.call(user, call, Map.of("project", project, field, definition.toString()));
  }

  private TestServer.Answer updateProject(String user, String former, String project) {
    return server.call(
        user,
        "PUT /projects",
        Map.of("formerProjectName", former, "projectDescData", json(project).toString()));
  }

  private TestServer.Answer admin(String call, Map<String, ?> body) {
    return server.call("ADMIN", call, body);
  }

  private TestServer.Answer call(String user, String call) {
    return server.call(user, call, Map.of());
  }

  private static JsonNode json(String singleQuoted) {
    return Api.parse(singleQuoted.replace('\'', '"'));
  }
}
