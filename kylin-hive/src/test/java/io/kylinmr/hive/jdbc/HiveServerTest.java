package io.kylinmr.hive.jdbc;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.kylinmr.metadata.error.InvalidInputException;
import io.kylinmr.metadata.settings.Settings;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class HiveServerTest {
  private static Settings beeline(String parameters) {
    return Settings.of(
        Map.of(
            "kylin.source.hive.client", "beeline", "kylin.source.hive.beeline-params", parameters));
  }

  @Test
  void beelinesOptionsGiveTheLogin(@TempDir Path folder) throws IOException {
    Path file = Files.writeString(folder.resolve("pass word"), " s3cret \n");
    String url = "jdbc:hive2://a:2181,b:2181/;serviceDiscoveryMode=zooKeeper";
    HiveServer server =
        HiveServer.of(
            beeline(
                "-n etl --silent=true -w '%s' --hiveconf a.b='x|y' -u \"%s\""
                    .formatted(file, url)));
    assertThat(server)
        .isEqualTo(new HiveServer(url, "etl", file.toString(), Map.of("hiveconf:a.b", "x|y")));
    assertThat(server.password()).isEqualTo(" s3cret ");
    assertThat(server.address()).isEqualTo("jdbc:hive2://a:2181,b:2181");
  }

  @Test
  void beelinesOptionsCountOnlyIfItIsTheClient() {
    assertThat(HiveServer.isWanted(beeline(""))).isTrue();
    assertThat(
            HiveServer.isWanted(
                Settings.of(Map.of("kylin.source.hive.beeline-params", "-u jdbc:hive2://a"))))
        .isFalse();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "-u jdbc:hive2://a -p s3cret             | jdbc-password-file",
        "-u jdbc:hive2://a/;password=s3cret      | jdbc-password-file",
        "-u jdbc:hive2://a -ps3cret              | Option 2 of",
        "-u jdbc:hive2://a --password=s3cret     | Option 2 of",
        "-u jdbc:hive2://a -w /missing           | password from /missing",
        "-u jdbc:hive2://                        | needs a URL",
        "-u jdbc:hive2://etl:s3cret@a            | needs a URL",
        "-n etl                                  | needs a URL",
        "-u                                      | Give it a value"
      })
  void mistakesAreRefusedWithoutQuotingASecret(String parameters, String expected) {
    assertThatThrownBy(() -> HiveServer.of(beeline(parameters)))
        .isInstanceOf(InvalidInputException.class)
        .hasMessageContaining(expected)
        .hasMessageNotContaining("s3cret");
  }

  @ParameterizedTest
  @CsvSource({
    "a:1, a:1/;socketTimeout=600000",
    "a/db;ssl=true?x=1#y=2, a/db;ssl=true;socketTimeout=600000?x=1#y=2",
    "a/;socketTimeout=5, a/;socketTimeout=5"
  })
  void aSilentServerIsNotAwaitedForEver(String given, String used) {
    assertThat(HiveServer.of(beeline("-u jdbc:hive2://" + given)).urlWithTimeout())
        .isEqualTo("jdbc:hive2://" + used);
  }
}
