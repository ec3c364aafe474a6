package io.kylinmr.cli.client;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;

import java.io.Closeable;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BooleanSupplier;

/**
 * The server process of one data folder, seen through the files in its {@code run} folder. These
 * are locks of the operating system, so a killed process holds none.
 *
 * <ul>
 *   <li>{@code server.lock}: held by the server
 *   <li>{@code clients.lock}: shared by the commands in progress. A temporary server ends only once
 *       it has this lock to itself.
 *   <li>{@code start.lock}: held by the command that is starting a server
 * </ul>
 */
public final class LocalServer {
  private static final long POLL_MILLIS = 20;
  private static final Duration PATIENCE = Duration.ofMinutes(3);
  private static final int POLLS_FOR_EXIT = 100;
  private static final long NEARLY_FULL_BYTES = 1 << 20;

  private final Path installation;
  private final Path data;
  private final Path run;

  public LocalServer(Path installation, Path data) {
    this.installation = installation;
    this.data = data.toAbsolutePath().normalize();
    this.run = this.data.resolve("run");
  }

  public Path data() {
    return data;
  }

  public Path log() {
    return data.resolve("logs/kylin.log");
  }

  /** The server that is running now, once it answers. */
  public Optional<Rest> find() throws IOException, InterruptedException {
    Instant deadline = Instant.now().plus(PATIENCE);
    while (isLocked()) {
      try {
        Rest rest = new Rest(tokenFile());
        rest.get("/admin/server");
        return Optional.of(rest);
      } catch (NoSuchFileException | Rest.NoAnswerException | CommandException startingOrStopping) {
        if (Instant.now().isAfter(deadline)) {
          throw CommandException.failure(
              "A process holds %s but does not answer. End it, or set KYLIN_DATA to another folder."
                  .formatted(data));
        }
        Thread.sleep(POLL_MILLIS);
      }
    }
    return Optional.empty();
  }

  /** Stops a server, and returns once it has gone. */
  public void stop(Rest server) throws IOException, InterruptedException {
    try {
      server.post("/admin/server/stop");
    } catch (Rest.NoAnswerException alreadyStopping) {
      // It may close its port before its answer is out.
    }
    awaitExit(server);
  }

  /** Returns once the server has gone, and says whether it stopped in good order. */
  public boolean awaitExit(Rest server) throws IOException, InterruptedException {
    Optional<ProcessHandle> process = ProcessHandle.of(server.pid());
    BooleanSupplier alive = () -> process.filter(ProcessHandle::isAlive).isPresent();
    for (int polls = 0; alive.getAsBoolean() && isLocked(); polls++) {
      Thread.sleep(polls < POLLS_FOR_EXIT ? POLL_MILLIS : 10 * POLL_MILLIS);
    }
    // Bounded, because a process that nobody reaps seems alive for ever.
    for (int polls = 0; alive.getAsBoolean() && polls < POLLS_FOR_EXIT; polls++) {
      Thread.sleep(POLL_MILLIS);
    }
    return !Files.exists(tokenFile());
  }

  /** Keeps a temporary server from ending until the result is closed. */
  Closeable hold() throws IOException {
    Files.createDirectories(
        run, PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rwx------")));
    FileChannel clients = FileChannel.open(run.resolve("clients.lock"), CREATE, READ, WRITE);
    clients.lock(0, Long.MAX_VALUE, true);
    return clients;
  }

  /** The running server, or else a new temporary one with these settings. Needs a {@link #hold}. */
  Rest findOrStart(Map<String, String> settings, boolean toServe)
      throws IOException, InterruptedException {
    try (FileChannel starting = FileChannel.open(run.resolve("start.lock"), CREATE, WRITE)) {
      starting.lock();
      Optional<Rest> server = find();
      if (server.isPresent()) {
        return server.get();
      }
      Files.deleteIfExists(tokenFile());
      Path console = run.resolve("server.out");
      Process process =
          launch("bin/server.sh", toServe ? List.of("--serve") : List.of(), settings, console);
      // The server takes its lock by trying, so the lock is left alone until the token is there.
      while (process.isAlive() && !Files.exists(tokenFile())) {
        Thread.sleep(POLL_MILLIS);
      }
      server = find();
      if (server.isPresent()) {
        return server.get();
      }
      boolean mistake = process.waitFor() == CommandException.MISTAKE;
      String said = new String(Files.readAllBytes(console), UTF_8).strip();
      // On a full disk it cannot even say why.
      if (said.isEmpty() && Files.getFileStore(run).getUsableSpace() < NEARLY_FULL_BYTES) {
        said = "The disk of %s is full. Free some space, and try again.".formatted(data);
      }
      throw mistake
          ? CommandException.mistake(said)
          : CommandException.failure("The server did not start. " + said);
    }
  }

  /** Starts a script on this JVM and data folder, in the folder of the file for its output. */
  Process launch(String script, List<String> arguments, Map<String, String> settings, Path console)
      throws IOException {
    List<String> command =
        new ArrayList<>(
            List.of(
                "bash",
                installation.resolve(script).toString(),
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                data.toString()));
    command.addAll(arguments);
    settings.forEach((key, value) -> command.add(key + "=" + value));
    ProcessBuilder builder =
        new ProcessBuilder(command)
            .directory(console.toFile().getParentFile())
            .redirectErrorStream(true)
            .redirectOutput(console.toFile());
    builder.environment().remove(Session.PASSWORD_VARIABLE);
    return builder.start();
  }

  private Path tokenFile() {
    return run.resolve("token.json");
  }

  // Synchronized, because two threads of one process cannot both try a file's lock.
  private synchronized boolean isLocked() throws IOException {
    try (FileChannel lock = FileChannel.open(run.resolve("server.lock"), READ)) {
      return lock.tryLock(0, Long.MAX_VALUE, true) == null;
    } catch (NoSuchFileException e) {
      return false;
    }
  }
}
