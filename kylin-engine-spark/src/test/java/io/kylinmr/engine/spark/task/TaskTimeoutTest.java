package io.kylinmr.engine.spark.task;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

@Timeout(60)
class TaskTimeoutTest {
  private static final Duration SHORT = Duration.ofMillis(20);
  private static final Duration LONG = Duration.ofHours(1);

  private final CompletableFuture<IOException> givenUp = new CompletableFuture<>();

  @Test
  void aSilentTaskIsInterruptedAndFails() {
    TaskTimeout timeout = new TaskTimeout(SHORT, LONG, givenUp::complete);

    assertThatThrownBy(() -> Thread.sleep(LONG.toMillis()))
        .isInstanceOf(InterruptedException.class);
    assertThatThrownBy(timeout::end).hasMessageContaining("wrote nothing for 20 ms");
    assertThat(givenUp).isNotDone();
  }

  @Test
  void oneThatIgnoresTheInterruptIsGivenUp() {
    TaskTimeout timeout = new TaskTimeout(SHORT, SHORT, givenUp::complete);

    IOException hang = givenUp.join();

    assertThatThrownBy(timeout::end).isSameAs(hang);
    assertThat(Thread.interrupted()).isFalse();
  }

  @Test
  void oneThatGoesOnMayOutlastTheLimitAndZeroIsNoLimit() throws Exception {
    TaskTimeout busy = new TaskTimeout(Duration.ofSeconds(2), LONG, givenUp::complete);
    TaskTimeout unlimited = new TaskTimeout(Duration.ZERO, SHORT, givenUp::complete);

    for (int i = 0; i < 110; i++) {
      Thread.sleep(SHORT.toMillis());
      busy.progress();
    }
    busy.end();
    unlimited.end();

    assertThat(givenUp).isNotDone();
  }
}
