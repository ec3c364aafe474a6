package io.kylinmr.rest;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import io.kylinmr.catalog.DefinitionFile;
import io.kylinmr.service.query.QueryQueue;
import io.kylinmr.service.security.Role;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.Statement;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.Future;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** What the query log keeps, and who finds it there. */
@Timeout(120)
class QueryHistoryTest {
  /** Goes through 10^12 rows, and needs no cube. */
  static final String ENDLESS =
      "with d(n) as (values 0, 1, 2, 3, 4, 5, 6, 7, 8, 9), t as (select a.n from d a, d b, d c)"
          + " select max(a.n + b.n + c.n + d.n) from t a, t b, t c, t d";

  private static TestServer server;

  @BeforeAll
  static void start(@TempDir Path data) throws IOException {
    server = new TestServer(data, Map.of(QueryQueue.MAX_RUNNING.key(), "1"));
    List<DefinitionFile> files =
        Stream.of(
                """
                {"database": "DB", "name": "T", "columns": [
                  {"name": "D", "datatype": "int"}, {"name": "SALARY", "datatype": "int"}]}""",
                """
                {"name": "m", "fact_table": "DB.T", "metrics": ["D"]}""")
            .map(text -> new DefinitionFile("file.json", text))
            .toList();
    server.kylin.catalog().apply(files, "p", false);
    server.kylin.catalog().apply(files, "q", false);
    server.addUser("ann", "p", Role.QUERY);
    server.addUser("olaf", "p", Role.OPERATE);
  }

  @AfterAll
  static void stop() throws IOException {
    server.close();
  }

  private static CompletableFuture<TestServer.Answer> send(String sql, String id) {
    return server.start("ann", "POST /query", Map.of("project", "p", "sql", sql, "queryId", id));
  }

  private static JsonNode history(String user, String filter) {
    return server.call(user, "GET /projects/p/queries?" + filter, Map.of()).ok();
  }

  private static void awaitStatus(String status) throws InterruptedException {
    while (!server.get("/query/running").findValuesAsText("status").contains(status)) {
      Thread.sleep(10);
    }
  }

  @Test
  void aStoppedQueryIsLoggedOnceWhetherItRanOrWaited() throws Exception {
    CompletableFuture<TestServer.Answer> running = send(ENDLESS, "running");
    awaitStatus("RUNNING");
    CompletableFuture<TestServer.Answer> waiting = send("select 'waiting'", "waiting");
    awaitStatus("PENDING");
    server.call("ann", "PUT /query/waiting/stop", Map.of()).ok();
    waiting.join().refused(409);
    server.call("ann", "PUT /query/running/stop", Map.of()).ok();
    running.join().refused(409);

    assertThat(history("olaf", "outcome=stopped").findValuesAsText("sql"))
        .containsExactlyInAnyOrder(ENDLESS, "select 'waiting'");
    assertThat(history("olaf", "outcome=failed")).isEmpty();
  }

  @Test
  void aQueryThatAToolCancelsIsStoppedAndNoFailure() throws Exception {
    server.addUser("tool", "q", Role.QUERY);
    try (Connection tool = server.postgres("tool", "q", "");
        Statement statement = tool.createStatement()) {
      Future<?> answer = ForkJoinPool.commonPool().submit(() -> statement.execute(ENDLESS));
      awaitStatus("RUNNING");
      statement.cancel();
      assertThatThrownBy(answer::get).hasStackTraceContaining("SQLException");
    }
    while (!server.get("/query/running").isEmpty()) {
      Thread.sleep(10);
    }

    assertThat(server.get("/projects/q/queries?search=tool").findValuesAsText("outcome"))
        .containsExactly("stopped");
  }

  @Test
  void aMistakeKeepsNoParametersValue() {
    Object params = List.of(Map.of("className", "java.lang.String", "value", "hush"));
    Map<String, Object> body =
        Map.of("project", "q", "sql", "select cast(? as int)", "params", params);
    server.call("ADMIN", "POST /query", body).refused(400, "hush");

    JsonNode logged = server.get("/projects/q/queries?search=cast");
    assertThat(logged.findValuesAsText("outcome")).containsExactly("invalid");
    assertThat(logged.toString()).doesNotContain("hush");
  }

  @Test
  void aMistakeIsLoggedForItsUserAndForAdmins() {
    send("selct 1", "a").join().refused(400);
    send("select 1 / 0", "b").join().refused(400);

    assertThat(history("ann", "outcome=invalid").findValuesAsText("sql"))
        .containsExactlyInAnyOrder("selct 1", "select 1 / 0");
    assertThat(history("ADMIN", "search=SELCT").findValuesAsText("reason"))
        .singleElement()
        .asString()
        .contains("line 1");
    assertThat(history("olaf", "outcome=invalid")).isEmpty();
  }

  @Test
  void theLogDoesNotTellAHiddenColumnFromNone() throws IOException {
    server.addUser("guesser", "p", Role.QUERY);
    server
        .call("guesser", "POST /query", Map.of("project", "p", "sql", "select salary from t"))
        .refused(400, "not found");

    assertThat(history("guesser", "").findValuesAsText("reason"))
        .containsExactly("At line 1, column 8: Column 'SALARY' not found in any table.");
  }

  @Test
  void aLongQueryIsKeptWholeOrMarkedAsCut() {
    String whole = "select 1 /* %s */ as first_one".formatted("x".repeat(50_000));
    send(whole, "a").join().ok();
    send("select 2 as second_one /* %s */".formatted("x".repeat(100_000)), "b").join().ok();

    JsonNode first = history("ann", "search=FIRST_ONE");
    assertThat(first.findValuesAsText("sql")).containsExactly(whole);
    assertThat(first.findValuesAsText("sql_whole")).containsExactly("true");
    assertThat(history("ann", "search=second_one").findValuesAsText("sql_whole"))
        .containsExactly("false");
  }
}
