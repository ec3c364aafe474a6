package io.kylinmr.dist;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.TestMethodOrder;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

/** A cube's life, by commands and by the example's crontab. Each test goes on from the last. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
@Timeout(600)
class OperatorTest {
  private static final String FIRST_DAYS = "[2024-01-01, 2024-01-03)";
  private static final String THIRD_DAY = "[2024-01-03, 2024-01-04)";
  private static final String PASSWORD = "not-a-secret";

  private Path folder;
  private Shell shell;
  private Map<String, String> variables;

  @BeforeAll
  void start(@TempDir Path temporary) throws Exception {
    folder = temporary;
    shell = new Shell(folder.resolve("my data"));
    // One job at a time, so that it is certain which days merge.
    String started =
        shell.run("-Dkylin.server.port=0", "-Dkylin.job.max-concurrent-jobs=1", "start");
    variables =
        Map.of(
            "JAVA_HOME", System.getProperty("java.home"),
            "KYLIN_HOME", Shell.ROOT.toString(),
            "KYLIN_DATA", shell.data().toString(),
            "KYLIN_URL",
                Pattern.compile("http://[\\d.:]+")
                    .matcher(started)
                    .results()
                    .map(MatchResult::group)
                    .findFirst()
                    .orElseThrow());
    load("2024-01-01,1,1\n2024-01-02,1,2\n2024-01-03,1,4\n2024-01-04,2,8\n");
    shell.run(
        "apply",
        "--project",
        "shop",
        write(
            "model.json",
            """
            {"name": "m", "fact_table": "SHOP.SOLD", "partition_desc": {"partition_date_column": "SOLD_ON"}}"""),
        cube("sales", "\"SUM(AMOUNT)\", \"MAX(AMOUNT)\"", 7),
        cube("orders", "\"SUM(ITEM)\"", 0));
  }

  @AfterAll
  void stop() throws Exception {
    shell.run("stop");
  }

  @Test
  @Order(1)
  void aBackfillWaitsForItsJobsAndForTheMergeThatTheyCause() throws Exception {
    JsonNode jobs = shell.json("build", "sales", "--end", "2024-01-04", "--every", "1d");
    assertThat(jobs.findValuesAsText("job_status"))
        .containsExactly("FINISHED", "FINISHED", "FINISHED");
    JsonNode segments = shell.json("segments", "sales");
    assertThat(segments.findValuesAsText("range")).containsExactly(FIRST_DAYS, THIRD_DAY);
    assertThat(segments.findValuesAsText("status")).containsOnly("READY");
  }

  @Test
  @Order(2)
  void theCrontabsCommandsAreSilentAlsoTwiceAtOnceAndLoudOnFailure() throws Exception {
    String build = crontabLine("kylin.sh");
    List<Shell.Call> calls = List.of(cron(build), cron(build), cron(crontabLine("nightly.sh")));
    for (Shell.Call call : calls) {
      assertSilent(call);
    }
    assertSilent(cron(build));
    assertThat(total("amount")).isEqualTo(1 + 2 + 4 + 8);
    assertThat(total("item")).isEqualTo(1 + 1 + 1 + 2);
    assertThat(cron(crontabLine("nightly.sh").replace("orders", "oders")).exits(1).err())
        .contains("oders");
  }

  @Test
  @Order(3)
  @EnabledOnOs(value = OS.LINUX, disabledReason = "The script needs GNU date")
  void theCurlScriptLogsInBuildsAndPolls() throws Exception {
    shell.run("clone", "sales", "visits");
    Shell.Call add = shell.start("user", "add", "nightly");
    try (OutputStream input = add.process().getOutputStream()) {
      input.write((PASSWORD + "\n").getBytes(UTF_8));
    }
    add.exits(0);
    shell.run("user", "grant", "nightly", "shop", "operate");
    write(".netrc", "machine 127.0.0.1 login nightly password " + PASSWORD + "\n");

    String line = crontabLine("build-over-rest.sh");
    assertSilent(cron(line));
    assertThat(shell.json("segments", "visits").findValuesAsText("input_records"))
        .containsExactly("4");
    assertThat(cron(line + " 2024-01-02").exits(1).err()).contains("409", "nothing to build");
    shell.run("disable", "visits");
  }

  @Test
  @Order(4)
  void aDeletedSegmentLeavesAHoleUntilItIsRolledBack() throws Exception {
    String name = "20240103000000_20240104000000";
    assertThat(shell.start("delete-segment", "sales", name).exits(2).err())
        .startsWith(
            "Cannot delete segment '"
                + name
                + "' from ready cube 'sales'. Please disable the cube first.\n")
        .contains("--force");
    assertThat(shell.start("delete-segment", "sales", name, "other", "--force").exits(2).err())
        .contains("no segment 'other'");
    String deleted = shell.run("delete-segment", "sales", name, "--force");
    assertThat(shell.run("segments", "sales")).contains(THIRD_DAY + "  HOLE");
    assertThat(total("amount")).isEqualTo(1 + 2 + 8);

    assertThat(followAdvice(deleted)).contains("the delete by ADMIN", "Brought back " + THIRD_DAY);
    assertThat(total("amount")).isEqualTo(15);
    assertThat(shell.run("history", "sales")).contains("merge", "undone by", "undoes");
  }

  @Test
  @Order(5)
  void aPurgeAndADropAreUndoneByTheCommandsThatTheyPrint() throws Exception {
    shell.run("disable", "sales");
    assertThat(followAdvice(shell.run("purge", "sales")))
        .contains("Brought back", "kylin.sh enable sales");

    String dropped = shell.run("drop", "sales");
    shell.start("segments", "sales").exits(2);
    followAdvice(dropped);
    assertThat(total("amount")).isEqualTo(15);
  }

  @Test
  @Order(6)
  void optimizeSaysWhatAFailedRefreshKeptFromIt() throws Exception {
    load("2024-01-01,1,1\n2024-01-02,1,2\n2024-01-04,2,8\n");
    Shell.Call refresh =
        shell
            .start(
                "refresh",
                "sales",
                "--start",
                "2024-01-03 09:00",
                "--end",
                "2024-01-04",
                "--format",
                "json")
            .exits(1);
    assertThat(refresh.err()).contains("Refreshing " + THIRD_DAY + " of sales failed");

    shell.run("apply", "--project", "shop", cube("sales", "\"SUM(AMOUNT)\"", 7));
    Shell.Call optimize = shell.start("optimize", "sales").exits(1);
    assertThat(optimize.out()).contains("Optimized [2024-01-04, ", "Optimized " + FIRST_DAYS);
    assertThat(optimize.err()).contains("another job held the range: " + THIRD_DAY + ".");
    assertThat(shell.run("optimize", "sales", "--end", "2024-01-03"))
        .contains("Nothing to optimize");
    assertThat(shell.run("segments", "sales").lines().filter(line -> line.contains("outdated")))
        .singleElement()
        .asString()
        .contains(THIRD_DAY);

    assertThat(shell.run("segments", "sales")).contains("its job has failed");
    assertThat(shell.json("cancel", "--cube", "sales").get(0).path("uuid"))
        .isEqualTo(new ObjectMapper().readTree(refresh.out()).path("uuid"));
    assertThat(shell.run("merge", "sales", "--end", "2024-01-04"))
        .contains("Merged [2024-01-01, 2024-01-04) of sales: 3 rows");
    assertThat(total("amount")).isEqualTo(15);
  }

  @Test
  @Order(7)
  void theNightlyScriptTakesInTheCorrectedRows() throws Exception {
    load("2024-01-01,1,1\n2024-01-02,1,2\n2024-01-03,5,4\n2024-01-04,2,8\n");
    assertThat(shell.run("segments", "orders")).contains("stale: SHOP.SOLD");
    assertSilent(cron(crontabLine("nightly.sh")));
    assertThat(total("item")).isEqualTo(1 + 1 + 5 + 2);
    assertThat(shell.json("refresh", "orders", "--stale")).isEmpty();
  }

  @Test
  @Order(8)
  void cleanupListsAnExpiredTableAndDeletesItOnlyWhenTold() throws Exception {
    String table =
        shell.json("disable", "orders").at("/segments/0/storage_location_identifier").asText();
    shell.run("purge", "orders");
    String tool = "org.apache.kylin.tool.StorageCleanupJob";
    assertThat(shell.run(tool, "-delete", "false", "--force", "true", "-thread", "4"))
        .contains(table, " in all", "--delete")
        .doesNotContain("of sales");
    assertThat(shell.run("cleanup", "--delete")).contains(table, "Deleted");
    assertThat(shell.json(tool, "--delete", "true", "--force", "true")).isEmpty();
    assertThat(shell.start("rollback", "orders").exits(2).err()).contains("no longer stored");
  }

  @Test
  @Order(9)
  void kylinsToolsQueueAJobThatATemporaryServerRunsToItsEnd() throws Exception {
    // A delay this long puts the end before the cube's, so the refusal shows the call arriving.
    assertThat(
            cron("\"$KYLIN_HOME/bin/build-incremental-cube.sh\" sales 86400000 864000000")
                .exits(2)
                .err())
        .contains("nothing to build");

    shell.run("stop");
    JsonNode job =
        shell.json(
            "org.apache.kylin.tool.job.CubeBuildingCLI",
            "-cube",
            "sales",
            "--endTime",
            Long.MAX_VALUE,
            "-buildType",
            "MERGE");
    assertThat(job.path("job_status").asText()).isIn("PENDING", "RUNNING");
    shell.server().onExit().get();
    JsonNode ended = shell.json("jobs", job.path("uuid").asText());
    assertThat(ended.path("job_status").asText()).isEqualTo("FINISHED");
    assertThat(ended.at("/segment/input_records").asLong()).isEqualTo(4);
  }

  /** Runs the commands that an output recommends, and returns what they print. */
  private String followAdvice(String output) throws Exception {
    StringBuilder printed = new StringBuilder();
    for (MatchResult advice : Pattern.compile("kylin\\.sh .*").matcher(output).results().toList()) {
      printed.append(cron("\"$KYLIN_HOME\"/bin/" + advice.group()).exits(0).out());
    }
    return printed.toString();
  }

  private String crontabLine(String script) throws IOException {
    List<String> lines = Files.readAllLines(Shell.ROOT.resolve("examples/cron/crontab"));
    assertThat(
            lines.stream()
                .filter(line -> line.matches("\\w+=.*"))
                .map(line -> line.split("=", 2)[0]))
        .containsExactlyInAnyOrderElementsOf(variables.keySet());
    return lines.stream()
        .filter(line -> line.contains(script))
        .findFirst()
        .orElseThrow()
        .split(" ", 6)[5];
  }

  private Shell.Call cron(String line) throws IOException {
    return shell.cron(line, variables);
  }

  private static void assertSilent(Shell.Call call) throws Exception {
    assertThat(call.exits(0).out() + call.err()).isEmpty();
  }

  private long total(String column) throws Exception {
    return shell
        .json("query", "shop", "select sum(%s) from shop.sold".formatted(column))
        .at("/results/0/0")
        .asLong();
  }

  private void load(String rows) throws Exception {
    shell.run(
        "import",
        write("SHOP.SOLD.csv", "sold_on,item,amount\n" + rows),
        "--project",
        "shop",
        "--replace");
  }

  private Path cube(String name, String measures, int historyDays) throws IOException {
    return write(
        name + ".json",
        """
        {"name": "%s", "model_name": "m", "dimensions": ["SOLD_ON"], "measures": [%s],
         "partition_date_start": "2024-01-01", "auto_merge_time_ranges": [172800000],
         "override_kylin_properties": {"kylin.cube.history-days": "%d"}}"""
            .formatted(name, measures, historyDays));
  }

  private Path write(String name, String text) throws IOException {
    return Files.writeString(folder.resolve(name), text);
  }
}
