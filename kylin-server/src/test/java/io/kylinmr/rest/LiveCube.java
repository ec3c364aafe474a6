package io.kylinmr.rest;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.base.Ticker;
import io.kylinmr.catalog.DefinitionFile;
import io.kylinmr.cube.segment.CubeRepository;
import io.kylinmr.cube.segment.Lease;
import io.kylinmr.cube.segment.StreamSegments;
import io.kylinmr.cube.tail.Tails;
import io.kylinmr.metadata.model.TopicOffsets;
import io.kylinmr.metadata.settings.Settings;
import io.kylinmr.query.QueryEngine;
import io.kylinmr.query.api.QueryRequest;
import io.kylinmr.server.Kylin;
import io.kylinmr.server.build.Oracle;
import io.kylinmr.service.build.Builds;
import io.kylinmr.service.build.SegmentJobs;
import io.kylinmr.service.stream.StreamParts;
import io.kylinmr.service.stream.Streams;
import io.kylinmr.trial.broker.TrialBroker;
import io.kylinmr.trial.broker.TrialTopic;
import java.io.IOException;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Clock;
import java.time.Duration;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.function.Predicate;

/** A topic of sales, a cube that follows it, and DuckDB's answers over the messages that count. */
final class LiveCube {
  static final String PROJECT = "live";

  private static final Duration PATIENCE = Duration.ofSeconds(90);

  final String name;
  final List<String> counted = new ArrayList<>();
  TestServer server;
  TrialTopic topic;
  String shops = "(1, 'north', 'a'), (2, 'south', 'a'), (3, 'west', null)";

  /**
   * What another server, or this one after a crash, has of its own: tails, caches and a query
   * engine. It shares the metadata, the storage and the scheduler.
   */
  final class OtherServer implements AutoCloseable {
    final Streams streams;
    private final QueryEngine engine;

    OtherServer(Map<String, String> given) {
      Kylin kylin = server.kylin;
      Settings settings = Settings.of(given);
      CubeRepository cubes = new CubeRepository(kylin.metadata());
      SegmentJobs jobs =
          new SegmentJobs(kylin.catalog(), cubes, kylin.jobs(), Kylin.SETTINGS, Clock.systemUTC());
      StreamParts parts =
          new StreamParts(
              jobs, new Builds(jobs, kylin.parts().source()::stream).streams(), kylin.workspace());
      streams = new Streams(parts, kylin.metadata(), settings);
      engine =
          new QueryEngine(
              kylin.catalog(),
              cubes,
              streams,
              kylin.workspace()::files,
              kylin.storage(),
              (sql, rows) -> List.of(),
              settings,
              Ticker.systemTicker());
    }

    List<List<String>> rows(String sql) throws IOException, InterruptedException {
      return engine.execute(QueryRequest.of(PROJECT, sql.replace("%s", name))).rows();
    }

    @Override
    public void close() {
      engine.close();
      streams.close();
    }
  }

  LiveCube(TestServer server, TrialBroker broker, TrialTopic topic, String modelFields)
      throws IOException {
    this.server = server;
    this.topic = topic;
    name = topic.name();
    apply(
        "table",
        """
        {'name': '%s', 'database': 'DEFAULT',
         'kafka': {'brokers': '%s', 'topic': '%1$s', 'timestampField': 'at', 'timeout': 4000},
         'columns': [{'name': 'DAY_START', 'datatype': 'date'}, {'name': 'SHOP', 'datatype': 'int'},
           {'name': 'WHO', 'datatype': 'varchar(20)'}, {'name': 'AMOUNT', 'datatype': 'bigint'}]}"""
            .formatted(name, broker.address()));
    changeModel(modelFields);
  }

  void changeModel(String modelFields) throws IOException {
    apply(
        "model_desc",
        "{'name': '%s', 'fact_table': 'DEFAULT.%1$s', 'partition_desc': {'partition_date_column': 'DAY_START'} %s}"
            .formatted(name, modelFields));
  }

  LiveCube define(String dimensions, String measures, String fields) throws IOException {
    apply(
        "cube_desc",
        "{'name': '%s', 'model_name': '%1$s', 'dimensions': ['DAY_START', 'SHOP' %s], 'measures': ['SUM(AMOUNT)', 'MAX(AMOUNT)', 'COUNT(DISTINCT WHO)' %s] %s}"
            .formatted(name, dimensions, measures, fields));
    return this;
  }

  private void apply(String folder, String text) throws IOException {
    DefinitionFile file =
        new DefinitionFile(folder + "/" + name + ".json", text.replace('\'', '"'));
    server.kylin.catalog().apply(List.of(file), PROJECT, false);
  }

  /** A day of January 2024; 0 for none. */
  static String sale(int day, int shop, String who, long amount) {
    long noon = (LocalDate.of(2023, 12, 31).toEpochDay() + day) * 86_400_000 + 43_200_000;
    return "{%s\"shop\": %d, \"who\": \"%s\", \"amount\": %d}"
        .formatted(day == 0 ? "" : "\"at\": " + noon + ", ", shop, who, amount);
  }

  void send(List<String> texts) throws InterruptedException {
    topic.send(texts);
    counted.addAll(texts);
  }

  /** {@code call} is a method and what follows the cube's path. */
  TestServer.Answer call(String call, Map<String, ?> body) {
    return server.call("ADMIN", call.replaceFirst(" ", " /cubes/" + name), body);
  }

  JsonNode call(String call) {
    return call(call, Map.of()).ok();
  }

  void finish(String call, Map<String, ?> body) throws Exception {
    String job = call(call, body).ok().path("uuid").asText();
    assertThat(server.kylin.jobs().await(job).failure()).isNull();
  }

  static <T> T await(Callable<T> look, Predicate<T> done) throws Exception {
    long deadline = System.nanoTime() + PATIENCE.toNanos();
    while (true) {
      T seen = look.call();
      if (done.test(seen)) {
        return seen;
      }
      assertThat(deadline - System.nanoTime()).as("Still %s", seen).isPositive();
      Thread.sleep(50);
    }
  }

  JsonNode awaitState(String state) throws Exception {
    return await(() -> call("GET /stream"), it -> it.path("state").asText().equals(state));
  }

  /** Until the stream has read all that the topic has. Answers play no part in that. */
  void awaitRead() throws Exception {
    long end = topic.endOffsets().values().stream().mapToLong(Long::longValue).sum();
    await(
        () -> {
          try (Lease lease = server.kylin.cubes().lease()) {
            Tails.Reading read = server.kylin.streams().read(name, lease);
            Optional<TopicOffsets> last =
                read.tail().isEmpty()
                    ? new StreamSegments(read.state()).end()
                    : Optional.of(read.tail().get(read.tail().size() - 1).offsets().end());
            return read.refusal() != null ? -1 : last.map(it -> it.withBase(0).sum()).orElse(-1L);
          }
        },
        reached -> reached == end);
  }

  TestServer.Answer query(String sql) {
    return server.call(
        "ADMIN", "POST /query", Map.of("project", PROJECT, "sql", sql.replace("%s", name)));
  }

  List<List<String>> rows(String sql) {
    return query(sql)
        .ok()
        .path("results")
        .valueStream()
        .map(row -> row.valueStream().map(JsonNode::textValue).toList())
        .toList();
  }

  /** DuckDB takes the same text, but for its own name of the median. */
  List<List<List<String>>> expected(String... queries) throws SQLException {
    try (Connection duck = DriverManager.getConnection("jdbc:duckdb:");
        Statement statement = duck.createStatement();
        PreparedStatement load =
            duck.prepareStatement("create table messages as select unnest(split(?, chr(10))) m")) {
      load.setString(1, String.join("\n", counted));
      load.execute();
      statement.execute("create table shops as from (values " + shops + ") t(id, name, region)");
      statement.execute("create view stalls as from shops");
      statement.execute("create table valid as from messages where json_valid(m)");
      statement.execute(
          """
          create table sales as select epoch_ms((m ->> 'at')::bigint)::date day_start,
            (m ->> 'shop')::int shop, m ->> 'who' who, try_cast(m ->> 'amount' as bigint) amount
          from valid where try_cast(coalesce(m ->> 'amount', '0') as bigint) is not null""");
      List<List<List<String>>> answers = new ArrayList<>();
      for (String sql : queries) {
        String own = sql.replace("%s", "sales").replace("percentile_approx", "quantile_cont");
        answers.add(Oracle.rows(statement.executeQuery(own)));
      }
      return answers;
    }
  }

  /** Asks once, as soon as the stream has read all, so a wrong answer cannot be waited out. */
  void agrees(String... queries) throws Exception {
    awaitRead();
    List<List<List<String>>> expected = expected(queries);
    for (int i = 0; i < queries.length; i++) {
      assertThat(rows(queries[i]))
          .as(queries[i])
          .isNotEmpty()
          .containsExactlyInAnyOrderElementsOf(expected.get(i));
    }
  }
}
