package io.kylinmr.rest;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import io.kylinmr.advisor.log.LoggedQuery;
import io.kylinmr.catalog.DefinitionFile;
import io.kylinmr.query.api.QuerySettings;
import io.kylinmr.service.query.QueryQueue;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.Socket;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Answers too large to hold back, on a server that runs one query at a time. */
@Timeout(120)
class StreamingTest {
  private static final String PROJECT = "p";
  private static final String HUNDRED =
      "with t(n) as (values %s) "
          .formatted(IntStream.range(0, 100).mapToObj(Integer::toString).collect(joining(", ")));
  private static final String WIDE = "'" + "x".repeat(300) + "'";
  private static final String LARGE = HUNDRED + "select a.n, " + WIDE + " from t a, t b";
  private static final String FAILS_LATE =
      HUNDRED + "select 1 / (a.n + b.n - 198), " + WIDE + " from t a, t b";
  private static final String ENDLESS = LARGE + ", t c, t d, t e";

  private static TestServer server;

  @BeforeAll
  static void start(@TempDir Path data) throws IOException {
    server = serverWith(data, 300);
  }

  @AfterAll
  static void stop() throws IOException {
    server.close();
  }

  private static TestServer serverWith(Path data, int seconds) throws IOException {
    TestServer made =
        new TestServer(
            data,
            Map.of(
                QueryQueue.MAX_RUNNING.key(), "1",
                QuerySettings.MEMORY_MB.key(), "5",
                QuerySettings.MAX_RETURN_ROWS.key(), "2000000000",
                QuerySettings.TIMEOUT_SECONDS.key(), Integer.toString(seconds)));
    String table =
        """
        {"database": "DB", "name": "T", "columns": [{"name": "N", "datatype": "int"}]}""";
    made.kylin.catalog().apply(List.of(new DefinitionFile("t.json", table)), PROJECT, false);
    return made;
  }

  private static Map<String, String> body(String sql) {
    return Map.of("project", PROJECT, "sql", sql, "queryId", "id");
  }

  private static TestServer.Answer query(TestServer to, String sql) {
    return to.call("ADMIN", "POST /query", body(sql));
  }

  /** Sends a query, and reads only the status of its answer. */
  private static Socket begin(TestServer to, String protocol, String sql) throws IOException {
    Socket socket = new Socket(to.base.getHost(), to.base.getPort());
    String json = Api.tree(body(sql)).toString();
    String request =
        String.join(
            "\r\n",
            "POST /kylin/api/query " + protocol,
            "Host: localhost",
            "Authorization: " + TestServer.login("ADMIN"),
            "Content-Type: application/json",
            "Content-Length: " + json.length(),
            "",
            json);
    socket.getOutputStream().write(request.getBytes(UTF_8));
    assertThat(new String(socket.getInputStream().readNBytes(12), UTF_8)).endsWith(" 200");
    return socket;
  }

  private static void awaitNoQuery(TestServer on) throws InterruptedException {
    while (!on.get("/query/running").isEmpty()) {
      Thread.sleep(20);
    }
  }

  private static List<LoggedQuery> logOf(TestServer of, String sql) throws IOException {
    return of.kylin.queryLog().read(PROJECT).stream().filter(one -> one.sql().equals(sql)).toList();
  }

  @Test
  void anAnswerLargerThanTheQueriesMemoryArrivesWhole() throws Exception {
    JsonNode answer = query(server, LARGE).ok();

    assertThat(answer.path("results").valueStream().mapToInt(row -> row.get(0).asInt()).sum())
        .isEqualTo(100 * 4950);
    assertThat(answer.path("isException").asBoolean(true)).isFalse();
    assertThat(logOf(server, LARGE)).extracting(LoggedQuery::rowsReturned).containsExactly(10_000L);
  }

  @Test
  void aFailureInTheLastRowOfASmallAnswerHasItsStatus() {
    query(server, FAILS_LATE.replace(WIDE, "'x'")).refused(400, "by zero");
  }

  @Test
  void aLateFailureEndsNeitherTheMessageNorItsJson() throws Exception {
    assertThatThrownBy(() -> query(server, FAILS_LATE)).hasCauseInstanceOf(IOException.class);

    // Under HTTP/1.0 every message ends as its connection closes.
    try (Socket socket = begin(server, "HTTP/1.0", FAILS_LATE)) {
      String rest = new String(socket.getInputStream().readAllBytes(), UTF_8);
      String json = rest.substring(rest.indexOf('{'));
      assertThatThrownBy(() -> Api.parse(json)).isInstanceOf(UncheckedIOException.class);
      JsonNode mended = Api.parse(json + "}");
      assertThat(mended.path("exceptionMessage").asText()).contains("by zero");
      assertThat(mended.path("status").asInt()).isEqualTo(400);
    }
  }

  @ParameterizedTest
  @EnumSource
  void kylinsDriverThrowsTheReasonOfALateFailure(StockDriver driver) throws Exception {
    Map<String, String> login = Map.of("user", "ADMIN", "password", TestServer.PASSWORD);
    try (Connection connection = driver.connect(StockDriver.url(server, PROJECT), login);
        Statement statement = connection.createStatement()) {
      assertThatThrownBy(() -> statement.executeQuery(FAILS_LATE))
          .isInstanceOf(SQLException.class)
          .hasMessageContaining("by zero");
    }
  }

  @Test
  void aClientThatLeavesFreesItsTurnAndIsNoFaultOfTheServer() throws Exception {
    begin(server, "HTTP/1.1", ENDLESS).close();

    awaitNoQuery(server);
    query(server, "select 1").ok();
    assertThat(logOf(server, ENDLESS))
        .extracting(LoggedQuery::reason)
        .containsOnly("The answer was broken off.");
  }

  @Test
  void aQueryWhoseClientReadsNothingHoldsUpNoOtherAndCanBeStopped() throws Exception {
    try (Socket socket = begin(server, "HTTP/1.1", ENDLESS)) {
      query(server, "select 1").ok();
      assertThat(server.get("/query/running")).hasSize(1);

      server.call("ADMIN", "PUT /query/id/stop", Map.of()).ok();
      awaitNoQuery(server);

      assertThat(new String(socket.getInputStream().readAllBytes(), UTF_8))
          .doesNotEndWith("\r\n0\r\n\r\n");
    }
  }

  @Test
  void aQueryWhoseClientReadsNothingEndsAtItsDeadline(@TempDir Path data) throws Exception {
    try (TestServer hasty = serverWith(data, 3)) {
      // A server that is still starting may spend all the time before the first row.
      while (query(hasty, LARGE).status() != 200) {
        Thread.sleep(20);
      }
      Socket socket = begin(hasty, "HTTP/1.1", ENDLESS);
      awaitNoQuery(hasty);

      assertThat(logOf(hasty, ENDLESS))
          .singleElement()
          .satisfies(logged -> assertThat(logged.reason()).contains("after 3 seconds"));
      try (socket) {
        assertThat(new String(socket.getInputStream().readAllBytes(), UTF_8))
            .doesNotEndWith("\r\n0\r\n\r\n");
      }
    }
  }
}
