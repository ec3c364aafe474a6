package io.kylinmr.server.build;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Iterables;
import io.kylinmr.job.Job;
import io.kylinmr.job.StepState;
import io.kylinmr.metadata.settings.Settings;
import io.kylinmr.query.api.QueryRequest;
import io.kylinmr.server.Kylin;
import io.kylinmr.service.build.BuildRequest;
import io.kylinmr.service.build.FollowUpPlanner;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** A whole installation with the Spark of SPARK_HOME, on real Hive and HBase. */
@Timeout(300)
class SparkBuildsIT {
  private static final String MODEL =
      """
      , 'partition_desc': {'partition_date_column': 'D'},
      'lookups': [{'table': 'DEFAULT.SHOPS', 'join': {'type': 'inner', 'primary_key': ['ID'], 'foreign_key': ['SHOP']}}]
      """;
  private static final String CUBE =
      "'dimensions': [%s], 'measures': ['SUM(V)'], 'keep_rows': true, 'engine_type': %d";

  @TempDir Path folder;
  private Kylin kylin;

  private static BuildRequest range(String start, String end, Map<String, String> settings) {
    return new BuildRequest("sales", start, end, false, settings, "ADMIN");
  }

  /** The steps of a job and of those that follow it, once they have all succeeded. */
  private List<StepState> finish(Job submitted) throws Exception {
    Job job = kylin.jobs().await(submitted.id());
    assertThat(job.failure()).isNull();
    List<StepState> steps = new ArrayList<>(job.steps());
    String next = Iterables.getLast(steps).info().get(FollowUpPlanner.NEXT_JOB);
    if (next != null) {
      steps.addAll(finish(kylin.jobs().get(next)));
    }
    return steps;
  }

  private static List<String> infos(List<StepState> steps, String key) {
    return steps.stream().map(step -> step.info().get(key)).filter(Objects::nonNull).toList();
  }

  private static void assertRanOnSpark(List<StepState> steps) {
    assertThat(infos(steps, "spark_application_id")).hasSizeGreaterThan(1);
    assertThat(infos(steps, "mr_job_id")).isEmpty();
  }

  /** Other tests of this JVM may have left their shared broker and databases running. */
  private final List<ProcessHandle> others = ProcessHandle.current().children().toList();

  @Test
  void aMigratedCubeIsBuiltResumedOptimizedMergedAndVerified() throws Exception {
    Settings settings = Settings.of(Map.of("kylin.engine.spark-home", SparkEngineIT.sparkHome()));
    Path facts = Files.createDirectory(folder.resolve("sales")).resolve("rows");
    Path shops = Files.createDirectory(folder.resolve("shops")).resolve("rows");
    Files.writeString(
        facts, "2024-01-01,1,1\n2024-01-01,2,2\n2024-01-01,9,4\n2024-01-02,1,8\n2024-01-02,2,16\n");
    Files.writeString(shops, "1,Oslo\n1,Twice\n2,Rome\n");
    try (Installation site = new Installation(Kylin.open(folder.resolve("data"), settings))) {
      kylin = site.kylin();
      site.hive(
          """
          create external table sales(d date, shop int, v int) row format delimited fields terminated by ',' location '%s';
          create external table shops(id int, city string) row format delimited fields terminated by ',' location '%s'
          """
              .formatted(facts.getParent(), shops.getParent()));
      site.define("sales", MODEL, CUBE.formatted("'D'", 4), "sales", "shops");
      Job failed = site.build(range("2024-01-01", "2024-01-02", Map.of()));
      assertThat(failed.failure()).isNotNull();

      // The job keeps its engine, though its cube has another by now.
      Files.writeString(shops, "1,Oslo\n2,Rome\n");
      site.define("sales", MODEL, CUBE.formatted("'D'", 2), "sales", "shops");
      List<StepState> resumed = finish(kylin.jobs().resume(failed.id()));
      assertRanOnSpark(resumed);
      assertThat(resumed).extracting(StepState::name).contains("Build Cube with Spark");
      assertThat(infos(resumed, "dropped_by_SHOPS")).containsExactly("1");
      assertThat(infos(resumed, "spark_start_millis")).as("applications").hasSize(1);

      site.define("sales", MODEL, CUBE.formatted("'D'", 4), "sales", "shops");
      List<StepState> asked =
          finish(kylin.builds().submit(range(null, "2024-01-03", Map.of("kylin.engine", "mr"))));
      assertThat(infos(asked, "spark_application_id")).isEmpty();

      site.define("sales", MODEL, CUBE.formatted("'D', 'CITY'", 4), "sales", "shops");
      BuildRequest all = range(null, null, Map.of());
      assertRanOnSpark(finish(kylin.optimizations().submit(all).orElseThrow()));
      assertRanOnSpark(finish(kylin.merges().submit(all)));

      String sql = "select city, sum(v) from sales join shops on shop = id group by 1 order by 1";
      assertThat(kylin.queries().execute(QueryRequest.of("test", sql)).rows())
          .hasToString("[[Oslo, 9], [Rome, 18]]");
      assertThat(kylin.inspections().verify("sales"))
          .isNotEmpty()
          .allSatisfy(verdict -> assertThat(verdict.found().differences()).isEmpty());
    }
    assertThat(ProcessHandle.current().children()).isSubsetOf(others);
  }
}
