package io.kylinmr.query.columnar;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Iterators;
import com.google.common.util.concurrent.Uninterruptibles;
import io.kylinmr.metadata.settings.Settings;
import io.kylinmr.query.runtime.QueryBudget;
import java.util.Collections;
import java.util.Iterator;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class ScanThreadsTest {
  @Test
  void aQueryEndsWhileAnotherHasEveryHelper() throws Exception {
    try (ScanThreads threads = new ScanThreads(1);
        QueryBudget budget = new QueryBudget(Settings.DEFAULTS)) {
      CountDownLatch allAtWork = new CountDownLatch(threads.count());
      CountDownLatch letGo = new CountDownLatch(1);
      Task<Integer> stuck =
          new Task<>(
              true,
              () -> {
                allAtWork.countDown();
                Uninterruptibles.awaitUninterruptibly(letGo);
                return 0;
              });
      FutureTask<Integer> heavy =
          new FutureTask<>(
              () ->
                  Iterators.size(
                      threads.inOrder(Collections.nCopies(1000, stuck).iterator(), budget)));
      new Thread(heavy).start();
      try {
        assertThat(allAtWork.await(1, TimeUnit.MINUTES)).as("every thread has a task").isTrue();
        Iterator<Task<Integer>> small =
            IntStream.range(0, 9).mapToObj(i -> new Task<>(true, () -> i)).iterator();
        assertThat(threads.inOrder(small, budget))
            .toIterable()
            .containsExactly(0, 1, 2, 3, 4, 5, 6, 7, 8);
      } finally {
        letGo.countDown();
      }
      assertThat(heavy.get()).isEqualTo(1000);
    }
  }
}
