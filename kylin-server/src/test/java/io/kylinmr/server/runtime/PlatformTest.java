package io.kylinmr.server.runtime;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.collect.Maps;
import com.google.common.io.Closer;
import io.kylinmr.hadoop.cluster.ClusterHadoop;
import io.kylinmr.hive.Hive;
import io.kylinmr.metadata.error.InvalidInputException;
import io.kylinmr.metadata.settings.Settings;
import io.kylinmr.metadata.store.FileMetadataStore;
import io.kylinmr.metadata.store.MetadataStore;
import io.kylinmr.service.home.DataFolder;
import io.kylinmr.service.home.ServerSettings;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.ZoneId;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What the cluster runtime refuses before it connects to anything. */
class PlatformTest {
  private static final Settings CLUSTER = Settings.of(Map.of("kylin.runtime", "cluster"));

  @TempDir Path folder;

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "core-site.xml  |                              | has no readable core-site.xml",
        "core-site.xml  | <configuration/>             | do not give a shared file system",
        "yarn-site.xml  | <configuration>              | yarn-site.xml is not well-formed XML",
        "hive-site.xml  | <configuration/>             | address as hive.metastore.uris",
        "hbase-site.xml |                              | HBASE_CONF_DIR is"
      })
  void siteFilesThatDescribeNoClusterAreRefused(String file, String content, String message)
      throws IOException {
    Path site = Files.createDirectory(folder.resolve("site"));
    for (Map.Entry<String, String> setting :
        Map.of(
                "core",
                "fs.defaultFS",
                "yarn",
                "unused",
                "hive",
                "hive.metastore.uris",
                "hbase",
                "unused")
            .entrySet()) {
      Files.writeString(
          site.resolve(setting.getKey() + "-site.xml"),
          "<configuration><property><name>%s</name><value>never://asked</value></property></configuration>"
              .formatted(setting.getValue()));
    }
    Files.delete(site.resolve(file));
    if (content != null) {
      Files.writeString(site.resolve(file), content);
    }
    Map<String, String> environment =
        Maps.toMap(
            Set.of("HADOOP_CONF_DIR", "HIVE_CONF_DIR", "HBASE_CONF_DIR"), key -> site.toString());
    assertRefused(environment, message);
  }

  @Test
  void aMissingVariableIsNamed() throws IOException {
    assertRefused(Map.of(), "kylin.runtime is cluster, but HADOOP_CONF_DIR is not set");
  }

  @Test
  void thePlaceOfSegmentsChangesOnlyWhileThereAreNone() throws IOException {
    try (DataFolder data = DataFolder.open(folder)) {
      StorageLocationCheck.check(data, filesOf(data), Settings.DEFAULTS, true);
      assertThatThrownBy(() -> StorageLocationCheck.check(data, filesOf(data), CLUSTER, true))
          .hasMessageContaining("kylin.runtime=embedded");

      StorageLocationCheck.check(data, filesOf(data), CLUSTER, false);
      StorageLocationCheck.check(data, filesOf(data), CLUSTER, true);
      assertThatThrownBy(
              () -> StorageLocationCheck.check(data, filesOf(data), Settings.DEFAULTS, true))
          .hasMessageContaining("kylin.runtime=cluster");
    }
  }

  @Test
  void theFirstFormatOfThePlacesIsRead() throws IOException {
    try (DataFolder data = DataFolder.open(folder)) {
      Files.writeString(
          data.resolve("segment-places.json"),
          """
          {"format":"segment-places","format_version":1,"content":{"settings":{\
          "kylin.env.hdfs-working-dir":"/elsewhere","kylin.runtime":"cluster",\
          "kylin.storage.hbase.namespace":"default"}},"crc32c":"47c4d9cb"}
          """);
      assertThatThrownBy(() -> StorageLocationCheck.check(data, filesOf(data), CLUSTER, true))
          .hasMessageContaining("kylin.env.hdfs-working-dir=/elsewhere");
    }
  }

  @ParameterizedTest
  @CsvSource({"Asia/Shanghai,,Asia/Shanghai", "Asia/Shanghai,UTC+9,GMT+09:00", "LOCAL,,", ",,"})
  void theSourcesZoneIsOursOrElseHivesOrElseTheMachines(String hives, String ours, String expected)
      throws Exception {
    String entry = "<property><name>%s</name><value>%s</value></property>";
    for (String file : List.of("core", "yarn", "hive")) {
      Files.writeString(
          folder.resolve(file + "-site.xml"),
          "<configuration>%s%s%s</configuration>"
              .formatted(
                  entry.formatted("fs.defaultFS", "never://asked"),
                  entry.formatted("hive.metastore.uris", "never://asked"),
                  hives == null ? "" : entry.formatted("hive.local.time.zone", hives)));
    }
    Map<String, String> environment =
        Maps.toMap(Set.of("HADOOP_CONF_DIR", "HIVE_CONF_DIR"), key -> folder.toString());
    Settings settings =
        Settings.of(Map.of("kylin.source.hive.time-zone", ours == null ? "" : ours));
    Hive hive =
        Platform.hiveOnCluster(
            new ClusterHadoop(environment, settings, () -> "id"), environment, folder, settings);
    assertThat(hive.timeZone().getRules())
        .isEqualTo(
            (expected == null ? ServerSettings.MACHINE_ZONE : ZoneId.of(expected)).getRules());
  }

  private static MetadataStore filesOf(DataFolder data) {
    return new FileMetadataStore(data.resolve("metadata"));
  }

  private void assertRefused(Map<String, String> environment, String message) throws IOException {
    try (Closer closer = Closer.create()) {
      DataFolder data = closer.register(DataFolder.open(folder.resolve("data")));
      assertThatThrownBy(() -> Platform.open(data, CLUSTER, environment, closer))
          .isInstanceOf(InvalidInputException.class)
          .hasMessageContaining(message);
    }
  }
}
