package io.kylinmr.dist;

import static io.kylinmr.dist.TrialCluster.awaitApplication;
import static io.kylinmr.dist.TrialCluster.step;
import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.extension.ExtendWith;

/** The Spark of SPARK_HOME on real YARN. It leaves what a task costs in target/task-start.txt. */
@Timeout(1800)
@ExtendWith(TrialCluster.Shared.class)
class SparkOnClusterIT {
  private static final String CONF = "kylin.engine.spark-conf.";
  private static final String DISTINCT = "Extract Fact Table Distinct Columns";
  private static final String CUBING = "Build Cube with Spark";
  private static final int MAPPERS = 6;

  /** As the cluster gives MapReduce's containers. */
  private static final String QUICK_JVM =
      "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC -XX:-UsePerfData -Djava.net.preferIPv4Stack=true";

  /** One executor, asked for only once there is a task, so that the wait is for its start. */
  private static Shell installation(
      TrialCluster cluster, String name, String javaOptions, String... more) {
    List<String> settings = new ArrayList<>(List.of(more));
    settings.add("kylin.job.retry=0");
    settings.add("kylin.env.hdfs-working-dir=/kylin/" + name);
    settings.add(
        "kylin.engine.spark-home="
            + requireNonNull(System.getenv("SPARK_HOME"), "Set SPARK_HOME to a Spark 3.5"));
    Map.of(
            "spark.yarn.am.memory", "200m",
            "spark.executor.memory", "600m",
            "spark.yarn.am.extraJavaOptions", javaOptions,
            "spark.driver.extraJavaOptions", javaOptions,
            "spark.executor.extraJavaOptions", javaOptions,
            "spark.dynamicAllocation.initialExecutors", "0",
            "spark.dynamicAllocation.maxExecutors", "1",
            "spark.yarn.scheduler.heartbeat.interval-ms", "100ms")
        .forEach((key, value) -> settings.add(CONF + key + "=" + value));
    return cluster.installation(name, settings.toArray(String[]::new));
  }

  private static JsonNode build(Shell shell, int from, int to, Object... options) throws Exception {
    List<Object> words = new ArrayList<>(List.of("build", Orders.CUBE));
    words.addAll(List.of("--start", Orders.FIRST_DAY.plusDays(from)));
    words.addAll(List.of("--end", Orders.FIRST_DAY.plusDays(to)));
    words.addAll(List.of(options));
    return shell.json(words.toArray());
  }

  @Test
  void aBuildIsOneApplicationAndNoneOutlivesACancel(TrialCluster cluster) throws Exception {
    Orders orders = new Orders("SPARK_TEST", MAPPERS);
    Shell shell = installation(cluster, "spark", QUICK_JVM);
    shell.run("start");
    orders.install(
        shell,
        Map.of("kylin.engine.mr.mapper-input-rows", "800", CONF + "spark.yarn.queue", "cubes"));

    JsonNode byMapReduce = build(shell, 0, 1, "--algorithm", "partitioned");
    JsonNode bySpark = build(shell, 1, 3, "--algorithm", "partitioned", "--engine", "spark");

    assertThat(Orders.query(shell, Orders.TOTALS)).isEqualTo(orders.totals(3));
    String id = step(bySpark, CUBING).at("/info/yarn_application_id").asText();
    assertThat(bySpark.findValuesAsText("yarn_application_id")).containsExactly(id, id);
    assertThat(step(bySpark, CUBING).at("/info/mappers").asInt()).isGreaterThan(1);
    TrialCluster.Application ran = cluster.applications().get(id);
    assertThat(ran.finalState()).isEqualTo("SUCCEEDED");
    assertThat(ran.queue()).endsWith("cubes");
    report(byMapReduce, bySpark);

    // An executor of this size never finds room beside its application's master.
    String tooLarge = "-D" + CONF + "spark.executor.memory=1900m";
    String job =
        build(shell, 3, 4, "--engine", "spark", "--no-wait", tooLarge).path("uuid").asText();
    String orphan = awaitApplication(shell, job, DISTINCT);
    ProcessHandle server = shell.server();
    ProcessHandle driver = Processes.javaUnder(server, "SparkSubmit").orElseThrow();
    server.destroyForcibly();
    driver.onExit().get();
    shell.run("start");
    String second = orphan;
    while (second.equals(orphan)) {
      Thread.sleep(1000);
      second = awaitApplication(shell, job, DISTINCT);
    }
    shell.run("cancel", job);

    Map<String, TrialCluster.Application> applications = cluster.applications();
    assertThat(applications.get(orphan).state()).isIn("KILLED", "FINISHED", "FAILED");
    assertThat(applications.get(second).state()).isEqualTo("KILLED");
    assertThat(Processes.javaUnder(shell.server(), "SparkSubmit")).isEmpty();
    assertThat(cluster.files("/"))
        .noneMatch(file -> file.startsWith("/kylin/spark/") && file.contains("/work/"))
        .noneMatch(file -> file.contains(".sparkStaging"));
    shell.run("stop");
  }

  /** The tasks have next to no rows, so their time is that of starting them. */
  private static void report(JsonNode byMapReduce, JsonNode bySpark) throws Exception {
    JsonNode first = step(bySpark, DISTINCT).path("info");
    Files.writeString(
        Shell.ROOT.resolve("kylin-dist/target/task-start.txt"),
        """
        Milliseconds of wall time
        MapReduce, a task with its container: %d in distinct columns, %d in cubing
        Spark, the application: %s
        Spark, an executor, with 1000 in which Spark does not yet ask for it: %s
        Spark, a task: %d in distinct columns, with the executor's loading of our classes, %d in cubing
        """
                .formatted(
                    perMapper(step(byMapReduce, DISTINCT)),
                    perMapper(step(byMapReduce, "Build Cube Partitioned")),
                    first.path("spark_start_millis").asText(),
                    first.path("executor_wait_millis").asText(),
                    perMapper(step(bySpark, DISTINCT)),
                    perMapper(step(bySpark, CUBING)))
            + byMapReduce.findParents("map_millis")
            + "\n"
            + bySpark.findParents("map_millis")
            + "\n");
  }

  private static long perMapper(JsonNode step) {
    return step.at("/info/map_millis").asLong() / step.at("/info/mappers").asLong();
  }

  @Test
  void withKerberosExecutorsReadHdfsAndHBaseByTokens() throws Exception {
    try (TrialCluster cluster = new TrialCluster("spark-secure-cluster-logs")) {
      cluster.run("start", "--kerberos");
      Path kerberos = cluster.home().resolve("kerberos");
      Path realms = kerberos.resolve("krb5.conf");
      Shell shell =
          installation(
              cluster,
              "secure",
              QUICK_JVM + " -Djava.security.krb5.conf=" + realms,
              "kylin.engine=spark",
              "kylin.kerberos.principal=kylin",
              "kylin.kerberos.keytab=" + kerberos.resolve("all.keytab"),
              "kylin.kerberos.krb5-conf=" + realms);
      Orders orders = new Orders("SPARK_TEST", 1);
      shell.run("start");
      orders.install(shell, Map.of());

      build(shell, 0, 2);
      build(shell, 2, Orders.DAYS);
      JsonNode merged = shell.json("merge", Orders.CUBE);

      assertThat(shell.json("segments", Orders.CUBE)).hasSize(1);
      assertThat(Orders.query(shell, Orders.TOTALS)).isEqualTo(orders.totals(Orders.DAYS));
      String id = step(merged, "Merge Cuboid Data").at("/info/spark_application_id").asText();
      assertThat(cluster.launchScript(id)).contains("__spark_libs__").doesNotContain("keytab");
      assertThat(Findings.of(shell, "--timeout=300").detail("Spark"))
          .contains("A task ran on localhost");
    }
  }
}
