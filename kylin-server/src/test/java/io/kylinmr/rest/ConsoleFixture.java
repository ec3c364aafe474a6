package io.kylinmr.rest;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.io.MoreFiles;
import com.google.common.io.RecursiveDeleteOption;
import io.kylinmr.job.Job;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.extension.AfterTestExecutionCallback;
import org.junit.jupiter.api.extension.BeforeAllCallback;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.extension.ExtensionContext;

/**
 * A browser test with a project of its own, in which the visitor is signed in as ADMIN. Hive and
 * HBase are slow to start, so all such tests of a JVM share one server, and their tables and cubes
 * need different names.
 */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
@ExtendWith(ConsoleFixture.Starter.class)
@Timeout(600)
abstract class ConsoleFixture {
  final String project;
  private final Map<String, String> settings;
  TestServer server;
  Visitor user;

  ConsoleFixture(String project) {
    this(project, Map.of());
  }

  /** Tests share a server only if their settings are equal. */
  ConsoleFixture(String project, Map<String, String> settings) {
    this.project = project;
    this.settings = settings;
  }

  @AfterAll
  final void closeBrowser() {
    if (user != null) {
      user.close();
    }
  }

  /** Opens a page of the project, such as {@code cubes/sales}, as a new tab would. */
  final void open(String page) {
    user.page.navigate("about:blank");
    user.open("/projects/" + project + "/" + page);
  }

  /** Makes the table {@code DEFAULT.name}. */
  final void upload(String name, String csv) throws IOException, InterruptedException {
    upload(name, csv, "mode=create");
  }

  /** {@code options} are those of the upload's query string. */
  final void upload(String name, String csv, String options)
      throws IOException, InterruptedException {
    String call = "POST /tables/upload?project=%s&name=%s.csv&%s".formatted(project, name, options);
    HttpResponse<String> answer = server.owner.with("Content-Type", "text/csv").send(call, csv);
    assertThat(answer.statusCode()).as(answer.body()).isEqualTo(200);
  }

  final void addModel(String json) {
    call("POST /models", Map.of("project", project, "modelDescData", json));
  }

  final void addCube(String json) {
    call("POST /cubes", Map.of("project", project, "cubeDescData", json));
  }

  /** Builds from one date up to another, and gives the job when it has ended, well or not. */
  final Job build(String cube, String start, String end) throws IOException, InterruptedException {
    Map<String, String> range = Map.of("buildType", "BUILD", "start", start, "end", end);
    JsonNode job = call("PUT /cubes/" + cube + "/build", range);
    return server.kylin.jobs().await(job.path("uuid").asText());
  }

  /** As ADMIN. It must succeed. */
  final JsonNode call(String call, Map<String, ?> body) {
    return server.call("ADMIN", call, body).ok();
  }

  private record SharedServer(Path data, TestServer server) implements AutoCloseable {
    static SharedServer start(Map<String, String> settings) {
      try {
        Path data = Files.createTempDirectory("kylin-console");
        return new SharedServer(data, new TestServer(data, settings));
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }

    @Override
    public void close() throws IOException {
      server.close();
      MoreFiles.deleteRecursively(data, RecursiveDeleteOption.ALLOW_INSECURE);
    }
  }

  static final class Starter implements BeforeAllCallback, AfterTestExecutionCallback {
    @Override
    public void beforeAll(ExtensionContext context) {
      Path chromium =
          Visitor.findChromium()
              .orElseThrow(() -> new IllegalStateException("This test needs chromium on PATH."));
      ConsoleFixture test = (ConsoleFixture) context.getRequiredTestInstance();
      test.server =
          context
              .getRoot()
              .getStore(ExtensionContext.Namespace.create(SharedServer.class))
              .computeIfAbsent(test.settings, SharedServer::start, SharedServer.class)
              .server();
      String description = Api.tree(Map.of("name", test.project)).toString();
      test.call("POST /projects", Map.of("projectDescData", description));
      test.user = new Visitor(chromium, test.server.base);
      test.user.signIn("ADMIN");
    }

    @Override
    public void afterTestExecution(ExtensionContext context) {
      if (context.getExecutionException().isPresent()) {
        Visitor user = ((ConsoleFixture) context.getRequiredTestInstance()).user;
        System.out.println("The page was:\n" + user.page.locator("body").ariaSnapshot());
        System.out.println("The browser's errors were: " + user.takeErrors());
        user.screenshot("failed-" + context.getRequiredTestMethod().getName());
      }
    }
  }
}
