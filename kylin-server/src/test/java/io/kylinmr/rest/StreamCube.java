package io.kylinmr.rest;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.collect.Streams;
import io.kylinmr.catalog.DefinitionFile;
import io.kylinmr.job.Job;
import io.kylinmr.job.Status;
import io.kylinmr.server.build.Oracle;
import io.kylinmr.service.build.FollowUpPlanner;
import io.kylinmr.trial.broker.TrialBroker;
import io.kylinmr.trial.broker.TrialTopic;
import java.io.IOException;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** A topic of sales, a cube on it, and DuckDB's answers over the messages that should count. */
final class StreamCube {
  static final String PROJECT = "streams";
  static final String SHOPS = "values (1, 'north'), (2, 'south'), (3, 'west')";
  static final String BY_DAY = ", 'partition_desc': {'partition_date_column': 'DAY_START'}";
  static final String TOTALS =
      "select day_start, shop, count(*), sum(amount), count(distinct who) from %s group by 1, 2";
  static final Map<String, Object> ALL_NEW =
      Map.of("buildType", "BUILD", "sourceOffsetStart", 0, "sourceOffsetEnd", Long.MAX_VALUE);
  static final Map<String, Object> FORCED = Map.of("force", true);

  final String name;
  final List<String> counted = new ArrayList<>();
  TestServer server;
  TrialTopic topic;

  StreamCube(TestServer server, TrialBroker broker, TrialTopic topic, String modelFields)
      throws IOException {
    this.server = server;
    this.topic = topic;
    name = topic.name();
    apply(
        file(
            "table",
            """
            {'name': '%s', 'database': 'DEFAULT', 'source_type': 'kafka',
             'kafka': {'brokers': '%s', 'topic': '%1$s', 'timestampField': 'at'},
             'columns': [{'name': 'DAY_START', 'datatype': 'date'}, {'name': 'SHOP', 'datatype': 'int'},
               {'name': 'WHO', 'datatype': 'varchar(20)'}, {'name': 'AMOUNT', 'datatype': 'bigint'}]}"""
                .formatted(name, broker.address())),
        file(
            "model_desc",
            "{'name': '%s', 'fact_table': 'DEFAULT.%1$s' %s}".formatted(name, modelFields)));
  }

  StreamCube define(String dimensions, String measures, String fields) throws IOException {
    apply(
        file(
            "cube_desc",
            "{'name': '%s', 'model_name': '%1$s', 'dimensions': ['DAY_START', 'SHOP' %s], 'measures': ['SUM(AMOUNT)', 'COUNT(DISTINCT WHO)' %s] %s}"
                .formatted(name, dimensions, measures, fields)));
    return this;
  }

  private DefinitionFile file(String folder, String text) {
    return new DefinitionFile(folder + "/" + name + ".json", text.replace('\'', '"'));
  }

  private void apply(DefinitionFile... files) throws IOException {
    server.kylin.catalog().apply(List.of(files), PROJECT, false);
  }

  /** A day of January 2024; 0 for none. */
  static String sale(int day, int shop, String who, long amount) {
    long noon = (LocalDate.of(2023, 12, 31).toEpochDay() + day) * 86_400_000 + 43_200_000;
    return "{%s\"shop\": %d, \"who\": \"%s\", \"amount\": %d}"
        .formatted(day == 0 ? "" : "\"at\": " + noon + ", ", shop, who, amount);
  }

  void send(int partition, String... texts) throws InterruptedException {
    topic.send(partition, texts);
    counted.addAll(List.of(texts));
  }

  /** {@code call} is a method and what follows the cube's path. */
  TestServer.Answer call(String call, Map<String, ?> body) {
    return server.call("ADMIN", call.replaceFirst(" ", " /cubes/" + name), body);
  }

  JsonNode get(String path) {
    return call("GET " + path, Map.of()).ok();
  }

  Job run(String call, Map<String, ?> body) throws Exception {
    return await(call(call, body).ok());
  }

  Job await(JsonNode job) throws Exception {
    return server.kylin.jobs().await(job.path("uuid").asText());
  }

  /** Also waits for the jobs that it queues. */
  Job finish(String call, Map<String, ?> body) throws Exception {
    Job first = run(call, body);
    for (Job job = first; ; ) {
      assertThat(job.status()).as("%s", job.failure()).isEqualTo(Status.FINISHED);
      String next = job.steps().get(job.steps().size() - 1).info().get(FollowUpPlanner.NEXT_JOB);
      if (next == null) {
        return first;
      }
      job = server.kylin.jobs().await(next);
    }
  }

  Job build() throws Exception {
    return finish("PUT /build2", ALL_NEW);
  }

  void cancel(Job job) {
    server.call("ADMIN", "PUT /jobs/" + job.id() + "/cancel", Map.of()).ok();
  }

  List<String> segments() {
    return Streams.stream(get("").path("segments")).map(it -> it.path("name").asText()).toList();
  }

  TestServer.Answer query(String sql) {
    return server.call(
        "ADMIN", "POST /query", Map.of("project", PROJECT, "sql", sql.replace("%s", name)));
  }

  void agrees(String... queries) throws SQLException {
    try (Connection duck = DriverManager.getConnection("jdbc:duckdb:");
        Statement statement = duck.createStatement()) {
      statement.execute("create table messages(m varchar)");
      statement.execute("create table shops as from (" + SHOPS + ") t(id, name)");
      try (PreparedStatement insert = duck.prepareStatement("insert into messages values (?)")) {
        for (String message : counted) {
          insert.setString(1, message);
          insert.execute();
        }
      }
      statement.execute("create table valid as from messages where json_valid(m)");
      statement.execute(
          """
          create table sales as select epoch_ms((m ->> 'at')::bigint)::date day_start,
            (m ->> 'shop')::int shop, m ->> 'who' who, try_cast(m ->> 'amount' as bigint) amount
          from valid where try_cast(coalesce(m ->> 'amount', '0') as bigint) is not null""");
      for (String sql : queries) {
        List<List<String>> ours =
            Streams.stream(query(sql).ok().path("results"))
                .map(row -> Streams.stream(row).map(JsonNode::textValue).toList())
                .toList();
        assertThat(ours)
            .as(sql)
            .isNotEmpty()
            .containsExactlyInAnyOrderElementsOf(
                Oracle.rows(statement.executeQuery(sql.replace("%s", "sales"))));
      }
    }
  }
}
