package io.kylinmr.engine.spark;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.kylinmr.hadoop.HadoopFolder;
import io.kylinmr.hadoop.embedded.EmbeddedHadoop;
import io.kylinmr.metadata.error.ConflictException;
import io.kylinmr.metadata.settings.Settings;
import io.kylinmr.spi.workspace.SharedFolder;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What happens before a real Spark runs. SparkEngineIT has the rest. */
class SparkHomeTest {
  @TempDir Path folder;

  private Path home(String version, String script) throws IOException {
    Path home = folder.resolve("spark " + version);
    Files.createFile(
        Files.createDirectories(home.resolve("jars"))
            .resolve("spark-core_2.12-" + version + ".jar"));
    Path submit = Files.createDirectory(home.resolve("bin")).resolve("spark-submit");
    assertThat(Files.writeString(submit, "#!/bin/sh\n" + script).toFile().setExecutable(true))
        .isTrue();
    return home;
  }

  private SharedFolder work() {
    return EmbeddedHadoop.workspace(folder.resolve("cubes")).workFolder("w");
  }

  private void probe(Object home) throws Exception {
    Settings settings = Settings.of(Map.of("kylin.engine.spark-home", home.toString()));
    SparkEngine.local(settings, Map.of(), folder.resolve("tmp")).probe(work());
  }

  @Test
  void theVariableCountsOnlyIfItNamesSpark35() throws IOException {
    Path fit = home("3.5.1", "");

    assertThat(SparkHome.in(Map.of("SPARK_HOME", fit.toString()))).contains(fit);
    assertThat(SparkHome.in(Map.of("SPARK_HOME", home("2.3.2", "").toString()))).isEmpty();
    assertThat(SparkHome.in(Map.of("SPARK_HOME", folder.toString()))).isEmpty();
    assertThat(SparkHome.in(Map.of())).isEmpty();
  }

  @Test
  void aSettingThatNamesNoFitSparkIsRefused() {
    assertThatThrownBy(() -> probe(home("2.3.2", "")))
        .isInstanceOf(ConflictException.class)
        .hasMessageContaining("has Spark 2.3.2. Set kylin.engine.spark-home");
    assertThatThrownBy(() -> probe(folder)).hasMessageContaining("has no bin/spark-submit");
    assertThatThrownBy(() -> probe("")).hasMessageContaining("this server has no Spark 3.5");
  }

  @Test
  void aScriptThatFailsIsQuotedAndLeavesNothing() {
    assertThatThrownBy(
            () -> probe(home("3.5.0", "echo WARN noise >&2; echo Invalid heap size >&2; exit 1")))
        .hasMessageContaining("spark-submit has ended. Invalid heap size")
        .hasMessageNotContaining("noise");
    assertThat(folder.resolve("tmp")).isEmptyDirectory();
  }

  @Test
  void aClustersSettingsDoNotLeadLocalModeOffThisMachine() {
    Map<String, String> kylins =
        Map.of(
            "spark.master", "yarn",
            "spark.submit.deployMode", "cluster",
            "spark.driver.bindAddress", "0.0.0.0",
            "spark.eventLog.enabled", "true",
            "spark.eventLog.dir", "hdfs:///kylin/spark-history",
            "spark.driver.memory", "2g");
    LocalMaster master = new LocalMaster(kylins, Map.of("HADOOP_CONF_DIR", "/etc/hadoop"));

    Map<String, String> conf =
        master.conf(
            new SparkHome(folder), HadoopFolder.of(work()), Map.of("spark.executor.cores", "9"));

    assertThat(conf.get("spark.master")).matches("local\\[\\d+]");
    assertThat(conf)
        .containsEntry("spark.submit.deployMode", "client")
        .containsEntry("spark.driver.bindAddress", "127.0.0.1")
        .containsEntry("spark.ui.enabled", "false")
        .containsEntry("spark.eventLog.enabled", "false")
        .containsEntry("spark.driver.memory", "2g")
        .doesNotContainKey("spark.executor.cores");
    assertThat(master.environment()).doesNotContainKey("HADOOP_CONF_DIR");
  }
}
