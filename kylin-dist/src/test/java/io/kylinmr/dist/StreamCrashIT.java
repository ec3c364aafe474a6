package io.kylinmr.dist;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.kylinmr.trial.broker.TrialBroker;
import io.kylinmr.trial.broker.TrialTopic;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** Kills the real server in each step of a hand-over. Its first answer after that must be whole. */
@Timeout(value = 1, unit = TimeUnit.HOURS)
class StreamCrashIT {
  /** By default once each step's work is done and not yet recorded, and before the swap. */
  private static final String POINTS =
      System.getProperty("crash.points", "ENDS .*|BEGINS Update Cube Info");

  private static final String STREAM = "/cubes/sales/stream";
  private static final String LAST_STEP = "Garbage Collection on HDFS";
  private static final int HANDED_OVER = 1000;
  private static final String TOTALS =
      "select day_start, count(*), sum(amount), count(distinct who) from sales group by 1 order by 1 nulls last";
  private static final List<String> DEFINITIONS =
      List.of(
          """
          {"name": "DEFAULT.SALES", "kafka": {"brokers": "%s", "topic": "sales", "timestampField": "at"},
           "columns": [{"name": "DAY_START", "datatype": "date"}, {"name": "WHO", "datatype": "varchar(9)"},
             {"name": "AMOUNT", "datatype": "int"}]}""",
          """
          {"name": "sales", "fact_table": "DEFAULT.SALES", "partition_desc": {"partition_date_column": "DAY_START"}}""",
          """
          {"name": "sales", "model_name": "sales", "dimensions": ["DAY_START"],
           "measures": ["SUM(AMOUNT)", "COUNT(DISTINCT WHO)"]}""");

  private final Random random = new Random(21);
  private final List<String> committed = new ArrayList<>();
  private TrialTopic topic;
  private WatchedServer server;

  @Test
  void noMessageIsLostOrDoubledAndNoAnswerGoesBack(@TempDir Path folder) throws Exception {
    Path data = folder.resolve("data");
    List<String> program =
        List.of(
            Shell.KYLIN,
            "-Dkylin.server.port=0",
            "-Dkylin.server.postgres-port=-1",
            "-Dkylin.web.timezone=UTC",
            "-Dkylin.cube.is-automerge-enabled=false",
            "-Dkylin.stream.query-wait-seconds=200",
            "-Dkylin.stream.hand-over-messages=" + HANDED_OVER);
    server = new WatchedServer(new Shell(data, program), List.of(), data);
    try (TrialBroker broker = TrialBroker.start(folder.resolve("broker"))) {
      topic = broker.createTopic("sales", 2);
      server.launch();
      apply(folder, broker);
      send(100);
      assertThat(server.shell().run("stream", "start", "sales")).contains("sales is live");
      while (server.get("/jobs?projectName=shop").toString().contains("RUNNING")) {
        Thread.sleep(200);
      }
      server.turnstile().lock();

      send(HANDED_OVER);
      Set<String> struck = killIn(point -> point.matches(POINTS), true);
      assertThat(struck).isNotEmpty();
      if (System.getProperty("crash.points") == null) {
        assertThat(struck).hasSizeGreaterThan(8).contains("ENDS Update Cube Info");
      }
      assertThat(server.shell().run("stream", "status", "sales"))
          .contains("Bad messages: " + (2 + struck.size()));

      server.call("DELETE", STREAM, Map.of());
      killIn(point -> point.equals("BEGINS Update Cube Info"), false);
      assertThat(server.shell().run("stream", "stop", "sales")).contains("sales is off");
      assertThat(answer()).isEqualTo(expected());
      JsonNode verified = server.call("POST", "/cubes/sales/verify", Map.of());
      assertThat(verified.findValuesAsText("difference_count"))
          .as("%s", verified)
          .containsOnly("0");
    } finally {
      server.kill();
    }
  }

  private void apply(Path folder, TrialBroker broker) throws Exception {
    List<Object> command = new ArrayList<>(List.of("apply", "--project", "shop"));
    for (String text : DEFINITIONS) {
      Path file = folder.resolve(command.size() + ".json");
      command.add(Files.writeString(file, text.formatted(broker.address())));
    }
    server.shell().run(command.toArray());
  }

  /** Lets one job run to its end, and kills the server once at each of these points. */
  private Set<String> killIn(Predicate<String> points, boolean live) throws Exception {
    Set<String> struck = new HashSet<>();
    while (true) {
      Optional<Turnstile.Point> held = server.turnstile().held();
      String point = held.map(it -> it.event() + " " + it.step()).orElse("");
      if (held.isEmpty()) {
        assertThat(server.isAlive()).as("The server is running").isTrue();
        Thread.sleep(10);
      } else if (!point.matches("\\w+ (forgets|deletes).*")
          && points.test(point)
          && struck.add(point)) {
        if (live) {
          send(10);
          awaitRead();
          assertThat(answer()).as("before " + point).isEqualTo(expected());
        }
        server.kill();
        server.launch();
        if (live) {
          assertThat(answer()).as("after " + point).isEqualTo(expected());
        }
      } else {
        server.turnstile().pass();
        if (point.equals("ENDS " + LAST_STEP)) {
          return struck;
        }
      }
    }
  }

  /** With late, undated, aborted and malformed ones, and with one key for all. */
  private void send(int count) throws InterruptedException {
    topic.begin(sales(3)).abort();
    List<String> sales = sales(count);
    committed.addAll(sales);
    List<TrialTopic.Message> messages = new ArrayList<>();
    sales.forEach(text -> messages.add(new TrialTopic.Message(messages.size() % 2, "key", text)));
    messages.add(new TrialTopic.Message(0, "key", "{\"at\": "));
    topic.sendMessages(messages);
  }

  private List<String> sales(int count) {
    return Stream.generate(
            () ->
                "{\"at\": %s, \"who\": \"p%d\", \"amount\": %d}"
                    .formatted(
                        random.nextInt(9) == 0
                            ? "null"
                            : 1_704_067_200_000L + random.nextInt(5) * 86_400_000L,
                        random.nextInt(900),
                        random.nextInt(100)))
        .limit(count)
        .toList();
  }

  private void awaitRead() throws Exception {
    while (answer().stream().mapToLong(row -> Long.parseLong(row.get(1))).sum()
        < committed.size()) {
      Thread.sleep(100);
    }
  }

  private List<List<String>> answer() throws Exception {
    return server
        .call("POST", "/query", Map.of("project", "shop", "sql", TOTALS))
        .path("results")
        .valueStream()
        .map(row -> row.valueStream().map(JsonNode::textValue).toList())
        .toList();
  }

  private List<List<String>> expected() throws Exception {
    String sales =
        """
        with messages as (select unnest(split(?, chr(10))) m), sales as (select
          epoch_ms((m ->> 'at')::bigint)::date day_start, m ->> 'who' who, (m ->> 'amount')::int amount from messages)
        """;
    try (Connection duck = DriverManager.getConnection("jdbc:duckdb:");
        PreparedStatement query = duck.prepareStatement(sales + TOTALS)) {
      query.setString(1, String.join("\n", committed));
      List<List<String>> rows = new ArrayList<>();
      try (ResultSet found = query.executeQuery()) {
        while (found.next()) {
          List<String> row = new ArrayList<>();
          for (int column = 1; column <= found.getMetaData().getColumnCount(); column++) {
            row.add(found.getString(column));
          }
          rows.add(row);
        }
      }
      return rows;
    }
  }
}
