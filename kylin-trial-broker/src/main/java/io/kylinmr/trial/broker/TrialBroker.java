package io.kylinmr.trial.broker;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import java.util.function.IntFunction;
import org.apache.kafka.clients.admin.Admin;
import org.jspecify.annotations.Nullable;

/** The broker of bin/broker.sh, as a child process. Its address and topics outlast a restart. */
public final class TrialBroker implements AutoCloseable {
  private static final int PORTS = 4;
  private static final long START_SECONDS = 300;

  private final Path root;
  private final Path folder;
  private final int port;
  private final Thread atExit = new Thread(this::kill);
  private volatile @Nullable Process process;
  private @Nullable Admin admin;

  private TrialBroker(Path folder, int port) {
    root = Path.of(System.getProperty("kylin.test.root", System.getProperty("kylin.root", ".")));
    this.folder = folder.toAbsolutePath();
    this.port = port;
  }

  /** {@code folder} is new or empty. */
  public static TrialBroker start(Path folder) throws IOException, InterruptedException {
    return start(folder, port -> "");
  }

  /**
   * The same with other settings.
   *
   * @param settings gives further lines for the broker from its port. It uses the next port itself,
   *     and the two after that are free for more listeners
   */
  public static TrialBroker start(Path folder, IntFunction<String> settings)
      throws IOException, InterruptedException {
    TrialBroker broker = new TrialBroker(folder, freePorts());
    Files.createDirectories(folder);
    Files.writeString(
        folder.resolve("local.properties"),
        "auto.create.topics.enable=false\nlog.cleaner.backoff.ms=200\n"
            + settings.apply(broker.port));
    Runtime.getRuntime().addShutdownHook(broker.atExit);
    broker.restart();
    return broker;
  }

  /** They lie below the ports of outgoing connections, so none is taken during a restart. */
  private static int freePorts() throws IOException {
    for (int attempt = 0; attempt < 100; attempt++) {
      int first = ThreadLocalRandom.current().nextInt(20_000, 30_000);
      int free = 0;
      while (free < PORTS && isFree(first + free)) {
        free++;
      }
      if (free == PORTS) {
        return first;
      }
    }
    throw new IOException("No ports are free for a broker");
  }

  private static boolean isFree(int port) {
    try (ServerSocket socket = new ServerSocket(port, 1, InetAddress.getLoopbackAddress())) {
      return socket.isBound();
    } catch (IOException e) {
      return false;
    }
  }

  public int port() {
    return port;
  }

  public String address() {
    return "127.0.0.1:" + port;
  }

  /** Stops it if it runs, starts it, and waits until it is ready. */
  public void restart() throws IOException, InterruptedException {
    stop();
    Path log = folder.resolve("run.log");
    Process started = script("run", String.valueOf(port)).redirectOutput(log.toFile()).start();
    process = started;
    long deadline = System.nanoTime() + TimeUnit.SECONDS.toNanos(START_SECONDS);
    while (!Files.readString(log, ISO_8859_1).contains("Kafka Server started")) {
      if (started.waitFor(100, TimeUnit.MILLISECONDS) || System.nanoTime() - deadline > 0) {
        kill();
        String text = Files.readString(log, ISO_8859_1);
        throw new IOException(
            "The broker did not start:\n" + text.substring(Math.max(0, text.length() - 3000)));
      }
    }
  }

  /** A command of bin/broker.sh for this broker. */
  public ProcessBuilder script(String command, String argument) {
    ProcessBuilder script =
        new ProcessBuilder(root.resolve("bin/broker.sh").toString(), command, argument);
    script.environment().put("KYLIN_BROKER", folder.toString());
    script.environment().put("KYLIN_BROKER_JARS", root.resolve("target/broker-jars").toString());
    script.environment().put("JAVA_HOME", System.getProperty("java.home"));
    return script.redirectErrorStream(true);
  }

  /** An orderly end. */
  public void stop() throws InterruptedException {
    Process running = process;
    if (running != null) {
      running.destroy();
      running.waitFor(30, TimeUnit.SECONDS);
      kill();
    }
  }

  /** Ends it as a crash would. */
  public void kill() {
    Process running = process;
    if (running != null) {
      running.destroyForcibly().onExit().join();
    }
  }

  public synchronized Admin admin() {
    if (admin == null) {
      admin = Admin.create(Map.of("bootstrap.servers", address()));
    }
    return admin;
  }

  public TrialTopic createTopic(String name, int partitions) throws InterruptedException {
    return createTopic(name, partitions, Map.of());
  }

  /** {@code settings} are the topic's own, such as {@code cleanup.policy}. */
  public TrialTopic createTopic(String name, int partitions, Map<String, String> settings)
      throws InterruptedException {
    return TrialTopic.create(this, name, partitions, settings);
  }

  @Override
  public synchronized void close() {
    if (admin != null) {
      admin.close(Duration.ZERO);
    }
    kill();
    Runtime.getRuntime().removeShutdownHook(atExit);
  }
}
