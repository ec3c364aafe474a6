package io.kylinmr.service.home;

import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.SYNC;
import static java.nio.file.StandardOpenOption.TRUNCATE_EXISTING;
import static java.nio.file.StandardOpenOption.WRITE;

import com.google.common.io.MoreFiles;
import com.google.common.io.RecursiveDeleteOption;
import com.google.common.util.concurrent.Uninterruptibles;
import io.kylinmr.metadata.error.ConflictException;
import io.kylinmr.metadata.error.InvalidInputException;
import io.kylinmr.metadata.store.Disk;
import io.kylinmr.metadata.store.Json;
import java.io.Closeable;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.stream.Stream;

/**
 * $KYLIN_DATA, held by this process alone. Nothing in it records where it is, so it can be moved.
 */
public final class DataFolder implements Closeable {
  /** The stored id of an installation. */
  public record Installation(String id) {}

  public static final Json<Installation> ID_FORMAT =
      new Json<>("installation", 1, Installation.class);
  private static final String ID_FILE = "installation.json";
  private static final String RUN = "run";

  /** A command looks for a server by holding its lock for an instant, so one try is too few. */
  private static final int LOCK_TRIES = 50;

  private final Path root;
  private final FileChannel lock;
  private final String installationId;

  private DataFolder(Path root, FileChannel lock, String installationId) {
    this.root = root;
    this.lock = lock;
    this.installationId = installationId;
  }

  /** Takes over a new or empty folder, or opens one of ours. */
  public static DataFolder open(Path path) throws IOException {
    Path root = Files.createDirectories(path).toAbsolutePath().normalize();
    checkIsOursOrEmpty(root);
    Files.setPosixFilePermissions(root, PosixFilePermissions.fromString("rwx------"));
    FileChannel lock =
        FileChannel.open(
            Files.createDirectories(root.resolve(RUN)).resolve("server.lock"), CREATE, WRITE);
    try {
      acquire(lock, root);
      DataFolder folder = new DataFolder(root, lock, readOrCreateId(root));
      MoreFiles.deleteDirectoryContents(
          Files.createDirectories(folder.temporary()), RecursiveDeleteOption.ALLOW_INSECURE);
      return folder;
    } catch (IOException | RuntimeException e) {
      lock.close();
      throw e;
    }
  }

  /** Random, and the same for the life of the folder. Metadata in HBase has its own instead. */
  public String installationId() {
    return installationId;
  }

  public Path resolve(String name) {
    return root.resolve(name);
  }

  /** Replaces a file at the folder's top, whole and durably. */
  public void write(String name, String text) throws IOException {
    write(root, name, text);
  }

  /** Locks and the token, which mean something only while a server runs. */
  public Path run() {
    return root.resolve(RUN);
  }

  /** Emptied at every start. */
  public Path temporary() {
    return root.resolve("tmp");
  }

  @Override
  public void close() throws IOException {
    lock.close();
  }

  /** Refuses a folder that holds somebody else's files. */
  public static void checkIsOursOrEmpty(Path root) throws IOException {
    Optional<String> foreign;
    try (Stream<Path> entries = Files.list(root)) {
      foreign =
          entries
              .map(entry -> entry.getFileName().toString())
              .filter(name -> !name.startsWith(".") && !List.of(RUN, "lost+found").contains(name))
              .findFirst();
    }
    if (foreign.isPresent() && !Files.exists(root.resolve(ID_FILE))) {
      throw new InvalidInputException(
          "%s is not a Kylin MR data folder: it holds '%s' but no %s. Set KYLIN_DATA to a new or empty folder."
              .formatted(root, foreign.get(), ID_FILE));
    }
  }

  private static void acquire(FileChannel lock, Path root) throws IOException {
    for (int tries = 0; lock.tryLock() == null; tries++) {
      if (tries == LOCK_TRIES) {
        throw new ConflictException(
            "Another process is using %s. Stop it, or set KYLIN_DATA to another folder."
                .formatted(root));
      }
      Uninterruptibles.sleepUninterruptibly(Duration.ofMillis(20));
    }
  }

  private static void write(Path root, String name, String text) throws IOException {
    Path draft = root.resolve(RUN).resolve(name);
    Files.writeString(draft, text, CREATE, TRUNCATE_EXISTING, SYNC);
    Files.move(draft, root.resolve(name), StandardCopyOption.ATOMIC_MOVE);
    Disk.syncWithParents(root);
  }

  private static String readOrCreateId(Path root) throws IOException {
    Path mark = root.resolve(ID_FILE);
    if (!Files.exists(mark)) {
      write(root, ID_FILE, ID_FORMAT.writeFile(new Installation(UUID.randomUUID().toString())));
    }
    return ID_FORMAT.readFile(mark).id();
  }
}
