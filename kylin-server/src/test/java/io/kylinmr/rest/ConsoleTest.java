package io.kylinmr.rest;

import static com.microsoft.playwright.assertions.PlaywrightAssertions.assertThat;
import static com.microsoft.playwright.options.AriaRole.ALERT;
import static com.microsoft.playwright.options.AriaRole.BUTTON;
import static com.microsoft.playwright.options.AriaRole.GRIDCELL;
import static com.microsoft.playwright.options.AriaRole.GROUP;
import static com.microsoft.playwright.options.AriaRole.HEADING;
import static com.microsoft.playwright.options.AriaRole.IMG;
import static com.microsoft.playwright.options.AriaRole.LINK;
import static com.microsoft.playwright.options.AriaRole.NAVIGATION;
import static com.microsoft.playwright.options.AriaRole.RADIO;
import static com.microsoft.playwright.options.AriaRole.RADIOGROUP;
import static com.microsoft.playwright.options.AriaRole.REGION;
import static com.microsoft.playwright.options.AriaRole.ROW;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeFalse;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.io.Closer;
import com.microsoft.playwright.Locator;
import com.microsoft.playwright.Page;
import io.kylinmr.catalog.DefinitionFile;
import io.kylinmr.cube.definition.DeclaredCube;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.TestMethodOrder;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** One user's first day, in a browser, on real Hive and HBase. Each test goes on from the last. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
@Timeout(600)
class ConsoleTest {
  private static final String NO_BROWSER =
      "The console's browser tests are skipped: PATH has no chromium, chromium-browser or google-chrome.\n";
  private static final String MARKUP = "<img src=x onerror=alert(1)>";
  private static final String SALES =
      """
      SOLD,SHOP,ITEM,AMOUNT
      2024-01-01,1,tea,10
      2024-01-01,2,tea,-25
      2024-01-02,1,jam,32
      2024-01-02,2,,4
      """;
  private static final String SHOPS = "SHOP,CITY\n1,%s\n2,=1+1\n".formatted(MARKUP);
  private static final String BY_CITY =
      "select city, sum(amount) as \"<b>total</b>\" from sales join shops on sales.shop = shops.shop group by city order by 1";

  private TestServer server;
  private Visitor user;
  private boolean unfinished;

  @BeforeAll
  void start(@TempDir Path data) throws IOException {
    Optional<Path> chromium = Visitor.findChromium();
    if (chromium.isEmpty()) {
      // Maven shows neither a skipped test's reason nor System.err.
      new FileOutputStream(FileDescriptor.err).write(NO_BROWSER.getBytes(UTF_8));
    }
    assumeTrue(chromium.isPresent(), NO_BROWSER);
    server = new TestServer(data, Map.of());
    user = new Visitor(chromium.get(), server.base);
  }

  @AfterAll
  void stop() throws IOException {
    try (Closer closer = Closer.create()) {
      closer.register(server);
      closer.register(user);
      if (unfinished) {
        System.out.println("The page was:\n" + user.page.locator("body").ariaSnapshot());
      }
    }
  }

  @BeforeEach
  void needsTheStoryUpToHere() {
    assumeFalse(unfinished, "An earlier step has failed.");
    unfinished = true;
  }

  private void finishWithoutErrors() {
    assertThat(user.takeErrors()).isEmpty();
    assertThat(user.fitsTheWindow()).isTrue();
    unfinished = false;
  }

  @Test
  @Order(1)
  void anEmptyInstallationLeadsToAFirstTable() {
    user.signIn("ADMIN");
    assertThat(user.control("Build the sample")).isVisible();
    user.press("New project");
    user.type("Name", "shop");
    user.confirm("Create project");

    upload("shops.csv", SHOPS + "2,Twice\n", "create");
    upload("sales.csv", SALES, "create");

    assertThat(user.find(REGION, "Columns")).containsText("Counted in all 4 rows.");
    assertThat(user.find(REGION, "Columns").locator("td:nth-child(3)"))
        .hasText(new String[] {"2", "2", "3", "4"});
    assertThat(user.find(REGION, "First rows")).containsText("-25");
    finishWithoutErrors();
  }

  @Test
  @Order(2)
  void aModelJoinsItsTablesAndShowsAnErrorAtItsField() {
    user.press("New model");
    user.type("Name", "sales");
    user.press("Add join");
    user.field("Table").selectOption("DEFAULT.SHOPS");
    assertThat(user.find(IMG, "SALES, joined to SHOPS")).containsText("inner on SHOP");
    user.field("Partition column").selectOption("SALES.SOLD");
    user.type("Date format", "yyyy-mm-dd");
    assertThat(user.field("Date format")).hasAttribute("aria-invalid", "true");
    user.type("Date format", "yyyy-MM-dd");
    Locator published = user.find(REGION, "Published columns");
    assertThat(published).containsText("can read its tables whole");
    user.field("Publish only some columns").check();
    user.field("Add to Listed columns").selectOption("SHOPS.CITY");
    assertThat(published).not().containsText("whole");
    user.press("Add computed column");
    user.type("Column name", "twice");
    user.type("Expression", "AMOUND * 2");
    assertThat(user.field("Expression")).hasAttribute("aria-invalid", "true");
    user.type("Expression", "AMOUNT * 2");
    user.field("Add to Listed columns").selectOption("SALES.TWICE");
    user.press("Save model");
    assertThat(user.dialog()).containsText("Several rows of DEFAULT.SHOPS have the same SHOP");
    user.confirm("Save anyway");

    assertThat(user.figure("Partition column")).hasText("SALES.SOLD");
    user.press("Edit");
    assertThat(user.find(BUTTON, "Remove CITY")).isVisible();
    assertThat(user.find(BUTTON, "Remove TWICE")).isVisible();
    user.press("Save model");
    user.confirm("Save anyway");
    assertThat(user.find(REGION, "Computed columns")).containsText("AMOUNT * 2");
    assertThat(user.figure("Partition column")).hasText("SALES.SOLD");
    finishWithoutErrors();
  }

  @Test
  @Order(3)
  void aCubeIsCountedEstimatedAndAdvisedAsItIsDesigned() {
    user.press("New cube", "Add measure");
    Locator measure = user.find(GROUP, "Measure 2");
    user.field(measure, "Column").selectOption("SALES.ITEM");
    use("SALES.SOLD", "Normal");
    use("SALES.ITEM", "Normal");
    use("SALES.SHOP", "Normal");
    use("SHOPS.CITY", "Normal");
    assertThat(measure.getByRole(ALERT)).containsText("ITEM");
    user.field(measure, "Column").selectOption("SALES.AMOUNT");
    assertThat(user.figure("Cuboids")).hasText("15");
    assertThat(user.figure("Estimated size")).containsText("B");
    user.press("Ask for advice");
    Visitor.find(user.find(GROUP, "Derived"), BUTTON, "Accept").click();
    assertThat(Visitor.find(user.find(RADIOGROUP, "SHOPS.CITY"), RADIO, "Derived")).isChecked();
    assertThat(user.figure("Cuboids")).hasText("7");
    Locator item = user.find(GROUP, "Row key column ITEM");
    user.type(user.field(item, "Encoding"), "integer:99");
    assertThat(item.getByRole(ALERT)).containsText("integer:99");
    user.type(user.field(item, "Encoding"), "dict");
    user.field("Add to Joint 1").selectOption("SALES.SOLD");
    assertThat(user.control("Remove SOLD")).hasCount(2);
    user.field("Add to Joint 1").selectOption("SALES.ITEM");
    assertThat(user.figure("Cuboids")).hasText("3");
    Visitor.find(item, BUTTON, "Move up").click();
    user.press("Add measure");
    Locator doubled = user.find(GROUP, "Measure 3");
    user.field(doubled, "Column").selectOption("An expression\u2026");
    user.type(user.field(doubled, "Expression"), "AMOUNT * (NOPE + 1)");
    assertThat(doubled.getByRole(ALERT)).containsText("NOPE");
    user.type(user.field(doubled, "Expression"), "AMOUNT * (SALES.SHOP + 1)");
    Visitor.find(user.find(RADIOGROUP, "Keep rows"), RADIO, "Chosen columns").check();
    user.field("Add to Besides the dimensions").selectOption("SHOPS.CITY");
    assertThat(user.find(REGION, "Rows")).containsText("publishes single rows");
    user.type("First segment starts", "2024-01-01");
    user.type("Keep, in days", "365.5");
    user.press("Save cube");

    assertThat(user.main()).containsText("No segments yet");
    JsonNode saved = server.get("/cube_desc/sales_cube/desc");
    assertThat(saved.path("rowkey").findValuesAsText("column"))
        .containsExactly("SALES.ITEM", "SALES.SOLD", "SALES.SHOP");
    assertThat(saved.at("/measures/2/function/parameter/value").asText())
        .isEqualTo("AMOUNT * (SALES.SHOP + 1)");
    assertThat(saved.path("keep_rows").toString()).isEqualTo("[\"SHOPS.CITY\"]");
    assertThat(saved.path("retention_range").asLong()).isEqualTo(365 * 86_400_000L + 43_200_000);
    finishWithoutErrors();
  }

  @Test
  @Order(4)
  void aFailedBuildShowsItsCauseAndResumes() {
    user.press("Build");
    user.type("Up to", "2024-01-03");
    user.confirm("Start build");
    assertThat(user.main().getByRole(ALERT)).containsText("SHOPS");
    String job = user.page.url();

    upload("shops.csv", SHOPS, "replace");
    user.page.navigate(job);
    user.press("Resume");

    assertThat(user.control("Run a query")).isVisible();
    assertThat(user.main().getByRole(ALERT)).hasCount(0);
    finishWithoutErrors();
  }

  @Test
  @Order(5)
  void aQueryIsAnsweredAndItsValuesStayText() throws IOException {
    user.query(BY_CITY);

    assertThat(user.cells()).hasText(new String[] {MARKUP, "42", "=1+1", "-21"});
    assertThat(user.control("<b>total</b>")).isVisible();
    assertThat(user.main()).containsText("Answered by sales_cube, cuboid 1 (SHOP)");
    Path csv = user.page.waitForDownload(() -> user.press("CSV")).path();
    assertThat(Files.readAllLines(csv))
        .containsExactly("\uFEFFCITY,<b>total</b>", MARKUP + ",42", "\"'=1+1\",-21");
    user.find(RADIO, "Bars").check();
    assertThat(user.find(IMG, "A bar chart of the result")).containsText(MARKUP);
    assertThat(user.main().locator("img, b")).hasCount(0);

    user.press("sales_cube");
    user.find(RADIO, "Query hits").check();
    assertThat(user.find(IMG, "The tree of cuboids, drawn by hits")).containsText("Base");
    assertThat(user.find(REGION, "Cuboids").getByRole(ROW).last().getByRole(GRIDCELL))
        .hasText(
            Stream.of("^1$", "^2$", "^\\d+$", "^1$", "^SHOP$")
                .map(Pattern::compile)
                .toArray(Pattern[]::new));
    user.visit("Query");
    user.press("History", BY_CITY);
    user.write("amo");
    assertThat(user.page.locator(".ace_autocomplete")).containsText("AMOUNT");
    finishWithoutErrors();
  }

  @Test
  @Order(6)
  void aStaleSegmentIsRefreshedAndThatIsRolledBack() {
    upload(
        "sales.csv",
        "SOLD,SHOP,ITEM,AMOUNT\n45293,1,\"\\\"A\\\" jam\",132\n45293,2,tea,NA\n45293,2,,4\n",
        "replace_range",
        Map.of(
            "Start",
            "2024-01-02",
            "End",
            "2024-01-03",
            "Column types",
            "SOLD=date",
            "NULL text",
            "NA",
            "Escape",
            "\\"));
    user.visit("Cubes");
    user.press("sales_cube", "Verify", "Verify cube");
    assertThat(user.main()).containsText("plain SQL over the whole source gives");
    user.press("Segments", "Stale: [2024-01-01, 2024-01-03)", "Refresh");
    user.confirm("Start refresh");
    assertThat(user.control("Run a query")).isVisible();
    user.query(BY_CITY);
    assertThat(user.cells()).hasText(new String[] {MARKUP, "142", "=1+1", "-21"});

    user.visit("Cubes");
    user.press("sales_cube", "History");
    user.control("Roll back").first().click();
    assertThat(user.dialog()).containsText("This brings back 1 segment");
    user.confirm("Roll back");

    user.query(BY_CITY);
    assertThat(user.cells()).hasText(new String[] {MARKUP, "42", "=1+1", "-21"});
    finishWithoutErrors();
  }

  @Test
  @Order(7)
  void aCubeOfListedCuboidsIsEditedButNeverOverAnothersChange() throws IOException {
    String listed =
        "{\"name\": \"listed\", \"model_name\": \"%s\", \"description\": \"%s\", \"dimensions\": [\"SALES.SOLD\", \"SALES.ITEM\"], \"measures\": [\"SUM(AMOUNT)\"], \"cuboids\": [[\"SALES.ITEM\"]]}";
    DeclaredCube other = server.kylin.catalog().cube("sales_cube");
    String model = other.definition().model().name();
    server
        .kylin
        .catalog()
        .apply(
            List.of(new DefinitionFile("listed.json", listed.formatted(model, "first"))),
            other.project(),
            false);
    user.visit("Cubes");
    user.press("listed", "Edit");
    assertThat(user.figure("Cuboids")).hasText("2");
    user.type("Description", "mine");
    user.press("Save cube");
    assertThat(user.main()).containsText("No segments yet");

    user.press("Edit");
    assertThat(user.field("Description")).hasValue("mine");
    server
        .kylin
        .catalog()
        .apply(
            List.of(new DefinitionFile("listed.json", listed.formatted(model, "theirs"))),
            other.project(),
            false);
    user.press("Save cube");
    assertThat(user.main()).containsText("has changed since you opened it");
    finishWithoutErrors();
  }

  @Test
  @Order(8)
  void aResultOfAHundredThousandRowsDrawsOnlyThoseInSight() {
    user.query(
        "with d(n) as (values 0, 1, 2, 3, 4, 5, 6, 7, 8, 9) select a.n + 10 * b.n + 100 * c.n + 1000 * e.n + 10000 * f.n as n from d a, d b, d c, d e, d f order by 1");

    assertThat(user.cells().first()).hasText("0");
    assertThat(user.main()).containsText("100,000 rows");
    user.find(REGION, "Result").locator("[tabindex='0']").press("End");
    assertThat(user.cells().last()).hasText("99999");
    assertThat(user.cells().count()).isLessThan(200);
    finishWithoutErrors();
  }

  @Test
  @Order(9)
  void aUserSeesOnlyWhatTheirRoleMayDo() {
    user.visit("Users");
    user.press("New user");
    user.type("User name", "reader");
    user.type("Password", TestServer.PASSWORD);
    user.press("Add user");
    user.field("Role in shop").selectOption("query");
    user.confirm("Save rights");
    user.signOut();
    user.signIn("reader");

    assertThat(user.find(NAVIGATION, "Main").getByRole(LINK))
        .hasText(new String[] {"Data", "Models", "Cubes", "Query", "Projects"});
    user.press("sales_cube");
    assertThat(user.figure("Source rows")).hasText("4");
    assertThat(user.main().locator("button:enabled, input")).hasCount(0);
    user.open("/projects/shop/jobs");
    assertThat(user.find(HEADING, "Not for your role")).isVisible();
    finishWithoutErrors();
  }

  @Test
  @Order(10)
  void aRefusalIsExplainedAndAnEndedSessionLosesNoWork() {
    user.query("select max(amount) from sales join shops on sales.shop = shops.shop");
    assertThat(user.main().getByRole(ALERT)).containsText("sales_cube");

    // The session ends as the query leaves. Any sooner, and the page might notice it by itself.
    user.page.route(
        "**/api/query",
        query -> {
          server
              .call("ADMIN", "PUT /users/reader/password", Map.of("password", TestServer.PASSWORD))
              .ok();
          query.resume();
        },
        new Page.RouteOptions().setTimes(1));
    user.press("Run");
    user.signIn("reader");

    assertThat(user.editor()).containsText("select max(amount)");
    assertThat(user.main().getByRole(ALERT)).containsText("sales_cube");
    // The browser itself logs each refused call, and the interrupted one is sent again.
    assertThat(user.takeErrors())
        .hasSizeGreaterThanOrEqualTo(3)
        .allMatch(error -> error.matches(".*status of 40[01].*"));
    finishWithoutErrors();
  }

  @Test
  @Order(11)
  void aGroupsRulesLeaveItsMembersTheirOwnRowsAndColumns() {
    user.signOut();
    user.signIn("ADMIN");
    user.visit("Groups");
    user.press("New group");
    user.type("Group name", "shop two");
    user.press("Add group");
    user.field("Add to Members").selectOption("reader");
    user.field("Role in shop").selectOption("operate");
    user.confirm("Save group");
    assertThat(user.main()).containsText("shop: operate");

    user.visit("Rules");
    user.press("New rule");
    user.field("For").selectOption("group shop two");
    user.field("Table").selectOption("DEFAULT.SHOPS");
    user.type("Condition", "TOWN = 1");
    user.press("Add rule");
    assertThat(user.dialog().getByRole(ALERT)).containsText("TOWN");
    user.type("Condition", "CITY <> '" + MARKUP + "'");
    user.confirm("Add rule");
    assertThat(user.main()).containsText("Only where CITY <> '" + MARKUP);
    user.press("New rule");
    user.field("For").selectOption("user reader");
    user.field("Table").selectOption("DEFAULT.SHOPS");
    user.field("Rule").selectOption("hide");
    user.field("Add to Columns").selectOption("CITY");
    user.confirm("Add rule");
    assertThat(user.main()).containsText("Without CITY");
    user.press("Remove rule 2");
    user.confirm("Remove rule");

    user.signOut();
    user.signIn("reader");
    assertThat(user.find(NAVIGATION, "Main").getByRole(LINK))
        .hasText(new String[] {"Data", "Query", "Projects"});
    user.query("select sum(amount) from sales");
    assertThat(user.cells()).hasText(new String[] {"-21"});
    assertThat(user.takeErrors()).singleElement().asString().contains("status of 400");
    finishWithoutErrors();
  }

  private void upload(String name, String text, String mode) {
    upload(name, text, mode, Map.of());
  }

  private void upload(String name, String text, String mode, Map<String, String> fields) {
    user.visit("Data");
    user.press("Upload a file");
    user.chooseFile(name, text);
    user.field("If it has rows already").selectOption(mode);
    fields.forEach((label, value) -> user.type(label, value));
    user.press("Upload");
    if (mode.startsWith("replace")) {
      user.confirm("Replace rows");
    }
    assertThat(user.find(REGION, "First rows")).isVisible();
  }

  private void use(String column, String use) {
    Visitor.find(user.find(RADIOGROUP, column), RADIO, use).check();
  }
}
