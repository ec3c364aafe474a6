package io.kylinmr.rest;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.kylinmr.catalog.DefinitionFile;
import io.kylinmr.catalog.Redactor;
import io.kylinmr.metadata.table.TableName;
import io.kylinmr.service.security.Role;
import java.io.IOException;
import java.sql.Connection;
import java.sql.ResultSet;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * A project with a hidden column in each table and a hidden table. One of those columns was a
 * dimension when the segment was built, and a job has failed on its value.
 */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
abstract class PublishedColumnCases {
  private static final String PROJECT = "staff";
  private static final Pattern HIDDEN = Pattern.compile("(?i)salary|diagnosis|payroll|measles");
  private static final String CUBE =
      "{'name': 'shifts', 'model_name': 'rota', 'dimensions': ['WORKER' %s], 'measures': ['SUM(HOURS)'] %s}";

  private final TestServer server;
  private String failedJob;

  PublishedColumnCases(TestServer server) {
    this.server = server;
  }

  @BeforeAll
  void build() throws Exception {
    hive(
        """
        create database hr;
        create table hr.shifts (diagnosis string, worker int, hours int);
        create table hr.people (salary int, id int, team string);
        create table hr.payroll (id int);
        insert into hr.shifts values ('measles', 1, 8), ('measles', 2, 6);
        insert into hr.people values (9000, 1, 'red'), (8000, 2, 'red');
        """);
    server
        .kylin
        .tables()
        .load(
            PROJECT,
            Stream.of("SHIFTS", "PEOPLE", "PAYROLL").map(t -> new TableName("HR", t)).toList());
    apply(
        "{'name': 'staff', 'tables': ['HR.SHIFTS', 'HR.PEOPLE', 'HR.PAYROLL']}",
        """
        {'name': 'rota', 'fact_table': 'HR.SHIFTS', 'metrics': ['TEAM'], 'lookups': [
          {'table': 'HR.PEOPLE', 'join': {'type': 'inner', 'primary_key': ['ID'], 'foreign_key': ['WORKER']}}]}""",
        CUBE.formatted(", 'DIAGNOSIS'", ""));
    assertThat(server.kylin.jobs().await(start("BUILD")).failure()).isNull();
    asAdmin("select diagnosis, sum(hours) from shifts group by diagnosis");
    apply(
        CUBE.formatted(
            ", 'DIAGNOSIS'",
            ", 'rowkey': {'rowkey_columns': ['WORKER', {'column': 'DIAGNOSIS', 'encoding': 'fixed_length:2'}]}"));
    failedJob = start("REFRESH");
    assertThat(server.kylin.jobs().await(failedJob).failure().message()).contains("measles");
    apply(CUBE.formatted("", ""));
    asAdmin("select sum(hours) from shifts");
    asAdmin("select * from shifts");
    asAdmin("select max(hours), count(distinct diagnosis) from shifts");
    asAdmin("select max(salary) from people");
    hive(
        "alter table hr.people change salary wage int; insert into hr.shifts values ('measles, again', 1, 8)");
    server.addUser("reader", PROJECT, Role.QUERY);
    server.addUser("guesser", PROJECT, Role.QUERY);
    server.addUser("operator", PROJECT, Role.OPERATE);
    server.addUser("steward", PROJECT, Role.ADMIN);
  }

  private void hive(String script) throws Exception {
    server.kylin.hive().runScript(script, 1);
  }

  private void apply(String... definitions) throws Exception {
    List<DefinitionFile> files = new ArrayList<>();
    for (String json : definitions) {
      files.add(new DefinitionFile(files.size() + ".json", json.replace('\'', '"')));
    }
    server.kylin.catalog().apply(files, PROJECT, false);
  }

  private String start(String type) {
    return server
        .call("ADMIN", "PUT /cubes/shifts/build", Map.of("buildType", type))
        .ok()
        .path("uuid")
        .asText();
  }

  private void asAdmin(String sql) {
    query("ADMIN", sql).ok();
  }

  private TestServer.Answer query(String user, String sql) {
    return server.call(user, "POST /query", Map.of("project", PROJECT, "sql", sql));
  }

  /** The answer to every call that changes nothing, by the call. */
  private Map<String, String> allReadBy(String user) {
    Set<String> posts = Set.of("estimate", "advise", "verify");
    JsonNode job = server.get("/jobs/" + failedJob);
    String failedStep =
        job.path("steps")
            .valueStream()
            .filter(step -> step.path("step_status").asText().equals("ERROR"))
            .findFirst()
            .orElseThrow()
            .path("id")
            .asText();
    Map<String, String> answers = new TreeMap<>();
    for (Endpoint route : server.operations()) {
      String call = route.toString();
      if (call.startsWith("GET ")
          || (call.startsWith("POST /cubes/") && posts.contains(call.replaceAll(".*/", "")))) {
        String path =
            route
                .path()
                .replace("{project}", PROJECT)
                .replace("{cube}", "shifts")
                .replace("{model}", "rota")
                .replace("{table}", "HR.PEOPLE")
                .replace("{segment}", "FULL_BUILD")
                .replace("{id}", failedJob)
                .replace("{step}", failedStep)
                .replaceAll("\\{\\w+}", "hr");
        answers.put(call, read(user, route.method() + " " + path + "?project=" + PROJECT));
      }
    }
    return answers;
  }

  private String read(String user, String call) {
    try {
      if (call.startsWith("GET ")) {
        return server.as(user).send(call).body();
      }
      // Jetty may close a connection whose body no route has read, so this one is not used again.
      Client once = new Client(server.anyone.base()).as(user, TestServer.PASSWORD);
      return once.with("Content-Type", "application/json").send(call, "{}").body();
    } catch (IOException | InterruptedException e) {
      throw new AssertionError(call, e);
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"reader", "operator"})
  void noRouteShowsWhatIsHidden(String user) {
    Map<String, String> answers = allReadBy(user);

    assertThat(answers.get("POST /cubes/{cube}/verify")).doesNotContain("SUM_HOURS");
    answers.forEach((call, text) -> assertThat(text).as(call).doesNotContainPattern(HIDDEN));
  }

  @Test
  void theProjectsAdminSeesItAll() {
    Map<String, String> answers = allReadBy("steward");

    for (String call :
        List.of(
            "GET /tables",
            "GET /tables/{project}/{table}",
            "GET /tables_and_columns",
            "GET /projects",
            "GET /projects/{project}/definitions",
            "GET /projects/{project}/queries",
            "GET /jobs",
            "GET /jobs/{id}",
            "GET /cubes/{cube}/segments",
            "GET /cubes/{cube}/stats",
            "GET /cubes/{cube}/hits",
            "GET /cubes/{cube}/segs/{segment}/sql",
            "POST /cubes/{cube}/verify",
            "POST /cubes/{cube}/advise")) {
      assertThat(answers.get(call)).as(call).containsPattern(HIDDEN);
    }
  }

  @Test
  void anOperatorStillSeesTheRest() {
    JsonNode job = server.call("operator", "GET /jobs/" + failedJob, Map.of()).ok();
    JsonNode log = server.call("operator", "GET /projects/staff/queries", Map.of()).ok();

    assertThat(job.path("job_status").asText()).isEqualTo("ERROR");
    assertThat(job.path("error").asText()).isEqualTo(Redactor.WITHHELD);
    assertThat(log.findValuesAsText("sql")).contains("select sum(hours) from shifts");
    server.call("operator", "POST /cubes/shifts/advise", Map.of()).ok();
    server.call("operator", "GET /tables/staff/HR.PAYROLL", Map.of()).refused(404, "no table");
    server.call("reader", "GET /cubes/shifts/segs/SALARY/sql", Map.of()).refused(404, "SALARY");
  }

  @Test
  void pushDownReadsOnlyPublishedColumns() {
    // Two of the three rows differ only in a hidden column.
    JsonNode answer =
        query("reader", "select count(*) from (select * from shifts union select * from shifts)")
            .ok();

    assertThat(answer.path("pushDown").asBoolean()).isTrue();
    assertThat(answer.path("results").toString()).isEqualTo("[[\"2\"]]");
    // Another user, since one's own history has what one has typed.
    query("guesser", "select * from payroll").refused(400, "not found");
    query("guesser", "select max(diagnosis) from shifts").refused(400, "not found");
  }

  @Test
  void jdbcListsOnlyPublishedColumns() throws Exception {
    List<String> columns = new ArrayList<>();
    try (Connection connection =
            StockDriver.V3.connect(
                StockDriver.url(server, PROJECT),
                Map.of("user", "reader", "password", TestServer.PASSWORD));
        ResultSet listed = connection.getMetaData().getColumns(null, null, null, null)) {
      while (listed.next()) {
        columns.add(listed.getString("COLUMN_NAME"));
      }
    }

    assertThat(columns).containsExactlyInAnyOrder("WORKER", "HOURS", "ID", "TEAM");
  }
}
