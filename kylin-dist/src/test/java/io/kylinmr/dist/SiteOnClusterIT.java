package io.kylinmr.dist;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.apache.commons.io.FileUtils;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;

/** A site with jars of its own, codecs and hooks that it does not bring, and an old Java. */
@Timeout(1800)
@ExtendWith(TrialCluster.Shared.class)
class SiteOnClusterIT {
  private static final String PATIENT = "--timeout=300";
  private static final String TOO_OLD = "on a Java older than 17. Set kylin.env.java-archive";

  @TempDir Path folder;
  private ExampleSite site;

  @Test
  void nothingRunsUntilItShipsAJavaAndThenItsJarsReachTheTasks(TrialCluster cluster)
      throws Exception {
    site = ExampleSite.in(folder);
    // A metastore looks at a new table's folder.
    Files.copy(
        site.jars().resolve(ExampleSite.JAR), cluster.home().resolve("lib/services/site.jar"));
    cluster.run("restart", "metastore");
    for (String part : List.of("hadoop", "hive")) {
      FileUtils.copyDirectory(
          cluster.home().resolve("conf/" + part).toFile(), site.conf().toFile());
    }
    addToSite("core", "io.compression.codecs", ExampleSite.CODECS);
    addToSite("hive", "hive.exec.post.hooks", ExampleSite.HOOK);
    addToSite("mapred", "mapreduce.admin.user.env", "JAVA_HOME=" + java11());
    set("kylin.runtime=cluster\nkylin.server.port=0\nkylin.metadata.url=site@hbase");
    Shell shell =
        new Shell(
            folder.resolve("data"),
            cluster.script(
                "exec",
                "env",
                "KYLIN_CONF=" + site.conf(),
                "HADOOP_CONF_DIR=" + site.conf(),
                "HIVE_CONF_DIR=" + site.conf(),
                Shell.KYLIN));

    String guard =
        "-Dkylin.source.hive.config-override.hive.security.authorization.manager=a.Masks";
    Findings before = Findings.of(shell, PATIENT, guard);
    assertThat(before.with("failed")).as("%s", before).containsExactly("Job", "Hive");
    assertThat(before.detail("Job")).contains("a task of", "(on localhost)", TOO_OLD);
    assertThat(before.detail("Hive")).contains("a.Masks, which is missing and may guard access");

    addToSite("mapred", "yarn.app.mapreduce.am.env", "JAVA_HOME=" + java11());
    try {
      shell.run("start");
      site.install(shell);
      assertThat(shell.start("build", ExampleSite.CUBE).exits(1).err()).contains(TOO_OLD);
      assertThat(shell.start("hive", "-e", ExampleSite.HIVE_QUERY).exits(2).err())
          .contains(TOO_OLD);
      shell.run("stop");

      set("kylin.env.java-archive=" + smallJava());
      Findings after = Findings.of(shell, PATIENT);
      assertThat(after.statuses().values()).as("%s", after).containsOnly("ok");
      assertThat(after.detail("Job")).contains("small.tar.gz/jre-17", "3.3.6, which is supported");
      assertThat(after.detail("Site jars")).contains("2 in", "Classes of guava-1.0.jar");
      assertThat(after.detail("Hive")).contains("Left out", "LzoCodec", ExampleSite.HOOK);

      shell.run("start");
      shell.run("resume", shell.json("jobs").findValuesAsText("uuid").get(0));
      ExampleSite.assertAnswers(shell);
      Files.writeString(folder.resolve("packed/more.lzo"), "40\n");
      assertThat(shell.start("hive", "-e", ExampleSite.HIVE_QUERY).exits(2).err())
          .contains("more.lzo needs the codec");
    } finally {
      shell.run("stop");
    }
  }

  private void set(String lines) throws IOException {
    Path file = site.conf().resolve("kylin.properties");
    Files.writeString(file, Files.readString(file) + lines + "\n");
  }

  private void addToSite(String name, String key, String value) throws IOException {
    Path file = site.conf().resolve(name + "-site.xml");
    String added = "<property><name>%s</name><value>%s</value></property>".formatted(key, value);
    Files.writeString(
        file, Files.readString(file).replace("</configuration>", added + "</configuration>"));
  }

  /** It knows --add-opens, and would start Hadoop. */
  private Path java11() throws IOException {
    Path program =
        ExampleSite.write(
            folder.resolve("java-11/bin/java"),
            """
            #!/bin/sh
            for option; do
              case $option in --enable-native-access*) echo "Unrecognized option: $option" >&2 ;; esac
            done
            exit 1
            """);
    assertThat(program.toFile().setExecutable(true)).isTrue();
    return folder.resolve("java-11");
  }

  /** With the modules that docs/dev/rules/cluster.md names. */
  private Path smallJava() throws IOException, InterruptedException {
    String modules =
        "java.se,jdk.unsupported,jdk.management,jdk.security.auth,jdk.security.jgss,jdk.crypto.ec,jdk.charsets";
    ExampleSite.tool("jlink", "--add-modules", modules, "--output", folder.resolve("jre-17"));
    Process tar =
        new ProcessBuilder("tar", "-I", "gzip -1", "-cf", "small.tar.gz", "jre-17")
            .directory(folder.toFile())
            .start();
    assertThat(tar.waitFor()).isZero();
    return folder.resolve("small.tar.gz");
  }
}
