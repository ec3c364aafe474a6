package io.kylinmr.service.query;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.kylinmr.metadata.settings.Settings;
import io.kylinmr.query.api.QueryRequest;
import io.kylinmr.query.api.QuerySettings;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BooleanSupplier;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

@Timeout(60)
class QueryQueueTest {
  private final ExecutorService threads = Executors.newCachedThreadPool();
  private final CountDownLatch release = new CountDownLatch(1);
  private final AtomicInteger begun = new AtomicInteger();
  private QueryQueue queue;

  @AfterEach
  void stop() {
    queue.close();
    threads.shutdownNow();
  }

  @Test
  void queriesPastTheLimitWaitAndPastTheQueueAreRefused() throws Exception {
    open(Map.of(QueryQueue.MAX_RUNNING.key(), "3"));
    List<Future<String>> all = new ArrayList<>();
    while (all.size() < QueryQueue.MAX_IN_PROGRESS) {
      all.add(threads.submit(() -> run(() -> false)));
    }
    await(() -> queue.inProgress().size() == all.size() && begun.get() >= 3);
    assertThatThrownBy(() -> run(() -> false)).isInstanceOf(BusyException.class);
    assertThat(begun).hasValue(3);

    release.countDown();
    for (Future<String> query : all) {
      assertThat(query.get()).isEqualTo("done");
    }
    assertThat(queue.inProgress()).isEmpty();
    assertThat(run(() -> false)).isEqualTo("done");
  }

  @Test
  void aQueryWhoseTurnDoesNotComeIsRefused() throws Exception {
    open(Map.of(QueryQueue.MAX_RUNNING.key(), "1", QuerySettings.TIMEOUT_SECONDS.key(), "1"));
    Future<String> first = threads.submit(() -> run(() -> false));
    await(() -> begun.get() == 1);

    assertThatThrownBy(() -> run(() -> false)).hasMessageContaining("waited 1 s");
    release.countDown();
    assertThat(first.get()).isEqualTo("done");
    assertThat(begun).hasValue(1);
  }

  @Test
  void anAbandonedQueryIsInterruptedAndItsThreadIsLeftClean() {
    open(Map.of());
    assertThatThrownBy(() -> run(() -> true)).hasMessageContaining("was stopped");
    assertThat(Thread.currentThread().isInterrupted()).isFalse();
  }

  @Test
  void aStopThatComesTooLateReachesNoLaterWork() throws Exception {
    open(Map.of());
    RunningQuery query = query(() -> false);
    String answer =
        queue.run(
            query,
            request -> {
              query.stop();
              return "done";
            });
    query.stop();
    assertThat(answer).isEqualTo("done");
    assertThat(Thread.currentThread().isInterrupted()).isFalse();
  }

  private void open(Map<String, String> settings) {
    queue = new QueryQueue(Settings.of(settings));
  }

  private String run(BooleanSupplier abandoned) throws IOException, InterruptedException {
    return queue.run(
        query(abandoned),
        request -> {
          begun.incrementAndGet();
          release.await();
          return "done";
        });
  }

  private static RunningQuery query(BooleanSupplier abandoned) {
    return new RunningQuery("id", "ann", QueryRequest.of("p", "select 1"), abandoned);
  }

  private static void await(BooleanSupplier condition) throws InterruptedException {
    while (!condition.getAsBoolean()) {
      Thread.sleep(5);
    }
  }
}
