package io.kylinmr.dist;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.Reader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Properties;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What a stranger does with the archive. */
@Timeout(600)
class PackageTest {
  /** A block of commands, and the block of output that may follow it. */
  private static final Pattern LESSON =
      Pattern.compile("(?s)```sh\n(.*?)```\n(?:```text\n(.*?)```)?");

  private static final String OWN_SETTINGS = "export KYLIN_CONF=settings\n";

  @TempDir static Path folder;
  private static Unpacked unpacked;

  @BeforeAll
  static void unpack() throws Exception {
    unpacked = Unpacked.in(folder);
    unpacked.start("mkdir settings; echo kylin.server.port=0 > settings/kylin.properties").exits(0);
  }

  @AfterEach
  void stopServer() throws Exception {
    unpacked.start("kylin.sh stop").exits(0);
  }

  @AfterAll
  static void allowDeleting() throws Exception {
    new ProcessBuilder("chmod", "-R", "u+w", folder.toString()).start().waitFor();
  }

  @Test
  void oneFolderHoldsTheProgramAndItsNotices() throws Exception {
    Path top = unpacked.installation().toRealPath();

    assertThat(top.getParent().toFile().list()).hasSize(1);
    assertThat(top.toFile().list()).contains("bin", "conf", "lib", "examples", "LICENSE", "NOTICE");
    assertThat(top.resolve("THIRD-PARTY.txt"))
        .content()
        .contains("org.apache.hbase:hbase-server", "org.webjars.npm:echarts")
        .doesNotContain("Unknown license", "org.junit");
  }

  @Test
  void theSampleRunsThroughALinkToTheScript() throws Exception {
    Shell.Call sample =
        unpacked.start(
            "ln -s \"$KYLIN_HOME/bin/kylin.sh\" k; KYLIN_DATA='données à moi' ./k sample");

    assertThat(sample.exits(0).out()).contains("20,000 rows", "Americas");
  }

  @ParameterizedTest
  @ValueSource(strings = {"metastore.sh", "build-incremental-cube.sh"})
  void theOtherScriptsFindTheCommandThroughALink(String script) throws Exception {
    Shell.Call call =
        unpacked.start("ln -s \"$KYLIN_HOME/bin/%1$s\" .; KYLIN_CONF=. ./%1$s x".formatted(script));

    assertThat(call.exits(1).err()).contains("has no kylin.properties");
  }

  @ParameterizedTest
  @ValueSource(strings = {"1.8.0_402", "11.0.22", "23", "25.0.1"})
  void anUnsupportedJavaIsNamed(String version) throws Exception {
    Shell.Call call =
        unpacked.start(
            """
            export JAVA_HOME=$PWD/java-%1$s; mkdir -p "$JAVA_HOME/bin"; cp /bin/false "$JAVA_HOME/bin/java"
            echo 'JAVA_VERSION="%1$s"' > "$JAVA_HOME/release"; kylin.sh sample
            """
                .formatted(version));

    assertThat(call.exits(1).err())
        .contains("needs Java 17 to 22", "is version " + version, "JAVA_HOME");
  }

  @Test
  void aSettingsFolderWithoutTheFileIsRefused() throws Exception {
    assertThat(unpacked.start("KYLIN_CONF=. kylin.sh cubes").exits(1).err())
        .contains("has no kylin.properties");
  }

  @Test
  void theUnitsCommandStopsItsServerOnSigterm() throws Exception {
    Properties unit = new Properties();
    try (Reader text =
        Files.newBufferedReader(unpacked.installation().resolve("conf/kylin-mr.service"))) {
      unit.load(text);
    }
    String command = unit.getProperty("ExecStart").replace("/opt/kylin-mr", "\"$KYLIN_HOME\"");
    Shell.Call service = unpacked.start(OWN_SETTINGS + "exec " + command);
    service.awaitProgress("The server is running");

    service.process().destroy();

    service.exits(Integer.parseInt(unit.getProperty("SuccessExitStatus")));
    assertThat(folder.resolve("home/.kylin-mr/run")).isDirectoryNotContaining("glob:**/token.json");
  }

  @Test
  void theTutorialGoesAsWritten() throws Exception {
    List<MatchResult> lessons =
        LESSON
            .matcher(Files.readString(unpacked.installation().resolve("docs/tutorial.md")))
            .results()
            .toList();

    assertThat(lessons).hasSizeGreaterThan(5);
    for (MatchResult lesson : lessons) {
      String commands = lesson.group(1);
      Shell.Call call = unpacked.start(OWN_SETTINGS + "exec 2>&1\n" + commands);

      assertThat(call.exits(commands.contains("# fails") ? 2 : 0).out()).contains(lesson.group(2));
    }
  }
}
