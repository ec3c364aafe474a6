package io.kylinmr.job;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.util.concurrent.Uninterruptibles;
import io.kylinmr.metadata.settings.Settings;
import io.kylinmr.metadata.store.MemoryStore;
import io.kylinmr.metadata.store.MetadataStore;
import java.io.IOException;
import java.time.Clock;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** Schedulers on one store. Each one's clock is a year ahead of the one before. */
@Timeout(60)
class SeveralServersTest {
  private static final Duration BEAT = Duration.ofMillis(20);
  private static final Duration BRIEF = Duration.ofMillis(100);
  private static final Duration ENDLESS = Duration.ofDays(1);

  private final Script script = new Script();
  private final FaultyStore store = new FaultyStore();
  private final StoreLink link = new StoreLink(store);
  private final List<Scheduler> servers = new ArrayList<>();
  private volatile SchedulerMembership.Fence fence = Script::fenceOff;

  @AfterEach
  void stop() {
    script.gate.release(100);
    servers.forEach(Scheduler::close);
  }

  @Test
  void eachJobRunsOnceAndItsEndIsReportedOnce() throws Exception {
    List<Scheduler> all =
        List.of(worker("a", store, ENDLESS), worker("b", store, ENDLESS), queryServer());
    List<String> ids = IntStream.range(0, 30).mapToObj(Integer::toString).toList();
    for (int i = 0; i < ids.size(); i++) {
      script.submit(all.get(i % 3), ids.get(i));
    }
    for (String id : ids) {
      assertThat(all.get(2).await(id).status()).isEqualTo(Status.FINISHED);
    }
    all.forEach(Scheduler::close);
    assertThat(script.ran).hasSize(90).doesNotHaveDuplicates();
    assertThat(script.ends).hasSize(30).doesNotHaveDuplicates();
    assertThat(new JobStore(store).queue()).isEmpty();
  }

  @Test
  void aJobThatBeginsBeforeItsSubmitterHearsOfTheWriteIsSubmitted() throws Exception {
    script.second = script.waitAtGate;
    MetadataStore answerIsLost =
        new MemoryStore(true) {
          @Override
          public boolean compareAndSet(String key, long version, String content)
              throws IOException {
            boolean written = super.compareAndSet(key, version, content);
            if (written && key.equals("job/j") && version == ABSENT) {
              script.entered.acquireUninterruptibly();
              throw new IOException("No answer");
            }
            return written;
          }
        };
    Scheduler server = worker("a", answerIsLost, ENDLESS);

    script.submit(server, "j");

    script.gate.release();
    assertThat(server.await("j").status()).isEqualTo(Status.FINISHED);
    assertThat(script.ran).containsExactly("ja", "jb", "jc");
    assertThat(script.discarded).isEmpty();
  }

  @Test
  void aServerThatRunsNoJobsShowsAndControlsThem() throws Exception {
    Scheduler query = queryServer();
    worker("a", store, ENDLESS);
    script.holdInSecondStep(query, "j");
    until(() -> query.get("j").steps().get(1).progress() == 0.5);
    assertThat(query.get("j").lease().server()).isEqualTo("a");
    assertThat(query.isIdle()).isTrue();

    assertThat(query.pause("j").status()).isEqualTo(Status.STOPPED);
    script.second = script.waitAtGate;
    query.resume("j");
    script.entered.acquire();
    assertThat(query.cancel("j").status()).isEqualTo(Status.DISCARDED);
    servers.forEach(Scheduler::close);
    assertThat(script.ran).containsExactly("ja", "jb", "jb");
    assertThat(script.serverWasStopping).containsExactly(false, false);
    assertThat(script.held).isEmpty();
    assertThat(script.ends).containsExactly("j DISCARDED");
  }

  @Test
  void aServerThatStopsHandsItsJobOverAtItsStep() throws Exception {
    Scheduler first = worker("a", store, ENDLESS);
    script.holdInSecondStep(first, "j");
    Scheduler second = worker("b", store, ENDLESS);
    first.close();
    assertThat(second.await("j").status()).isEqualTo(Status.FINISHED);
    assertThat(script.ran).containsExactly("ja", "jb", "jb", "jc");
  }

  @Test
  void aServerTakesItsOwnJobBackAtOnceAfterACrash() throws Exception {
    script.holdInSecondStep(worker("a", link, ENDLESS), "j");
    link.setCut(true);
    assertThat(worker("a", store, ENDLESS).await("j").status()).isEqualTo(Status.FINISHED);
    assertThat(script.ran).containsExactly("ja", "jb", "jb", "jc");
  }

  @Test
  void aWorkerThatWakesAfterATakeoverWritesNoStateAndBeginsNoStep() throws Exception {
    Scheduler stalled = worker("a", link, BRIEF);
    script.second =
        context -> {
          script.entered.release();
          script.gate.acquireUninterruptibly();
          context.log("stale");
        };
    script.submit(stalled, "j");
    script.entered.acquire();
    script.second = Script.NOTHING;
    link.setCut(true);

    Job finished = worker("b", store, ENDLESS).await("j");
    MetadataStore.Entry stored = store.get("job/j").orElseThrow();
    link.setCut(false);
    assertThat(stalled.get("j")).isEqualTo(finished);
    script.gate.release();
    stalled.await("j");

    assertThat(store.get("job/j")).contains(stored);
    assertThat(script.ran).containsExactly("ja", "jb", "j'a", "j'b", "j'c");
    assertThat(script.discarded).containsExactly("j", "j");
    assertThat(script.ends).containsExactly("j FINISHED");
  }

  @Test
  void aJobDoesNotGoOnUntilItsOldRunIsFencedOff() throws Exception {
    script.holdInSecondStep(worker("a", link, BRIEF), "j");
    link.setCut(true);
    fence =
        request -> {
          script.entered.release();
          throw new IOException("Not now");
        };
    Scheduler second = worker("b", store, ENDLESS);
    script.entered.acquire(2);
    link.setCut(false);
    until(() -> !script.serverWasStopping.isEmpty());
    assertThat(script.ran).containsExactly("ja", "jb");

    fence = Script::fenceOff;
    assertThat(second.await("j").status()).isEqualTo(Status.FINISHED);
    assertThat(script.ran).containsExactly("ja", "jb", "j'a", "j'b", "j'c");
    assertThat(script.serverWasStopping).containsExactly(false);
  }

  @Test
  void aDeadServersJobCanBeCancelledWithNoWorkerLeft() throws Exception {
    script.holdInSecondStep(worker("a", link, BRIEF), "j");
    link.setCut(true);
    assertThat(queryServer().cancel("j").status()).isEqualTo(Status.DISCARDED);
    assertThat(script.discarded).containsExactly("j", "j'");
    assertThat(script.ends).containsExactly("j DISCARDED");
  }

  @Test
  void aSubmitterThatStallsIsCancelledAndGivesBackWhatItTakesLater() throws Exception {
    Scheduler worker = worker("a", store, BRIEF);
    assertThatThrownBy(
            () ->
                queryServer()
                    .submit(
                        Script.request("j", 0),
                        () -> {
                          until(() -> worker.liveRequests().isEmpty());
                          script.held.add("j");
                        }))
        .hasMessageContaining("Submit it again");
    assertThat(script.held).isEmpty();
    assertThat(script.ran).isEmpty();
  }

  @Test
  void aGapInWatchingDoesNotCountAsTheWritersSilence() throws InterruptedException {
    LeaseTimer leaseTimer = new LeaseTimer(Duration.ofMillis(1));
    leaseTimer.of("j", 1);
    Thread.sleep(10);
    assertThat(leaseTimer.of("j", 1).observed()).hasMillis(2);
    assertThat(leaseTimer.of("j", 2).total()).isZero();
  }

  private Scheduler worker(String name, MetadataStore reached, Duration lease) throws IOException {
    return start(
        reached,
        new SchedulerMembership(name, true, BEAT, lease, request -> fence.fenceOff(request)));
  }

  private Scheduler queryServer() throws IOException {
    return start(store, new SchedulerMembership("query", false, BEAT, ENDLESS, fence));
  }

  private Scheduler start(MetadataStore reached, SchedulerMembership membership)
      throws IOException {
    Clock clock = Clock.offset(Clock.systemUTC(), Duration.ofDays(365L * servers.size()));
    Settings keepAll = Settings.of(Map.of("kylin.job.history-days", "0"));
    Scheduler scheduler = new Scheduler(reached, script, keepAll, clock, membership);
    servers.add(scheduler);
    return script.watch(scheduler);
  }

  private interface Condition {
    boolean holds() throws IOException;
  }

  private static void until(Condition condition) throws IOException {
    while (!condition.holds()) {
      assertThat(Thread.currentThread().isInterrupted()).as("timed out").isFalse();
      Uninterruptibles.sleepUninterruptibly(BEAT);
    }
  }
}
