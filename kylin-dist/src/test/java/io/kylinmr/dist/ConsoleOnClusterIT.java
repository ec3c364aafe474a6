package io.kylinmr.dist;

import static com.microsoft.playwright.assertions.PlaywrightAssertions.assertThat;
import static com.microsoft.playwright.options.AriaRole.BUTTON;
import static com.microsoft.playwright.options.AriaRole.DIALOG;
import static com.microsoft.playwright.options.AriaRole.LINK;
import static com.microsoft.playwright.options.AriaRole.MAIN;
import static com.microsoft.playwright.options.AriaRole.NOTE;
import static com.microsoft.playwright.options.AriaRole.REGION;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.ObjectMapper;
import com.microsoft.playwright.BrowserType;
import com.microsoft.playwright.Locator;
import com.microsoft.playwright.Page;
import com.microsoft.playwright.Playwright;
import com.microsoft.playwright.assertions.PlaywrightAssertions;
import com.microsoft.playwright.options.FilePayload;
import java.io.IOException;
import java.io.OutputStream;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;

/** What only a cluster shows in the console, in Chromium. Each test goes on from the last. */
@Timeout(900)
@ExtendWith(TrialCluster.Shared.class)
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
class ConsoleOnClusterIT {
  private static final int PATIENCE_MILLIS = 600_000;
  private static final String PASSWORD = "the password";
  private static final Pattern LOOPBACK =
      Pattern.compile("^https?://(localhost|127\\.0\\.0\\.1):\\d+/");

  private static TrialCluster cluster;
  private static Shell shell;
  private static Playwright playwright;
  private static Page page;
  private static String project;

  @BeforeAll
  static void signIn(TrialCluster shared, @TempDir Path folder) throws Exception {
    cluster = shared;
    // An hour, so that a retry comes only when it is asked for.
    shell =
        cluster.installation(
            "console",
            "kylin.env.hdfs-working-dir=/kylin/console",
            "kylin.job.retry=3",
            "kylin.job.retry-interval=3600000");
    shell.run("start");
    Shell.Call change = shell.start("user", "password", "ADMIN");
    try (OutputStream input = change.process().getOutputStream()) {
      input.write(PASSWORD.getBytes(UTF_8));
    }
    change.exits(0);
    shell.run(
        "hive",
        "-e",
        "create database console_test; create table console_test.shops(shop int, city string)");

    playwright =
        Playwright.create(
            new Playwright.CreateOptions().setEnv(Map.of("PLAYWRIGHT_SKIP_BROWSER_DOWNLOAD", "1")));
    page =
        playwright
            .chromium()
            .launch(
                new BrowserType.LaunchOptions()
                    .setExecutablePath(chromiumInTheCluster(folder))
                    .setArgs(List.of("--disable-gpu", "--no-proxy-server")))
            .newPage();
    page.context().setDefaultTimeout(PATIENCE_MILLIS);
    PlaywrightAssertions.setDefaultAssertionTimeout(PATIENCE_MILLIS);
    String api =
        new ObjectMapper()
            .readTree(shell.data().resolve("run/token.json").toFile())
            .path("url")
            .asText();
    String home = URI.create(api).resolve("/kylin/").toString();
    project = home + "#/projects/visits/";
    page.navigate(home);
    field("User name").pressSequentially("ADMIN");
    field("Password").pressSequentially(PASSWORD);
    page.keyboard().press("Enter");
    press("New project");
    field("Name").pressSequentially("visits");
    press("Create project");
    assertThat(page.getByRole(DIALOG)).hasCount(0);
  }

  /** The cluster's network has only loopback, so nothing that the browser asks for can leave it. */
  private static Path chromiumInTheCluster(Path folder) throws IOException {
    String script =
        """
        #!/bin/sh
        exec %s "$(command -v chromium || command -v chromium-browser || command -v google-chrome)" "$@"
        """
            .formatted(String.join(" ", cluster.enter()));
    Path launcher = Files.writeString(folder.resolve("browser"), script);
    return Files.setPosixFilePermissions(launcher, PosixFilePermissions.fromString("rwx------"));
  }

  @AfterAll
  static void stop() throws Exception {
    if (playwright != null) {
      playwright.close();
    }
    shell.run("stop");
  }

  @Test
  @Order(1)
  void aTableOfTheClustersHiveIsFoundAndLoaded() throws Exception {
    page.navigate(project + "hive");
    field("Database").selectOption("CONSOLE_TEST");
    field("CONSOLE_TEST.SHOPS").check();
    press("Load tables");

    assertThat(page.locator("h1")).hasText("Data");
    assertThat(shell.run("tables", "visits")).contains("CONSOLE_TEST.SHOPS");
  }

  @Test
  @Order(2)
  void anUploadBecomesATableOnHdfs() throws Exception {
    String csv = "SEEN,SHOP,SPENT\n2024-01-01,1,10\n2024-01-02,2,32\n";
    page.navigate(project + "upload");
    field("CSV or Parquet file")
        .setInputFiles(new FilePayload("visits.csv", "text/csv", csv.getBytes(UTF_8)));
    field("Table").pressSequentially("CONSOLE_TEST.VISITS");
    press("Upload");

    assertThat(page.getByRole(REGION, named("First rows"))).containsText("2024-01-02");
    assertThat(cluster.files("/user/hive/warehouse"))
        .anyMatch(file -> file.contains("console_test.db/visits") && file.endsWith(".orc"));
  }

  @Test
  @Order(3)
  void aJobThatWaitsForItsRetrySaysWhyAndGoesOnWhenAsked(@TempDir Path definitions)
      throws Exception {
    Files.writeString(
        definitions.resolve("model.json"),
        """
        {"name": "visits", "fact_table": "CONSOLE_TEST.VISITS"}
        """);
    Files.writeString(
        definitions.resolve("cube.json"),
        """
        {"name": "visits", "model_name": "visits", "dimensions": ["SHOP"], "measures": ["SUM(SPENT)"]}
        """);
    shell.run("apply", definitions, "--project", "visits");
    page.navigate(project + "cubes/visits");
    press("Build");

    cluster.run("kill", "metastore");
    try {
      press("Start build");
      assertThat(status()).hasText(Pattern.compile("Waiting to retry|Failed|Finished"));
      assertThat(status().textContent())
          .as(page.getByRole(MAIN).textContent())
          .isEqualTo("Waiting to retry");
      assertThat(page.getByRole(NOTE)).containsText("for retry 1, after: ");
    } finally {
      cluster.run("restart", "metastore");
    }
    press("Retry now");

    assertThat(status()).hasText(Pattern.compile("Failed|Finished"));
    assertThat(
            shell
                .json("query", "visits", "select sum(spent) from visits")
                .at("/results/0/0")
                .asText())
        .isEqualTo("42");
  }

  @Test
  @Order(4)
  void aStepLinksToItsApplicationOnYarn() {
    Locator step =
        page.locator(
            "details", new Page.LocatorOptions().setHasText("Extract Fact Table Distinct Columns"));
    step.locator("summary").click();
    String application = step.locator("dt:text-is('YARN application id') + dd").innerText().strip();
    Locator link = step.getByRole(LINK);
    assertThat(link.getAttribute("href")).containsPattern(LOOPBACK).contains(application);

    Page yarn = page.waitForPopup(link::click);

    // YARN may pass an application that has ended on to the history server, which calls it a job.
    assertThat(yarn.locator("body")).containsText(application.substring("application".length()));
    assertThat(yarn.url()).containsPattern(LOOPBACK);
  }

  private static Locator status() {
    return page.locator(".page-heading:has(h1:text-is('Build visits')) .badge");
  }

  private static Locator field(String label) {
    return page.getByLabel(label, new Page.GetByLabelOptions().setExact(true))
        .and(page.locator("input, select"));
  }

  private static void press(String button) {
    page.getByRole(BUTTON, named(button)).click();
  }

  private static Page.GetByRoleOptions named(String name) {
    return new Page.GetByRoleOptions().setName(name).setExact(true);
  }
}
