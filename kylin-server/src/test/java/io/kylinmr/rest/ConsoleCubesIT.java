package io.kylinmr.rest;

import static com.microsoft.playwright.assertions.PlaywrightAssertions.assertThat;
import static com.microsoft.playwright.options.AriaRole.ALERT;
import static com.microsoft.playwright.options.AriaRole.BUTTON;
import static com.microsoft.playwright.options.AriaRole.CELL;
import static com.microsoft.playwright.options.AriaRole.LISTITEM;
import static com.microsoft.playwright.options.AriaRole.NOTE;
import static com.microsoft.playwright.options.AriaRole.ROW;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeFalse;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.collect.Iterables;
import com.microsoft.playwright.Locator;
import com.microsoft.playwright.Page;
import io.kylinmr.cube.segment.Segment;
import io.kylinmr.metadata.store.MetadataStore;
import io.kylinmr.service.build.FollowUpPlanner;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;
import org.junit.jupiter.api.extension.AfterTestExecutionCallback;
import org.junit.jupiter.api.extension.RegisterExtension;

/** An operator's day with one cube and its jobs. Each test goes on from the last. */
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
class ConsoleCubesIT extends ConsoleFixture {
  private static final String DAY_1 = "[2024-01-01, 2024-01-02)";
  private static final String DAY_2 = "[2024-01-02, 2024-01-03)";
  private static final String DAY_3 = "[2024-01-03, 2024-01-04)";
  private static final String DAY_4 = "[2024-01-04, 2024-01-05)";
  private static final String LONG_NAME =
      "takings_of_every_till_by_day_for_the_quarterly_report_of_the_head_office_";
  private static final String CUBE =
      """
      {"name": "%s", "model_name": "takings", "dimensions": ["SOLD", "TOWN"], "measures": ["SUM(AMOUNT)"],
       "keep_rows": true, "partition_date_start": "2021-01-01", "retention_range": %d}
      """;

  private String firstJob;
  private boolean failed;

  @RegisterExtension
  final AfterTestExecutionCallback watcher =
      test -> failed |= test.getExecutionException().isPresent();

  ConsoleCubesIT() {
    super("tills");
  }

  @BeforeAll
  void buildThreeDaysAroundAHole() throws Exception {
    hive(
        "create table counters(id int, town string); create table takings(till int, amount int) partitioned by (sold string)");
    write("counters", "1,Oslo");
    addRows("2024-01-01", "1,10\n1,20\n7,40");
    addRows("2024-01-02", "1,2");
    addRows("2024-01-04", "1,4");
    addRows("2024-01-05", "1,5");
    call("POST /tables/takings,counters/" + project, Map.of());
    addModel(
        """
        {"name": "takings", "fact_table": "DEFAULT.TAKINGS", "partition_desc": {"partition_date_column": "SOLD"},
         "lookups": [{"table": "DEFAULT.COUNTERS", "join": {"type": "inner", "primary_key": ["ID"], "foreign_key": ["TILL"]}}]}
        """);
    addCube(CUBE.formatted("takings", 0));
    firstJob = build("takings", "2024-01-01", "2024-01-02").id();
    build("takings", "2024-01-02", "2024-01-03");
    build("takings", "2024-01-04", "2024-01-05");
  }

  @BeforeEach
  void needsTheStoryUpToHere() {
    assumeFalse(failed, "An earlier step has failed.");
  }

  /** The browser itself logs each call that is refused or cut off. */
  @AfterEach
  void nothingElseWentWrong() {
    assertThat(user.takeErrors())
        .allMatch(error -> error.matches(".*(status of 4|ERR_INTERNET_DISCONNECTED).*"));
    assertThat(user.fitsTheWindow()).isTrue();
  }

  @Test
  @Order(1)
  void aCubeSaysWhatItHoldsAndWhatAJoinLost() {
    String lost = "The inner join to COUNTERS dropped 1 row that had no match.";
    open("jobs/" + firstJob);
    assertThat(user.main().getByRole(NOTE)).containsText(lost);
    user.press("takings");
    assertThat(row(DAY_1)).containsText(lost);
    assertThat(row(DAY_3)).containsText("Hole");
    assertThat(user.figure("Data up to")).containsText("2024-01-04");
    assertThat(user.figure("Size")).containsText("B in kept rows");

    call("POST /projects", Map.of("projectDescData", "{\"name\": \"no_tills\"}"));
    user.page.navigate("about:blank");
    user.open("/projects/no_tills/cubes/takings/history");
    assertThat(user.page).hasURL(Pattern.compile("/projects/tills/cubes/takings/history$"));
  }

  @Test
  @Order(2)
  void cancelAllTakesJobsThatHavePublishedAndThoseThatTheyQueue() throws IOException {
    List<String> jobs =
        server.kylin.cubes().get("takings").readySegments().stream().map(Segment::jobId).toList();
    rewind(jobs.get(0), "STOPPED", Map.of());
    rewind(jobs.get(1), "STOPPED", Map.of());
    user.press("Cancel all");
    assertThat(user.dialog()).containsText("(2 paused)");

    rewind(jobs.get(1), "FINISHED", Map.of(FollowUpPlanner.NEXT_JOB, jobs.get(2)));
    rewind(jobs.get(2), "STOPPED", Map.of());
    user.confirm("Cancel jobs");

    assertThat(user.page.locator(".told"))
        .containsText("Cancelled 2 jobs. 1 job had finished first. 2 jobs had published already");
    assertThat(server.kylin.jobs().unfinished()).isEmpty();
    assertThat(readyRanges()).containsExactly(DAY_1, DAY_2, DAY_4);
    user.screenshot("cancelled");
    user.press("Dismiss");
  }

  /**
   * Stores a job that has published as it would be at its last step, which is too brief to catch.
   */
  private void rewind(String id, String status, Map<String, String> info) throws IOException {
    JsonNode stored =
        edit(
            "job/" + id,
            job -> {
              job.put("status", status);
              ((ObjectNode) Iterables.getLast(job.path("steps"))).set("info", Api.tree(info));
            });
    if (!status.equals("FINISHED")) {
      edit("scheduler/queue", queue -> queue.withArray("requests").add(stored.path("request")));
    }
  }

  private JsonNode edit(String key, Consumer<ObjectNode> change) throws IOException {
    MetadataStore store = server.kylin.metadata();
    while (true) {
      MetadataStore.Entry entry = store.get(key).orElseThrow();
      JsonNode document = Api.parse(entry.content());
      change.accept((ObjectNode) document.path("content"));
      if (store.compareAndSet(key, entry.version(), document.toString())) {
        return document.path("content");
      }
    }
  }

  @Test
  @Order(3)
  void aBuildNamesWhatItReplacesBeforeItCanStart() {
    user.press("Segments", "Build");
    user.type("Up to", "2999-01-01");
    assertThat(user.dialog()).containsText("that is beyond tomorrow");
    user.screenshot("ahead");
    user.field("Even though it ends beyond tomorrow").check();
    assertThat(user.dialog()).containsText("This starts 1 job");
    user.type("From", "2024-01-01");
    user.field("Even though it ends beyond tomorrow").click();
    assertThat(user.field("Even though it ends beyond tomorrow, and even if rows are lost"))
        .isChecked();
    user.type("Up to", "2024-01-04 12:00");
    assertThat(user.field("Up to")).hasAttribute("aria-invalid", "true");
    assertThat(inDialog("Start build")).isDisabled();
    user.type("Up to", "2024-01-05");
    assertThat(user.dialog()).containsText("That replaces 3 segments");
    assertThat(user.dialog().getByRole(LISTITEM))
        .hasText(new String[] {"[2024-01-01, 2024-01-05)", DAY_1, DAY_2, DAY_4});
    assertThat(user.field("Even if rows are lost")).not().isChecked();
    user.screenshot("build");
    user.field("Engine").selectOption("Spark");
    assertThat(user.dialog()).containsText("this server has no Spark 3.5");
    assertThat(inDialog("Start build")).isDisabled();
    user.press("Back");
    assertThat(server.get("/cubes/takings").path("job_statuses")).isEmpty();
  }

  @Test
  @Order(4)
  void manyJobsAreCountedFirstAndCancelledTogether() throws IOException {
    user.press("Clone");
    user.type("Name", "takings");
    user.page.keyboard().press("Enter");
    assertThat(user.field("Name")).hasAttribute("aria-invalid", "true");
    user.type("Name", LONG_NAME);
    user.confirm("Clone cube");
    assertThat(user.main().locator("h1")).hasText(LONG_NAME);
    user.press("Build");
    user.type("Up to", "2024-01-01");
    user.field("Segments").selectOption("One for each day");
    assertThat(user.dialog()).containsText("This starts 1,095 jobs");
    user.screenshot("many");
    user.type("Up to", "2021-03-02");
    assertThat(user.dialog()).containsText("This starts 60 jobs");
    user.confirm("Start build");
    assertThat(user.main().locator("h1")).hasText("Jobs");
    user.press("Cancel all");
    user.screenshot("cancel-all");
    user.confirm("Cancel jobs");
    assertThat(user.control("Cancel all")).hasCount(0);
    assertThat(server.kylin.cubes().get(LONG_NAME).segments())
        .allMatch(Segment::isReady)
        .hasSizeLessThan(60);
    assertThat(server.kylin.jobs().liveRequests()).isEmpty();
    assertNoColumnIsOutOfView();
    // Anew, since the message about the jobs may stay, and cover a button.
    open("cubes");
    assertThat(user.control(LONG_NAME)).isVisible();
    assertNoColumnIsOutOfView();
  }

  @Test
  @Order(5)
  void aPausedJobIsShownAndKeepsADeletionFromTakingAnything() throws Exception {
    Map<String, String> refresh =
        Map.of("buildType", "REFRESH", "start", "2024-01-02", "end", "2024-01-03");
    String job = call("PUT /cubes/takings/build", refresh).path("uuid").asText();
    server.kylin.jobs().pause(job);
    user.press("takings");
    user.press("Ready: " + DAY_1, "Ready: " + DAY_2);
    assertThat(user.control("Paused: " + DAY_2)).isVisible();
    user.screenshot("paused");
    user.press("Delete");
    assertThat(user.dialog().getByRole(ALERT)).containsText("holds " + DAY_2);
    assertThat(inDialog("Delete")).isDisabled();
    Map<String, ?> both =
        Map.of(
            "segments",
            List.of("20240101000000_20240102000000", "20240102000000_20240103000000"),
            "force",
            true);
    server.call("ADMIN", "PUT /cubes/takings/delete_segments", both).refused(409, job);
    assertThat(readyRanges()).containsExactly(DAY_1, DAY_2, DAY_4);
    user.press("Back", "Paused");
    assertThat(user.control("Resume")).isVisible();

    user.page.context().setOffline(true);
    assertThat(user.main().getByRole(ALERT)).containsText("This page keeps trying");
    server.kylin.jobs().cancel(job);
    user.page.context().setOffline(false);
    assertThat(user.main().locator(".badge")).hasText("Cancelled");
    assertThat(user.main().getByRole(ALERT)).hasCount(0);
  }

  @Test
  @Order(6)
  void oneRollbackUndoesTheDeletionOfAllSegments() throws IOException {
    user.press("takings", "Ready: " + DAY_1, "Ready: " + DAY_2, "Ready: " + DAY_4, "Delete");
    assertThat(user.dialog()).containsText("left without segments");
    user.confirm("Delete");
    assertThat(user.main().locator(".badge")).hasText("Not built");
    user.press("History");
    rollBackTheLatest("Delete", "This brings back 3 segments");
    assertThat(readyRanges()).containsExactly(DAY_1, DAY_2, DAY_4);
  }

  @Test
  @Order(7)
  void aChangedSourceIsNoticedVerifiedAndExplained() throws Exception {
    user.press("Segments");
    assertThat(user.main()).containsText("Compared with the source at");
    addRows("2024-01-02", "1,100");
    hive("alter table takings drop partition (sold='2024-01-01')");
    user.press("Check now");
    assertThat(user.control("Stale: " + DAY_2)).isVisible();
    assertThat(user.main()).containsText("Refresh stale passes such segments by");
    assertThat(row(DAY_1)).containsText("has lost the partition");
    assertThat(user.main()).not().containsText("--force");
    user.screenshot("stale");
    user.press("Refresh stale");
    assertThat(user.dialog().getByRole(LISTITEM)).hasText(new String[] {DAY_2, DAY_2});
    user.press("Back", "Verify", "Verify cube");
    assertThat(row(DAY_4)).isVisible();
    open("cubes/takings/verify");
    assertThat(user.main()).containsText("takings differed from its source");
    assertThat(row(DAY_2)).containsText("Differs");
    assertThat(row(DAY_4)).containsText("Matches");
    user.screenshot("verify");

    Visitor.find(row(DAY_1), BUTTON, "Refresh").click();
    user.confirm("Start refresh");
    assertThat(user.main().getByRole(ALERT)).containsText("Even if rows are lost");
    user.press("takings");
    assertThat(user.control("Failed: " + DAY_1)).isVisible();
    user.press("Failed", "Cancel");
    user.confirm("Cancel job");
  }

  @Test
  @Order(8)
  void aHoleStaysMarkedInsideAMergedSegment() {
    user.press("takings", "Stale: " + DAY_2, "Ready: " + DAY_4, "Merge");
    assertThat(user.dialog()).containsText("No segment covers " + DAY_3);
    user.confirm("Start merge");
    assertThat(user.control("Run a query")).isVisible();
    user.press("takings");
    assertThat(row("[2024-01-02, 2024-01-05)")).isVisible();
    assertThat(row(DAY_3)).containsText("A merge closed over it");
    user.screenshot("merged");
    user.press("Hole: " + DAY_3);
    assertThat(user.dialog()).containsText("That replaces 1 segment");
    user.press("Back");
  }

  @Test
  @Order(9)
  void theRollbackOfABuildBringsBackWhatItsRetentionTook() throws IOException {
    List<String> before = readyRanges();
    call(
        "PUT /cubes",
        Map.of(
            "project",
            project,
            "cubeDescData",
            CUBE.formatted("takings", Duration.ofDays(4).toMillis())));
    user.press("Build");
    user.type("Up to", "2024-01-06");
    assertThat(user.dialog()).containsText("Retention then retires " + DAY_1);
    user.confirm("Start build");
    assertThat(user.main()).containsText("Retention then retired " + DAY_1);
    assertThat(user.control("Run a query")).isVisible();
    user.press("takings", "History");
    rollBackTheLatest("Build", "This brings back 1 segment");
    assertThat(readyRanges()).isEqualTo(before);
  }

  @Test
  @Order(10)
  void aPurgeAndADropAreUndoneStepByStep() throws IOException {
    List<String> before = readyRanges();
    user.press("Disable");
    user.confirm("Disable cube");
    user.press("Purge");
    user.confirm("Purge cube");
    rollBackTheLatest("Purge", "Enable it afterwards");
    user.press("Enable");
    assertThat(user.control("Disable")).isVisible();

    Path saved = drop();
    user.press("From a file");
    user.field("The cube's JSON").setInputFiles(saved);
    user.confirm("Add cube");
    user.press("Bring back");
    user.screenshot("bring-back");
    user.confirm("Roll back");
    user.press("Enable");
    assertThat(user.control("Disable")).isVisible();
    assertThat(readyRanges()).isEqualTo(before);
  }

  @Test
  @Order(11)
  void aCloneHasNoHistoryOfTheDroppedCubeWhoseNameItTakes() {
    drop();
    addCube(
        CUBE.formatted("takings", 0)
            .replace("\"keep_rows\"", "\"null_string\": [\"Oslo\"], \"keep_rows\""));
    assertThat(call("PUT /cubes/takings/rollback?dryRun=true", Map.of()).at("/notes/0").asText())
        .contains("built from other rows", "'Oslo'");
    call("DELETE /cubes/takings", Map.of());
    user.press(LONG_NAME, "Clone");
    user.screenshot("long-name");
    user.type("Name", "takings");
    user.confirm("Clone cube");
    assertThat(user.main().locator("h1")).hasText("takings");
    user.press("History");
    assertThat(user.main().locator("tbody tr")).containsText("Clone");
    server
        .call("ADMIN", "PUT /cubes/takings/rollback", Map.of())
        .refused(409, "nothing to roll back");
  }

  /** Gives the copy of its definition. */
  private Path drop() {
    user.press("Drop");
    assertThat(user.dialog()).containsText("This removes 2 segments");
    return user.page.waitForDownload(() -> user.confirm("Drop cube")).path();
  }

  private void rollBackTheLatest(String operation, String warning) {
    Locator cell =
        user.page.getByRole(CELL, new Page.GetByRoleOptions().setName(operation).setExact(true));
    Locator entry =
        user.main().getByRole(ROW).filter(new Locator.FilterOptions().setHas(cell)).first();
    Visitor.find(entry, BUTTON, "Roll back").click();
    assertThat(user.dialog()).containsText(warning);
    user.confirm("Roll back");
  }

  private void assertNoColumnIsOutOfView() {
    assertThat(
            user.main()
                .locator(".table-responsive")
                .evaluate("box => box.scrollWidth <= box.clientWidth"))
        .isEqualTo(true);
  }

  private Locator row(String range) {
    return user.main().locator("tr:has(td:first-child:has-text('" + range + "'))");
  }

  private Locator inDialog(String button) {
    return Visitor.find(user.dialog(), BUTTON, button);
  }

  private List<String> readyRanges() throws IOException {
    return server.kylin.cubes().get("takings").readySegments().stream()
        .map(segment -> segment.extent().toString())
        .toList();
  }

  private void hive(String script) throws Exception {
    server.kylin.hive().runScript(script, 0);
  }

  private void addRows(String day, String rows) throws Exception {
    hive("alter table takings add if not exists partition (sold='%s')".formatted(day));
    write("takings/sold=" + day, rows);
  }

  private void write(String folder, String rows) throws IOException {
    Path file = server.kylin.folder().resolve("hive/warehouse/" + folder + "/" + UUID.randomUUID());
    Files.writeString(file, rows.replace(',', '\1'));
  }
}
