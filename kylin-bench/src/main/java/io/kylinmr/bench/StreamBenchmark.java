package io.kylinmr.bench;

import static com.google.common.base.Preconditions.checkArgument;
import static com.google.common.base.Preconditions.checkState;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.io.MoreFiles;
import com.google.common.io.RecursiveDeleteOption;
import io.kylinmr.trial.broker.TrialBroker;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Callable;
import org.apache.kafka.clients.producer.Producer;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** The command {@code bin/bench.sh stream}. */
@Command(
    name = "stream",
    description =
        "Feeds a cube's live tail from Kafka: its rate beside a plain consumer's, and how soon and how fast it answers.")
final class StreamBenchmark implements Callable<Integer> {
  private static final String CUBE = "/cubes/" + Clicks.NAME;
  private static final double LEAST_RATE = 200_000;
  private static final int FIRST_MESSAGES = 1000;

  @Option(names = "--thousands", description = "Of messages in the timed backlog; 3000 by default.")
  private int thousands = 3000;

  @Option(names = "--seconds", description = "Of the steady load; 12 by default.")
  private int seconds = 12;

  private final Clicks clicks = new Clicks();
  private final List<Target> targets = new ArrayList<>();

  @Override
  public Integer call() throws Exception {
    checkArgument(thousands > 0 && seconds > 0, "--thousands and --seconds must be at least 1.");
    Path root = Benchmark.checkout();
    Path folder = root.resolve("target/bench/stream");
    if (Files.exists(folder)) {
      MoreFiles.deleteRecursively(folder, RecursiveDeleteOption.ALLOW_INSECURE);
    }
    try (TrialBroker broker = TrialBroker.start(folder.resolve("broker"));
        Producer<byte[], byte[]> producer =
            broker
                .createTopic(Clicks.NAME, Clicks.DEVICES)
                .producer(Map.of("batch.size", 1 << 18, "linger.ms", 5));
        BenchServer server = new BenchServer(root, folder)) {
      define(server, folder, broker);
      clicks.send(producer, FIRST_MESSAGES);
      producer.flush();
      server.command("stream", "start", Clicks.NAME);
      try (PlainConsumer plain = new PlainConsumer(broker.address())) {
        // An untimed round lets both compile their loops.
        backlog(server, producer, plain, thousands * 1000L / 3, false);
        backlog(server, producer, plain, thousands * 1000L, true);
      }
      server.command("stream", "start", Clicks.NAME);
      targets.addAll(new SteadyLoad(server, producer, clicks).measure(seconds));
      check(server);
    }
    targets.stream().map(Report::line).forEach(System.out::println);
    MoreFiles.deleteRecursively(folder.resolve("broker"), RecursiveDeleteOption.ALLOW_INSECURE);
    return 0;
  }

  private static void define(BenchServer server, Path folder, TrialBroker broker)
      throws IOException {
    Path products = Files.write(folder.resolve("products.csv"), Clicks.products());
    server.command("import", products.toString(), "--table", "products", "--project", Clicks.NAME);
    Path table = Files.writeString(folder.resolve("table.json"), Clicks.table(broker.address()));
    server.command("apply", "--project", Clicks.NAME, table.toString());
    server.apply(Clicks.NAME, Clicks.modelAndCube());
  }

  /** The messages pile up while the cube is disabled. The timed round ends with the stream off. */
  private void backlog(
      BenchServer server,
      Producer<byte[], byte[]> producer,
      PlainConsumer plain,
      long messages,
      boolean timed)
      throws Exception {
    server.call("PUT", CUBE + "/disable");
    while (server.call("GET", CUBE + "/stream").path("tail_bytes").asLong() > 0) {
      Thread.sleep(100);
    }
    // A stream looks at its cube twice a second.
    Thread.sleep(600);
    clicks.send(producer, messages);
    producer.flush();
    Laps own = new Laps();
    checkState(plain.readUpTo(clicks.sent()) > 0, "The plain consumer found no values.");
    own.end("Plain consumer", true);

    Laps laps = Laps.of(server.process());
    server.call("PUT", CUBE + "/enable");
    while (SteadyLoad.total(server.client(Clicks.NAME).rows(Clicks.BY_DEVICE)) < clicks.sent()) {
      Thread.sleep(50);
    }
    laps.end("Until answers have them all", true);
    check(server);
    laps.skip();
    server.call("DELETE", CUBE + "/stream");
    while (!server.call("GET", CUBE + "/stream").path("state").asText().equals("off")) {
      Thread.sleep(50);
    }
    laps.end("Then until segments have them all", true);
    check(server);
    awaitMerges(server);
    if (timed) {
      report(messages, own.stages().get(0), laps.stages().get(0), laps.stages().get(1));
    } else {
      server.command("stream", "start", Clicks.NAME);
    }
  }

  private static void awaitMerges(BenchServer server) throws IOException, InterruptedException {
    while (true) {
      JsonNode segments = server.call("GET", CUBE).path("segments");
      if (segments.valueStream().allMatch(one -> one.path("status").asText().equals("READY"))) {
        return;
      }
      Thread.sleep(200);
    }
  }

  private void report(long messages, Run.Stage plain, Run.Stage read, Run.Stage built) {
    System.out.printf("%,d messages%n", messages);
    for (Run.Stage stage : List.of(plain, read, built)) {
      System.out.printf(
          "  %-36s %6.2f s, %6.2f CPU s, %,10.0f a second%n",
          stage.name(), stage.wall(), stage.cpu(), messages / stage.wall());
    }
    targets.add(
        Target.atLeast(
            LEAST_RATE / 1000,
            "Thousands of messages a second into answers",
            Optional.of(messages / read.wall() / 1000)));
    targets.add(
        Target.atLeast(
            0.5, "That over a plain consumer's rate", Optional.of(plain.wall() / read.wall())));
    targets.add(
        Target.atLeast(
            LEAST_RATE / 1000,
            "Thousands a second into answers and then into segments",
            Optional.of(messages / (read.wall() + built.wall()) / 1000)));
  }

  private void check(BenchServer server) throws Exception {
    List<String> found = server.client(Clicks.NAME).rows(Clicks.TOTALS).stream().sorted().toList();
    checkState(
        found.equals(clicks.totals()), "The totals are %s, and not %s.", found, clicks.totals());
  }
}
