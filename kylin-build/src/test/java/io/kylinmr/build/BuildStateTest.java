package io.kylinmr.build;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.kylinmr.spi.source.DirectReading;
import org.junit.jupiter.api.Test;

class BuildStateTest {
  @Test
  void aPlanThatRelease020LeftUnfinishedHasNoFilter() throws Exception {
    String file =
        """
        {"format":"direct-reading","format_version":2,"content":{"rows":6000000000,"bytes":512},"crc32c":"9c98c890"}""";
    assertThat(BuildState.DIRECT.readFile(file.getBytes(UTF_8), "The plan", "Resume the job."))
        .isEqualTo(new DirectReading(6_000_000_000L, 512, null));
  }
}
