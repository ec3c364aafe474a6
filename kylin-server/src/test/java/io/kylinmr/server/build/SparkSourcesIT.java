package io.kylinmr.server.build;

import static org.assertj.core.api.Assertions.assertThat;

import io.kylinmr.catalog.DefinitionFile;
import io.kylinmr.job.Job;
import io.kylinmr.metadata.settings.Settings;
import io.kylinmr.metadata.table.TableName;
import io.kylinmr.query.api.QueryRequest;
import io.kylinmr.server.Kylin;
import io.kylinmr.server.database.Databases;
import io.kylinmr.server.kafka.SharedBroker;
import io.kylinmr.service.build.BuildRequest;
import io.kylinmr.trial.database.TrialDatabase;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;

/** Spark's tasks read a real PostgreSQL and a real Kafka. Each has the numbers from 1 to 1000. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
@Timeout(300)
@ExtendWith(SharedBroker.Resolver.class)
class SparkSourcesIT {
  private final TrialDatabase database = Databases.of(TrialDatabase.Kind.POSTGRES);
  private Kylin kylin;

  @BeforeAll
  void start(@TempDir Path data) throws Exception {
    Map<String, String> settings = new HashMap<>(database.settings());
    settings.put("kylin.source.default", "8");
    settings.put("kylin.engine", "spark");
    settings.put("kylin.engine.spark-home", SparkEngineIT.sparkHome());
    settings.put("kylin.engine.mr.mapper-input-rows", "300");
    kylin = Kylin.open(data, Settings.of(settings));
  }

  @AfterAll
  void stop() throws Exception {
    kylin.close();
  }

  @Test
  void aDatabaseIsReadInRangesWithItsPassword() throws Exception {
    database.execute(
        "CREATE TABLE numbers AS SELECT n, DATE '2024-01-01' d FROM generate_series(1, 1000) n",
        "ALTER TABLE numbers ADD PRIMARY KEY (n)",
        "ANALYZE numbers");
    kylin.tables().load("numbers", List.of(TableName.parse("shop.numbers")));

    assertBuilds("numbers", "D", List.of());
  }

  @Test
  void aTopicIsRead(SharedBroker shared) throws Exception {
    shared
        .broker()
        .createTopic("sparks", 2)
        .send(
            IntStream.rangeClosed(1, 1000)
                .mapToObj("{\"ts\": 1704067200000, \"n\": %d}"::formatted)
                .toList());
    String table =
        """
        {"name": "SHOP.SPARKS", "kafka": {"brokers": "%s", "topic": "sparks", "timestampField": "ts"},
         "columns": [{"name": "DAY_START", "datatype": "date"}, {"name": "N", "datatype": "int"}]}"""
            .formatted(shared.broker().address());

    assertBuilds("sparks", "DAY_START", List.of(new DefinitionFile("table.json", table)));
  }

  private void assertBuilds(String name, String day, List<DefinitionFile> tables) throws Exception {
    String model =
        """
        {"name": "%1$s", "fact_table": "SHOP.%1$s", "partition_desc": {"partition_date_column": "%2$s"}}""";
    String cube =
        """
        {"name": "%1$s", "model_name": "%1$s", "dimensions": ["%2$s"], "measures": ["SUM(N)"]}""";
    List<DefinitionFile> files = new ArrayList<>(tables);
    files.add(new DefinitionFile("model.json", model.formatted(name, day)));
    files.add(new DefinitionFile("cube.json", cube.formatted(name, day)));
    kylin.catalog().apply(files, name, false);

    BuildRequest all = new BuildRequest(name, null, null, false, Map.of(), "ADMIN");
    Job job = kylin.jobs().await(kylin.builds().submit(all).id());

    assertThat(job.failure()).isNull();
    assertThat(job.steps().toString()).contains("spark_application_id").doesNotContain("mr_job_id");
    String sql = "select count(*), sum(n) from shop." + name;
    assertThat(kylin.queries().execute(QueryRequest.of(name, sql)).rows())
        .hasToString("[[1000, 500500]]");
  }
}
