package io.kylinmr.hadoop;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class VersionsTest {
  private final Versions versions = new Versions("HBase", 2, List.of("2.0", "2.6"));

  @ParameterizedTest
  @CsvSource({
    "2.0.2.3.1.0.0-78, is supported",
    "2.6.1-hadoop3, is supported",
    "2.1.0-cdh6.3.2, only 2.0 or 2.6 has been tested",
    "2.60.1, only 2.0 or 2.6",
    "10.0.0, only 2.0 or 2.6",
    "Unknown, only 2.0 or 2.6"
  })
  void aVersionIsJudgedByItsReleaseLine(String version, String verdict) {
    assertThat(versions.judge(version)).contains(version, verdict);
  }

  @Test
  void anOldOneIsRefusedByName() {
    assertThatThrownBy(() -> versions.judge("1.2.0-cdh5.16.2"))
        .hasMessageContaining("HBase 1.2.0-cdh5.16.2 is too old");
  }
}
