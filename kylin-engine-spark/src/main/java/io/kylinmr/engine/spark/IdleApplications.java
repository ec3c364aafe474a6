package io.kylinmr.engine.spark;

import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.function.Predicate;

/**
 * The applications that have finished a job and wait a while for another, since starting one is
 * most of a small build. Each runs one job at a time, so a cancel kills nobody else's.
 */
final class IdleApplications {
  private static final int IDLE_SECONDS = 60;

  /** A value stands for one wait, so that an earlier wait's timer ends no later one. */
  private final Map<SparkApplication, Object> waiting = new ConcurrentHashMap<>();

  void add(SparkApplication application) {
    Object wait = new Object();
    waiting.put(application, wait);
    CompletableFuture.delayedExecutor(IDLE_SECONDS, TimeUnit.SECONDS)
        .execute(
            () -> {
              if (waiting.remove(application, wait)) {
                application.end();
              }
            });
  }

  /** One whose settings pass the test. It is then the caller's. */
  Optional<SparkApplication> take(Predicate<Map<String, String>> wanted) {
    for (SparkApplication application : List.copyOf(waiting.keySet())) {
      if (application.isAlive()
          && wanted.test(application.conf())
          && waiting.remove(application) != null) {
        return Optional.of(application);
      }
    }
    return Optional.empty();
  }

  boolean has(Predicate<Map<String, String>> wanted) {
    return waiting.keySet().stream().anyMatch(one -> one.isAlive() && wanted.test(one.conf()));
  }

  void end(Predicate<Map<String, String>> unwanted) {
    for (SparkApplication application : List.copyOf(waiting.keySet())) {
      if (unwanted.test(application.conf()) && waiting.remove(application) != null) {
        application.end();
      }
    }
  }
}
