package io.kylinmr.rest;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.kylinmr.service.sample.SampleData;
import java.net.Socket;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** Queries that would run for days. The server runs two at once. */
@Timeout(60)
abstract class StoppingCases {
  private static final String ENDLESS =
      """
      with c as (select date1, regionid, count(*) as n from dw_sales group by 1, 2)
      select count(*) from c c1, c c2, c c3, c c4, c c5
      where c1.n + c2.n + c3.n + c4.n + c5.n = 7""";

  private final TestServer server;

  StoppingCases(TestServer server) {
    this.server = server;
  }

  @Test
  void aQueryStopsWhenItsClientGoesAway() throws Exception {
    for (boolean reset : new boolean[] {false, true}) {
      try (Socket client = new Socket(server.base.getHost(), server.base.getPort())) {
        client.getOutputStream().write(request(ENDLESS));
        awaitStatuses("RUNNING");
        // Long enough for the server to look at the connection, and find it open.
        Thread.sleep(500);
        assertThat(statuses("ann")).containsExactly("RUNNING");
        client.setSoLinger(reset, 0);
      }
      awaitStatuses();
    }
  }

  @Test
  void aClientThatSendsItsNextRequestEarlyIsToldToSendItAgain() throws Exception {
    try (Socket client = new Socket(server.base.getHost(), server.base.getPort())) {
      client.getOutputStream().write(request(ENDLESS));
      awaitStatuses("RUNNING");
      client.getOutputStream().write(request("select 1"));
      Thread.sleep(1000);
      stop("ann", "raw").ok();
      assertThat(new String(client.getInputStream().readAllBytes(), UTF_8))
          .startsWith("HTTP/1.1 409")
          .contains("Connection: close");
    }
  }

  @Test
  void onlyItsUserOrAnAdminSeesAndStopsAQuery() throws Exception {
    CompletableFuture<TestServer.Answer> first = start(ENDLESS, "first");
    CompletableFuture<TestServer.Answer> second = start(ENDLESS, "second");
    awaitStatuses("RUNNING", "RUNNING");
    CompletableFuture<TestServer.Answer> dropped = start(ENDLESS, "dropped");
    CompletableFuture<TestServer.Answer> quick = start("select count(*) from dw_sales", "quick");
    awaitStatuses("PENDING", "PENDING", "RUNNING", "RUNNING");

    assertThat(statuses("bob")).isEmpty();
    stop("bob", "first").refused(404, "No query 'first'");
    stop("ann", "dropped").ok();
    dropped.join().refused(409, "was stopped");
    stop("ann", "first").ok();
    first.join().refused(409, "was stopped");
    assertThat(quick.join().ok().at("/results/0/0").asInt()).isEqualTo(SampleData.SALES);
    assertThat(second).isNotDone();
    stop("ADMIN", "second").ok();
    second.join().refused(409, "was stopped");
  }

  private CompletableFuture<TestServer.Answer> start(String sql, String id) {
    return server.start(
        "ann", "POST /query", Map.of("project", "sample", "sql", sql, "queryId", id));
  }

  private TestServer.Answer stop(String user, String id) {
    return server.call(user, "PUT /query/" + id + "/stop", Map.of());
  }

  private List<String> statuses(String user) {
    return server.call(user, "GET /query/running", Map.of()).ok().findValuesAsText("status");
  }

  /** A query leaves the list only once its work has returned. */
  private void awaitStatuses(String... sorted) throws InterruptedException {
    while (!statuses("ADMIN").stream().sorted().toList().equals(List.of(sorted))) {
      Thread.sleep(10);
    }
  }

  private static byte[] request(String sql) {
    String body = Api.tree(Map.of("project", "sample", "sql", sql, "queryId", "raw")).toString();
    return "POST /kylin/api/query HTTP/1.1\r\nHost: localhost\r\nAuthorization: %s\r\nContent-Length: %s\r\n\r\n%s"
        .formatted(TestServer.login("ann"), body.length(), body)
        .getBytes(UTF_8);
  }
}
