package io.kylinmr.server.doctor;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

class ChecksTest {
  @Test
  void aCheckThatNeverAnswersFailsAndThoseThatNeedItAreSkipped() {
    CompletableFuture<String> silence = new CompletableFuture<>();
    Advice advice = new Advice("Start it.", "Ask for the right.");
    Checks checks = new Checks(Duration.ofSeconds(1));
    checks.add("HDFS", List.of(), advice, silence::join);
    checks.add("Hive", List.of("HDFS"), advice, () -> "fine");

    List<Finding> findings = checks.findings();
    silence.complete("late");
    assertThat(findings).extracting(Finding::status).containsExactly("failed", "skipped");
    assertThat(findings.get(0).detail()).contains("No answer", "Start it.");
  }
}
