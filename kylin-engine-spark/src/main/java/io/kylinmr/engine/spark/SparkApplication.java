package io.kylinmr.engine.spark;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import com.google.common.collect.EvictingQueue;
import com.google.common.io.MoreFiles;
import com.google.common.io.RecursiveDeleteOption;
import com.google.common.util.concurrent.Uninterruptibles;
import io.kylinmr.engine.spark.driver.Reply;
import io.kylinmr.engine.spark.driver.Submission;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.ObjectOutputStream;
import java.io.UncheckedIOException;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Properties;
import java.util.Queue;
import java.util.TreeMap;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A running spark-submit, and the pipes to its driver. */
final class SparkApplication {
  private static final Logger LOG = LoggerFactory.getLogger(SparkApplication.class);

  /** By name, since the server cannot load it. */
  private static final String DRIVER = Submission.class.getPackageName() + ".Driver";

  private static final Duration ORDERLY_END = Duration.ofSeconds(30);
  private static final int KEPT_LINES = 200;

  private final Map<String, String> conf;
  private final Path folder;
  private final Process process;
  private final BlockingQueue<Reply> replies = new LinkedBlockingQueue<>();
  private final Queue<String> lastLines = EvictingQueue.create(KEPT_LINES);
  private volatile @Nullable String id;

  /** It works in a new folder under {@code scratch}, which only this user can enter. */
  SparkApplication(
      SparkHome home, Map<String, String> conf, Map<String, String> environment, Path scratch)
      throws IOException {
    this.conf = conf;
    folder = Files.createTempDirectory(Files.createDirectories(scratch), "spark-");
    writeSettings();
    ServerJars.writeDriver(folder.resolve("kylin.jar"));
    ProcessBuilder builder =
        new ProcessBuilder(
                home.submit().toString(),
                "--properties-file",
                "spark.properties",
                "--class",
                DRIVER,
                "kylin.jar")
            .directory(folder.toFile());
    builder.environment().clear();
    builder.environment().putAll(environment);
    builder.environment().remove("KYLIN_ADMIN_PASSWORD");
    builder.environment().put("SPARK_HOME", home.folder().toString());
    builder.environment().put("JAVA_HOME", System.getProperty("java.home"));
    process = builder.start();
    Thread logger = daemon(() -> readLines(process.getErrorStream(), this::log));
    daemon(
        () -> {
          try {
            readLines(process.getInputStream(), this::receive);
          } finally {
            Uninterruptibles.joinUninterruptibly(logger, Duration.ofSeconds(1));
            replies.add(new Reply(Reply.Kind.FAILED, lastWords()));
          }
        });
  }

  /** In a file, since a site's settings may hold secrets, and command lines are public. */
  private void writeSettings() throws IOException {
    Map<String, String> all = new TreeMap<>(conf);
    all.putIfAbsent("spark.app.name", "Kylin MR");
    Master.addOptions(all, "spark.driver.extraJavaOptions", "-Djava.io.tmpdir=.");
    Properties settings = new Properties();
    settings.putAll(all);
    try (Writer out = Files.newBufferedWriter(folder.resolve("spark.properties"))) {
      settings.store(out, null);
    }
  }

  private static Thread daemon(Runnable task) {
    Thread thread = new Thread(task, "spark-submit");
    thread.setDaemon(true);
    thread.start();
    return thread;
  }

  private static void readLines(InputStream stream, Consumer<String> lines) {
    try (BufferedReader in = new BufferedReader(new InputStreamReader(stream, UTF_8))) {
      in.lines().forEach(lines);
    } catch (IOException | UncheckedIOException e) {
      LOG.debug("The pipe from spark-submit is closed", e);
    }
  }

  private void receive(String line) {
    Optional<Reply> reply = Reply.parse(line);
    if (reply.isEmpty()) {
      log(line);
    } else {
      if (reply.get().kind() == Reply.Kind.STARTED) {
        id = reply.get().text();
      }
      replies.add(reply.get());
    }
  }

  private void log(String line) {
    LOG.info("{}", line);
    synchronized (lastLines) {
      lastLines.add(line);
    }
  }

  private String lastWords() {
    synchronized (lastLines) {
      return lastLines.stream()
          .filter(line -> !line.matches(".{0,30}\\b(INFO|WARN|WARNING)\\b.*"))
          .collect(joining("\n", "spark-submit has ended.\n", ""));
    }
  }

  Map<String, String> conf() {
    return conf;
  }

  /** Empty until the driver has started. */
  Optional<String> id() {
    return Optional.ofNullable(id);
  }

  boolean isAlive() {
    return process.isAlive();
  }

  /** If the driver has died, its last reply says why. */
  void submit(Submission job) {
    try {
      ObjectOutputStream out = new ObjectOutputStream(process.getOutputStream());
      out.writeObject(job);
      out.flush();
    } catch (IOException e) {
      LOG.warn("Spark's driver took no job", e);
      destroy();
    }
  }

  /** The next reply, unless a second passes first. The last is always a failure. */
  Optional<Reply> poll() throws InterruptedException {
    return Optional.ofNullable(replies.poll(1, TimeUnit.SECONDS));
  }

  /** Lets the driver tell its cluster that it is done. */
  void end() {
    try {
      process.getOutputStream().close();
      if (!process.waitFor(ORDERLY_END.toSeconds(), TimeUnit.SECONDS)) {
        LOG.warn("Spark's driver does not end, and is killed");
      }
    } catch (IOException e) {
      LOG.debug("Spark's driver has ended already", e);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
    kill();
  }

  /** Returns once its process is gone, also on a thread that has been interrupted. */
  void kill() {
    destroy();
    process.onExit().join();
    try {
      MoreFiles.deleteRecursively(folder, RecursiveDeleteOption.ALLOW_INSECURE);
    } catch (IOException e) {
      LOG.warn("Cannot delete {} before the next start", folder, e);
    }
  }

  /** A site's spark-submit may be a script that waits for the real one. */
  private void destroy() {
    if (process.isAlive()) {
      List<ProcessHandle> children = process.descendants().toList();
      process.toHandle().destroyForcibly();
      children.forEach(ProcessHandle::destroyForcibly);
    }
  }
}
