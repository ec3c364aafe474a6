package io.kylinmr.job;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.kylinmr.metadata.error.ConflictException;
import io.kylinmr.metadata.error.InvalidInputException;
import io.kylinmr.metadata.error.NotFoundException;
import io.kylinmr.metadata.settings.Settings;
import java.io.IOException;
import java.time.Clock;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Semaphore;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

@Timeout(60)
class SchedulerTest {
  private static final Step.Action NOTHING = context -> {};

  private final List<String> ran = new CopyOnWriteArrayList<>();
  private final Set<String> held = ConcurrentHashMap.newKeySet();
  private final Semaphore entered = new Semaphore(0);
  private final Semaphore gate = new Semaphore(0);
  private final Step.Action waitAtGate =
      context -> {
        entered.release();
        gate.acquire();
      };
  private volatile Step.Action second = NOTHING;
  private volatile Supplier<String> fingerprint = () -> "one";

  private final JobPlanner planner =
      new JobPlanner() {
        @Override
        public JobPlan plan(JobRequest request) {
          return new JobPlan(
              fingerprint.get(),
              List.of(
                  step("a", NOTHING), step("b", second), step("c", NOTHING), step("d", NOTHING)));
        }

        @Override
        public void discard(JobRequest request) {
          held.remove(request.id());
        }
      };
  private FaultyStore store = new FaultyStore();
  private Scheduler scheduler = new Scheduler(store, planner, Settings.DEFAULTS, Clock.systemUTC());

  @AfterEach
  void stop() {
    scheduler.close();
  }

  @Test
  void stepsRunInOrderAndTheirReportsOutliveTheProcess() throws Exception {
    second =
        context -> {
          context.info("rows", 7);
          IntStream.range(0, 500).forEach(line -> context.log("line " + line));
          context.skip("no views");
          context.warn("Three rows were left out.");
        };
    scheduler.await(submit("j"));
    restartFrom(store);

    Job job = scheduler.get("j");
    assertThat(ran).containsExactly("a", "b", "c", "d");
    assertThat(job.status()).isEqualTo(Status.FINISHED);
    assertThat(job.steps().get(1).info()).isEqualTo(Map.of("rows", "7"));
    assertThat(job.steps().get(1).skipped()).isEqualTo("no views");
    assertThat(job.warnings()).containsExactly("Three rows were left out.");
    assertThat(job.steps().get(1).output())
        .hasSize(StepState.MAX_OUTPUT_LINES)
        .endsWith("line 499");
  }

  static Stream<Throwable> faults() {
    return Stream.of(
        new IOException("broken"),
        new InterruptedException("broken"),
        new IllegalStateException("outer", new ArithmeticException("broken\n\tat a.B.c(B.java:1)")),
        new OutOfMemoryError("broken"),
        new NoClassDefFoundError("broken"));
  }

  @ParameterizedTest
  @MethodSource("faults")
  void anythingThrownEndsInErrorAndResumesAtThatStep(Throwable fault) throws Exception {
    second = context -> SchedulerTest.<IOException>sneak(fault);
    Job failed = scheduler.await(submit("j"));
    assertThat(failed.status()).isEqualTo(Status.ERROR);
    assertThat(failed.failure().message()).contains("broken").hasLineCount(1);
    assertThat(failed.steps())
        .extracting(StepState::status)
        .containsExactly(Status.FINISHED, Status.ERROR, Status.PENDING, Status.PENDING);

    second = NOTHING;
    restartFrom(store);
    assertThat(scheduler.get("j").status()).isEqualTo(Status.ERROR);
    assertThat(resume("j").status()).isEqualTo(Status.FINISHED);
    assertThat(ran).containsExactly("a", "b", "b", "c", "d");
  }

  @Test
  void aFaultInPlanningEndsInError() throws Exception {
    fingerprint =
        () -> {
          throw new NotFoundException("No such cube.");
        };
    assertThat(scheduler.await(submit("j")).failure().message()).isEqualTo("No such cube.");
  }

  @Test
  void badInputIsShownAsItIsAndStartsOver() throws Exception {
    second = context -> sneak(new IOException(new InvalidInputException("Key 1 is there twice.")));
    assertThat(scheduler.await(submit("j")).failure().message()).isEqualTo("Key 1 is there twice.");
    second = NOTHING;
    resume("j");
    assertThat(ran).containsExactly("a", "b", "a", "b", "c", "d");
  }

  @Test
  void aChangedPlanStartsOver() throws Exception {
    second = context -> sneak(new IOException());
    scheduler.await(submit("j"));
    second = NOTHING;
    fingerprint = () -> "two";
    resume("j");
    assertThat(ran).containsExactly("a", "b", "a", "b", "c", "d");
  }

  @ParameterizedTest(name = "killed: {0}")
  @ValueSource(booleans = {false, true})
  void anInterruptedJobGoesOnAtTheNextStart(boolean killed) throws Exception {
    second = waitAtGate;
    submit("j");
    entered.acquire();
    second = NOTHING;
    restartFrom(killed ? store.copy() : store);
    assertThat(scheduler.await("j").status()).isEqualTo(Status.FINISHED);
    assertThat(ran).containsExactly("a", "b", "b", "c", "d");
  }

  @ParameterizedTest(name = "after {0} writes")
  @ValueSource(ints = {0, 1, 2, 3, 4, 5, 6, 7})
  void aCrashAtAnyWriteEndsInAFinishedJobOrNothingHeld(int writes) throws Exception {
    store.failAfter(writes);
    try {
      assertThat(scheduler.await(submit("j")).status()).isEqualTo(Status.ERROR);
    } catch (IOException refused) {
      restartFrom(store.copy());
      assertThat(held).isEmpty();
      assertThat(scheduler.list()).isEmpty();
      return;
    }
    restartFrom(store.copy());
    assertThat(scheduler.await("j").status()).isEqualTo(Status.FINISHED);
    assertThat(ran.stream().distinct()).containsExactly("a", "b", "c", "d");
  }

  @Test
  void aSubmissionThatCannotBeStoredHoldsNothing() {
    store.failAfter(1);
    assertThatThrownBy(() -> submit("j")).hasMessageContaining("No space");
    assertThat(held).isEmpty();
  }

  @Test
  void aRefusedReservationLeavesNoJob() throws Exception {
    assertThatThrownBy(
            () -> scheduler.submit(request("j"), () -> sneak(new ConflictException("Taken."))))
        .hasMessage("Taken.");
    assertThat(scheduler.list()).isEmpty();
    assertThat(new JobStore(store).queue()).isEmpty();
  }

  @Test
  void jobsPastTheLimitWaitAndAnyCanBeCancelled() throws Exception {
    second = waitAtGate;
    for (String id : List.of("j1", "j2", "j3", "j4")) {
      submit(id);
    }
    entered.acquire(2);
    assertThat(scheduler.get("j3").status()).isEqualTo(Status.PENDING);
    assertThat(scheduler.isIdle()).isFalse();

    assertThat(scheduler.cancel("j3").status()).isEqualTo(Status.DISCARDED);
    assertThat(scheduler.cancel("j1").steps())
        .extracting(StepState::status)
        .containsExactly(Status.FINISHED, Status.DISCARDED, Status.DISCARDED, Status.DISCARDED);
    gate.release(2);
    assertThat(scheduler.await("j2").status()).isEqualTo(Status.FINISHED);
    assertThat(scheduler.await("j4").status()).isEqualTo(Status.FINISHED);
    assertThat(held).containsOnly("j2", "j4");
    assertThat(ran).filteredOn("a"::equals).hasSize(3);
    assertThat(scheduler.isIdle()).isTrue();
    assertThatThrownBy(() -> scheduler.resume("j1")).isInstanceOf(ConflictException.class);
    assertThatThrownBy(() -> scheduler.cancel("j2")).isInstanceOf(ConflictException.class);
    assertThatThrownBy(() -> scheduler.get("../j2")).isInstanceOf(NotFoundException.class);
  }

  @Test
  void aJobInTheStoredFormatGoesOn() throws Exception {
    String request =
        """
        {"id":"j","type":"BUILD","name":"n","project":"p","subject":"s","submitter":"ADMIN",
         "parameters":{"k":"v"},"settings":{},"priority":0}""";
    store.compareAndSet(
        "scheduler/queue",
        0,
        """
        {"format":"job-queue","format_version":2,"content":{"requests":[%s]}}"""
            .formatted(request));
    store.compareAndSet(
        "job/j",
        0,
        """
        {"format":"job","format_version":2,"content":{"request":%s,"status":"RUNNING",
         "submitted_at":1,"started_at":2,"ended_at":null,"fingerprint":"one","failure":null,"steps":[
         {"name":"a","status":"FINISHED","started_at":2,"ended_at":3,"progress":1.0,"skipped":null,
          "info":{"rows":"7"},"output":["x"]},
         {"name":"b","status":"FINISHED","progress":1.0,"skipped":"why","info":{},"output":[]},
         {"name":"c","status":"RUNNING","progress":0.5,"info":{},"output":[]},
         {"name":"d","status":"PENDING","progress":0.0,"info":{},"output":[]}]}}"""
            .formatted(request));
    restartFrom(store);
    assertThat(scheduler.await("j").steps().get(0).info()).containsEntry("rows", "7");
    assertThat(ran).containsExactly("c", "d");
  }

  private Step step(String name, Step.Action action) {
    return new Step(
        name,
        context -> {
          ran.add(name);
          action.run(context);
        });
  }

  private static JobRequest request(String id) {
    return new JobRequest(id, "TEST", "name", "project", "subject", "ADMIN", Map.of(), Map.of());
  }

  private String submit(String id) throws IOException {
    return scheduler.submit(request(id), () -> held.add(id)).id();
  }

  private Job resume(String id) throws Exception {
    scheduler.resume(id);
    return scheduler.await(id);
  }

  private void restartFrom(FaultyStore found) throws IOException {
    scheduler.close();
    store = found;
    scheduler = new Scheduler(store, planner, Settings.DEFAULTS, Clock.systemUTC());
    scheduler.recover();
  }

  @SuppressWarnings("unchecked") // The cast is the trick: it throws anything from anywhere.
  private static <T extends Throwable> void sneak(Throwable fault) throws T {
    throw (T) fault;
  }
}
