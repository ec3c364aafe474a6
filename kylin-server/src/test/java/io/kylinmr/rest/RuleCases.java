package io.kylinmr.rest;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.kylinmr.catalog.AccessRule;
import io.kylinmr.catalog.DefinitionFile;
import io.kylinmr.metadata.table.TableName;
import io.kylinmr.service.security.Holder;
import io.kylinmr.service.security.Role;
import io.kylinmr.service.security.Rules;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;

/**
 * Rules on real cubes and real push-down. The user sees the European towns, but not their mayors.
 */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
abstract class RuleCases {
  private static final String PROJECT = "towns";
  private static final String USER = "european";

  private final TestServer server;

  RuleCases(TestServer server) {
    this.server = server;
  }

  @BeforeAll
  void build() throws Exception {
    server
        .kylin
        .hive()
        .runScript(
            """
        create database civic;
        create table civic.fees (town int, code string, fee int);
        create table civic.towns (id bigint, region string, mayor string);
        insert into civic.fees values (1, '7', 1), (2, 'hush', 2), (1, '8', 4), (9, '9', 8);
        insert into civic.towns values (1, 'EU', 'Ada'), (2, 'US', 'Bo');
        """,
            1);
    server
        .kylin
        .tables()
        .load(PROJECT, List.of(new TableName("CIVIC", "FEES"), new TableName("CIVIC", "TOWNS")));
    server
        .kylin
        .catalog()
        .apply(
            Stream.of(
                    """
            {'name': 'levy', 'fact_table': 'CIVIC.FEES', 'lookups': [
              {'table': 'CIVIC.TOWNS', 'join': {'type': 'left', 'primary_key': ['ID'], 'foreign_key': ['TOWN']}}]}""",
                    "{'name': 'fees', 'model_name': 'levy', 'dimensions': ['REGION', 'MAYOR'], 'measures': ['SUM(FEE)']}")
                .map(json -> new DefinitionFile("file.json", json.replace('\'', '"')))
                .toList(),
            PROJECT,
            false);
    String job =
        server
            .call("ADMIN", "PUT /cubes/fees/build", Map.of("buildType", "BUILD"))
            .ok()
            .path("uuid")
            .asText();
    assertThat(server.kylin.jobs().await(job).failure()).isNull();
    server.addUser(USER, PROJECT, Role.OPERATE);
    Rules rules = new Rules(server.users, server.kylin.catalog());
    Holder holder = new Holder(false, USER);
    rules.add(PROJECT, holder, AccessRule.Kind.ROWS, "TOWNS", List.of(), "REGION = 'EU'");
    rules.add(PROJECT, holder, AccessRule.Kind.HIDE, "TOWNS", List.of("MAYOR", "REGION"), "");
  }

  private TestServer.Answer query(String user, String sql) {
    return server.call(user, "POST /query", Map.of("project", PROJECT, "sql", sql));
  }

  @Test
  void restAndTheDriverGetOnlyTheirRowsAndNoCountOfOthers() throws Exception {
    String sql = "select sum(fee) from fees";
    assertThat(query("ADMIN", sql).ok().path("results")).hasToString("[[\"15\"]]");
    JsonNode answer = query(USER, sql).ok();
    assertThat(answer.path("results")).hasToString("[[\"5\"]]");
    assertThat(answer.path("cube").asText()).contains("fees");
    assertThat(answer.path("totalScanCount").asLong()).isZero();

    try (Connection connection =
            StockDriver.V3.connect(
                StockDriver.url(server, PROJECT),
                Map.of("user", USER, "password", TestServer.PASSWORD));
        ResultSet rows = connection.createStatement().executeQuery("select * from towns")) {
      assertThat(rows.getMetaData().getColumnCount()).isEqualTo(1);
      assertThat(List.of(rows.next(), rows.getLong(1), rows.next()))
          .containsExactly(true, 1L, false);
    }

    String log = "/projects/towns/queries?limit=2";
    JsonNode own = server.call(USER, "GET " + log, Map.of()).ok();
    assertThat(own.findValuesAsText("protocol")).containsExactly("jdbc", "rest");
    assertThat(own.findValues("tables")).hasToString("[[\"CIVIC.TOWNS\"], [\"CIVIC.FEES\"]]");
    assertThat(own.findValuesAsText("rows_read")).containsOnly("0");
    assertThat(own.toString()).doesNotContain("REGION");
    assertThat(server.get(log).get(1).path("rows_read").asLong()).isPositive();
  }

  @Test
  void aRuleReachesAStatementThatAPostgresClientHasPrepared() throws Exception {
    server.addUser("newcomer", PROJECT, Role.QUERY);
    Rules rules = new Rules(server.users, server.kylin.catalog());
    Holder holder = new Holder(false, "newcomer");
    try (Connection connection = server.postgres("newcomer", PROJECT, "prepareThreshold=1");
        PreparedStatement total = connection.prepareStatement("select sum(fee) from fees")) {
      assertThat(valuesOf(total.executeQuery(), 1)).containsExactly("15");

      rules.add(PROJECT, holder, AccessRule.Kind.ROWS, "TOWNS", List.of(), "REGION = 'US'");
      rules.add(PROJECT, holder, AccessRule.Kind.HIDE, "TOWNS", List.of("MAYOR"), "");

      assertThat(valuesOf(total.executeQuery(), 1)).containsExactly("2");
      assertThat(valuesOf(connection.getMetaData().getColumns(null, "civic", "towns", null), 4))
          .containsExactly("id", "region");
    }
  }

  private static List<String> valuesOf(ResultSet rows, int column) throws SQLException {
    List<String> values = new ArrayList<>();
    while (rows.next()) {
      values.add(rows.getString(column));
    }
    return values;
  }

  @Test
  void inHiveATextKeyThatIsNoNumberOrDayMatchesNothing() throws Exception {
    server
        .kylin
        .hive()
        .runScript(
            """
            create table civic.permits (town string, issued string, fee int);
            create table civic.days (id date, kind string);
            insert into civic.permits values (' 01', '2024-03-01', 1), ('hush', '2024-03-01', 2), ('1', 'hush', 4), ('1', '2024-02-30', 8);
            insert into civic.days values ('2024-03-01', 'open');
            """,
            1);
    List<TableName> tables =
        Stream.of("PERMITS", "DAYS", "TOWNS").map(name -> new TableName("CIVIC", name)).toList();
    server.kylin.tables().load("permits", tables);
    String model =
        """
        {"name": "permits", "fact_table": "CIVIC.PERMITS", "lookups": [
          {"table": "CIVIC.TOWNS", "join": {"type": "left", "primary_key": ["TOWNS.ID"], "foreign_key": ["TOWN"]}},
          {"table": "CIVIC.DAYS", "join": {"type": "left", "primary_key": ["DAYS.ID"], "foreign_key": ["ISSUED"]}}]}""";
    server.kylin.catalog().apply(List.of(new DefinitionFile("m.json", model)), "permits", false);
    server.addUser("clerk", "permits", Role.QUERY);
    Rules rules = new Rules(server.users, server.kylin.catalog());
    Holder clerk = new Holder(false, "clerk");
    rules.add("permits", clerk, AccessRule.Kind.ROWS, "TOWNS", List.of(), "REGION = 'EU'");
    rules.add("permits", clerk, AccessRule.Kind.ROWS, "DAYS", List.of(), "KIND = 'open'");

    Map<String, String> body = Map.of("project", "permits", "sql", "select sum(fee) from permits");
    assertThat(server.call("clerk", "POST /query", body).ok().path("results"))
        .hasToString("[[\"1\"]]");
  }

  @Test
  void hiveAppliesTheRulesTooAndTestsNothingThatCouldFailBeforeThem() {
    JsonNode answer = query(USER, "select sum(cast(code as int)) from fees where fee < 100").ok();
    assertThat(answer.path("pushDown").asBoolean()).isTrue();
    assertThat(answer.path("results")).hasToString("[[\"15\"]]");

    query(USER, "select count(*) from fees where cast(code as int) = 7").refused(400, "could fail");
    query(
            USER,
            "select count(*) from (select code, cast(code as int) n from fees group by code limit 9) where n = 7")
        .refused(400, "could fail");
    assertThat(query(USER, "explain select code from fees").ok().toString())
        .contains("So Hive runs")
        .doesNotContain("REGION", "MAYOR", "EU");
  }
}
