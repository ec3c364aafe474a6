package io.kylinmr.rest;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.kylinmr.job.Status;
import io.kylinmr.server.kafka.SharedBroker;
import io.kylinmr.trial.broker.TrialBroker;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;

/** From a topic on a real broker to a table, a design and an answer. */
@Timeout(300)
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
@ExtendWith(SharedBroker.Resolver.class)
class TopicTablesIT {
  private TestServer server;
  private TrialBroker broker;

  @BeforeAll
  void start(SharedBroker shared, @TempDir Path data) throws IOException {
    broker = shared.broker();
    server = new TestServer(data, Map.of("kylin.web.timezone", "Asia/Shanghai"));
  }

  @AfterAll
  void stop() throws IOException {
    server.close();
  }

  private JsonNode post(String path, Map<String, ?> body) {
    return server.call("ADMIN", "POST " + path, body).ok();
  }

  private JsonNode apply(String project, String text) {
    String content = Base64.getEncoder().encodeToString(text.getBytes(UTF_8));
    Map<String, String> file = Map.of("path", "file.json", "content", content);
    return post("/definitions", Map.of("project", project, "files", List.of(file)));
  }

  private String buildAndQuery(String project, String cube, String sql) throws Exception {
    JsonNode job =
        server.call("ADMIN", "PUT /cubes/" + cube + "/build", Map.of("buildType", "BUILD")).ok();
    assertThat(server.kylin.jobs().await(job.path("uuid").asText()).status())
        .isEqualTo(Status.FINISHED);
    return post("/query", Map.of("project", project, "sql", sql)).path("results").toString();
  }

  @Test
  void theManualsTableIsInferredProfiledDesignedAndBuilt() throws Exception {
    List<String> blocks =
        Pattern.compile("(?s)```json\n(.*?)```")
            .matcher(Files.readString(TestServer.ROOT.resolve("docs/streaming.md")))
            .results()
            .map(block -> block.group(1))
            .toList();
    List<String> messages = new ArrayList<>(List.of("not JSON", "{\"page\": \"/undated\"}"));
    IntStream.range(0, 100).forEach(n -> messages.add(blocks.get(0).replace("7}", n % 10 + "}")));
    broker.createTopic("manual_clicks", 2).send(messages);
    String table =
        blocks
            .get(1)
            .replace("127.0.0.1:9092", broker.address())
            .replace("clicks", "manual_clicks");

    assertThat(apply("web", table).path("notes").toString()).contains("latest 101 messages");
    assertThat(apply("web", table).findValuesAsText("outcome")).containsOnly("unchanged");
    JsonNode profile = server.get("/tables/web/WEB.CLICKS/profile");
    assertThat(profile.path("rows").asInt()).isEqualTo(101);
    String sql =
        "select day_start, sum(price), count(distinct user_id), count(*) from clicks group by day_start order by 1";
    JsonNode design = post("/design/from_sql", Map.of("project", "web", "queries", List.of(sql)));
    apply("web", design.at("/cubes/0/model_desc").toString());
    apply("web", design.at("/cubes/0/cube_desc").toString());
    String cube = design.at("/cubes/0/name").asText();
    assertThat(post("/cubes/" + cube + "/estimate", Map.of()).toString())
        .contains("\"source_rows\":101");
    post("/cubes/" + cube + "/advise", Map.of());

    assertThat(buildAndQuery("web", cube, sql).replace('"', '\''))
        .isEqualTo("[['2023-11-15','1999.0000','10','100'],[null,null,'0','1']]");
  }

  @Test
  void aCountOfSecondsIsRecognisedAndKeptWhenTheFileIsAppliedAgain() throws Exception {
    broker.createTopic("seconds", 1).send(0, "{\"meta\": {\"at\": 1700000000}}");
    String table =
        "{\"name\": \"S\", \"kafka\": {\"brokers\": \"%s\", \"topic\": \"seconds\", \"timestampField\": \"meta|at\"}}"
            .formatted(broker.address());
    apply("units", table);

    assertThat(apply("units", table).findValuesAsText("outcome")).containsOnly("unchanged");
    assertThat(server.get("/tables/units/S/profile").at("/sample/0").toString())
        .startsWith("[\"2023-11-15 06:13:20\",\"2023-11-15 06:13:00\"");
  }

  @Test
  void theTrialBrokersScriptSendsLines(@TempDir Path folder) throws Exception {
    broker.createTopic("typed", 1);
    Path lines = folder.resolve("lines");
    Files.writeString(lines, "{\"city\": \"Köln\", \"timestamp\": 1700000000000}\n".repeat(2));
    Process send = broker.script("send", "typed").redirectInput(lines.toFile()).start();
    String said = new String(send.getInputStream().readAllBytes(), UTF_8);
    assertThat(send.waitFor()).as(said).isZero();

    apply(
        "typed",
        "{\"name\": \"T\", \"kafka\": {\"brokers\": \"%s\", \"topic\": \"typed\"}}"
            .formatted(broker.address()));

    JsonNode profile = server.get("/tables/typed/T/profile");
    assertThat(profile.path("rows").asInt()).isEqualTo(2);
    assertThat(profile.at("/sample/0/0").asText()).isEqualTo("Köln");
  }

  @Test
  void theExampleFeedsItsTopicAgainEachTime() throws Exception {
    post("/sample/stream", Map.of("brokers", broker.address()));
    JsonNode fed = post("/sample/stream", Map.of("brokers", broker.address()));

    assertThat(
            buildAndQuery(
                fed.path("project").asText(),
                fed.path("cube").asText(),
                "select count(*), count(distinct country) from orders where country is not null"))
        .isEqualTo("[[\"20000\",\"5\"]]");
  }
}
