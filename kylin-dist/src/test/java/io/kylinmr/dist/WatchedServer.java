package io.kylinmr.dist;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** A server in the foreground, which a test calls, holds, kills and starts again. */
final class WatchedServer {
  private static final ObjectMapper JSON = new ObjectMapper();

  record Answer(int status, JsonNode body) {}

  private final Shell shell;
  private final List<String> network;
  private final Path data;
  private final Turnstile turnstile;
  private Process command;
  private volatile ProcessHandle process;

  /**
   * @param network the words that run a command where it can reach this server
   * @param data where this process sees the server's data folder
   */
  WatchedServer(Shell shell, List<String> network, Path data) throws IOException {
    turnstile = new Turnstile(shell.data().getParent());
    this.shell = turnstile.fit(shell);
    this.network = network;
    this.data = data;
  }

  Shell shell() {
    return shell;
  }

  Path data() {
    return data;
  }

  /** Returns before it answers. */
  void launch() throws IOException, InterruptedException {
    Shell.Call call = shell.start("run");
    command = call.process();
    Optional<ProcessHandle> found = Optional.empty();
    while (found.isEmpty()) {
      assertThat(command.isAlive()).as(call.err()).isTrue();
      Thread.sleep(100);
      found = Processes.javaUnder(command.toHandle(), "ServerMain");
    }
    process = found.get();
  }

  boolean isAlive() {
    return process != null && command.isAlive();
  }

  void signal(String name) throws IOException, InterruptedException {
    Processes.signal(process, name);
  }

  void kill() throws IOException, InterruptedException {
    if (process != null) {
      process.destroyForcibly();
      command.destroyForcibly().waitFor();
      // One that nobody has reaped yet seems alive, but has no command.
      while (process.isAlive() && process.info().command().isPresent()) {
        Thread.sleep(10);
      }
      process = null;
      turnstile.pass();
    }
  }

  Turnstile turnstile() {
    return turnstile;
  }

  /** Waits for the server to answer, and the call must succeed. */
  JsonNode call(String method, String path, Object body) throws IOException, InterruptedException {
    while (true) {
      Optional<Answer> answer = tryCall(method, path, body);
      if (answer.isPresent()) {
        assertThat(answer.get().status()).as("%s: %s", path, answer.get().body()).isEqualTo(200);
        return answer.get().body();
      }
      assertThat(isAlive()).as("The server of %s is running", data).isTrue();
      Thread.sleep(200);
    }
  }

  JsonNode get(String path) throws IOException, InterruptedException {
    return call("GET", path, Map.of());
  }

  /** Empty if the server is down, or goes down meanwhile. */
  Optional<Answer> tryCall(String method, String path, Object body)
      throws IOException, InterruptedException {
    ProcessHandle asked = process;
    JsonNode token;
    try {
      token = JSON.readTree(Files.readString(data.resolve("run/token.json")));
    } catch (NoSuchFileException starting) {
      return Optional.empty();
    }
    // The port of a dead server may be somebody else's by now.
    if (asked == null || !asked.isAlive() || token.path("pid").asLong() != asked.pid()) {
      return Optional.empty();
    }
    List<String> words = new ArrayList<>(network);
    words.addAll(List.of("curl", "-s", "--noproxy", "*", "-w", "%{http_code}", "-X", method));
    words.addAll(List.of("-H", "@-", "-H", "Content-Type: application/json"));
    words.addAll(List.of("-d", JSON.writeValueAsString(body), token.path("url").asText() + path));
    Process curl = new ProcessBuilder(words).redirectErrorStream(true).start();
    try (OutputStream header = curl.getOutputStream()) {
      header.write(("Authorization: Bearer " + token.path("token").asText()).getBytes(UTF_8));
    }
    String said = new String(curl.getInputStream().readAllBytes(), UTF_8);
    int status = said.length() - "200".length();
    return curl.waitFor() == 0
        ? Optional.of(
            new Answer(
                Integer.parseInt(said.substring(status)), JSON.readTree(said.substring(0, status))))
        : Optional.empty();
  }
}
