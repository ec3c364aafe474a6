package io.kylinmr.dist;

import static io.kylinmr.dist.TrialCluster.step;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;

/** Builds, merges and queries on real daemons, beside the embedded runtime. */
@Timeout(1800)
@ExtendWith(TrialCluster.Shared.class)
class BuildOnClusterIT {
  private static final String MIDDLE = Orders.FIRST_DAY.plusDays(2).toString();
  private static final String LAST = Orders.FIRST_DAY.plusDays(Orders.DAYS - 1).toString();
  private static final String END = Orders.FIRST_DAY.plusDays(Orders.DAYS).toString();

  private static final Map<String, String> SEVERAL_OF_EACH =
      Map.of(
          "kylin.engine.mr.mapper-input-rows",
          "1600",
          "kylin.engine.mr.min-reducer-number",
          "2",
          "kylin.storage.hbase.min-region-count",
          "3",
          "kylin.storage.hbase.compression-codec",
          "snappy",
          "kylin.engine.mr.config-override.mapreduce.job.queuename",
          "cubes",
          "kylin.engine.mr.config-override.mapreduce.map.java.opts",
          "-Xmx500m",
          "kylin.source.hive.config-override.mapreduce.input.fileinputformat.split.maxsize",
          "8000",
          "kylin.source.hive.config-override.mapreduce.job.queuename",
          "cubes");

  private static final List<String> QUERIES =
      Stream.of(
              "select count(*), sum(price), max(price), count(distinct buyer) from %s",
              "select city, count(distinct buyer, orders.shop) from %s group by city order by city",
              "select placed, percentile_approx(orders.shop, 0.5) from %s group by placed order by placed",
              "select buyer, sum(price) from %s group by buyer order by sum(price) desc limit 5",
              "select sum(price) from %s where city = 'Łódź' and placed >= date '2024-03-09'")
          .map(sql -> sql.formatted("orders join shops on orders.shop = shops.shop"))
          .toList();

  private final Orders orders = new Orders("BUILD_TEST", 2);

  @Test
  void eachAlgorithmAndAMergeGiveTheEmbeddedAnswers(TrialCluster cluster, @TempDir Path folder)
      throws Exception {
    Map<String, List<List<String>>> expected = embeddedAnswers(new Shell(folder.resolve("data")));
    Shell shell =
        cluster.installation(
            "build",
            "kylin.storage.hbase.namespace=cubes",
            "kylin.env.hdfs-working-dir=/kylin/build");
    shell.run("start");
    orders.install(shell, SEVERAL_OF_EACH);

    JsonNode layered =
        shell.json(
            "-Dkylin.source.hive.input=hcatalog",
            "build",
            Orders.CUBE,
            "--algorithm",
            "layer",
            "--end",
            MIDDLE);
    assertSeveralOfEach(layered, "Build Base Cuboid");
    List<String> jars = jars(cluster);
    JsonNode inMemory = shell.json("build", Orders.CUBE, "--algorithm", "inmem", "--end", LAST);
    assertSeveralOfEach(inMemory, "Build Cube In-Mem");
    JsonNode partitioned =
        shell.json("build", Orders.CUBE, "--algorithm", "partitioned", "--end", END);
    assertSeveralOfEach(partitioned, "Build Cube Partitioned");
    assertThat(
            step(partitioned, "Create Intermediate Flat Hive Table")
                .at("/info/flat_table")
                .asText())
        .isEqualTo("none");
    assertThat(answers(shell)).isEqualTo(expected);

    JsonNode merged = shell.json("merge", Orders.CUBE);
    assertSeveralOfEach(merged, "Merge Cuboid Data");
    assertThat(shell.json("segments", Orders.CUBE)).hasSize(1);
    assertThat(answers(shell)).isEqualTo(expected);

    assertThat(jars(cluster)).isNotEmpty().isEqualTo(jars);
    assertRanOnYarn(cluster, List.of(layered, inMemory, partitioned, merged));
    assertThat(cluster.files("/kylin/build"))
        .anyMatch(file -> file.endsWith("/dictionary-0.bin"))
        .noneMatch(file -> file.matches(".*/(work|hive/kylin|hive-import)/.+"));
    assertThat(cluster.files("/hbase/data/cubes")).isNotEmpty();
    assertThat(shell.data()).isDirectoryNotContaining("glob:**/{cubes,hbase,hive}");

    shell.run("stop");
    assertThat(new Shell(shell.data()).start("cubes").exits(2).err())
        .contains("kylin.runtime=cluster", "kylin.metadata.url=build@hbase");
  }

  private Map<String, List<List<String>>> embeddedAnswers(Shell shell) throws Exception {
    shell.run("-Dkylin.server.port=0", "start");
    try {
      orders.install(shell, SEVERAL_OF_EACH);
      shell.run("-Dkylin.source.hive.input=orc", "build", Orders.CUBE, "--end", END);
      return answers(shell);
    } finally {
      shell.run("stop");
    }
  }

  private Map<String, List<List<String>>> answers(Shell shell) throws Exception {
    assertThat(Orders.query(shell, Orders.TOTALS)).isEqualTo(orders.totals(Orders.DAYS));
    Map<String, List<List<String>>> answers = new HashMap<>();
    for (String sql : QUERIES) {
      answers.put(sql, Orders.query(shell, sql));
    }
    return answers;
  }

  private static void assertSeveralOfEach(JsonNode job, String cubingStep) {
    JsonNode cubing = step(job, cubingStep).path("info");
    assertThat(cubing.path("mappers").asInt()).as("%s", cubing).isGreaterThan(1);
    assertThat(cubing.path("reducers").asInt()).as("%s", cubing).isGreaterThan(1);
    assertThat(step(job, "Create HTable").at("/info/regions").asInt()).isEqualTo(3);
  }

  private static void assertRanOnYarn(TrialCluster cluster, List<JsonNode> jobs) throws Exception {
    Map<String, TrialCluster.Application> applications = cluster.applications();
    assertThat(
            step(jobs.get(0), "Create Intermediate Flat Hive Table")
                .path("info")
                .has("yarn_application_id"))
        .isTrue();
    for (JsonNode job : jobs) {
      assertThat(job.findParents("yarn_application_id"))
          .isNotEmpty()
          .allSatisfy(
              info -> {
                String id = info.path("yarn_application_id").asText();
                assertThat(applications.get(id).finalState()).isEqualTo("SUCCEEDED");
                assertThat(applications.get(id).queue()).endsWith("cubes");
                assertThat(info.path("yarn_application_tracking_url").asText()).contains(id);
                assertThat(info.path("hdfs_bytes_written").asLong()).isPositive();
              });
      for (String id : job.findValuesAsText("yarn_application_id")) {
        // A node keeps what applications share in filecache, and one's own files in appcache.
        assertThat(cluster.launchScript(id).lines().filter(line -> line.matches("ln .*\\.jar\".*")))
            .isNotEmpty()
            .noneMatch(line -> line.contains("appcache"));
      }
    }
  }

  /** With their dates. */
  private static List<String> jars(TrialCluster cluster) throws Exception {
    return cluster.run("hdfs", "-stat", "%Y %n", "/kylin/build/*/jars/*").lines().toList();
  }
}
