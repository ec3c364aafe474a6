package io.kylinmr.server.doctor;

import static java.util.Objects.requireNonNull;

import com.google.common.base.Throwables;
import com.google.common.util.concurrent.ThreadFactoryBuilder;
import com.google.common.util.concurrent.Uninterruptibles;
import io.kylinmr.job.Failure;
import io.kylinmr.metadata.error.UserException;
import java.io.IOException;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeoutException;
import java.util.regex.Pattern;

/** Runs checks side by side, each once those that it needs have passed, and under a time limit. */
final class Checks {

  private static final Pattern DENIED =
      Pattern.compile("AccessControl|AccessDenied|Permission denied|Insufficient permissions");
  private static final Pattern NOT_LOGGED_IN =
      Pattern.compile("GSS initiate|SaslException|SIMPLE authentication|cannot authenticate");

  private final Duration limit;
  private final ExecutorService threads =
      Executors.newCachedThreadPool(
          new ThreadFactoryBuilder().setNameFormat("check-%d").setDaemon(true).build());
  private final Map<String, CompletableFuture<Finding>> findings = new LinkedHashMap<>();

  Checks(Duration limit) {
    this.limit = limit;
  }

  /** {@code check} says what it found, or throws. */
  void add(String name, List<String> needs, Advice advice, Callable<String> check) {
    add(name, needs, advice, 1, check);
  }

  /** For a check that may take several {@code times} the limit. */
  void add(String name, List<String> needs, Advice advice, int times, Callable<String> check) {
    List<CompletableFuture<Finding>> earlier =
        needs.stream().map(need -> requireNonNull(findings.get(need))).toList();
    findings.put(
        name,
        CompletableFuture.supplyAsync(
            () ->
                earlier.stream()
                    .map(CompletableFuture::join)
                    .filter(finding -> !finding.passed())
                    .findFirst()
                    .map(finding -> Finding.skipped(name, finding.check()))
                    .orElseGet(() -> run(name, advice, limit.multipliedBy(times), check)),
            threads));
  }

  /** Waits for all that have been added. */
  List<Finding> findings() {
    return findings.values().stream().map(CompletableFuture::join).toList();
  }

  private Finding run(String name, Advice advice, Duration limit, Callable<String> check) {
    // A late check is left to run, since an interrupt could keep it from removing what it made.
    Future<String> task = threads.submit(check);
    try {
      return Finding.ok(name, requireNonNull(Uninterruptibles.getUninterruptibly(task, limit)));
    } catch (TimeoutException e) {
      return Finding.failed(
          name,
          "No answer in %d seconds. %s If it is only slow, raise --timeout."
              .formatted(limit.toSeconds(), advice.ifDown()));
    } catch (ExecutionException e) {
      return Finding.failed(name, explain(requireNonNull(e.getCause()), advice));
    }
  }

  private static String explain(Throwable thrown, Advice advice) {
    List<Throwable> causes = Throwables.getCausalChain(thrown);
    Optional<String> own =
        causes.stream()
            .filter(cause -> cause.getClass() == IOException.class)
            .map(cause -> String.valueOf(cause.getMessage()))
            .filter(text -> text.contains(". Check "))
            .findFirst();
    String message = own.orElseGet(() -> Failure.of(thrown).message());
    String sentence = message.endsWith(".") ? message : message + ".";
    // First, since Hadoop reports a missing login as a denied right.
    if (NOT_LOGGED_IN.matcher(causes.toString()).find()) {
      return sentence + " " + Advice.IF_NOT_LOGGED_IN;
    }
    if (DENIED.matcher(causes.toString()).find()) {
      return sentence + " " + advice.ifDenied();
    }
    boolean hasAdvice =
        own.isPresent() || causes.stream().anyMatch(UserException.class::isInstance);
    return hasAdvice ? message : sentence + " " + advice.ifDown();
  }
}
