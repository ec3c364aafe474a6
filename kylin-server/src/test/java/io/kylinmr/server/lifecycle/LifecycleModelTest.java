package io.kylinmr.server.lifecycle;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Multiset;
import java.io.IOException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/**
 * Random lives of a cube, on the real services and kernels over memory. {@code
 * -Dlifecycle.seeds=5000} runs more, and {@code -Dlifecycle.first=N} starts at another seed.
 */
class LifecycleModelTest {
  private static final int USUAL_SEEDS = 200;

  @Test
  @Timeout(value = 1, unit = TimeUnit.HOURS)
  void everyAnswerIsTheOraclesAndCleanupLeavesTheLiveSegments() throws Exception {
    int seeds = Integer.getInteger("lifecycle.seeds", USUAL_SEEDS);
    long first = Long.getLong("lifecycle.first", 0);
    int half = seeds / 2;
    FutureTask<Multiset<String>> otherHalf =
        new FutureTask<>(() -> run(first + half, seeds - half));
    new Thread(otherHalf).start();
    Multiset<String> seen;
    try {
      seen = run(first, half);
      seen.addAll(otherHalf.get());
    } finally {
      otherHalf.cancel(true);
    }

    if (seeds >= USUAL_SEEDS) {
      assertThat(seen.count("query")).isGreaterThan(seen.count("query refused"));
      assertThat(seen.elementSet())
          .contains(
              "take in late rows",
              "take in undated rows",
              "keep expired days",
              "query a cube with a hole",
              "finish build",
              "finish refresh",
              "finish merge",
              "finish auto-merge",
              "finish optimize",
              "undo build",
              "undo refresh",
              "undo merge",
              "undo optimize",
              "undo retention",
              "undo delete",
              "undo purge",
              "undo drop",
              "undo rollback",
              "rollback races cleanup",
              "cancel",
              "fail",
              "resume",
              "clone",
              "enable",
              "disable",
              "drop refused",
              "purge refused");
    }
  }

  private static Multiset<String> run(long first, int seeds) throws IOException {
    try (Site site = new Site(new MemoryBackend())) {
      return Sequence.runAll(site, first, seeds, 25);
    }
  }
}
