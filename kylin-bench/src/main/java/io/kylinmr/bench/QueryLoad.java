package io.kylinmr.bench;

import static java.util.stream.Collectors.joining;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicLong;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * How one contender did on the star's queries. It passes between processes as lines of text.
 *
 * @param first milliseconds that each query took the first time
 * @param medians likewise over the measured rounds
 * @param answers a hash of each measured query's rows
 */
public record QueryLoad(
    List<Double> first, List<Double> medians, double perSecond, List<Double> answers) {
  public static final int CLIENTS = 8;

  private static final int ROUNDS = 21;

  /** One connection. A row is its values with commas between them. */
  public interface Client {
    List<String> rows(String sql) throws Exception;
  }

  /** The load of all the clients lasts half as long as the warm-up. */
  public static QueryLoad measure(List<Client> clients, Duration warmUp) throws Exception {
    // No seed comes twice, so each phase meets constants afresh.
    AtomicLong seeds = new AtomicLong(ROUNDS);
    List<Double> first = new ArrayList<>();
    for (String sql : StarQueries.round(seeds.getAndIncrement())) {
      first.add(time(clients.get(0), sql, new ArrayList<>()));
    }
    perSecond(clients.subList(0, 1), warmUp, seeds);
    List<List<Double>> times =
        StarQueries.NAMES.stream().<List<Double>>map(name -> new ArrayList<>()).toList();
    List<Double> answers = new ArrayList<>();
    for (int round = 0; round < ROUNDS; round++) {
      List<String> queries = StarQueries.round(round);
      for (int query = 0; query < queries.size(); query++) {
        times.get(query).add(time(clients.get(0), queries.get(query), answers));
      }
    }
    return new QueryLoad(
        first,
        times.stream().map(QueryLoad::median).toList(),
        perSecond(clients, warmUp.dividedBy(2), seeds),
        answers);
  }

  /**
   * Milliseconds. The answer's hash, in which the order of rows plays no part, goes to {@code
   * answers}.
   */
  static double time(Client client, String sql, List<Double> answers) throws Exception {
    long start = System.nanoTime();
    List<String> rows = client.rows(sql);
    double millis = (System.nanoTime() - start) / 1e6;
    answers.add((double) rows.stream().sorted().toList().hashCode());
    return millis;
  }

  static double median(List<Double> values) {
    return values.stream().sorted().toList().get(values.size() / 2);
  }

  private static double perSecond(List<Client> clients, Duration length, AtomicLong seeds)
      throws Exception {
    long start = System.nanoTime();
    AtomicLong answered = new AtomicLong();
    ExecutorService threads = Executors.newCachedThreadPool();
    try {
      List<Callable<Long>> loops =
          clients.stream()
              .<Callable<Long>>map(
                  client ->
                      () -> {
                        while (System.nanoTime() - start < length.toNanos()) {
                          for (String sql : StarQueries.round(seeds.getAndIncrement())) {
                            client.rows(sql);
                            answered.incrementAndGet();
                          }
                        }
                        return System.nanoTime();
                      })
              .toList();
      long end = start;
      for (Future<Long> loop : threads.invokeAll(loops)) {
        end = Math.max(end, loop.get());
      }
      return (double) answered.get() * 1e9 / (double) (end - start);
    } finally {
      threads.shutdownNow();
    }
  }

  double geometricMean() {
    return Math.exp(medians.stream().mapToDouble(Math::log).average().orElseThrow());
  }

  public void write(Path file) throws IOException {
    Files.write(
        file,
        Stream.of(first, medians, List.of(perSecond), answers)
            .map(numbers -> numbers.stream().map(Object::toString).collect(joining(" ")))
            .toList());
  }

  static QueryLoad read(Path file) throws IOException {
    List<List<Double>> lines =
        Files.readAllLines(file).stream()
            .map(line -> Pattern.compile(" ").splitAsStream(line).map(Double::valueOf).toList())
            .toList();
    return new QueryLoad(lines.get(0), lines.get(1), lines.get(2).get(0), lines.get(3));
  }
}
