package io.kylinmr.dist;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.importer.ClassFileImporter;
import java.io.OutputStream;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Base64;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

@Timeout(300)
class SecurityTest {
  /** Any shell that read this would leave a file behind. */
  private static final String SHELL_TEXT = "$(touch ran1)`touch ran2`;touch ran3;'\"";

  @TempDir Path folder;

  @Test
  void usersAreManagedFromTheCommandLineAndNoShellReadsWhatIsTyped() throws Exception {
    Shell shell = new Shell(folder.resolve("data"));
    Path project = Files.writeString(folder.resolve("project.json"), "{\"name\": \"sales\"}");
    try {
      String started =
          shell.run(
              "start",
              "-D",
              "kylin.server.port=0",
              "-D",
              "kylin.engine.mr.config-override.note=" + SHELL_TEXT);
      String tables =
          Pattern.compile("http://[\\d.:]+")
                  .matcher(started)
                  .results()
                  .findFirst()
                  .orElseThrow()
                  .group()
              + "/kylin/api/tables?project=sales";
      shell.run("apply", project);

      pipe(shell.start("user", "add", "ann"), SHELL_TEXT + "\r\n").exits(0);
      assertThat(statusOf(tables, "ann:" + SHELL_TEXT)).isEqualTo(404);
      assertThat(shell.run("user", "grant", "ann", "SALES", "query")).contains("query in sales");
      assertThat(statusOf(tables, "ann:" + SHELL_TEXT)).isEqualTo(200);
      pipe(shell.start("user", "password", "ann"), "s\u00e9same ouvre-toi").exits(0);
      shell.run("user", "grant", "ann", "--server-admin");
      shell.run("user", "revoke", "ann", "sales");
      assertThat(shell.run("user", "list", "--format", "csv").lines())
          .containsExactly("user,rights", "ADMIN,server admin", "ann,server admin");
      assertThat(statusOf(tables, "ann:s\u00e9same ouvre-toi")).isEqualTo(200);
      shell.run("user", "remove", "ann");
      assertThat(shell.start("user", "remove", SHELL_TEXT).exits(2).err())
          .contains("There is no user '" + SHELL_TEXT);
    } finally {
      shell.run("stop");
    }
    try (Stream<Path> files = Files.walk(folder)) {
      assertThat(files.map(file -> file.getFileName().toString()))
          .noneMatch(name -> name.matches("ran\\d"));
    }
    assertThat(Files.readString(shell.data().resolve("logs/kylin.log")))
        .contains("ADMIN removed the user ann")
        .doesNotContain("ouvre-toi");
  }

  /** That one gives Spark its settings in a file, so no user's text is on a command line. */
  @Test
  void nothingInTheServerStartsAProcessButSparkSubmit() {
    noClasses()
        .that()
        .doNotHaveFullyQualifiedName("io.kylinmr.engine.spark.SparkApplication")
        .should()
        .dependOnClassesThat()
        .belongToAnyOf(ProcessBuilder.class, Process.class)
        .orShould()
        .dependOnClassesThat()
        .haveNameMatching("org\\.apache\\.hadoop\\.util\\.Shell.*")
        .check(
            new ClassFileImporter()
                .importPaths(
                    ArchitectureTest.MODULES.stream()
                        .filter(module -> module.name().equals("server"))
                        .flatMap(ArchitectureTest.Module::withAllItUses)
                        .map(ArchitectureTest.Module::classes)
                        .distinct()
                        .toList()));
  }

  private static Shell.Call pipe(Shell.Call call, String input) throws Exception {
    try (OutputStream in = call.process().getOutputStream()) {
      in.write(input.getBytes(UTF_8));
    }
    return call;
  }

  private static int statusOf(String url, String login) throws Exception {
    HttpRequest request =
        HttpRequest.newBuilder(URI.create(url))
            .header(
                "Authorization",
                "Basic " + Base64.getEncoder().encodeToString(login.getBytes(UTF_8)))
            .build();
    return HttpClient.newHttpClient()
        .send(request, HttpResponse.BodyHandlers.discarding())
        .statusCode();
  }
}
