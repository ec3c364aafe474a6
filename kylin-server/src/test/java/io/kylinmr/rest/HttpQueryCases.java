package io.kylinmr.rest;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.core.type.TypeReference;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.kylinmr.catalog.DefinitionFile;
import io.kylinmr.server.build.Oracle;
import io.kylinmr.service.sample.SampleData;
import java.io.IOException;
import java.nio.file.Files;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What a script that posts queries sees. */
abstract class HttpQueryCases {
  private static final String BY_DAY = "select date1, count(*) from dw_sales group by 1 order by 1";

  private final TestServer server;
  private final Oracle example;

  HttpQueryCases(TestServer server, Oracle example) {
    this.server = server;
    this.example = example;
  }

  @Test
  void theAnswerHasKylinsFieldsAndOurs() throws Exception {
    JsonNode answer = query("-- daily\n" + BY_DAY + ";").ok();
    assertThat(rows(answer)).isEqualTo(example.rows(BY_DAY));
    assertThat(answer.path("cube").asText()).isEqualTo("CUBE[name=sample_sales]");
    assertThat(answer.path("totalScanCount").asLong()).isEqualTo(42);
    assertThat(answer.path("totalScanBytes").asLong()).isPositive();
    assertThat(answer.at("/scans/0/cuboid").asLong()).isEqualTo(0b100000);
    assertThat(List.of("isException", "partial", "pushDown", "approximate"))
        .allMatch(flag -> answer.path(flag).isBoolean() && !answer.path(flag).booleanValue());
    assertThat(answer.path("unbuilt")).isEmpty();
    assertThat(
            query("select count(*) from dw_sales where date1 >= date '2024-02-01'")
                .ok()
                .path("unbuilt"))
        .hasToString(
            """
            [{"cube":"sample_sales","start":1707696000000,"end":null,"range":"2024-02-12 onwards"}]""");
  }

  @Test
  void onlyAnEstimatedColumnIsMarked() {
    JsonNode answer = query("select sum(price), count(distinct customerid) from dw_sales").ok();
    assertThat(answer.path("columnMetas").findValuesAsText("approximate"))
        .containsExactly("false", "true");
    assertThat(answer.path("approximate").booleanValue()).isTrue();
  }

  @Test
  void anAcceptedGapBetweenSegmentsIsNamedByQueriesAndByHoles() {
    JsonNode answer =
        inTypes("select sum(v) from everything where d between '2024-03-10' and '2024-03-12'");
    assertThat(answer.path("results")).hasToString("[[\"7\"]]");
    assertThat(answer.path("unbuilt").findValuesAsText("range"))
        .containsExactly("[2024-03-11, 2024-03-12)");
    assertThat(server.get("/cubes/all_types/holes").findValuesAsText("name"))
        .containsExactly("20240311000000_20240312000000");
    assertThat(server.get("/cubes/sample_sales/holes")).isEmpty();
  }

  @Test
  void limitAndOffsetApplyWhereTheSqlHasNone() throws Exception {
    assertThat(rows(post("/query", BY_DAY, Map.of("limit", 3, "offset", 2)).ok()))
        .isEqualTo(example.rows(BY_DAY + " limit 3 offset 2"));
    assertThat(rows(post("/query", BY_DAY + " limit 5", Map.of("limit", 3)).ok())).hasSize(5);
  }

  @Test
  void aLargeAnswerArrivesWhole() throws Exception {
    String sql =
        "select date1, regionid, productid, channel, sum(price) from dw_sales group by 1, 2, 3, 4"
            + " order by 1, 2, 3 nulls last, 4 nulls last";
    assertThat(rows(query(sql).ok())).hasSizeGreaterThan(9_000).isEqualTo(example.rows(sql));
  }

  @Test
  void preparingGivesColumnsAndReadsNothing() {
    JsonNode answer =
        post(
                "/query/prestate",
                "select sum(price) as total from dw_sales where channel = ?",
                Map.of())
            .ok();
    assertThat(answer.path("columnMetas").findValuesAsText("columnTypeName"))
        .containsExactly("DECIMAL");
    assertThat(answer.path("results")).isEmpty();
    assertThat(answer.path("scans")).isEmpty();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          java.lang.Integer    | 1.5         | Parameter 1 is '1.5'
          java.lang.Boolean    | perhaps     | Parameter 1 is 'perhaps'
          java.sql.Date        | 2024-02-30  | Parameter 1 is '2024-02-30'
          java.math.BigDecimal | 1e999999999 | Parameter 1 is '1e999999999'
          java.io.File         | x           | Send a String
          """)
  void aBadParameterIsRefused(String className, String value, String message) {
    Object params = List.of(Map.of("className", className, "value", value));
    post("/query", "select count(*) from dw_sales where regionid = ?", Map.of("params", params))
        .refused(400, message);
  }

  @Test
  void aBadRequestIsRefused() {
    server.call("ann", "POST /query", Map.of("project", "sample")).refused(400, "sql");
    server.call("ADMIN", "POST /query", Map.of("sql", BY_DAY)).refused(400, "project");
    post("/query", BY_DAY, Map.of("queryId", "a/b")).refused(400, "queryId");
    post("/query", BY_DAY, Map.of("backdoorToggles", Map.of("ATTR_STATEMENT_MAX_ROWS", "all")))
        .refused(400, "ATTR_STATEMENT_MAX_ROWS");
  }

  @Test
  void anotherProjectIsOutOfReach() {
    String sql = "select count(*) from db.everything";
    query(sql).refused(400, "not found");
    for (String path : List.of("/query", "/query/prestate")) {
      server
          .call("ann", "POST " + path, Map.of("project", AllTypes.PROJECT, "sql", sql))
          .refused(404, "no project");
    }
    server
        .call("ann", "GET /tables_and_columns?project=types", Map.of())
        .refused(404, "no project");
  }

  /** With its rows, the example would leave nothing to sketches or to Hive. */
  @BeforeEach
  void publishNoRows() throws IOException {
    applyExample(false);
  }

  @AfterEach
  void publishRows() throws IOException {
    applyExample(true);
  }

  private void applyExample(boolean keepsRows) throws IOException {
    String cube =
        Files.readString(TestServer.ROOT.resolve("examples/cube_desc/sample_sales.json"))
            .replace("\"keep_rows\": true", "\"keep_rows\": " + keepsRows);
    server.kylin.catalog().apply(List.of(new DefinitionFile("cube.json", cube)), "sample", false);
  }

  @Test
  void theExampleAnswersFromItsRowsForAsLongAsItAsksForThem() throws Exception {
    String sql =
        """
        select saleid, date1, regionname, channel, price from dw_sales s
        join dim_region r on s.regionid = r.regionid
        where amount > 1 order by price desc, saleid limit 20""";
    publishRows();
    JsonNode answer = query(sql).ok();
    assertThat(rows(answer)).isEqualTo(example.rows(sql));
    assertThat(answer.path("keptRows").booleanValue()).isTrue();

    publishNoRows();
    assertThat(query(sql).ok().path("pushDown").booleanValue()).isTrue();
  }

  @Test
  void hiveAnswersWhatNoCubeCanAndSaysSo() throws Exception {
    String sql =
        """
        select regionname, min(price), sum(sellerid), count(*) from dw_sales s
        join dim_region r on s.regionid = r.regionid
        where regionname <> '${system:user.name}' and regionname <> 'it''s \\'
          and price > (select min(price) from dw_sales)
        group by regionname order by sum(saleid) desc""";
    JsonNode answer = query(sql).ok();
    assertThat(rows(answer)).isEqualTo(example.rows(sql));
    assertThat(answer.path("pushDown").booleanValue()).isTrue();
    assertThat(answer.path("cube").asText()).isEmpty();
  }

  @Test
  void hiveWritesEveryTypeAsACubeDoes() {
    String sql = "select %s from everything where d = '2024-03-%s' and %s";
    for (String[] row : new String[][] {{"10", "i < 0", "v = 1"}, {"12", "i = 1", "v = 4"}}) {
      JsonNode ofCube = inTypes(sql.formatted(AllTypes.COLUMNS, row[0], row[1]));
      JsonNode ofHive = inTypes(sql.formatted(AllTypes.COLUMNS, row[0], row[2]));
      assertThat(ofCube.path("pushDown").booleanValue()).isFalse();
      assertThat(ofHive.path("pushDown").booleanValue()).isTrue();
      assertThat(rows(ofHive)).hasSize(1).isEqualTo(rows(ofCube));
    }
  }

  @Test
  void hiveWorksOutExpressionsAsACubeDoes() {
    assertHiveAgrees(
        """
        d + interval '1' day, d - interval '1' month, ts + interval '90' minute, ts - interval '1' year,
        timestampadd(day, ti, d), timestampadd(second, ti, ts), timestampadd(month, ti, d),
        timestampdiff(day, d, date '2024-01-01'), timestampdiff(second, timestamp '2024-03-11 01:02:03.5', ts),
        dayofweek(d), extract(doy from ts), week(d), quarter(d), hour(ts), second(ts), last_day(d),
        floor(d to week), floor(ts to quarter), floor(ts to hour), dayname(d), monthname(d),
        cast(d as timestamp), cast(ts as date), cast(ts as varchar), cast(dc as varchar),
        cast(b as varchar), cast(c as varchar(2)), cast(cast(si as varchar) as int),
        cast(dc as int), cast(-f * 25 as bigint), cast(dc as decimal(5, 0)), truncate(dc / 7, 3),
        floor(-dc), ceil(dc), floor(f), round(dc, 1), abs(ti + 1), si * 2 - ti, ti / 3, mod(ti, 3), l - 1,
        dc / 7, -dc / 0.0007, dc * 0.0000001 / 7, dc / 3 * 1.5, wide + dc, f / 3,
        case when ti <> 1 then 5 / (ti - 1) else 0.5 end,
        substring(c, -1), substring(c, 0, 2), substr(c, -1), left(s, 3), right(s, 2), position('b' in c),
        split_part(s, ' ', 2), starts_with(c, 'ab'), ends_with(c, 'bc'), trim(c), c || 'x',
        instr(c, 'b'), strpos(c, 'b'), nullif(i, 1), ifnull(i, 0), greatest(i, 0),
        c like 'a_c', c || '\\x' like '%\\_', c || '%' like 'abc!%' escape '!', c not like '.%',
        'a.\\b' like c || '.\\_'""",
        "");
  }

  @Test
  void hiveWorksOutOtherDatabasesSpellingsAsACubeDoes() {
    assertHiveAgrees(
        """
        date_trunc('week', ts), date_trunc('month', d), date_trunc('hour', d), date_part('dow', d),
        d + ti, d - date '2024-01-01', datediff(ts, '2024-01-01'), date_sub(ts, 3), ts - d,
        ts + interval '1 day 2 hours', d > to_date('11 Mar 2024', 'DD Mon YYYY'), d < '2024-03-11 12:00',
        c ilike 'A_C', c || 'İΣ' ilike '%iσ', c + '!', b::int, b::text, dc::int, (f * 25)::int, round(f::numeric, 2),
        count_if(b) over ()""",
        "");
  }

  @Test
  void hiveCountsCharactersAndCastsAsACubeDoes() {
    assertHiveAgrees(
        """
        substr(s, 12, 2), substring(s, 2, l - 1), left(reverse(s), 1), right(s || s, 14), left(c, ti),
        position('a' in s || 'a'), position('' in left(c, 0)), starts_with(reverse(s), '😀 '),
        ends_with(s || 'x', '😀x'), starts_with(left(c, 0), ''), replace(c, '', 'x'), replace(c, 'b', ''),
        octet_length(bin), substring(bin from 2), cast(f as decimal(20, 12)), cast(c as char(5)),
        cast(left(c, 0) || ' 2024-02-29' as date), cast(left(c, 0) || '2024-02-03 01:02:03.5' as timestamp),
        sqrt(si), ln(dc), power(dc, 2), asin(f), round(ti + 3, -1), round(wide, 3), abs(-l), abs(-dc)""",
        "");
  }

  @Test
  void hiveWorksOutSubqueriesAndIntervalsAsACubeDoes() {
    assertHiveAgrees(
        """
        d + interval '25' hour, ts + (ts - timestamp '2024-03-01 10:00:00') day, ts + cast(ti as interval hour),
        ts + interval '3' hour * 2, (ti, c) <> (1, 'abc'), ti not in (select 1 union all select null),
        (select count(*) from (select 1 as n union all select 2) x where n > everything.ti),
        var_samp(si) over ()""",
        "");
  }

  /** By UTF-8 bytes, the emoji would come after the wide Z. */
  @Test
  void hiveOrdersTextAsACubeDoes() {
    JsonNode answer =
        inTypes(
            """
            select k, k < 'Ｚ', rank() over (order by k), max(k) over (), max(k || 'x') from (
              select case when ti < 0 then right(s, 1) else 'Ｚ' end k from everything
              where ti is not null and v < 8)
            group by k order by k""");
    assertThat(answer.path("pushDown").booleanValue()).isTrue();
    assertThat(rows(answer))
        .containsExactly(
            List.of("😀", "true", "1", "Ｚ", "😀x"), List.of("Ｚ", "false", "2", "Ｚ", "Ｚx"));
  }

  @Test
  void hiveAggregatesAsACubeDoes() {
    assertHiveAgrees(
        """
        ti / 2, sum(si), sum(dc / 3), avg(dc / 7), avg(si), count(*) filter (where b), bool_or(b),
        sum(ti) filter (where not b), sum(sum(si)) over (order by ti / 2),
        avg(sum(dc) / 7) over (order by ti / 2)""",
        "group by ti / 2 order by 1");
  }

  /** No cube has V as a dimension, and none has built the 13th. */
  private void assertHiveAgrees(String columns, String rest) {
    String sql = "select %s from everything where d < '2024-03-13' and %s %s";
    JsonNode ofCube = inTypes(sql.formatted(columns, "true", rest));
    JsonNode ofHive = inTypes(sql.formatted(columns, "v > 0", rest));
    assertThat(ofCube.path("pushDown").booleanValue()).isFalse();
    assertThat(ofHive.path("pushDown").booleanValue()).isTrue();
    assertThat(rows(ofHive)).hasSize(3).containsExactlyInAnyOrderElementsOf(rows(ofCube));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          v * 2000000000                | failed on a value
          wide * 10                     | failed on a value
          sum(l)                        | failed on a value
          dc / (v - 1)                  | failed on a value
          db / (v - 1)                  | failed on a value
          cast(s as int)                | failed on a value
          cast(wide as decimal(3, 1))   | failed on a value
          sqrt(ti)                      | failed on a value
          asin(ti)                      | failed on a value
          abs(i)                        | failed on a value
          round(l, -1)                  | failed on a value
          substring(c, 1, ti)           | failed on a value
          cast(concat('2024-02-3', v) as date) | failed on a value
          sum(wide * 0 + 9000000000000000000000000000) over ()  | failed on a value
          cast(ts as time)              | CAST to TIME
          timestampdiff(month, d, ts)   | TIMESTAMPDIFF
          initcap(s)                    | INITCAP
          """)
  void hiveFailsRatherThanGiveAnotherAnswer(String column, String message) {
    String sql = "select %s from everything where v > 0".formatted(column);
    server
        .call("tim", "POST /query", Map.of("project", AllTypes.PROJECT, "sql", sql))
        .refused(400, message);
  }

  @Test
  void pushDownSubstitutesNoVariableAndChangesNothing() throws Exception {
    assertThat(
            rows(query("select '${system:user.name}', saleid from dw_sales where saleid = 1").ok()))
        .containsExactly(List.of("${system:user.name}", "1"));
    for (String sql :
        List.of(
            "drop table kylin_sample.dim_product",
            "insert into dim_product select * from dim_product",
            "select saleid from dw_sales; truncate table kylin_sample.dim_product",
            "select reflect('java.lang.String', 'valueOf', saleid) from dw_sales")) {
      query(sql).refused(400);
    }
    assertThat(server.kylin.hive().select("select * from kylin_sample.dim_product", 99).rows())
        .hasSize(10);
  }

  @Test
  void aCubesSqlAndTableHoldItsRows() throws Exception {
    String sql = server.get("/cubes/sample_sales/sql").path("sql").asText();
    assertThat(server.kylin.hive().run(sql).rows()).hasSize(SampleData.SALES);
    JsonNode table = server.get("/cubes/sample_sales/hbase").path(0);
    assertThat(table.path("sourceCount").asInt()).isEqualTo(SampleData.SALES);
    assertThat(table.path("regionCount").asInt()).isEqualTo(1);
    assertThat(table.path("tableName"))
        .isEqualTo(server.get("/cubes/sample_sales").at("/segments/0/storage_location_identifier"));
  }

  private JsonNode inTypes(String sql) {
    return server.call("tim", "POST /query", Map.of("project", AllTypes.PROJECT, "sql", sql)).ok();
  }

  private TestServer.Answer query(String sql) {
    return post("/query", sql, Map.of());
  }

  private TestServer.Answer post(String path, String sql, Map<String, ?> more) {
    Map<String, Object> body = new HashMap<>(Map.of("project", "sample", "sql", sql));
    body.putAll(more);
    return server.call("ann", "POST " + path, body);
  }

  private static List<List<String>> rows(JsonNode answer) {
    return new ObjectMapper().convertValue(answer.path("results"), new TypeReference<>() {});
  }
}
