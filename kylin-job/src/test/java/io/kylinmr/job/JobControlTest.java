package io.kylinmr.job;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.kylinmr.metadata.error.ConflictException;
import io.kylinmr.metadata.error.InvalidInputException;
import io.kylinmr.metadata.error.NotFoundException;
import io.kylinmr.metadata.settings.Settings;
import io.kylinmr.metadata.store.MetadataStore;
import java.io.IOException;
import java.time.Clock;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** Priorities, retries and what an operator can do to a job, on one server. */
@Timeout(60)
class JobControlTest {
  private static final Step.Action FAIL =
      context -> {
        throw new IOException("No route to host");
      };

  private final Script script = new Script();
  private final FaultyStore store = new FaultyStore();
  private Scheduler scheduler = new Scheduler(store, script, Settings.DEFAULTS, Clock.systemUTC());

  @AfterEach
  void stop() {
    scheduler.close();
  }

  @Test
  void theHighestPriorityGoesFirstAndEqualsByArrival() throws Exception {
    restart(Map.of("kylin.job.max-concurrent-jobs", "1"));
    script.holdInSecondStep(scheduler, "0");
    // The highest comes first, since a pass that is under way may fill the slot before it sees all.
    int[] priorities = {5, -10, -10, 0, 0};
    for (int i = 0; i < priorities.length; i++) {
      scheduler.submit(Script.request("" + (i + 1), priorities[i]), () -> {});
    }
    script.gate.release();
    scheduler.await("3");
    assertThat(script.ran)
        .filteredOn(step -> step.endsWith("a"))
        .containsExactly("0a", "1a", "4a", "5a", "2a", "3a");
  }

  @Test
  void statusesAreCountedWithoutReadingEndedJobsAgain() throws Exception {
    script.submit(scheduler, "done");
    scheduler.await("done");
    script.second = FAIL;
    script.submit(scheduler, "failed");
    scheduler.await("failed");
    assertThat(scheduler.statuses()).containsExactlyInAnyOrder(Status.FINISHED, Status.ERROR);

    long reads = store.readsOf(JobStore.keyOf("done"));
    scheduler.cancel("failed");
    assertThat(scheduler.statuses()).containsExactlyInAnyOrder(Status.FINISHED, Status.DISCARDED);
    assertThat((long) store.readsOf(JobStore.keyOf("done"))).isEqualTo(reads);
    scheduler.drop("done");
    assertThat(scheduler.statuses()).containsExactly(Status.DISCARDED);
  }

  @Test
  void aDamagedJobLeavesTheOthersCounted() throws Exception {
    script.submit(scheduler, "done");
    scheduler.await("done");
    store.compareAndSet(JobStore.keyOf("damaged"), MetadataStore.ABSENT, "{");

    assertThat(scheduler.statuses()).containsExactly(Status.FINISHED);
  }

  @Test
  void theEndOfALongQueueIsNotReadAtEveryPass() throws Exception {
    restart(Map.of("kylin.job.max-concurrent-jobs", "1"));
    script.holdInSecondStep(scheduler, "first");
    for (int piece = 0; piece < 60; piece++) {
      script.submit(scheduler, "" + piece);
    }
    script.submit(scheduler, "last");
    script.second = script.waitAtGate;
    script.gate.release(50);
    script.entered.acquire(50);
    assertThat(store.readsOf(JobStore.keyOf("last"))).isLessThan(10);
    script.gate.release(50);
    assertThat(scheduler.await("last").status()).isEqualTo(Status.FINISHED);
  }

  @Test
  void aTransientFaultIsRetriedAtItsStepAndOnlyTheEndIsReported() throws Exception {
    restart(Map.of("kylin.job.retry", "2", "kylin.job.retry-interval", "1"));
    AtomicInteger tries = new AtomicInteger();
    script.second = context -> (tries.incrementAndGet() < 3 ? FAIL : Script.NOTHING).run(context);
    script.submit(scheduler, "j");
    assertThat(scheduler.await("j").steps().get(1).output())
        .containsExactly("Retry 2, after: IOException: No route to host");
    assertThat(script.ran).containsExactly("ja", "jb", "jb", "jb", "jc");

    script.second = FAIL;
    script.submit(scheduler, "k");
    scheduler.await("k");
    assertThat(script.ran).filteredOn("kb"::equals).hasSize(3);
    assertThat(script.ends).containsExactly("j FINISHED", "k ERROR");
  }

  @Test
  void theWaitDoublesUpToAnHourAndBadInputNeverWaits() {
    Settings settings =
        Settings.of(Map.of("kylin.job.retry", "4", "kylin.job.retry-interval", "1200000"));
    List<Long> minutes = new ArrayList<>();
    for (Optional<Retry> retry = Retry.after(new IOException(), null, settings);
        retry.isPresent();
        retry = Retry.after(new IOException(), retry.get(), settings)) {
      minutes.add(Duration.ofMillis(retry.get().delayMillis()).toMinutes());
    }
    assertThat(minutes).containsExactly(20L, 40L, 60L, 60L);
    for (Throwable lasting :
        List.of(
            new InvalidInputException("x"), new ConflictException("x"), new OutOfMemoryError())) {
      assertThat(Retry.after(new IOException(lasting), null, settings)).isEmpty();
    }
  }

  @Test
  void aJobThatWaitsToRetryLeavesItsPlaceToOthersAndResumeEndsTheWait() throws Exception {
    restart(
        Map.of(
            "kylin.job.max-concurrent-jobs", "1",
            "kylin.job.retry", "1",
            "kylin.job.retry-interval", "3600000"));
    script.second =
        context -> {
          script.second = Script.NOTHING;
          FAIL.run(context);
        };
    script.submit(scheduler, "j");
    script.submit(scheduler, "k");
    assertThat(scheduler.await("k").status()).isEqualTo(Status.FINISHED);
    assertThat(scheduler.get("j").status()).isEqualTo(Status.PENDING);
    assertThat(scheduler.get("j").retry().cause()).contains("No route");
    assertThat(scheduler.isIdle()).isFalse();
    scheduler.resume("j");
    assertThat(scheduler.await("j").status()).isEqualTo(Status.FINISHED);
  }

  @Test
  void aPausedJobKeepsAllItHasAcrossARestartAndGoesOnAtItsStep() throws Exception {
    restart(Map.of());
    script.holdInSecondStep(scheduler, "j");
    assertThat(scheduler.pause("j").status()).isEqualTo(Status.STOPPED);
    restart(Map.of());
    assertThat(scheduler.pause("j").status()).isEqualTo(Status.STOPPED);
    assertThat(scheduler.isIdle()).isTrue();
    assertThat(scheduler.liveRequests()).isEmpty();
    assertThat(script.held).containsOnly("j");

    scheduler.resume("j");
    scheduler.await("j");
    assertThat(script.ran).containsExactly("ja", "jb", "jb", "jc");
    assertThat(script.ends).containsExactly("j FINISHED");
    assertThatThrownBy(() -> scheduler.pause("j")).hasMessageContaining("it is FINISHED");
  }

  @Test
  void ofManyJobsThatAreCancelledTogetherNoneStarts() throws Exception {
    restart(Map.of("kylin.job.max-concurrent-jobs", "1"));
    script.submit(scheduler, "done");
    scheduler.await("done");
    script.holdInSecondStep(scheduler, "running");
    script.submit(scheduler, "next");
    script.submit(scheduler, "last");

    assertThatThrownBy(() -> scheduler.cancelAll(List.of("next", "unknown")))
        .hasMessageContaining("no job 'unknown'");
    assertThat(scheduler.get("next").status()).isEqualTo(Status.PENDING);
    assertThat(scheduler.cancelAll(List.of("done", "running", "next", "last")))
        .extracting(Job::id)
        .containsExactlyInAnyOrder("running", "next", "last");
    assertThat(script.held).containsExactly("done");
    assertThat(script.ran).endsWith("runningb");
  }

  @Test
  void failedAndPausedJobsAreUnfinishedAndCancellingThemFreesWhatTheyHold() throws Exception {
    restart(Map.of());
    script.submit(scheduler, "done");
    scheduler.await("done");
    script.second =
        context -> {
          throw new InvalidInputException("No.");
        };
    script.submit(scheduler, "failed");
    assertThat(scheduler.await("failed").status()).isEqualTo(Status.ERROR);
    script.holdInSecondStep(scheduler, "paused");
    scheduler.pause("paused");

    List<String> ids = scheduler.unfinished().stream().map(Job::id).toList();
    assertThat(ids).containsExactlyInAnyOrder("failed", "paused");
    scheduler.cancelAll(ids);
    assertThat(scheduler.unfinished()).isEmpty();
    assertThat(script.held).containsExactly("done");
  }

  @Test
  void aStepLearnsWhetherOnlyTheServerIsStopping() throws Exception {
    restart(Map.of());
    script.holdInSecondStep(scheduler, "paused");
    scheduler.pause("paused");
    script.holdInSecondStep(scheduler, "cancelled");
    scheduler.cancel("cancelled");
    scheduler.cancel("cancelled");
    script.holdInSecondStep(scheduler, "left");
    scheduler.close();
    assertThat(script.serverWasStopping).containsExactly(false, false, true);
    assertThat(script.ends).containsExactly("cancelled DISCARDED");
  }

  @Test
  void aRollbackRunsAStepAndTheLaterOnesAgain() throws Exception {
    restart(Map.of());
    script.holdInSecondStep(scheduler, "j");
    assertThatThrownBy(() -> scheduler.rollback("j", 0)).hasMessageContaining("Pause it first");
    scheduler.pause("j");
    assertThatThrownBy(() -> scheduler.rollback("j", 3)).isInstanceOf(NotFoundException.class);
    assertThat(scheduler.rollback("j", 0).status()).isEqualTo(Status.STOPPED);
    scheduler.resume("j");
    scheduler.await("j");
    assertThat(script.ran).containsExactly("ja", "jb", "ja", "jb", "jc");
    assertThatThrownBy(() -> scheduler.rollback("j", 0)).hasMessageContaining("it is FINISHED");
  }

  @Test
  void onlyRecordsThatHoldNothingAreDroppedOrExpire() throws Exception {
    restart(Map.of());
    for (String id : List.of("dropped", "finished", "failed", "cancelled")) {
      script.second = id.equals("failed") || id.equals("cancelled") ? FAIL : Script.NOTHING;
      script.submit(scheduler, id);
      scheduler.await(id);
    }
    scheduler.cancel("cancelled");
    script.holdInSecondStep(scheduler, "paused");
    scheduler.pause("paused");
    assertThatThrownBy(() -> scheduler.drop("failed")).hasMessageContaining("Cancel it first");
    scheduler.drop("dropped");
    assertThat(scheduler.find("dropped")).isEmpty();

    assertThat(idsAfterAJobOnDay(89)).contains("finished", "cancelled");
    assertThat(idsAfterAJobOnDay(91)).containsOnly("failed", "paused", "89", "91");
  }

  @Test
  void anOutcomeThatAFullDiskRefusedShowsAsAnErrorAndCanBeResumed() throws Exception {
    restart(Map.of());
    script.holdInSecondStep(scheduler, "j");
    store.failAfter(0);
    script.gate.release();
    assertThat(scheduler.await("j").failure().message())
        .startsWith("The disk is full")
        .doesNotContain("Exception");
    assertThat(scheduler.isIdle()).isTrue();
    store.failAfter(Integer.MAX_VALUE);
    scheduler.resume("j");
    scheduler.await("j");
    assertThat(script.ran).containsExactly("ja", "jb", "jc");
    assertThat(script.ends).containsExactly("j ERROR", "j FINISHED");
  }

  @Test
  void aHundredFailuresKeepNeitherThePlaceNorAThread() throws Exception {
    restart(Map.of("kylin.job.max-concurrent-jobs", "1"));
    int threads = Thread.activeCount();
    script.second = FAIL;
    script.submit(scheduler, "j");
    for (int failures = 0; failures < 100; failures++) {
      assertThat(scheduler.await("j").status()).isEqualTo(Status.ERROR);
      scheduler.resume("j");
    }
    scheduler.await("j");
    script.second = Script.NOTHING;
    script.submit(scheduler, "k");
    assertThat(scheduler.await("k").status()).isEqualTo(Status.FINISHED);
    assertThat(Thread.activeCount()).isLessThan(threads + 20);
  }

  private List<String> idsAfterAJobOnDay(int day) throws Exception {
    scheduler.close();
    Clock later = Clock.offset(Clock.systemUTC(), Duration.ofDays(day));
    scheduler = script.watch(new Scheduler(store, script, Settings.DEFAULTS, later));
    script.submit(scheduler, "" + day);
    scheduler.await("" + day);
    return scheduler.list().stream().map(Job::id).toList();
  }

  private void restart(Map<String, String> settings) throws IOException {
    scheduler.close();
    scheduler =
        script.watch(new Scheduler(store, script, Settings.of(settings), Clock.systemUTC()));
  }
}
