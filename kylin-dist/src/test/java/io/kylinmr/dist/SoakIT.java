package io.kylinmr.dist;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.base.Stopwatch;
import com.google.common.collect.ImmutableMultiset;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.LongAdder;
import java.util.concurrent.locks.ReadWriteLock;
import java.util.concurrent.locks.ReentrantReadWriteLock;
import java.util.function.ToDoubleFunction;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** The soak of docs/dev/faults.md, which {@code mvn -Psoak verify} runs. */
@Timeout(value = 25, unit = TimeUnit.HOURS)
class SoakIT {
  private static final Duration LENGTH = Duration.ofMinutes(Long.getLong("soak.minutes", 5));
  private static final Path REPORT = Shell.ROOT.resolve("kylin-dist/target/soak-report.txt");
  private static final int CLIENTS = 8;
  private static final int PAUSE_MILLIS = 50;

  /** The server at rest, at the end of a round. */
  private record Reading(long seconds, long answers, double heapMb, double threads, double files) {}

  /** Every state that the cube has had, and last the one that a running job will give it. */
  private final Map<Integer, Visits> states =
      new ConcurrentHashMap<>(Map.of(0, new Visits(List.of())));

  private volatile int settled;
  private volatile int announced;
  private volatile boolean over;

  private final ReadWriteLock resting = new ReentrantReadWriteLock(true);
  private final LongAdder answers = new LongAdder();
  private final Random random = new Random(1);
  private LocalDate day = LocalDate.of(2024, 1, 1);
  private CappedServer server;
  private Path source;

  @Test
  void answersAreRightAndNothingGrows(@TempDir Path folder) throws Exception {
    ExecutorService threads = Executors.newFixedThreadPool(CLIENTS);
    List<Reading> readings = new ArrayList<>();
    try (CappedServer started =
        new CappedServer(
            folder.resolve("data"),
            "-Xmx1g",
            "kylin.cube.history-days=0",
            "kylin.query.log-entries=1000")) {
      server = started;
      install(folder);
      buildAndMergeTwoDays();
      List<Future<Void>> clients =
          IntStream.range(0, CLIENTS).mapToObj(seed -> threads.submit(() -> ask(seed))).toList();
      Stopwatch watch = Stopwatch.createStarted();
      while (watch.elapsed().compareTo(LENGTH) < 0 && clients.stream().noneMatch(Future::isDone)) {
        buildAndMergeTwoDays();
        server.ask("DELETE", "/admin/storage", "");
        readings.add(read(watch));
        Files.write(REPORT, readings.stream().map(Reading::toString).toList());
      }
      over = true;
      for (Future<Void> client : clients) {
        client.get();
      }
    } finally {
      threads.shutdownNow();
    }

    assertThat(readings).as("rounds; raise soak.minutes").hasSizeGreaterThanOrEqualTo(6);
    // The first third is left for caches and pools to fill.
    int third = readings.size() / 3;
    List<Reading> early = readings.subList(third, third + Math.max(2, third / 2));
    List<Reading> late = readings.subList(readings.size() - early.size(), readings.size());
    assertThat(mean(late, Reading::heapMb))
        .as("heap, in %s", REPORT)
        .isLessThan(1.05 * mean(early, Reading::heapMb));
    assertThat(mean(late, Reading::threads))
        .as("threads, in %s", REPORT)
        .isLessThan(mean(early, Reading::threads) + 15);
    assertThat(mean(late, Reading::files))
        .as("files, in %s", REPORT)
        .isLessThan(mean(early, Reading::files) + 10);
  }

  private void install(Path folder) throws IOException {
    source = Files.createDirectory(folder.resolve("visits")).resolve("rows");
    Path stores = Files.createDirectory(folder.resolve("stores"));
    Files.write(
        stores.resolve("rows"),
        IntStream.range(0, Visits.SHOPS)
            .mapToObj(shop -> shop + "," + Visits.cityOf(shop))
            .toList());
    String table =
        "create external table %s row format delimited fields terminated by ',' location '%s';";
    server.hive(
        table.formatted(
                "visits(seen date, shop int, buyer string, cents bigint)", source.getParent())
            + table.formatted("stores(id int, city string)", stores));
    server.ask("POST", "/tables/DEFAULT.VISITS,DEFAULT.STORES/" + Orders.PROJECT, Map.of());
    CappedServer.Answer applied =
        server.apply(
            """
            {'name': 'visits', 'fact_table': 'DEFAULT.VISITS', 'partition_desc': {'partition_date_column': 'SEEN'},
             'lookups': [{'table': 'DEFAULT.STORES', 'join': {'type': 'inner', 'primary_key': ['ID'], 'foreign_key': ['SHOP']}}]}
            """,
            """
            {'name': 'visits', 'model_name': 'visits', 'dimensions': ['SEEN', 'BUYER', {'table': 'STORES', 'derived': ['CITY']}],
             'measures': ['SUM(CENTS)', 'MAX(CENTS)', 'COUNT(DISTINCT BUYER)'], 'retention_range': 216000000,
             'keep_rows': true}
            """);
    assertThat(applied.status()).as("%s", applied).isEqualTo(200);
  }

  /** One build reads the source itself, one has Hive join it, and the refresh finds other rows. */
  private void buildAndMergeTwoDays() throws Exception {
    LocalDate second = day.plusDays(1);
    // The cube keeps two and a half days, so this build retires the round before last.
    run(
        "BUILD",
        day,
        1,
        states.get(settled).without(LocalDate.MIN, day.minusDays(2)).withNew(day, random),
        "direct");
    run("BUILD", second, 1, states.get(settled).withNew(second, random), "orc");
    run("REFRESH", day, 1, states.get(settled).withNew(day, random), "direct");
    run("MERGE", day, 2, states.get(settled), "direct");
    day = day.plusDays(2);
  }

  private void run(String type, LocalDate start, int days, Visits next, String input)
      throws Exception {
    Files.write(source, next.rows().stream().map(Visits.Visit::line).toList());
    long from = start.toEpochDay() * 86_400_000;
    states.put(settled + 1, next);
    announced = settled + 1;
    JsonNode job =
        server.build(
            "visits",
            Map.of(
                "buildType",
                type,
                "startTime",
                from,
                "endTime",
                from + days * 86_400_000L,
                "settings",
                Map.of("kylin.source.hive.input", input)));
    assertThat(job.path("job_status").asText()).as("%s", job).isEqualTo("FINISHED");
    settled = announced;
  }

  private Void ask(int seed) throws IOException, InterruptedException {
    Random choices = new Random(seed);
    while (!over) {
      Visits.Question question = Visits.question(choices);
      resting.readLock().lock();
      try {
        int oldest = settled;
        List<List<String>> found = server.query(question.sql()).rows();
        assertThat(
                IntStream.rangeClosed(oldest, announced)
                    .mapToObj(state -> states.get(state).answer(question)))
            .as(question.sql())
            .anySatisfy(
                right ->
                    assertThat(ImmutableMultiset.copyOf(found))
                        .isEqualTo(ImmutableMultiset.copyOf(right)));
        answers.increment();
      } finally {
        resting.readLock().unlock();
      }
      Thread.sleep(PAUSE_MILLIS);
    }
    return null;
  }

  private Reading read(Stopwatch watch) throws IOException, InterruptedException {
    resting.writeLock().lock();
    try {
      states.keySet().removeIf(state -> state < settled);
      // It collects first, and says what is left for whoever hunts a leak.
      Path histogram =
          REPORT.resolveSibling("soak-heap-%d.txt".formatted(watch.elapsed().toMinutes()));
      // Hive's clients have finalizers, and so outlive one collection with megabytes each.
      jcmd("GC.run", histogram);
      jcmd("GC.run_finalization", histogram);
      jcmd("GC.class_histogram", histogram);
      String metrics = server.send("GET", "/metrics", "").join().body();
      return new Reading(
          watch.elapsed().toSeconds(),
          answers.sum(),
          Math.round(numberAfter("Total +\\d+", Files.readString(histogram)) / 100_000) / 10.0,
          numberAfter("jvm_threads_current", metrics),
          numberAfter("process_open_fds", metrics));
    } finally {
      resting.writeLock().unlock();
    }
  }

  private void jcmd(String command, Path output) throws IOException, InterruptedException {
    Process jcmd =
        new ProcessBuilder(
                Path.of(System.getProperty("java.home"), "bin/jcmd").toString(),
                Long.toString(server.process().pid()),
                command)
            .redirectOutput(output.toFile())
            .start();
    assertThat(jcmd.waitFor()).isZero();
  }

  private static double numberAfter(String start, String lines) {
    Matcher line = Pattern.compile("(?m)^" + start + " +(\\S+)$").matcher(lines);
    assertThat(line.find()).as(start).isTrue();
    return Double.parseDouble(line.group(1));
  }

  private static double mean(List<Reading> readings, ToDoubleFunction<Reading> figure) {
    return readings.stream().mapToDouble(figure).average().orElseThrow();
  }
}
