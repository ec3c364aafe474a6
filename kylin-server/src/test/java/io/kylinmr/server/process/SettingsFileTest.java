package io.kylinmr.server.process;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_16;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.kylinmr.metadata.settings.SettingKeys;
import io.kylinmr.metadata.settings.Settings;
import io.kylinmr.server.Kylin;
import io.kylinmr.service.home.ServerSettings;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class SettingsFileTest {
  private static final String A_SITES_FILE =
      """
      # Kylin 3 at a site
      kylin.metadata.url=kylin_metadata@hbase
      kylin.env.hdfs-working-dir=/kylin
      kylin.env.zookeeper.zk-auth=digest:ADMIN:hunter2
      kylin.security.profile=ldap
      kylin.security.ldap.connection-password=hunter2
      hunter2
      kylin.engine.spark-conf.spark.driver.extraJavaOptions=-Dhdp.version=${hdp.version}
      kylin.engine.flink-conf.jobmanager.heap.size=2G
      kylin.stream.index.path=C:\\users\\kylin\\
      kylin.web.timezone=GMT+8\s\s
      kylin.web.help.length=${kylin.web.help.length}
      site.queue=cubes\s
      kylin.engine.mr.config-override.mapreduce.job.queuename=root.${site.queue}\s
      kylin.engine.mr.config-override.hadoop.tmp.dir=/tmp/${user.name}
      kylin.job.notification-admin-emails=a@example.org,\\
          b@example.org
      kylin.storage.hbase.compression-codec=lzo
      kylin.job.concurrent.max.limit=7
      kylin.cube.algoritm=layer
      kylin.server.port\u00a0= 7171
      """;

  @TempDir Path folder;

  @ParameterizedTest
  @ValueSource(strings = {"\n", "\r\n"})
  void aFileOfKylinsLoads(String lineEnd) throws IOException {
    SettingsFile file = write("\uFEFF" + A_SITES_FILE.replace("\n", lineEnd));
    assertThat(file.under(Map.of()).server())
        .isEqualTo(
            Map.of(
                "kylin.engine.spark-conf.spark.driver.extraJavaOptions",
                "-Dhdp.version=${hdp.version}",
                "kylin.web.timezone",
                "GMT+8",
                "kylin.engine.mr.config-override.mapreduce.job.queuename",
                "root.cubes",
                "kylin.engine.mr.config-override.hadoop.tmp.dir",
                "/tmp/${user.name}",
                "kylin.job.notification-admin-emails",
                "a@example.org,b@example.org",
                "kylin.job.max-concurrent-jobs",
                "7",
                "kylin.security.profile",
                "ldap",
                "kylin.server.port",
                "7171"));
  }

  @ParameterizedTest
  @ValueSource(strings = {"${env.SCRATCH:-/tmp}/mr", "pa$${word}"})
  void whatIsNoReferenceStaysAsItIs(String value) throws IOException {
    String key = "kylin.engine.mr.config-override.some.key";
    assertThat(write(key + "=" + value).under(Map.of()).server()).containsEntry(key, value);
  }

  @Test
  void oneListHasTheIdleKeysAndNoValue() throws IOException {
    SettingsFile file = write(A_SITES_FILE);
    IgnoredSettings idle = file.ignored(file.under(Map.of()));
    assertThat(List.of(idle.text().orElseThrow(), idle.sentence()))
        .allSatisfy(
            list ->
                assertThat(list)
                    .contains(
                        "kylin.cube.algoritm (did you mean kylin.cube.algorithm?)",
                        "kylin.metadata.url (only with kylin.runtime=cluster)",
                        "compression-codec (its value is not offered",
                        "line 7 (not a setting)",
                        "kylin.security.ldap.connection-password",
                        "kylin.stream.index.path")
                    .containsOnlyOnce("did you mean")
                    .doesNotContain("hunter2", "timezone", "config-override"));
    Settings onCluster = file.under(Map.of("kylin.runtime", "cluster"));
    assertThat(onCluster.server()).containsEntry("kylin.metadata.url", "kylin_metadata@hbase");
    assertThat(file.ignored(onCluster).sentence()).doesNotContain("kylin.metadata.url");
  }

  @Test
  void ourOwnFileHasNothingToList() throws IOException {
    SettingsFile file =
        SettingsFile.read(Path.of(System.getProperty("kylin.test.root"), "conf/kylin.properties"));
    assertThat(file.ignored(Settings.DEFAULTS).text()).isEmpty();
  }

  @Test
  void theOverrideFileBeatsTheFileUnderAnyNameAndDBeatsBoth() throws IOException {
    SettingsFile before = write("kylin.job.max-concurrent-jobs=3\nkylin.server.port=bad");
    Files.writeString(
        folder.resolve("kylin.properties.override"), "kylin.job.concurrent.max.limit=4");
    assertThat(before.hasChanged()).isTrue();
    assertThat(SettingsFile.read(before.file()).under(Map.of("kylin.server.port", "1")).server())
        .isEqualTo(Map.of("kylin.job.max-concurrent-jobs", "4", "kylin.server.port", "1"));
  }

  @Test
  void allBadValuesComeAtOnceWithTheirLinesAndNoSecret() throws IOException {
    SettingsFile file =
        write(
            """
            kylin.server.port=7070 # the usual one
            kylin.job.notification-webhook-url=https://bot:hunter2@example.org/
            login=hunter2
            kylin.job.retry=${login}
            kylin.kerberos.keytab=relative
            kylin.web.timezone=${kylin.web.timezone}
            """);
    assertThatThrownBy(() -> file.under(Map.of("kylin.runtime", "cluster")))
        .hasMessageContainingAll(
            "line 1: The setting kylin.server.port is '7070 # the usual one', but must be",
            "line 2: The setting kylin.job.notification-webhook-url must be",
            "line 4: With its ${...} filled in",
            "line 5: ",
            "line 6: A ${...} here leads back to itself")
        .hasMessageNotContaining("hunter2");
  }

  @Test
  void aFileThatCannotBeReadIsNamed() throws IOException {
    Path override = Files.createDirectory(folder.resolve("kylin.properties.override"));
    assertThatThrownBy(() -> write("")).hasMessageStartingWith(override + " cannot be read");
  }

  @Test
  void otherEncodingsAreRefusedOnlyWhereTheyCount() throws IOException {
    Path path = folder.resolve("kylin.properties");
    Files.writeString(path, "# Größe\nkylin.web.title=Größe\nkylin.server.port=1", ISO_8859_1);
    assertThat(SettingsFile.read(path).under(Map.of()).get(ServerSettings.PORT)).isEqualTo(1);
    Files.writeString(path, "#\nkylin.job.notification-mail-password=Größe", ISO_8859_1);
    assertThatThrownBy(() -> SettingsFile.read(path).under(Map.of()))
        .hasMessageContainingAll("line 2", "not UTF-8");
    Files.writeString(path, "kylin.server.port=1", UTF_16);
    assertThatThrownBy(() -> SettingsFile.read(path))
        .hasMessageContaining("Save the file as UTF-8");
  }

  @ParameterizedTest
  @CsvSource({
    "server.port, kylin.server.port",
    "KYLIN_SERVER_PORT, kylin.server.port",
    "kylin.job.maxConcurrentJobs, kylin.job.max-concurrent-jobs",
    "kylin.engine.mr.config-overide.a.b, kylin.engine.mr.config-override.a.b",
    "kylin.engine.mr.mem-config-override.a.b,",
    "kylin.server.cluster-servers,",
    "kylin.storage.url,"
  })
  void aNearKeyIsSuggested(String given, String meant) {
    assertThat(SettingKeys.nearest(given, Kylin.SETTINGS.keys()))
        .isEqualTo(Optional.ofNullable(meant));
  }

  private SettingsFile write(String text) throws IOException {
    return SettingsFile.read(Files.writeString(folder.resolve("kylin.properties"), text));
  }
}
