package io.kylinmr.dist;

import static io.kylinmr.dist.TrialCluster.awaitApplication;
import static io.kylinmr.dist.TrialCluster.step;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.Map;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What becomes of YARN's applications when a job is cancelled or fails, or its server ends. */
@Timeout(1800)
@ExtendWith(TrialCluster.Shared.class)
class InterruptionOnClusterIT {
  private static final String FLAT_TABLE = "Create Intermediate Flat Hive Table";
  private static final String DISTINCT_COLUMNS = "Extract Fact Table Distinct Columns";
  private static final String CUBING = "Build Cube In-Mem";
  private static final Orders ORDERS = new Orders("INTERRUPTION_TEST", 1);

  private static TrialCluster cluster;
  private static Shell shell;

  @BeforeAll
  static void install(TrialCluster shared) throws Exception {
    cluster = shared;
    shell =
        cluster.installation(
            "interruption",
            "kylin.env.hdfs-working-dir=/kylin/interruption",
            "kylin.query.pushdown-enabled=true");
    shell.run("start");
    ORDERS.install(shell, Map.of("kylin.source.hive.input", "orc"));
  }

  @AfterAll
  static void stopServer() throws Exception {
    shell.run("stop");
  }

  @Test
  void aRestartedServerKillsHivesApplicationAndRejoinsOurs() throws Exception {
    String job = submit(0);
    String orphan = awaitApplication(shell, job, FLAT_TABLE);
    // Without a node, the application cannot end before the next server has found it.
    cluster.run("kill", "nodemanager");
    crashServer();
    shell.run("start");
    while (awaitApplication(shell, job, FLAT_TABLE).equals(orphan)) {
      Thread.sleep(500);
    }
    assertThat(cluster.applications().get(orphan).state()).isEqualTo("KILLED");
    cluster.run("restart", "nodemanager");

    String running = awaitApplication(shell, job, DISTINCT_COLUMNS);
    shell.run("stop");
    shell.run("start");

    String succeeded = awaitApplication(shell, job, CUBING);
    crashServer();
    while (cluster.applications().get(succeeded).finalState().equals("UNDEFINED")) {
      Thread.sleep(500);
    }
    shell.run("start");

    JsonNode finished = shell.json("resume", job);
    assertThat(step(finished, DISTINCT_COLUMNS).path("output").toString())
        .contains("Re-attached to " + running);
    assertThat(step(finished, CUBING).path("output").toString())
        .contains("Re-attached to " + succeeded);
    assertThat(finished.findValuesAsText("yarn_application_id")).contains(running, succeeded);
    assertThat(Orders.query(shell, Orders.TOTALS)).isEqualTo(ORDERS.totals(1));
  }

  @ParameterizedTest
  @ValueSource(strings = {FLAT_TABLE, DISTINCT_COLUMNS})
  void cancellingKillsTheApplicationAndLeavesNoFiles(String step) throws Exception {
    String job = submit(1);
    String application = awaitApplication(shell, job, step);
    shell.run("cancel", job);
    assertThat(cluster.applications().get(application).state()).isEqualTo("KILLED");
    assertThat(cluster.files("/kylin/interruption")).noneMatch(file -> file.contains("/work/"));
    assertThat(cluster.files("/user/hive/warehouse"))
        .noneMatch(file -> file.contains("kylin_intermediate"));
  }

  @Test
  void aFailedJobGivesItsTasksOwnError() throws Exception {
    String script =
        "set mapreduce.map.maxattempts=1;"
            + " select count(*) from interruption_test.shops where assert_true(shop < 0) is null";
    assertThat(shell.start("hive", "-e", script).exits(2).err())
        .contains("ASSERT_TRUE(): assertion failed", "attempt_", "application_");
  }

  @Test
  void aQueryThatNoCubeAnswersRunsInHive() throws Exception {
    JsonNode answer = shell.json("query", Orders.PROJECT, "select min(price) from orders");

    assertThat(answer.path("pushDown").asBoolean()).isTrue();
    assertThat(answer.at("/results/0/0").asText()).isEqualTo(ORDERS.lowestPrice().toString());
  }

  private static String submit(int day) throws Exception {
    return shell
        .json(
            "build",
            Orders.CUBE,
            "--no-wait",
            "--algorithm",
            "inmem",
            "--start",
            Orders.FIRST_DAY.plusDays(day),
            "--end",
            Orders.FIRST_DAY.plusDays(day + 1))
        .path("uuid")
        .asText();
  }

  private static void crashServer() throws Exception {
    ProcessHandle server = shell.server();
    server.destroyForcibly();
    server.onExit().get();
  }
}
