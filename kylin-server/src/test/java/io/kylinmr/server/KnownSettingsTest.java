package io.kylinmr.server;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.kylinmr.metadata.settings.Setting;
import io.kylinmr.metadata.settings.Settings;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class KnownSettingsTest {
  @Test
  void kylinPropertiesListsEverySettingWithItsDefault() throws IOException {
    Path file = Path.of(System.getProperty("kylin.test.root"), "conf/kylin.properties");
    Map<String, String> listed =
        Files.readAllLines(file).stream()
            .filter(line -> line.startsWith("#kylin."))
            .map(line -> line.substring(1).split("=", 2))
            .collect(Collectors.toMap(pair -> pair[0], pair -> pair[1]));
    assertThat(listed.keySet())
        .containsExactlyInAnyOrderElementsOf(
            Kylin.SETTINGS.all().stream().map(Setting::key).toList());
    listed.forEach(
        (key, value) ->
            assertThat(Kylin.SETTINGS.isInForce(Settings.DEFAULTS, key, value)).as(key).isTrue());
    assertThat(Files.readString(file)).contains(Kylin.SETTINGS.prefixes());
  }

  @Test
  void anOldNameBecomesThePresentOne() {
    assertThat(Kylin.SETTINGS.checked(Map.of("kylin.hbase.region.cut", "2")))
        .isEqualTo(Map.of("kylin.storage.hbase.region-cut-gb", "2"));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "kylin.cube.algoritm | layer | Did you mean 'kylin.cube.algorithm'?",
        "kylin.cube.algorithm | fast | must be one of",
        "kylin.runtime | spark | one of embedded, cluster",
        "kylin.engine.mr.config-override.mapreduce.map.java.opts | -Xmx1g -Da=b | only a heap size",
        "kylin.source.hive.config-override.mapreduce.job.queuename | ${a} | a queue",
        "kylin.server.address | '' | a host name",
        "kylin.server.port | 1 | A request cannot set",
        "kylin.cube.aggrgroup.max-combination | 9 | A request cannot set",
        "kylin.engine.mr.config-override.fs.file.impl | x | A request cannot set"
      })
  void aJobCarriesOnlyGoodValuesOfItsOwnSettings(String key, String value, String message) {
    assertThatThrownBy(() -> Kylin.SETTINGS.checkedForJob(Map.of(key, value)))
        .hasMessageContaining(message);
  }
}
