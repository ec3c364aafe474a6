package io.kylinmr.rest;

import static com.microsoft.playwright.assertions.PlaywrightAssertions.assertThat;
import static com.microsoft.playwright.options.AriaRole.ALERT;
import static com.microsoft.playwright.options.AriaRole.BUTTON;
import static com.microsoft.playwright.options.AriaRole.GROUP;
import static com.microsoft.playwright.options.AriaRole.RADIO;
import static com.microsoft.playwright.options.AriaRole.RADIOGROUP;
import static com.microsoft.playwright.options.AriaRole.REGION;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.microsoft.playwright.Locator;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Data, the model editor and the designer, key by key. Only the cube {@code tills} is built. */
class ConsoleDesignIT extends ConsoleFixture {
  private static final String MODEL =
      """
      {"name": "till", "fact_table": "TILL", "dimensions": ["B.CITY"],
       "lookups": [{"table": "BRANCHES", "alias": "B", "join": {"type": "inner", "foreign_key": ["BRANCH_ID"], "primary_key": ["ID"]}}],
       "filter_condition": "AMOUNT >= 0", "filter_implicit": true,
       "partition_desc": {"partition_date_column": "SOLD"}}
      """;
  private static final String CUBE =
      """
      {"name": "tills", "model_name": "till", "dimensions": ["SOLD", "CHANNEL", "B.CITY"],
       "measures": ["SUM(AMOUNT)", {"name": "AREA", "function": "SUM(AMOUNT * B.SIZE)"}]}
      """;

  ConsoleDesignIT() {
    super("design");
  }

  /** Of every 25 rows, one is of a branch that does not exist. */
  private static String sales(int from, int to) {
    return IntStream.range(from, to)
        .mapToObj(
            i ->
                "%d,2024-0%d-01,%d,c%d,%d"
                    .formatted(i + 1, 1 + i % 2 * 2, 1 + i % 25, i % 3, i % 10))
        .collect(joining("\n", "ID,SOLD,BRANCH_ID,CHANNEL,AMOUNT\n", "\n"));
  }

  @BeforeAll
  void buildACube() throws Exception {
    upload("till", sales(0, 1000));
    upload(
        "branches",
        IntStream.rangeClosed(1, 24)
            .mapToObj(i -> "%d,town%d,%d".formatted(i, i % 4, i % 5))
            .collect(joining("\n", "ID,CITY,SIZE\n", "\n")));
    addModel(MODEL);
    addCube(CUBE);
    build("tills", "2024-01-01", "2024-02-01");
    build("tills", "2024-02-01", "2024-04-01");
  }

  @AfterEach
  void thePageIsSound() {
    assertThat(user.takeErrors()).isEmpty();
    assertThat(user.fitsTheWindow()).isTrue();
  }

  @Test
  void aJoinsKeyIsGuessedAndTriedOnTheRows() {
    open("new-model?fact=DEFAULT.TILL");
    assertThat(user.field("Name")).hasValue("till_2");
    user.press("Add join");
    user.field("Table").selectOption("DEFAULT.BRANCHES");
    Locator join = user.find(GROUP, "Join 1");
    assertThat(user.field("Foreign key 1")).hasValue("TILL.BRANCH_ID");
    assertThat(join).containsText("Guess");
    assertThat(join).containsText("960 of 1,000 rows (96%) find a match");
    user.screenshot("guess");

    user.field("Foreign key 1").selectOption("TILL.SOLD");
    assertThat(join.getByRole(ALERT)).containsText("TILL.SOLD is date");
    user.field("Foreign key 1").selectOption("TILL.AMOUNT");
    user.field("Primary key 1").selectOption("BRANCHES.SIZE");
    assertThat(join.getByRole(ALERT)).containsText("have the same SIZE");
    assertThat(join).not().containsText("Guess");

    user.field("Foreign key 1").selectOption("TILL.ID");
    user.field("Primary key 1").selectOption("BRANCHES.ID");
    user.field("Name").press("Enter");
    assertThat(user.dialog()).containsText("24 of 1,000 rows (2.4%) find a match");
    user.confirm("Back");
    assertThat(server.get("/models?modelName=till_2")).isEmpty();

    user.type("Name", "TILL");
    assertThat(user.find(REGION, "Model").getByRole(ALERT)).containsText("That name is taken");
    assertThat(user.main().getByRole(ALERT)).hasCount(1);
  }

  @Test
  void aFilterAndAComputedColumnAreTriedOnTheRows() {
    open("new-model?fact=DEFAULT.TILL");
    user.type("Name", "tried");
    Locator rows = user.find(REGION, "Partition and filter");
    user.type("Filter", "AMOUNT <> ''");
    assertThat(rows.getByRole(ALERT)).containsText("(TILL.AMOUNT <> ''): A text that is no number");
    user.type("Filter", "AMOUNT > 99");
    assertThat(rows.getByRole(ALERT)).containsText("No row meets the filter");
    user.type("Filter", "CHANNEL > 1");
    assertThat(rows.getByRole(ALERT)).containsText("The filter failed on a row");
    user.type("Filter", "AMOUNT < 3");
    assertThat(rows).containsText("300 of 1,000 rows (30%) meet the filter");

    user.press("Add computed column");
    Locator computed = user.find(GROUP, "Computed column 1");
    user.type("Column name", "share");
    user.type("Expression", "10 / AMOUNT");
    assertThat(computed.getByRole(ALERT)).containsText("fails on a row with TILL.AMOUNT = 0");
    user.type("Expression", "AMOUNT * 2");
    assertThat(computed).containsText("such as 0, 2, 4");
    user.field("Publish only some columns").check();
    user.field("Add to Listed columns").selectOption("TILL.SHARE");
    user.type("Column name", "id_twice");
    user.screenshot("trial");
    user.page.keyboard().press("Enter");

    assertThat(user.find(REGION, "Computed columns")).containsText("id_twiceAMOUNT * 2");
    assertThat(server.get("/model/tried").at("/dimensions/0/columns").toString())
        .isEqualTo("[\"ID_TWICE\"]");
  }

  @Test
  void theTimeOfDayMayHaveAColumnOfItsOwn() throws Exception {
    upload("shifts", sales(0, 10));
    open("new-model?fact=DEFAULT.SHIFTS");
    user.type("Name", "hourly");
    user.field("Partition column").selectOption("SHIFTS.SOLD");
    user.field("Time column").selectOption("SHIFTS.AMOUNT");
    user.type("Time format", "dd");
    assertThat(user.field("Time format")).hasAttribute("aria-invalid", "true");
    assertThat(user.main().getByRole(ALERT)).hasCount(1);
    user.screenshot("time-column");
    user.type("Time format", "HH");
    user.press("Save model");
    assertThat(user.figure("Partition column")).hasText("SHIFTS.SOLD and SHIFTS.AMOUNT");
    assertThat(server.get("/model/hourly").at("/partition_desc/partition_time_format").asText())
        .isEqualTo("HH");

    user.press("Edit");
    assertThat(user.field("Time column")).hasValue("SHIFTS.AMOUNT");
    user.field("Partition column").selectOption("");
    user.press("Save model");
    assertThat(user.figure("Partition column")).hasText("None");
  }

  @Test
  void aChangedJoinSaysWhatBecomesOfTheCubeWhoseDimensionsStay() {
    open("models/till/edit");
    Locator join = user.find(GROUP, "Join 1");
    user.field("Join").selectOption("left");
    assertThat(join.getByRole(ALERT)).containsText("The cube 'tills' has ready segments");
    user.field("Join").selectOption("inner");

    // On its way, it is the fact table's alias.
    user.type("Alias", "till_branch");
    user.page.keyboard().press("Enter");
    assertThat(user.dialog()).containsText("every query that reads it is refused until Optimize");
    user.screenshot("renamed");
    user.confirm("Save anyway");
    server
        .call("ADMIN", "POST /query", query("select sum(amount) from till"))
        .refused(400, "optimize");
    assertThat(server.get("/model/till").at("/dimensions/1").toString())
        .isEqualTo("{\"table\":\"TILL_BRANCH\",\"columns\":[\"CITY\"]}");
    open("cubes/tills/edit");
    assertThat(use("TILL_BRANCH.CITY", "Normal")).isChecked();
    assertThat(user.field("Expression")).hasValue("AMOUNT * TILL_BRANCH.SIZE");

    open("models/till/edit");
    user.type("Alias", "b");
    user.page.keyboard().press("Enter");
    assertThat(user.dialog()).containsText("has this definition already");
    user.confirm("Save anyway");
    call("POST /query", query("select sum(amount) from till join branches b on branch_id = b.id"));
  }

  @Test
  void whatABuiltCubeLosesIsSaidBeforeItIsSaved() {
    open("cubes/tills/edit");
    user.type("Keep, in days", "0.01");
    assertThat(user.main().getByRole(ALERT))
        .containsText("a number of days that is at least an hour");
    user.type("Keep, in days", "20");
    user.page.keyboard().press("Enter");
    assertThat(user.dialog())
        .containsText("20 days, the cube 'tills' loses [2024-01-01, 2024-02-01)");
    user.confirm("Back");
    user.type("Keep, in days", "");

    use("TILL.CHANNEL", "Unused").check();
    user.press("Save cube");
    assertThat(user.dialog()).containsText("Queries that need TILL.CHANNEL are refused once");
    assertThat(user.dialog()).containsText("users who are not admins lose that at once");
    user.confirm("Back");
    user.screenshot("losses");
    JsonNode saved = server.get("/cube_desc/tills/desc");
    assertThat(saved.path("retention_range").asLong()).isZero();
    assertThat(saved.path("dimensions")).hasSize(3);
  }

  @Test
  void aNewCubeKeepsWhatWasTypedAndItsEstimateFollowsTheData() throws Exception {
    upload("growing", sales(0, 100));
    addModel("{\"name\": \"growing\", \"fact_table\": \"GROWING\"}");
    open("new-cube?model=growing");
    use("GROWING.CHANNEL", "Normal").check();
    assertThat(user.figure("Source rows")).hasText("100");
    upload("growing", sales(100, 250), "mode=append");
    user.page.evaluate("dispatchEvent(new Event('focus'))");
    assertThat(user.figure("Source rows")).hasText("250");

    user.type("Name", "tills");
    assertThat(user.main().getByRole(ALERT))
        .hasText("That name is taken by another cube. Choose another.");
    user.press("Add measure");
    Locator measure = user.find(GROUP, "Measure 2");
    user.type(user.field(measure, "Return type"), "topn(10)");
    user.field(measure, "Function").selectOption("TOP_N");
    user.field(measure, "Column").selectOption("GROWING.AMOUNT");
    user.field("Add to Ranked keys").selectOption("GROWING.BRANCH_ID");
    use("Keep rows", "All published columns").check();
    user.type("Name", "grown");
    assertThat(user.figure("Estimated size")).containsText("of it kept rows");
    user.page.keyboard().press("Enter");

    assertThat(user.main()).containsText("No segments yet");
    JsonNode saved = server.get("/cube_desc/grown/desc");
    assertThat(saved.at("/measures/1/function/returntype").asText()).isEqualTo("topn(10)");
    assertThat(saved.path("keep_rows").asBoolean()).isTrue();
  }

  @Test
  void aProposedCubeIsSavedWithItsModel() {
    open("cubes");
    user.visit("Data");
    user.page.evaluate(
        """
        async (project) => (await import("/kylin/console/pages/design/proposed.js")).openProposed(project, {
          model_desc: { name: "offered", fact_table: "DEFAULT.TILL" },
          cube_desc: { name: "offered", model_name: "offered", dimensions: ["CHANNEL"], measures: ["SUM(AMOUNT * 2)"] },
          reason: "It answers your query.",
        })
        """,
        project);
    assertThat(user.main()).containsText("It answers your query.");
    user.page.reload();
    assertThat(user.field("Expression")).hasValue("AMOUNT * 2");
    assertThat(user.figure("Source rows")).hasText("1,000");
    user.press("Ask for advice");
    assertThat(user.find(REGION, "Advice")).containsText("There is nothing to improve");
    user.screenshot("proposed");
    assertThat(server.get("/models?modelName=offered")).isEmpty();
    user.press("Save cube");

    assertThat(user.main()).containsText("No segments yet");
    assertThat(server.get("/cubes/offered").path("model").asText()).isEqualTo("offered");
  }

  @Test
  void aRefusedFileIsCorrectedAndUploadedAgain(@TempDir Path folder) throws Exception {
    Path file = Files.writeString(folder.resolve("mended.csv"), "A,B\n1,2\n3,4,5\n");
    Files.setLastModifiedTime(file, FileTime.fromMillis(1_000_000_000_000L));
    open("upload");
    user.field("CSV or Parquet file").setInputFiles(file);
    user.press("Upload");
    assertThat(user.main().getByRole(ALERT)).containsText("line 3");
    assertThat(user.takeErrors()).singleElement().asString().contains("status of 400");

    Files.writeString(file, "A,B\n1,2\n3,4\n");
    user.page.waitForFileChooser(() -> user.press("Upload")).setFiles(file);
    assertThat(user.find(REGION, "Columns")).containsText("Counted in all 2 rows.");
  }

  @Test
  void aTablesUsersAreNamedBeforeItIsReplacedOrTakenOut() throws Exception {
    call("POST /projects", Map.of("projectDescData", "{\"name\": \"beside\"}"));
    server
        .kylin
        .sourceSql()
        .runScript(
            "CREATE VIEW towns AS SELECT city, id FROM branches; CREATE VIEW big_towns AS SELECT city FROM towns WHERE id > 3;"
                + " CREATE VIEW channels AS SELECT channel city FROM till",
            1);
    call("POST /tables/big_towns,channels/" + project, Map.of());
    for (String view : List.of("big_towns", "channels")) {
      addModel("{\"name\": \"%s\", \"fact_table\": \"%1$s\"}".formatted(view));
      addCube(
          """
          {"name": "%s", "model_name": "%1$s", "dimensions": ["CITY"], "measures": ["COUNT(*)"]}"""
              .formatted(view));
    }
    user.page.navigate("about:blank");
    user.open("/projects/beside/upload");
    user.chooseFile("branches.csv", "ID,CITY,SIZE\n1,town,1\n");
    user.field("If it has rows already").selectOption("replace");
    user.field("Table").press("Enter");
    assertThat(user.dialog()).containsText("tills, in the project design");
    assertThat(user.dialog())
        .containsText("big_towns, in the project design, through the view DEFAULT.BIG_TOWNS");
    assertThat(user.dialog()).not().containsText("channels");
    user.screenshot("replace");
    user.confirm("Back");
    assertThat(server.get("/tables/design/DEFAULT.BRANCHES/profile").path("rows").asInt())
        .isEqualTo(24);

    open("tables/DEFAULT.BRANCHES");
    user.press("Take out");
    assertThat(user.dialog()).containsText("while these models use it:till");
    assertThat(Visitor.find(user.dialog(), BUTTON, "Take out")).isDisabled();
  }

  @Test
  void aReloadSaysWhatChangesBeforeItDoes() throws Exception {
    upload("drifting", "A,B\n1,2\n");
    server.kylin.sourceSql().runScript("ALTER TABLE drifting ADD COLUMNS (c int)", 1);
    open("tables/DEFAULT.DRIFTING");
    user.press("Reload from Hive");
    assertThat(user.dialog()).containsText("Column C of DEFAULT.DRIFTING is added");
    assertThat(server.get("/tables/design/DEFAULT.DRIFTING").path("columns")).hasSize(2);
    user.confirm("Replace");
    assertThat(server.get("/tables/design/DEFAULT.DRIFTING").path("columns")).hasSize(3);
  }

  private Locator use(String group, String choice) {
    return Visitor.find(user.find(RADIOGROUP, group), RADIO, choice);
  }

  private Map<String, String> query(String sql) {
    return Map.of("project", project, "sql", sql);
  }
}
