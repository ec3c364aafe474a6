package io.kylinmr.dist;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import com.google.common.base.Stopwatch;
import com.google.common.collect.Comparators;
import com.google.common.collect.Iterables;
import io.kylinmr.cube.plan.Algorithm;
import io.kylinmr.dist.InjectedFault.Fault;
import io.kylinmr.dist.InjectedFault.Moment;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.StandardOpenOption;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.SplittableRandom;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * Builds days, merges and cleans up, round after round, until it has dealt its blows.
 * docs/dev/faults.md has its properties.
 */
final class CrashDriver {
  private static final long SEED = Long.getLong("crash.seed", 1);
  private static final String ASKED = System.getProperty("crash.blows");
  private static final String ALGORITHMS = System.getProperty("crash.algorithms", ".");
  private static final String BUILD = "BUILD ";
  private static final Duration USUAL_STEP = Duration.ofSeconds(2);
  private static final String CUBE = "/cubes/" + Orders.CUBE;
  private static final Pattern TABLE = Pattern.compile("(?<!/archive)/data/\\w+/(KYLIN_\\w{10})$");
  private static final Pattern SEGMENT = Pattern.compile("/segments/([^/]+)$");

  private final CrashSite site;
  private final Orders orders;
  private final Aim aim;
  private final List<InjectedFault> landed = new ArrayList<>();
  private final Map<String, Duration> shortest = new HashMap<>();
  private final Stopwatch inStep = Stopwatch.createUnstarted();
  private final ExecutorService caller = Executors.newCachedThreadPool();
  private volatile boolean storageWasAway;
  private boolean striking;
  private int days;
  private int answers;

  /** Deals the {@code few}, or in the long run those that were asked for. */
  CrashDriver(CrashSite site, Orders orders, List<Fault> faults, Predicate<InjectedFault> few) {
    this.site = site;
    this.orders = orders;
    aim =
        new Aim(
            faults,
            ASKED == null ? few : blow -> Pattern.compile(ASKED).matcher(blow.toString()).find());
  }

  /** Skips the test unless crash.faults names one of these. */
  static List<Fault> asked(Fault... faults) {
    Predicate<String> named =
        Pattern.compile(System.getProperty("crash.faults", ".*")).asMatchPredicate();
    List<Fault> asked = Stream.of(faults).filter(fault -> named.test(fault.name())).toList();
    assumeTrue(!asked.isEmpty(), "None of these faults was asked for");
    return asked;
  }

  static boolean isShortRun() {
    return ASKED == null;
  }

  /** A number from 0 to 1, which depends only on the seed and the blow. */
  static double lot(InjectedFault blow) {
    return new SplittableRandom(SEED + blow.toString().hashCode()).nextDouble();
  }

  /** The short run is one round, whose builds use this algorithm. Gives the blows that landed. */
  List<String> run(Algorithm ofTheShortRun) throws Exception {
    List<String> builds =
        (isShortRun() ? Stream.of(ofTheShortRun) : Stream.of(Algorithm.values()))
            .filter(algorithm -> algorithm != Algorithm.AUTO)
            .map(algorithm -> algorithm.name().toLowerCase(Locale.ROOT))
            .filter(Pattern.compile(ALGORITHMS).asPredicate())
            .map(algorithm -> BUILD + algorithm)
            .toList();
    report("Seed " + SEED);
    try {
      do {
        round(builds);
      } while (!isShortRun()
          && Stream.concat(builds.stream(), Stream.of(InjectedFault.MERGE, InjectedFault.CLEANUP))
              .anyMatch(aim::hasBlowsFor));
    } finally {
      caller.shutdownNow();
    }
    List<String> real =
        landed.stream().filter(aim::counts).map(InjectedFault::toString).distinct().toList();
    report("%d blows landed, beside %d right answers".formatted(real.size(), answers));
    assertThat(real).isNotEmpty();
    assertThat(answers).isPositive();
    return real;
  }

  private void round(List<String> builds) throws Exception {
    List<String> due = builds.stream().filter(aim::hasBlowsFor).limit(Orders.DAYS - 1).toList();
    if (days + Math.max(1, due.size()) > Orders.DAYS) {
      site.runner().call("PUT", CUBE + "/disable", Map.of());
      site.runner().call("PUT", CUBE + "/purge", Map.of());
      days = 0;
    }
    String usual = Iterables.getLast(builds);
    if (days == 0) {
      // This shows how long the steps take, and gives queries a cube to read.
      striking = false;
      perform(usual);
      striking = true;
    }
    for (String build : due.isEmpty() ? List.of(usual) : due) {
      perform(build);
    }
    perform(InjectedFault.MERGE);
    perform(InjectedFault.CLEANUP);
    checkNothingLeaks();
    JsonNode verified = site.runner().call("POST", CUBE + "/verify", Map.of());
    assertThat(verified.findValuesAsText("difference_count")).as("%s", verified).containsOnly("0");
    assertThat(verified.findValuesAsText("place")).containsOnlyOnce("segment");
    report("The round is sound");
  }

  private void perform(String work) throws Exception {
    List<List<String>> after = orders.totals(work.startsWith(BUILD) ? days + 1 : days);
    storageWasAway = false;
    boolean noCubeYet = days == 0;
    try (QueryWatch queries =
        new QueryWatch(
            site.reader(), orders.totals(days), after, () -> noCubeYet || storageWasAway)) {
      switch (work) {
        case InjectedFault.MERGE -> follow(work, Map.of("buildType", "MERGE"));
        case InjectedFault.CLEANUP -> cleanUp();
        default -> buildADay(work);
      }
      answers += queries.finish();
    }
    assertThat(QueryWatch.totals(site.reader())).isEqualTo(after);
    report("%s has ended well, with %d days".formatted(work, days));
  }

  /** Hive makes a flat table for the other algorithms, so both ways of reading get blows. */
  private void buildADay(String work) throws Exception {
    String algorithm = work.substring(BUILD.length());
    follow(
        work,
        Map.of(
            "start", Orders.FIRST_DAY.plusDays(days).toString(),
            "end", Orders.FIRST_DAY.plusDays(days + 1).toString(),
            "settings",
                Map.of(
                    "kylin.cube.algorithm",
                    algorithm,
                    "kylin.source.hive.input",
                    algorithm.equals("partitioned") ? "direct" : "orc")));
    days++;
  }

  /** Nobody resumes the job here: after a crash it must go on by itself. */
  private void follow(String work, Map<String, Object> request) throws Exception {
    String id = site.runner().call("PUT", CUBE + "/build", request).path("uuid").asText();
    JsonNode job = MissingNode.getInstance();
    while (!job.path("job_status").asText().equals("FINISHED")) {
      Future<Optional<WatchedServer.Answer>> asked =
          caller.submit(
              () -> {
                Thread.sleep(400);
                return site.reader().tryCall("GET", "/jobs/" + id, Map.of());
              });
      if (!strikeWhile(asked, work, id)) {
        job = asked.get().map(WatchedServer.Answer::body).orElse(job);
        assertThat(job.path("job_status").asText())
            .as("%s", job)
            .isNotIn("ERROR", "STOPPED", "DISCARDED");
      }
    }
    for (JsonNode step : job.path("steps")) {
      if (!step.path("info").has("yarn_application_id")) {
        aim.seeNoTasksIn(work, step.path("name").asText());
      }
    }
    site.checkFinished(job);
  }

  /** A cleanup is no job, so one that was cut short is asked for again. */
  private void cleanUp() throws Exception {
    boolean struck = true;
    while (struck) {
      site.runner().get("/admin/server");
      Future<Optional<WatchedServer.Answer>> asked =
          caller.submit(() -> site.runner().tryCall("DELETE", "/admin/storage", Map.of()));
      struck = strikeWhile(asked, InjectedFault.CLEANUP, null);
      Optional<WatchedServer.Answer> answer = asked.get();
      assertThat(struck || answer.orElseThrow().status() == 200).as("%s", answer).isTrue();
    }
  }

  /** Says whether it has struck, in which case the call's answer may be out of date. */
  private boolean strikeWhile(Future<?> call, String work, String job) throws Exception {
    boolean struck = false;
    while (!call.isDone()) {
      Optional<Turnstile.Point> point = site.runner().turnstile().held();
      if (point.isPresent()) {
        struck |= strikeOrPass(point.get(), work, job);
      } else {
        assertThat(site.runner().isAlive()).as("The server is running").isTrue();
        Thread.sleep(10);
      }
    }
    return struck;
  }

  private boolean strikeOrPass(Turnstile.Point point, String work, String job) throws Exception {
    Turnstile turnstile = site.runner().turnstile();
    aim.see(work, point);
    if (job == null) {
      aim.seeNoTasksIn(work, point.step());
    }
    if (point.event() == Turnstile.Event.BEGINS) {
      inStep.reset().start();
    } else if (point.event() == Turnstile.Event.ENDS) {
      shortest.merge(point.step(), inStep.elapsed(), Comparators::min);
    }
    Optional<InjectedFault> aimed = striking ? aim.next(work, point) : Optional.empty();
    if (aimed.isEmpty()) {
      turnstile.pass();
      return false;
    }
    Optional<InjectedFault> due = awaitMoment(aimed.get(), job);
    aim.spend(aimed.get());
    if (due.isEmpty()) {
      return false;
    }
    InjectedFault blow = due.get();
    aim.spend(blow);
    storageWasAway |= blow.fault() == Fault.FULL_DISK || blow.fault() == Fault.REGIONSERVER;
    if (site.strike(blow, job)) {
      landed.add(blow);
      report("Landed: " + blow);
    } else {
      report("Missed: " + blow);
    }
    return true;
  }

  /** A blow for the middle of a step that has ended by then falls at its end. */
  private Optional<InjectedFault> awaitMoment(InjectedFault blow, String job) throws Exception {
    Turnstile turnstile = site.runner().turnstile();
    if (blow.moment() == Moment.START || blow.moment() == Moment.END) {
      return Optional.of(blow);
    }
    turnstile.pass();
    if (blow.moment() == Moment.TASK) {
      return site.awaitTask(blow, job) ? Optional.of(blow) : Optional.empty();
    }
    double millis = shortest.getOrDefault(blow.step(), USUAL_STEP).toMillis() * lot(blow);
    while (inStep.elapsed().toMillis() < millis && turnstile.held().isEmpty()) {
      Thread.sleep(1);
    }
    Optional<Turnstile.Point> end = turnstile.held();
    end.ifPresent(point -> aim.see(blow.work(), point));
    return end.isEmpty()
        ? Optional.of(blow)
        : end.filter(point -> point.event() == Turnstile.Event.ENDS)
            .map(point -> blow.at(Moment.END));
  }

  private void checkNothingLeaks() throws Exception {
    JsonNode live = Iterables.getOnlyElement(site.reader().get(CUBE).path("segments"));
    List<String> paths = site.paths();
    // A small segment has no table of its own, and its leftover rows would show in /admin/storage.
    assertThat(found(TABLE, paths))
        .isSubsetOf(live.path("storage_location_identifier").asText().replaceFirst(".*:", ""));
    assertThat(found(SEGMENT, paths)).containsExactly(live.path("uuid").asText());
    assertThat(paths)
        .noneMatch(path -> path.contains("/work/") || path.contains("kylin_intermediate"));
    assertThat(site.leftovers()).isEmpty();
    assertThat(site.runner().get("/admin/storage")).isEmpty();
  }

  private static List<String> found(Pattern pattern, List<String> paths) {
    return paths.stream()
        .map(pattern::matcher)
        .filter(Matcher::find)
        .map(path -> path.group(1))
        .toList();
  }

  private static void report(String line) throws IOException {
    Files.writeString(
        Shell.ROOT.resolve("kylin-dist/target/crash-report.txt"),
        Instant.now() + " " + line + "\n",
        StandardOpenOption.CREATE,
        StandardOpenOption.APPEND);
  }
}
