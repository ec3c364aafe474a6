package io.kylinmr.service.security;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.util.concurrent.Uninterruptibles;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletionService;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorCompletionService;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

@Timeout(60)
class PasswordCheckTest {
  private static final PasswordHash STORED = PasswordHash.of("right", 1);

  private final ManualTicker time = new ManualTicker();
  private final AtomicInteger hashes = new AtomicInteger();
  private final ExecutorService threads = Executors.newCachedThreadPool();
  private final CompletionService<String> answers = new ExecutorCompletionService<>(threads);
  private CountDownLatch hashingMayEnd = new CountDownLatch(0);
  private final PasswordCheck check =
      new PasswordCheck(
          time,
          (stored, password) -> {
            Uninterruptibles.awaitUninterruptibly(hashingMayEnd);
            hashes.incrementAndGet();
            return stored.matches(password);
          });

  @AfterEach
  void stop() {
    hashingMayEnd.countDown();
    threads.shutdown();
  }

  @Test
  void aRightPasswordIsHashedOnceHoweverManyClientsSendIt() throws Exception {
    for (int i = 0; i < PasswordCheck.MAX_WAITING; i++) {
      answers.submit(() -> attempt("ann", "right", "home"));
    }
    assertThat(take(PasswordCheck.MAX_WAITING)).containsOnly("yes");
    assertThat(attempt("ann", "right", "office")).isEqualTo("yes");
    assertThat(hashes).hasValue(1);
    assertThat(check.matches("ann", PasswordHash.of("new", 1), "right", "home")).isFalse();
  }

  @Test
  void guessingIsHeldToItsRateEvenWhileTheRealUserIsAtWork() {
    int judged = 0;
    for (int second = 0; second < 600; second++) {
      for (int i = 0; i < 10; i++) {
        attempt("ann", "right", "home");
        judged += attempt("ann", "guess" + second + " " + i, "home").equals("no") ? 1 : 0;
      }
      time.advance(Duration.ofSeconds(1));
    }
    assertThat(judged).isEqualTo(5 + 59);
    assertThat(hashes).hasValue(judged + 1);
  }

  @Test
  void aRefusalSaysNothingOfThePasswordAndSoonEnds() {
    attempt("ann", "right", "home");
    IntStream.range(0, 100).forEach(i -> attempt("ann", "guess" + i, "home"));

    assertThat(attempt("ann", "right", "home")).isEqualTo("wait 10");
    assertThat(attempt("ann", "right", "office")).isEqualTo("yes");
    assertThat(attempt("bob", "right", "home")).isEqualTo("yes");
    time.advance(Duration.ofSeconds(10));
    assertThat(attempt("ann", "right", "home")).isEqualTo("yes");
  }

  @Test
  void aScriptWithAnOldPasswordSlowsOnlyItself() {
    assertThat(IntStream.range(0, 7).mapToObj(i -> attempt("ann", "old", "home")))
        .containsExactly("no", "no", "no", "no", "no", "wait 10", "wait 10");
    assertThat(hashes).hasValue(1);
    assertThat(attempt("ann", "right", "home")).isEqualTo("yes");
  }

  @Test
  void tryingManyNamesIsSlowedButSparesThoseWhoLoggedInFromThere() {
    attempt("ann", "right", "home");
    assertThat(IntStream.range(0, 100).mapToObj(i -> attempt("user" + i, "guess", "home")))
        .filteredOn("no"::equals)
        .hasSize(30);
    assertThat(attempt("ann", "right", "home")).isEqualTo("yes");
  }

  @Test
  void guessesSentTogetherGainNothing() throws Exception {
    hashingMayEnd = new CountDownLatch(1);
    IntStream.range(0, 20).forEach(i -> answers.submit(() -> attempt("ann", "guess" + i, "home")));
    assertThat(take(15)).containsOnly("wait 10");
    hashingMayEnd.countDown();
    assertThat(take(5)).containsOnly("no");
  }

  @Test
  void aFloodFromManySourcesHoldsFewThreadsAndDelaysNoKnownPassword() throws Exception {
    attempt("ann", "right", "home");
    hashingMayEnd = new CountDownLatch(1);
    IntStream.range(0, PasswordCheck.MAX_WAITING + 10)
        .forEach(i -> answers.submit(() -> attempt("ann", "guess", "source" + i)));
    assertThat(take(10)).containsOnly("wait 1");
    assertThat(attempt("ann", "right", "home")).isEqualTo("yes");
    hashingMayEnd.countDown();
    assertThat(take(PasswordCheck.MAX_WAITING)).containsOnly("no");
    assertThat(attempt("bob", "right", "home")).isEqualTo("yes");
  }

  private String attempt(String user, String password, String source) {
    try {
      return check.matches(user, STORED, password, source) ? "yes" : "no";
    } catch (TooManyLoginsException e) {
      return "wait " + e.seconds();
    }
  }

  private List<String> take(int count) throws Exception {
    List<String> taken = new ArrayList<>();
    while (taken.size() < count) {
      taken.add(answers.take().get());
    }
    return taken;
  }
}
