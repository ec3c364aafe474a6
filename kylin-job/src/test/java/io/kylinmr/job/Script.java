package io.kylinmr.job;

import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Semaphore;

/** Plans the steps a, b and c, of which a test writes b, and notes all that happens. */
final class Script implements JobPlanner {
  static final Step.Action NOTHING = context -> {};

  /** Each step as the job's id, the request's mark if it has one, and the step's name. */
  final List<String> ran = new CopyOnWriteArrayList<>();

  final List<String> ends = new CopyOnWriteArrayList<>();
  final List<Boolean> serverWasStopping = new CopyOnWriteArrayList<>();
  final List<String> discarded = new CopyOnWriteArrayList<>();
  final Set<String> held = ConcurrentHashMap.newKeySet();
  final Semaphore entered = new Semaphore(0);
  final Semaphore gate = new Semaphore(0);
  final Step.Action waitAtGate =
      context -> {
        context.progress(0.5);
        entered.release();
        try {
          gate.acquire();
        } catch (InterruptedException e) {
          serverWasStopping.add(context.isServerStopping());
          throw e;
        }
      };
  volatile Step.Action second = NOTHING;

  static JobRequest request(String id, int priority) {
    return new JobRequest(id, "TEST", "n", "p", "s", "ADMIN", Map.of(), Map.of(), priority);
  }

  static JobRequest fenceOff(JobRequest request) {
    return request.with(Map.of("mark", request.parameters().getOrDefault("mark", "") + "'"));
  }

  Scheduler watch(Scheduler scheduler) throws IOException {
    scheduler.onEnd(job -> ends.add(job.id() + " " + job.status()));
    scheduler.recover();
    return scheduler;
  }

  void submit(Scheduler scheduler, String id) throws IOException {
    scheduler.submit(request(id, 0), () -> held.add(id));
  }

  /** Submits a job and returns while it waits in step b. Later runs of that step do not wait. */
  void holdInSecondStep(Scheduler scheduler, String id) throws Exception {
    second = waitAtGate;
    submit(scheduler, id);
    entered.acquire();
    second = NOTHING;
  }

  @Override
  public JobPlan plan(JobRequest request) {
    return new JobPlan(
        "",
        List.of(
            step(request, "a", NOTHING), step(request, "b", second), step(request, "c", NOTHING)));
  }

  @Override
  public void discard(JobRequest request) {
    discarded.add(nameOf(request));
    held.remove(request.id());
  }

  private Step step(JobRequest request, String name, Step.Action action) {
    return new Step(
        name,
        context -> {
          ran.add(nameOf(request) + name);
          action.run(context);
        });
  }

  private static String nameOf(JobRequest request) {
    return request.id() + request.parameters().getOrDefault("mark", "");
  }
}
