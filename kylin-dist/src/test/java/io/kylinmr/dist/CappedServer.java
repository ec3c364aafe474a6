package io.kylinmr.dist;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.google.common.util.concurrent.Uninterruptibles;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;

/** A server in the foreground with a small heap, on a loopback port, and an HTTP client of it. */
final class CappedServer implements AutoCloseable {
  static final ObjectMapper JSON = new ObjectMapper();

  record Answer(int status, JsonNode body) {
    List<List<String>> rows() {
      assertThat(status).as("%s", body).isEqualTo(200);
      return body.path("results")
          .valueStream()
          .map(row -> row.valueStream().map(JsonNode::asText).toList())
          .toList();
    }
  }

  private final HttpClient client =
      HttpClient.newBuilder()
          .version(HttpClient.Version.HTTP_1_1)
          .proxy(HttpClient.Builder.NO_PROXY)
          .build();
  private final Shell shell;
  private final Process command;
  private final ProcessHandle process;
  private final JsonNode token;

  /** {@code options} are for Java, and each of {@code settings} is KEY=VALUE. */
  CappedServer(Path data, String options, String... settings)
      throws IOException, InterruptedException {
    List<String> program =
        new ArrayList<>(
            List.of("env", "KYLIN_JVM_SETTINGS=" + options, Shell.KYLIN, "-Dkylin.server.port=0"));
    Stream.of(settings).forEach(setting -> program.add("-D" + setting));
    Shell.Call run = new Shell(data, program).start("run");
    command = run.process();
    shell = new Shell(data);
    while (!shell.hasServer()) {
      assertThat(command.isAlive()).as(run.err()).isTrue();
      Thread.sleep(100);
    }
    token = JSON.readTree(data.resolve("run/token.json").toFile());
    process = shell.server();
  }

  Shell shell() {
    return shell;
  }

  ProcessHandle process() {
    return process;
  }

  /** Gives the answer's text as it is. */
  CompletableFuture<HttpResponse<String>> send(String method, String path, String body) {
    return client.sendAsync(
        HttpRequest.newBuilder(URI.create(token.path("url").asText() + path))
            .header("Authorization", "Bearer " + token.path("token").asText())
            .method(method, HttpRequest.BodyPublishers.ofString(body))
            .build(),
        HttpResponse.BodyHandlers.ofString());
  }

  /** A body that is no string is sent as JSON. */
  Answer call(String method, String path, Object body) throws IOException {
    HttpResponse<String> answer =
        send(method, path, body instanceof String text ? text : JSON.writeValueAsString(body))
            .join();
    return new Answer(answer.statusCode(), JSON.readTree(answer.body()));
  }

  /** For a call that must succeed. */
  JsonNode ask(String method, String path, Object body) throws IOException {
    Answer answer = call(method, path, body);
    assertThat(answer.status()).as("%s: %s", path, answer.body()).isEqualTo(200);
    return answer.body();
  }

  Answer query(String sql) throws IOException {
    return call("POST", "/query", Map.of("project", Orders.PROJECT, "sql", sql));
  }

  void hive(String script) throws IOException {
    ask("POST", "/hive", Map.of("script", script, "maxRows", 100));
  }

  /** Each is the text of a definition, with ' for ". */
  Answer apply(String... definitions) throws IOException {
    List<Map<String, String>> files = new ArrayList<>();
    for (String text : definitions) {
      byte[] bytes = text.replace('\'', '"').getBytes(UTF_8);
      files.add(
          Map.of(
              "path",
              files.size() + ".json",
              "content",
              Base64.getEncoder().encodeToString(bytes)));
    }
    return call("POST", "/definitions", Map.of("project", Orders.PROJECT, "files", files));
  }

  /** Starts a job, and returns it once it has ended. */
  JsonNode build(String cube, Map<String, ?> request) throws IOException, InterruptedException {
    JsonNode job = ask("PUT", "/cubes/" + cube + "/build", request);
    while (Set.of("PENDING", "RUNNING").contains(job.path("job_status").asText())) {
      Thread.sleep(100);
      job = ask("GET", "/jobs/" + job.path("uuid").asText(), "");
    }
    return job;
  }

  @Override
  public void close() {
    process.destroyForcibly();
    command.destroyForcibly().onExit().join();
    // One that nobody has reaped yet seems alive, but has no command.
    while (process.isAlive() && process.info().command().isPresent()) {
      Uninterruptibles.sleepUninterruptibly(Duration.ofMillis(10));
    }
  }
}
