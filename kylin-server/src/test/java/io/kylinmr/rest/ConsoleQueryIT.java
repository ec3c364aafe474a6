package io.kylinmr.rest;

import static com.microsoft.playwright.assertions.PlaywrightAssertions.assertThat;
import static com.microsoft.playwright.options.AriaRole.ALERT;
import static com.microsoft.playwright.options.AriaRole.BUTTON;
import static com.microsoft.playwright.options.AriaRole.GRIDCELL;
import static com.microsoft.playwright.options.AriaRole.GROUP;
import static com.microsoft.playwright.options.AriaRole.HEADING;
import static com.microsoft.playwright.options.AriaRole.RADIO;
import static com.microsoft.playwright.options.AriaRole.REGION;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.microsoft.playwright.Locator;
import io.kylinmr.query.api.QuerySettings;
import io.kylinmr.service.security.Role;
import java.io.IOException;
import java.net.URLEncoder;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Test;

/** Writing queries, and all that follows from their answers, in a browser. */
class ConsoleQueryIT extends ConsoleFixture {
  private static final String LONG_NAME = "An uncommonly long name " + "x".repeat(42) + " end";
  private static final String DRILL = "Show the rows behind this row";
  private static final String TILLS =
      """
      SOLD,CHANNEL,PRODUCT,AMOUNT,BUYER,YEAR,ORDER
      2024-01-09,web,Green  tea leaves,10,ann,2024,1
      2024-01-01,web,Strawberry jam,20,bob,2024,2
      2024-01-01,shop,Sourdough bread,30,ann,2024,3
      2024-01-02,shop,Salted butter,40,cy,2024,4
      2024-01-02,web,Espresso beans,50,cy,2024,5
      2024-01-09,shop,Orange juice,60,di,2024,6
      2024-01-20,\\N,=1+1,70,di,2024,7
      2024-01-20,\\N,%s,80,ed,2024,8
      """
          .formatted(LONG_NAME);

  ConsoleQueryIT() {
    super("asking");
  }

  @BeforeAll
  void buildCubes() throws Exception {
    upload("tills", TILLS);
    upload("fees", "PAID,KIND,FEE\n2024-01-01,rent,5\n2024-01-01,rent,7\n2024-01-01,water,1\n");
    addModel(
        """
        {"name": "tills", "fact_table": "DEFAULT.TILLS",
         "partition_desc": {"partition_date_column": "TILLS.SOLD"}}""");
    addCube(
        """
        {"name": "till_sales", "model_name": "tills", "dimensions": ["SOLD", "CHANNEL", "PRODUCT"],
         "measures": ["SUM(AMOUNT)", "APPROX_COUNT_DISTINCT(BUYER)"], "keep_rows": ["AMOUNT", "ORDER"]}""");
    addModel(
        """
        {"name": "fees", "fact_table": "DEFAULT.FEES",
         "partition_desc": {"partition_date_column": "FEES.PAID"}}""");
    addCube(
        """
        {"name": "fees", "model_name": "fees", "dimensions": ["KIND"], "measures": ["SUM(FEE)"]}""");
    assertThat(build("till_sales", "2024-01-01", "2024-01-05").failure()).isNull();
    assertThat(build("till_sales", "2024-01-05", "2024-02-01").failure()).isNull();
    assertThat(build("fees", "2024-01-01", "2024-02-01").failure()).isNull();
    open("query");
  }

  @AfterEach
  void nothingWentWrong() {
    // The browser itself logs each refused call.
    assertThat(user.takeErrors()).allMatch(error -> error.contains("status of 400"));
    assertThat(user.fitsTheWindow()).isTrue();
    user.page.keyboard().press("Escape");
  }

  private void keys(String... keys) {
    Stream.of(keys).forEach(user.page.keyboard()::press);
  }

  private String written() {
    return (String) user.editor().evaluate("element => element.env.editor.getValue()");
  }

  private Locator offers() {
    return user.page.locator(".ace_autocomplete:visible");
  }

  private List<String> exported() throws IOException {
    return Files.readAllLines(user.page.waitForDownload(() -> user.press("CSV")).path());
  }

  private Locator chart(String view) {
    user.find(RADIO, view).check();
    Locator chart = user.main().locator("kylin-chart");
    chart.locator("svg text").first().waitFor();
    return chart;
  }

  private void assertCells(String... values) {
    assertThat(user.cells()).hasText(values);
  }

  @Test
  void whatIsTypedStaysAsTypedAndIsNeverLost() {
    user.query("select 1");
    assertCells("1");
    user.write("select sum(amount) as su");
    assertThat(offers()).containsText("sum");
    user.page.keyboard().type("\nfrom till");
    assertThat(offers()).containsText("TILLS");
    user.page.keyboard().type("s\nwhere (product <> 'it''s')");
    String typed = "select sum(amount) as su\nfrom tills\nwhere (product <> 'it''s')";
    assertThat(written()).isEqualTo(typed);

    user.visit("Data");
    user.page.goBack();
    assertThat(written()).isEqualTo(typed);
    user.page.reload();
    assertThat(written()).isEqualTo(typed);
    user.control("Run").dblclick();
    assertCells("360");
  }

  @Test
  void aCompletionIsOfTheTableMeantAndQuotedWhereItMustBe() {
    open("query");
    user.write("select  from fees g, tills as f");
    keys("Home", "ControlOrMeta+ArrowRight", "ArrowRight");
    user.page.keyboard().type("f.");
    assertThat(offers()).containsText("CHANNEL");
    assertThat(offers()).not().containsText("KIND");

    user.write("select max(orde");
    assertThat(offers()).containsText("ORDER TILLS");
    keys("ArrowDown", "Enter");
    user.page.keyboard().type(") from til");
    keys("Control+Space");
    assertThat(offers()).containsText("TILLS");
    keys("Enter");
    user.page.keyboard().type(" limi");
    assertThat(offers()).containsText("limit");
    user.page.keyboard().type("t\n1");
    assertThat(written()).isEqualTo("select max(\"ORDER\") from TILLS limit\n1");
    keys("ControlOrMeta+Enter");
    assertCells("8");
  }

  @Test
  void theGridSortsEveryNumberAndExportsWhatItShows() throws IOException {
    user.query("values 900000000000000002, null, 900000000000000001, 900000000000000003");
    user.press("EXPR$0");
    assertCells("900000000000000001", "900000000000000002", "900000000000000003", "NULL");
    assertThat(exported())
        .endsWith("900000000000000001", "900000000000000002", "900000000000000003", "\\N");
    user.query(
        "select x from (values (1, cast('' as varchar)), (2, null), (3, '\\N')) t(n, x) order by n");
    assertCells("", "NULL", "\\N");
    assertThat(exported()).endsWith("\"\"", "\\N", "\"\\N\"");

    user.query("select cast(x as double) x from (values '2', 'NaN', '-1', '10') t(x)");
    user.press("X");
    assertCells("-1.0", "2.0", "10.0", "NaN");

    user.query("select product, -amount a from tills where amount in (10, 70) order by 2");
    assertCells("=1+1", "-70", "Green tea leaves", "-10");
    assertThat(user.cells().nth(2).innerText()).isEqualTo("Green  tea leaves");
    assertThat(exported()).endsWith("\"'=1+1\",-70", "Green  tea leaves,-10");

    user.query("explain select count(*) from fees");
    assertThat(user.find(REGION, "Steps").innerText()).contains("Cube fees\n  Cuboid");
  }

  @Test
  void linesPutTimeInOrderAndToScaleAndSplitByASecondColumn() {
    user.query("select sum(amount) r, channel, sold from tills group by 2, 3 order by 1 desc");
    Locator chart = chart("Lines");
    assertThat(user.find(GROUP, "Split by").locator(".chip")).hasText("CHANNEL");
    assertThat(chart).containsText("shop");
    user.screenshot("lines");

    // The line of shop goes through January 1, 2 and 9.
    String line = chart.locator("path[fill=none][stroke-width='2']").first().getAttribute("d");
    double[] x =
        Stream.of(line.substring(1).split("L"))
            .mapToDouble(point -> Double.parseDouble(point.strip().split(" ")[0]))
            .toArray();
    assertThat(x).hasSize(3).isSorted();
    assertThat((x[2] - x[1]) / (x[1] - x[0])).isBetween(6.9, 7.1);
    chart("Bars");
    user.screenshot("bars-over-time");
  }

  @Test
  void everyBarAndSliceIsNamed() {
    user.query("select sum(amount) r, product from tills group by product");
    Locator chart = chart("Bars");
    assertThat(user.field("Along").locator("option:checked")).hasText("PRODUCT");
    String[] names = {"=1+1", "x end", "Espresso", "Green", "Orange", "Salted", "Sourd", "Straw"};
    assertThat(chart.locator("text")).containsText(names);
    assertThat(chart.locator("path[fill='#3f6ee8']").nth(1).boundingBox().width).isGreaterThan(300);
    user.screenshot("bars");

    chart("Pie");
    assertThat(chart).containsText("22.22%");
    user.screenshot("pie");

    user.query("select sum(amount), year(sold) y from tills group by y");
    chart("Bars");
    assertThat(user.field("Along").locator("option:checked")).hasText("Y");
    user.query("select channel, sum(amount) - 100 from tills group by channel");
    user.find(RADIO, "Pie").check();
    assertThat(user.main()).containsText("below zero");
  }

  @Test
  void anApproximateColumnIsNamed() {
    user.query("select sum(amount) total, approx_count_distinct(buyer) people from tills");
    assertThat(user.main()).containsText("Approximate: PEOPLE.");
  }

  @Test
  void theHistoryFindsStoppedFailedAndLongQueries() {
    String sql = "select 1 /* %s */ as lengthy".formatted("x ".repeat(3000));
    call("POST /query", Map.of("project", project, "sql", sql));
    user.query("selct 1");
    assertThat(user.main().getByRole(ALERT)).containsText("line 1");
    assertThat(user.control("Make a cube answer this")).hasCount(0);
    String endless = URLEncoder.encode(QueryHistoryTest.ENDLESS, StandardCharsets.UTF_8);
    user.open("/projects/asking/query?sql=" + endless);
    assertThat(user.editor()).containsText("with d(n)");
    user.press("Run");
    user.page.waitForCondition(() -> !server.get("/query/running").isEmpty());
    user.press("Stop");
    assertThat(user.main()).containsText("You stopped the query.");
    user.page.waitForCondition(() -> server.get("/query/running").isEmpty());

    user.press("History");
    assertThat(user.main().locator(".badge")).containsText(new String[] {"Stopped", "Invalid"});
    user.screenshot("history");
    user.field("Outcome").selectOption("stopped");
    assertThat(user.main().locator(".statement")).hasText(new String[] {QueryHistoryTest.ENDLESS});
    user.field("Outcome").selectOption("");
    assertThat(user.main()).containsText("selct");
    user.type("Search", "LENGTHY\n");
    assertThat(user.main().locator(".statement")).hasCount(1);
    user.main().locator(".statement").click();
    assertThat(written()).isEqualTo(sql);
  }

  @Test
  void aRowLeadsToTheRowsBehindIt() throws IOException {
    user.query("select upper(channel) c, sum(amount) from tills group by c order by 2 desc");
    assertCells("NULL", "150", "SHOP", "130", "WEB", "80");
    user.screenshot("result");
    user.press("C");
    assertThat(user.cells().first()).hasText("SHOP");
    user.control(DRILL).last().click();

    Locator rows = user.find(REGION, "Detail").getByRole(GRIDCELL);
    assertThat(rows).hasCount(10);
    assertThat(rows.allInnerTexts()).contains("=1+1", "70", LONG_NAME, "80");
    assertThat(user.dialog()).containsText("No cube keeps these columns of the rows: BUYER, YEAR.");
    assertThat(user.dialog()).not().containsText("may not add up");
    user.screenshot("detail");
    user.press("Open in the editor");
    assertThat(user.editor()).containsText("(upper(channel)) IS NULL");

    user.query("select kind, sum(fee) from fees group by kind order by 1");
    user.control(DRILL).first().click();
    assertThat(user.dialog()).containsText("No cube keeps the rows behind this total");
    user.screenshot("not-kept");
    Visitor.find(user.dialog(), BUTTON, "Make a cube answer this").click();
    assertThat(user.find(HEADING, "Edit fees")).isVisible();
    assertThat(user.main()).containsText("That publishes single rows");
    leaveTheDraft();
  }

  private void leaveTheDraft() {
    user.page.onceDialog(question -> question.accept());
    user.visit("Data");
  }

  @Test
  void aRefusalLeadsAnAdminToTheChangeThatAnswersIt() throws Exception {
    String sql = "select kind, max(fee) from fees group by kind order by 1";
    user.query(sql);
    assertThat(user.main().getByRole(ALERT))
        .hasText("No cube can answer this exactly: fees has no measure MAX(FEE).");
    user.screenshot("refusal");
    user.press("Make a cube answer this");
    assertThat(user.main()).containsText("Add the measure MAX(FEES.FEE).");
    user.screenshot("remedy");
    user.press("Save cube");
    user.confirm("Save anyway");
    assertThat(user.find(HEADING, "fees")).isVisible();

    user.query(sql);
    user.press("Make a cube answer this");
    assertThat(user.main()).containsText("have all the dimensions and measures that it needs");
    JsonNode job = call("PUT /cubes/fees/optimize", Map.of());
    assertThat(server.kylin.jobs().await(job.path("uuid").asText()).failure()).isNull();
    user.press("Run");
    assertCells("rent", "7", "water", "1");
  }

  @Test
  void aLoggedRefusalKeepsNoParametersValue() {
    Object params = List.of(Map.of("className", "java.lang.Integer", "value", "73519"));
    String sql = "select max(fee * fee * ?) as secretive from fees";
    server
        .call("ADMIN", "POST /query", Map.of("project", project, "sql", sql, "params", params))
        .refused(400, "73519");

    JsonNode logged = server.get("/projects/asking/queries?search=secretive");
    assertThat(logged.findValuesAsText("outcome")).containsExactly("refused");
    assertThat(logged.findValuesAsText("reason").toString()).doesNotContain("73519");
  }

  @Test
  void aReaderIsToldWhoCanHelp() throws IOException {
    server.addUser("asker", project, Role.QUERY);
    user.signOut();
    user.signIn("asker");
    user.query("select kind, sum(fee) from fees group by kind");
    user.control(DRILL).first().click();
    assertThat(user.dialog()).containsText("An admin of this project can");
    assertThat(user.control("Make a cube answer this")).hasCount(0);
    user.press("Close");
    user.signOut();
    user.signIn("ADMIN");
    open("query");
  }

  @Test
  void pastedQueriesBecomeACubeThatAnswersThem() throws Exception {
    upload("stalls", "HALL,AREA\na;b,2\na;b,3\nc,4\n");
    String sql = "select sum(area) from stalls where hall = 'a;b'";
    user.query(sql);
    user.press("Make a cube answer this");
    assertThat(user.find(REGION, "stalls")).containsText("DEFAULT.STALLS");

    user.write(sql + "; -- one; two\nselect nope from stalls;\n-- end");
    user.type("Name", "halls");
    user.press("Design");
    assertThat(user.find(REGION, "halls")).containsText("For query 1");
    assertThat(user.find(REGION, "Queries that no cube would answer").locator("tbody tr"))
        .containsText("NOPE");
    user.screenshot("from-sql");
    user.press("Save 1 cube");
    assertThat(user.main()).containsText("No segments yet");

    JsonNode job = call("PUT /cubes/halls/build", Map.of("buildType", "BUILD"));
    assertThat(server.kylin.jobs().await(job.path("uuid").asText()).failure()).isNull();
    user.query(sql);
    assertCells("5");
  }

  @Test
  void theAddressForAToolIsOneThatAnswers() throws Exception {
    open("query");
    user.press("Connect a tool");
    assertThat(user.main()).containsText("no port open for PostgreSQL's clients");
    int port = server.postgresPort();
    user.page.reload();

    assertThat(user.figure("Port")).hasText(Integer.toString(port));
    assertThat(user.find(REGION, "Kylin's driver"))
        .hasText("jdbc:kylin://127.0.0.1:%d/asking".formatted(server.base.getPort()));
    user.screenshot("connect");
    String url = user.find(REGION, "JDBC").innerText();
    assertThat(url).isEqualTo("jdbc:postgresql://127.0.0.1:%d/asking".formatted(port));
    try (Connection tool = DriverManager.getConnection(url, "ADMIN", TestServer.PASSWORD);
        ResultSet total = tool.createStatement().executeQuery("select sum(amount) from tills")) {
      assertThat(total.next()).isTrue();
      assertThat(total.getLong(1)).isEqualTo(360);
    }
  }

  @Nested
  class WithPushDown extends ConsoleFixture {
    WithPushDown() {
      super("pushing", Map.of(QuerySettings.PUSH_DOWN.key(), "true"));
    }

    @Test
    void hiveAnswersWhatNoCubeCanAndGivesItsDetail() throws Exception {
      upload("tips", "WAITER,TIP\nann,2\nann,3\nbob,4\n");
      addModel("{\"name\": \"tips\", \"fact_table\": \"DEFAULT.TIPS\"}");
      addCube(
          """
          {"name": "tips", "model_name": "tips", "dimensions": ["WAITER"], "measures": ["MAX(TIP)"]}""");
      open("query");
      user.query("select sum(tip) from tips where waiter = 'ann'");

      assertThat(user.cells()).hasText("5");
      assertThat(user.main()).containsText("Answered by Hive, because no cube could.");
      assertThat(user.control("Make a cube answer this")).isVisible();
      user.press(DRILL);
      assertThat(user.find(REGION, "Detail").getByRole(GRIDCELL))
          .hasText(new String[] {"ann", "2", "ann", "3"});
      assertThat(user.dialog()).not().containsText("may not add up");
      user.press("Close");

      JsonNode job = call("PUT /cubes/tips/build", Map.of("buildType", "BUILD"));
      assertThat(server.kylin.jobs().await(job.path("uuid").asText()).failure()).isNull();
      upload("tips", "WAITER,TIP\nbob,9\n", "mode=append");
      user.query("select max(tip) from tips where waiter = 'bob'");
      assertThat(user.cells()).hasText("4");
      user.press(DRILL);
      assertThat(user.find(REGION, "Detail").getByRole(GRIDCELL)).hasCount(4);
      assertThat(user.dialog())
          .containsText(
              "may not add up to the total. They come from the source as it is now, and the total from what is built of tips.");
      user.screenshot("pushed-detail");
      assertThat(user.takeErrors()).isEmpty();
    }
  }
}
