package io.kylinmr.dist;

import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** The manual's first example of Spark, word for word, with the Spark of SPARK_HOME. */
@Timeout(300)
class SparkManualIT {
  @TempDir Path folder;

  @Test
  void itBuildsTheSampleAgainAndLeavesNoProcess() throws Exception {
    String home = requireNonNull(System.getenv("SPARK_HOME"), "Set SPARK_HOME to a Spark 3.5");
    String example =
        Files.readString(Shell.ROOT.resolve("docs/spark.md"))
            .replaceFirst("(?s).*?```sh\n(.*?)```.*", "$1")
            .replace("/opt/spark", "'" + home + "'");
    Files.writeString(folder.resolve("kylin.properties"), "kylin.server.port=0\n");
    Shell shell = new Shell(folder.resolve("data"));
    Map<String, String> variables =
        Map.of(
            "PATH", Shell.ROOT + "/bin:/usr/bin:/bin",
            "KYLIN_DATA", shell.data().toString(),
            "KYLIN_CONF", folder.toString(),
            "KYLIN_JVM_SETTINGS", Shell.QUICK_JVM,
            "JAVA_HOME", System.getProperty("java.home"));

    String script = "set -e; exec 2>&1\nkylin.sh sample\n%skylin.sh jobs --format json";

    String output = shell.cron(script.formatted(example), variables).exits(0).out();

    assertThat(output)
        .contains("A task ran in local mode", "Build Cube with Spark", "spark_application_id");
    assertThat(ProcessHandle.allProcesses()).noneMatch(process -> worksIn(process, shell.data()));
  }

  private static boolean worksIn(ProcessHandle process, Path data) {
    try {
      return Files.readSymbolicLink(Path.of("/proc/" + process.pid() + "/cwd"))
          .startsWith(data.resolve("tmp"));
    } catch (IOException goneOrAnothers) {
      return false;
    }
  }
}
