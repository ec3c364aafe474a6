package io.kylinmr.hive.embedded;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.kylinmr.metadata.error.InvalidInputException;
import io.kylinmr.metadata.settings.Settings;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A process can open only one home, so each start here is a process of its own. */
class HiveHomeTest {
  @TempDir Path root;

  /** Runs a script, prints its last result, and dies without closing anything. */
  static final class Child {
    private Child() {}

    public static void main(String[] arguments) throws Exception {
      Settings settings =
          Settings.of(Map.of("kylin.source.hive.config-override.hive.cbo.enable", "false"));
      var results = new EmbeddedHive(Path.of(arguments[0]), settings).runScript(arguments[1], 10);
      System.out.print(results.get(results.size() - 1).rows());
      System.out.flush();
      Runtime.getRuntime().halt(0);
    }
  }

  @Test
  void aHomeSurvivesABrokenFirstStartACrashAndAMove() throws Exception {
    Path first = root.resolve("O'Neil's data 100%");
    Path second = root.resolve("moved");
    new HiveHome(first).prepare();
    Files.createDirectories(first.resolve("metastore/seg0"));
    Files.writeString(first.resolve("metastore/seg0/c10.dat"), "half written");

    String printed =
        run(
            first,
            """
            CREATE DATABASE d;
            CREATE TABLE d.t (n int) PARTITIONED BY (p string);
            INSERT INTO d.t PARTITION (p = 'a') VALUES (1);
            CREATE TEMPORARY TABLE other AS SELECT n FROM d.t;
            SELECT sum(x.n + y.n) AS s FROM d.t x JOIN other y ON x.n = y.n GROUP BY x.p ORDER BY s
            """);
    assertThat(printed).isEqualTo("[[2]]");
    Files.move(first, second);
    printed =
        run(
            second,
            """
            CREATE TABLE d.later (n int);
            CREATE TABLE in_default (n int);
            SELECT n, p, '${hiveconf:hive.cbo.enable}' FROM d.t
            """);

    assertThat(printed).isEqualTo("[[1, a, false]]");
    assertThat(second.resolve("warehouse/d.db/later")).isDirectory();
    assertThat(second.resolve("warehouse/in_default")).isDirectory();
    assertThat(root.toFile().list())
        .containsExactlyInAnyOrder("moved", "outside", "log4j2.properties");
    assertThat(root.resolve("outside")).isEmptyDirectory();
  }

  @Test
  void aPathThatHadoopWouldCutInTwoIsRefused() {
    assertThatThrownBy(() -> new HiveHome(root.resolve("a,b")).prepare())
        .isInstanceOf(InvalidInputException.class)
        .hasMessageContainingAll("a,b", "Choose another folder");
    assertThat(root).isEmptyDirectory();
  }

  /** Returns all that the process wrote to standard output and standard error. */
  private String run(Path home, String script) throws Exception {
    Path outside = Files.createDirectories(root.resolve("outside"));
    Path noLog = Files.writeString(root.resolve("log4j2.properties"), "rootLogger.level = off");
    ProcessBuilder builder =
        new ProcessBuilder(
            List.of(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "@" + Path.of(System.getProperty("kylin.test.root"), "conf", "jvm.options"),
                "-XX:TieredStopAtLevel=1",
                "-XX:+UseSerialGC",
                "-Dlog4j2.configurationFile=" + noLog,
                "-Djava.io.tmpdir=" + outside,
                "-Duser.home=" + outside,
                Child.class.getName(),
                home.toString(),
                script));
    builder.environment().put("CLASSPATH", System.getProperty("java.class.path"));
    Process process = builder.directory(outside.toFile()).redirectErrorStream(true).start();
    return new String(process.getInputStream().readAllBytes());
  }
}
