package io.kylinmr.postgres.catalog;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.kylinmr.catalog.AccessRule;
import io.kylinmr.catalog.DefinitionFile;
import io.kylinmr.query.testing.Warehouse;
import io.kylinmr.service.security.Holder;
import io.kylinmr.service.security.Role;
import io.kylinmr.service.security.Rules;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What the catalog and the listings tell each caller of a project with two databases. */
class CallersViewTest {
  private static final String KEYS =
      "select conrelid::regclass::text || ' ' || pg_get_constraintdef(oid) from pg_constraint order by 1";
  private static final String COMMENTS =
      "select objsubid, description from pg_description order by 1";

  private static StarServer server;

  @BeforeAll
  static void start(@TempDir Path folder) throws Exception {
    server = new StarServer(folder);
    apply(
        "Shop",
        """
        {'database': 'default', 'name': 'orders', 'description': 'One row for each order', 'columns': [
          {'name': 'salary', 'datatype': 'int', 'comment': 'Of the clerk'},
          {'name': 'id', 'datatype': 'tinyint', 'comment': 'Goes up with the salary'},
          {'name': 'land', 'datatype': 'string', 'comment': 'Where it went'},
          {'name': 'town', 'datatype': 'char(3)', 'comment': 'Found by the code'}, {'name': 'code', 'datatype': 'int'}]}""",
        """
        {'database': 'geo', 'name': 'towns', 'columns': [
          {'name': 'land', 'datatype': 'string'}, {'name': 'town', 'datatype': 'string'}, {'name': 'code', 'datatype': 'int'}]}""",
        "{'database': 'geo', 'name': 'orders', 'columns': [{'name': 'parcel', 'datatype': 'int'}]}",
        """
        {'name': 'm', 'fact_table': 'default.orders', 'lookups': [
          {'table': 'geo.towns', 'join': {'type': 'left', 'primary_key': ['town', 'land'], 'foreign_key': ['orders.town', 'orders.land']}},
          {'table': 'geo.towns', 'alias': 'coded', 'join': {'type': 'inner', 'primary_key': ['code'], 'foreign_key': ['orders.code']}},
          {'table': 'geo.orders', 'alias': 'parcels', 'kind': 'FACT', 'join': {'type': 'left', 'primary_key': ['parcel'], 'foreign_key': ['orders.id']}}]}""",
        "{'name': 'c', 'model_name': 'm', 'dimensions': ['orders.id'], 'measures': ['SUM(orders.salary)']}");
    for (String user : List.of("reader", "limited", "denied")) {
      server.users.add(user, StarServer.PASSWORD, false);
      server.users.grant(user, "Shop", Role.QUERY);
    }
    Rules rules = new Rules(server.users, server.warehouse.catalog());
    rules.add(
        "Shop",
        new Holder(false, "limited"),
        AccessRule.Kind.HIDE,
        "default.orders",
        List.of("salary", "code"),
        "");
    rules.add(
        "Shop", new Holder(false, "denied"), AccessRule.Kind.DENY, "geo.towns", List.of(), "");
  }

  @AfterAll
  static void stop() throws Exception {
    server.close();
  }

  private static void apply(String project, String... definitions) throws IOException {
    server
        .warehouse
        .catalog()
        .apply(
            Stream.of(definitions)
                .map(json -> new DefinitionFile("a.json", json.replace('\'', '"')))
                .toList(),
            project,
            false);
  }

  /** The answer to the last statement. */
  private static List<String> ask(String user, String... statements) throws SQLException {
    try (Connection connection = server.connect(user, "shop", "")) {
      List<String> answer = List.of();
      for (String sql : statements) {
        answer = StarServer.lines(connection, sql);
      }
      return answer;
    }
  }

  @Test
  void onlyLookupsHaveKeysAndNoForeignKeyClaimsAMatch() throws SQLException {
    assertThat(ask("reader", KEYS))
        .containsExactly(
            "orders FOREIGN KEY (code) REFERENCES towns(code) NOT VALID",
            "orders FOREIGN KEY (land, town) REFERENCES towns(land, town) NOT VALID",
            "towns PRIMARY KEY (land, town)",
            "towns UNIQUE (code)");
  }

  @Test
  void aHiddenColumnLeavesNoKeyCommentOrGap() throws SQLException {
    String columns =
        "select attnum, attname, format_type(atttypid, atttypmod) from pg_attribute where attrelid = 'orders'::regclass";

    assertThat(ask("reader", COMMENTS))
        .containsExactly(
            "0|One row for each order",
            "1|Of the clerk",
            "2|Goes up with the salary",
            "3|Where it went",
            "4|Found by the code");
    assertThat(ask("limited", COMMENTS))
        .containsExactly("0|One row for each order", "2|Where it went");
    assertThat(ask("limited", columns))
        .containsExactly("1|id|smallint", "2|land|character varying", "3|town|character varying");
    assertThat(ask("limited", KEYS))
        .isNotEmpty()
        .noneMatch(key -> key.contains("FOREIGN KEY (code)"));
    assertThat(ask("limited", "describe orders"))
        .containsExactly("id|tinyint|", "land|varchar(256)|Where it went", "town|char(3)|");
  }

  @Test
  void aDeniedTableIsInNoSystemTable() throws SQLException {
    String oid = ask("reader", "select 'towns'::regclass::oid").get(0);

    for (String table : ask("denied", "select oid::regclass from pg_class where oid < 16384")) {
      assertThat(String.join("\n", ask("denied", "table " + table)))
          .as(table)
          .doesNotContain("towns", oid);
    }
    assertThat(
            ask(
                "denied",
                "select %1$s::regclass, to_regclass('geo.towns'), has_table_privilege(%1$s, 'select')"
                    .formatted(oid)))
        .containsExactly(oid + "|NULL|NULL");
    assertThat(ask("denied", "show tables"))
        .containsExactly("default|orders|One row for each order", "geo|orders|");
    assertThatThrownBy(() -> ask("denied", "describe geo.towns"))
        .hasMessageContaining("There is no table towns");
  }

  @Test
  void aCallerSeesOnlyTheirOwnProjectsAndName() throws SQLException {
    String databases = "select datname from pg_database order by 1";

    assertThat(ask("reader", databases)).containsExactly("shop");
    assertThat(ask("ADMIN", databases)).contains("shop", Warehouse.PROJECT);
    assertThat(ask("reader", "select rolname from pg_roles where rolcanlogin"))
        .containsExactly("reader");
  }

  @Test
  void changesToDefinitionsAndRolesCountFromTheNextStatement() throws Exception {
    String table =
        "{'name': 't', 'description': '%s', 'columns': [{'name': 'a', 'datatype': 'int'}]}";
    apply(
        "changing",
        table.formatted("Old"),
        "{'name': 'm', 'fact_table': 't'}",
        "{'name': 'd', 'model_name': 'm', 'dimensions': ['a'], 'measures': ['SUM(a)']}");
    server.users.grant("analyst", "changing", Role.QUERY);
    try (Connection connection = server.connect("analyst", "changing", "")) {
      assertThat(StarServer.lines(connection, COMMENTS)).containsExactly("0|Old");

      apply("changing", table.formatted("New"));
      assertThat(StarServer.lines(connection, COMMENTS)).containsExactly("0|New");

      server.users.revoke("analyst", "changing");
      assertThatThrownBy(() -> StarServer.lines(connection, "select version()"))
          .hasMessageContaining("no project");
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = ';',
      value = {
        "default; {default,geo}; salary",
        "geo, \"default\"; {geo,default}; parcel",
        "nope, GEO; {geo}; parcel"
      })
  void queriesListingsAndTheCatalogFollowOneSearchPath(String path, String schemas, String column)
      throws SQLException {
    String set = "set search_path to " + path;

    assertThat(ask("reader", set, "select current_schemas(false)")).containsExactly(schemas);
    assertThat(
            ask(
                "reader",
                set,
                "select attname from pg_attribute where attrelid = 'orders'::regclass and attnum = 1"))
        .containsExactly(column);
    assertThat(ask("reader", set, "desc orders").get(0)).startsWith(column);
    assertThat(ask("reader", set, "select count(%s) from orders where false".formatted(column)))
        .containsExactly("0");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '~',
      value = {
        "show schemas ~ default, geo",
        "/* which */ SHOW  DATABASES LIKE 'G*' -- only ~ geo",
        "show tables in \"geo\" like '%o_n%' ~ geo|towns|",
        "show columns from orders from geo ~ parcel|integer|",
        "describe table geo.towns like 'c%e' ~ code|integer|"
      })
  void listingsTakeTheirUsualSpellings(String sql, String rows) throws SQLException {
    assertThat(String.join(", ", ask("reader", sql))).isEqualTo(rows);
  }

  @Test
  void aComputedColumnIsAColumn() throws Exception {
    apply(
        "computing",
        "{'name': 't', 'columns': [{'name': 'a', 'datatype': 'int'}]}",
        "{'name': 'm', 'fact_table': 't', 'computed_columns': [{'tableAlias': 'T', 'columnName': 'large', 'expression': 'T.A > 5'}]}",
        "{'name': 'e', 'model_name': 'm', 'dimensions': ['large'], 'measures': ['SUM(a)']}");
    String columns =
        "select column_name, data_type from information_schema.columns where table_name = 't'";

    try (Connection connection = server.connect("ADMIN", "computing", "")) {
      assertThat(StarServer.lines(connection, columns))
          .containsExactly("a|integer", "large|boolean");
    }
  }

  @Test
  void aQueryCannotMixSystemTablesWithTheProjects() {
    assertThatThrownBy(() -> ask("reader", "select 1 from pg_class, towns"))
        .hasMessageContaining("towns is no table of pg_catalog");
  }
}
