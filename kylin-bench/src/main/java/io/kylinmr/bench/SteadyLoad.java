package io.kylinmr.bench;

import com.google.common.math.Quantiles;
import it.unimi.dsi.fastutil.doubles.DoubleArrayList;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import java.util.stream.Stream;
import org.apache.kafka.clients.producer.Producer;

/** Sends 50,000 clicks a second, and times how soon answers have them, and how fast those come. */
final class SteadyLoad {
  private static final int PER_SECOND = 50_000;
  private static final long NANOS_EACH = 1_000_000_000L / PER_SECOND;
  private static final int SENT_AT_ONCE = 250;
  private static final int WARM_UP_SECONDS = 4;
  private static final int WARM_UP_ROUNDS = 1500;
  private static final int IDLE_SECONDS = 3;
  private static final int PAUSE_MILLIS = 5;

  private final BenchServer server;
  private final QueryLoad.Client client;
  private final Producer<byte[], byte[]> producer;
  private final Clicks clicks;
  private final DoubleArrayList delays = new DoubleArrayList();
  private final long[] seen = new long[Clicks.DEVICES];
  private long firstNumber;
  private long startedAt;
  private int round;

  SteadyLoad(BenchServer server, Producer<byte[], byte[]> producer, Clicks clicks) {
    this.server = server;
    this.producer = producer;
    this.clicks = clicks;
    client = server.client(Clicks.NAME);
  }

  /** Of an answer to {@link Clicks#BY_DEVICE}. */
  static long total(List<String> rows) {
    return rows.stream().mapToLong(SteadyLoad::countIn).sum();
  }

  private static long countIn(String row) {
    return Long.parseLong(row.substring(row.indexOf(',') + 1));
  }

  /** The idle times are those of the stored segments alone. */
  List<Target> measure(int seconds) throws Exception {
    for (; round < WARM_UP_ROUNDS; round++) {
      for (int query = 0; query < Clicks.SMALL_QUERIES.size(); query++) {
        client.rows(Clicks.smallQuery(query, round));
      }
    }
    probe();
    long idleEnd = System.nanoTime() + IDLE_SECONDS * 1_000_000_000L;
    List<Double> idle = medians(() -> System.nanoTime() < idleEnd);
    underLoad(WARM_UP_SECONDS);
    Laps laps = Laps.of(server.process());
    List<Double> loaded = underLoad(seconds);
    laps.end("Load", true);

    double p99 = Quantiles.percentiles().index(99).compute(delays);
    System.out.printf(
        "%,d messages a second for %d s, with %.2f CPU s of the server's%n",
        PER_SECOND, seconds, laps.stages().get(0).cpu());
    System.out.printf(
        "  In answers after %.0f ms at the median, and %.0f ms at p99%n",
        Quantiles.median().compute(delays), p99);
    double worst = 0;
    for (int query = 0; query < idle.size(); query++) {
      System.out.printf(
          "  %-36s %6.2f ms idle, %6.2f ms under load%n",
          Clicks.SMALL_QUERIES.get(query), idle.get(query), loaded.get(query));
      worst = Math.max(worst, loaded.get(query) / idle.get(query));
    }
    return List.of(
        Target.atMost(1, "Seconds until a message is in answers, at p99", Optional.of(p99 / 1000)),
        Target.atMost(2, "A small query's median over its idle one, at worst", Optional.of(worst)));
  }

  private List<Double> underLoad(int seconds) throws Exception {
    long messages = (long) seconds * PER_SECOND;
    firstNumber = clicks.sent();
    long end = firstNumber + messages;
    delays.clear();
    startedAt = System.nanoTime();
    CompletableFuture<?> feeding =
        CompletableFuture.runAsync(() -> feed(messages), task -> new Thread(task, "feed").start());
    List<Double> medians = medians(() -> !feeding.isDone());
    feeding.join();
    while (probe() < end) {
      Thread.sleep(PAUSE_MILLIS);
    }
    return medians;
  }

  private void feed(long messages) {
    for (long done = 0; done < messages; done += SENT_AT_ONCE) {
      long due = startedAt + done * NANOS_EACH;
      while (System.nanoTime() < due) {
        LockSupport.parkNanos(due - System.nanoTime());
      }
      clicks.send(producer, SENT_AT_ONCE);
    }
    producer.flush();
  }

  /** Each small query's median time in milliseconds. Each round also looks for new messages. */
  private List<Double> medians(BooleanSupplier goesOn) throws Exception {
    List<List<Double>> times =
        Stream.<List<Double>>generate(ArrayList::new).limit(Clicks.SMALL_QUERIES.size()).toList();
    do {
      for (int query = 0; query < times.size(); query++) {
        String sql = Clicks.smallQuery(query, round);
        times.get(query).add(QueryLoad.time(client, sql, new ArrayList<>()));
        Thread.sleep(PAUSE_MILLIS);
      }
      probe();
      round++;
    } while (goesOn.getAsBoolean());
    return times.stream().map(QueryLoad::median).toList();
  }

  /** Notes for each new message the time since it was due to be sent. Gives the count of all. */
  private long probe() throws Exception {
    List<String> rows = client.rows(Clicks.BY_DEVICE).stream().sorted().toList();
    long now = System.nanoTime();
    for (int device = 0; device < seen.length; device++) {
      long count = countIn(rows.get(device));
      if (count < seen[device]) {
        throw new IOException("An answer has gone back in time: " + rows);
      }
      for (long next = seen[device]; startedAt != 0 && next < count; next++) {
        long batch = (next * Clicks.DEVICES + device - firstNumber) / SENT_AT_ONCE;
        delays.add((double) (now - startedAt - batch * SENT_AT_ONCE * NANOS_EACH) / 1e6);
      }
      seen[device] = count;
    }
    return total(rows);
  }
}
