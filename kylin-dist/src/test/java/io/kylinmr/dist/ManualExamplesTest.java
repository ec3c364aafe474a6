package io.kylinmr.dist;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.kylinmr.trial.broker.TrialBroker;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.regex.Pattern;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Runs the example with which each page of the manual begins, word for word, on the sample. */
@Timeout(600)
class ManualExamplesTest {
  private static final Pattern EXAMPLE = Pattern.compile("(?s)```sh\n(.*?)```");
  private static final String PASSWORD = "the password";

  @TempDir static Path folder;
  private static Shell shell;

  @BeforeAll
  static void install() throws Exception {
    shell = new Shell(folder.resolve("data"));
    Files.writeString(folder.resolve("kylin.properties"), "kylin.server.port=0\n");
    // Started first, so that the sample's server need not start again.
    run("kylin.sh start");
    assertThat(run(exampleOf("install"))).contains("The server is running");
  }

  @AfterAll
  static void stop() throws Exception {
    shell.run("stop");
  }

  @ParameterizedTest(name = "{0}")
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          concepts    | sample_sales
          import      | FILES.ORDERS
          sources     | KYLIN_SAMPLE.LARGE
          definitions | regions_model
          tuning      | Estimate of sample_sales
          sql         | REVENUE
          operations  | 2024-01-01
          backup      | monday
          security    | analyst
          """)
  void aPagesFirstExampleRuns(String page, String output) throws Exception {
    assertThat(run(exampleOf(page))).contains(output);
  }

  @Test
  void aBackupInKylinsLayoutIsReportedOn() throws Exception {
    run("kylin.sh export sample meta_2024_01_31_02_00_00 && touch meta_2024_01_31_02_00_00/UUID");
    assertThat(run(exampleOf("migration"))).contains("sample_sales");
  }

  @Test
  void theSampleStreamIsLive(@TempDir Path home) throws Exception {
    // The same script starts this broker, but on a port that is sure to be free.
    try (TrialBroker broker = TrialBroker.start(home)) {
      String example =
          exampleOf("streaming")
              .replace("bin/broker.sh start\n", "")
              .replace("127.0.0.1:9092", broker.address());
      assertThat(run("cd \"$KYLIN_HOME\"\n" + example)).contains("Kenya");
      assertThat(
              run("kylin.sh query sample_stream 'select count(*) from orders' --format csv")
                  .lines())
          .contains("10000");
      run("kylin.sh stream stop sample_orders");
    }
  }

  @Test
  void psqlConnects() throws Exception {
    assumeTrue(Files.isExecutable(Path.of("/usr/bin/psql")));
    String port = run("kylin.sh status").replaceFirst("(?s).*postgresql://[^:]*:(\\d+).*", "$1");
    assertThat(run(exampleOf("connect").replace("7432", port))).contains("channel");
  }

  @Test
  void theServerRestartsWithALargerHeap() throws Exception {
    run(exampleOf("limits"));
    assertThat(Files.readString(Path.of("/proc/" + shell.server().pid() + "/cmdline")))
        .contains("-Xmx6g");
  }

  private static String exampleOf(String page) throws IOException {
    String text = Files.readString(Shell.ROOT.resolve("docs/" + page + ".md"));
    return EXAMPLE.matcher(text).results().findFirst().orElseThrow().group(1);
  }

  private static String run(String script) throws Exception {
    Map<String, String> variables =
        Map.of(
            "KYLIN_HOME",
            Shell.ROOT.toString(),
            "PATH",
            Shell.ROOT + "/bin:/usr/bin:/bin",
            "KYLIN_DATA",
            shell.data().toString(),
            "KYLIN_CONF",
            folder.toString(),
            "KYLIN_JVM_SETTINGS",
            Shell.QUICK_JVM,
            "KYLIN_ADMIN_PASSWORD",
            PASSWORD,
            "PGPASSWORD",
            PASSWORD,
            "JAVA_HOME",
            System.getProperty("java.home"));
    return shell.cron("set -e; exec 2>&1\n" + script, variables).exits(0).out();
  }
}
