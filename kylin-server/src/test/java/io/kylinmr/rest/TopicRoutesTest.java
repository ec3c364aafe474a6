package io.kylinmr.rest;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import io.kylinmr.catalog.DefinitionFile;
import io.kylinmr.metadata.table.TableName;
import io.kylinmr.metadata.table.Topic;
import io.kylinmr.service.security.Role;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.SocketTimeoutException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.io.TempDir;

/**
 * The calls that need no broker. Their tables name a socket of the test's, which nothing may call.
 */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class TopicRoutesTest {
  private static final String TABLE =
      "{'database': 'WEB', 'name': 'T', 'source_type': 1, 'columns': [{'name': 'A', 'datatype': 'int'}]}";
  private static final String MARK = "{'name': 'WEB.T', 'type': 'kafka'}";

  private TestServer server;
  private ServerSocket broker;

  @BeforeAll
  void start(@TempDir Path data) throws IOException {
    server = new TestServer(data, Map.of());
    broker = new ServerSocket(0, 50, InetAddress.getLoopbackAddress());
  }

  @AfterAll
  void stop() throws IOException {
    server.close();
    try (ServerSocket socket = broker) {
      socket.setSoTimeout(1);
      assertThatThrownBy(socket::accept).isInstanceOf(SocketTimeoutException.class);
    }
  }

  private static String json(String text) {
    return text.replace('\'', '"');
  }

  private String kafka(String topic) {
    return json(
        "{'name': 'WEB.T', 'topic': '%s', 'clusters': [{'brokers': [{'id': 0, 'host': '127.0.0.1', 'port': %d}]}]}"
            .formatted(topic, broker.getLocalPort()));
  }

  private String handWritten(String name, String columns) {
    return json(
        "{'name': '%s', 'kafka': {'brokers': '127.0.0.1:%d', 'topic': 't', 'timestampField': 'ts'}%s}"
            .formatted(name, broker.getLocalPort(), columns));
  }

  private Map<String, String> kylinsBody(String project) {
    return Map.of(
        "project", project,
        "tableData", json(TABLE),
        "streamingConfig", json(MARK),
        "kafkaConfig", kafka("first"));
  }

  private TestServer.Answer apply(String user, String project, String text) {
    String content = Base64.getEncoder().encodeToString(text.getBytes(UTF_8));
    return server.call(
        user,
        "POST /definitions",
        Map.of("project", project, "files", List.of(Map.of("path", "f.json", "content", content))));
  }

  @Test
  void kylinsCallsCreateUpdateListAndDelete() throws IOException {
    server.call("ADMIN", "PUT /streaming", kylinsBody("calls")).refused(404, "no table WEB.T");
    JsonNode created = server.call("ADMIN", "POST /streaming", kylinsBody("calls")).ok();
    assertThat(created.path("successful").asBoolean()).isTrue();
    assertThat(created.path("kafkaConfig").asText()).isEqualTo(kafka("first"));
    assertThat(server.call("ADMIN", "POST /streaming", kylinsBody("calls")).body().toString())
        .contains("already");
    server
        .call("ADMIN", "PUT /streaming", Map.of("project", "calls", "kafkaConfig", kafka("second")))
        .ok();
    apply("ADMIN", "calls", handWritten("U", ", 'columns': [{'name': 'A', 'datatype': 'int'}]"))
        .ok();

    assertThat(server.get("/streaming/getConfig?project=calls&table=web.t"))
        .containsExactly(Api.parse(json(MARK)));
    JsonNode topics = server.get("/streaming/getKfkConfig?project=calls");
    assertThat(topics.findValuesAsText("topic")).containsExactly("t", "second");
    assertThat(topics.get(0).path("clusters")).isEqualTo(topics.get(1).path("clusters"));
    server.call("ADMIN", "DELETE /streaming/calls/WEB.T", Map.of()).ok();
    server.call("ADMIN", "DELETE /streaming/calls/WEB.T", Map.of()).refused(404, "no table");
    assertThat(server.kylin.catalog().export("calls"))
        .extracting(DefinitionFile::path)
        .containsOnly("project/calls.json", "table/DEFAULT.U--calls.json");
  }

  @Test
  void aProjectsAdminNamesNoBrokerAndItsReadersSeeNone() throws IOException {
    server.call("ADMIN", "POST /streaming", kylinsBody("guarded")).ok();
    server.addUser("ann", "guarded", Role.ADMIN);
    server.addUser("bob", "guarded", Role.QUERY);
    String columns = ", 'columns': [{'name': 'A', 'datatype': 'int'}]";

    for (String text : List.of(kafka("other"), handWritten("U", ""), handWritten("U", columns))) {
      apply("ann", "guarded", text).refused(403, "server admin");
    }
    for (String call : List.of("POST /definitions/check", "PUT /models", "POST /cubes")) {
      Map<String, String> body =
          Map.of(
              "project", "guarded",
              "text", kafka("other"),
              "modelDescData", kafka("other"),
              "cubeDescData", kafka("other"));
      server.call("ann", call, body).refused(403, "server admin");
    }
    for (String call : List.of("PUT /streaming", "POST /streaming/infer", "POST /sample/stream")) {
      server.call("ann", call, kylinsBody("guarded")).refused(403, "server admin");
    }
    apply("ann", "guarded", kafka("first")).ok();
    server.call("bob", "GET /streaming/getKfkConfig?project=guarded", Map.of()).refused(403);
    assertThat(server.call("ann", "GET /tables/guarded/WEB.T", Map.of()).ok().toString())
        .doesNotContain("127.0.0.1");
  }

  @Test
  void aMistakeIsRefusedAtItsFieldBeforeAnyBrokerIsAsked() {
    Map<String, String> body =
        Map.of("table", "T", "brokers", "no port", "topic", "t", "timeField", "ts");

    assertThat(server.call("ADMIN", "POST /streaming/infer", body).body().path("field").asText())
        .isEqualTo("brokers");
    apply("ADMIN", "typo", handWritten("U", ", 'colums': []"))
        .refused(400, "Did you mean 'columns'");
  }

  @Test
  void aMetadataBackupOfKylinsBringsItsTopics(@TempDir Path backup) throws Exception {
    Map<String, String> files =
        Map.of(
            "project/one.json", json("{'name': 'one', 'tables': ['WEB.T']}"),
            "project/two.json", json("{'name': 'two', 'tables': ['WEB.T']}"),
            "table/WEB.T.json", json(TABLE),
            "streaming/WEB.T.json", json(MARK),
            "kafka/WEB.T.json", kafka("moved"),
            "table/WEB.OWN--one.json", json(TABLE).replace("\"T\"", "\"OWN\""),
            "kafka/WEB.OWN.json",
                kafka("own").replace("WEB.T\"", "WEB.OWN\", \"parserName\": \"my.Parser\""));
    for (Map.Entry<String, String> file : files.entrySet()) {
      Files.createDirectories(backup.resolve(file.getKey()).getParent());
      Files.writeString(backup.resolve(file.getKey()), file.getValue());
    }

    String body = Api.tree(Map.of("folder", backup.toString(), "fromKylin", true)).toString();
    JsonNode report =
        Api.parse(
            server
                .owner
                .with("Content-Type", "application/json")
                .send("POST /definitions/backup", body)
                .body());

    assertThat(report.path("skipped").findValuesAsText("name"))
        .as("%s", report)
        .containsExactly("WEB.OWN", "WEB.OWN");
    for (String project : List.of("one", "two")) {
      assertThat(server.kylin.catalog().table(project, TableName.parse("WEB.T")).map(Topic::of))
          .map(Topic::name)
          .contains("moved");
    }
  }
}
