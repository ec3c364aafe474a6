package io.kylinmr.metadata.store;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Splitter;
import com.google.common.cache.Cache;
import com.google.common.escape.Escaper;
import com.google.common.net.PercentEscaper;
import com.google.common.util.concurrent.Striped;
import io.kylinmr.metadata.error.InvalidInputException;
import java.io.IOException;
import java.net.URLDecoder;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.locks.Lock;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * Documents as text files in a folder that one instance owns. The key {@code cube/sales} is the
 * file {@code cube/sales.txt}, with all but letters, digits, _ and - percent-encoded:
 *
 * <pre>
 * kylin-mr document, format 1, version 7, crc32c 0a1b2c3d
 * the content, in UTF-8
 * </pre>
 *
 * <p>The checksum covers the header before its last comma, and the content. The file {@code
 * deleted.versions} is such a header alone, with the highest version that was ever deleted. New
 * documents start above it.
 */
public final class FileMetadataStore implements MetadataStore {
  private static final int FORMAT = 1;
  private static final String SUFFIX = ".txt";
  private static final String DELETED = "deleted.versions";
  private static final int MAX_NAME_LENGTH = 240;
  private static final Pattern START = Pattern.compile("kylin-mr document, format (\\d{1,9})");
  private static final Pattern HEADER =
      Pattern.compile("([^,]*,[^,]*, version (\\d{1,18})), crc32c (\\p{XDigit}{8})\n");
  private static final Escaper ESCAPER = new PercentEscaper("_-", false);

  private record Remembered(List<Object> stamp, Entry entry) {}

  private interface FileChange {
    void make() throws IOException;
  }

  private final Path root;

  /** Held to read or replace a key's file, so that no copy from before a write outlives it. */
  private final Striped<Lock> files = Striped.lock(64);

  private final Cache<String, Remembered> recent = DocumentCache.create();

  public FileMetadataStore(Path root) {
    this.root = root.toAbsolutePath();
  }

  @Override
  public Optional<Entry> get(String key) throws IOException {
    Path file = fileOf(key);
    try {
      BasicFileAttributes attributes = Files.readAttributes(file, BasicFileAttributes.class);
      // Taken before reading, so that a write in between makes the copy look older, never newer.
      List<Object> stamp = List.of(attributes.lastModifiedTime(), attributes.size());
      Remembered known = recent.getIfPresent(key);
      if (known == null || !known.stamp().equals(stamp)) {
        Lock lock = files.get(key);
        lock.lock();
        try {
          known = new Remembered(stamp, read(file));
          recent.put(key, known);
        } finally {
          lock.unlock();
        }
      }
      return Optional.of(known.entry());
    } catch (NoSuchFileException e) {
      return Optional.empty();
    }
  }

  private static Entry read(Path file) throws IOException {
    String text = new String(Files.readAllBytes(file), UTF_8);
    Matcher start = START.matcher(text);
    if (start.lookingAt()) {
      Json.checkVersion(file.toString(), Integer.parseInt(start.group(1)), FORMAT);
    }
    Matcher header = HEADER.matcher(text);
    if (!header.lookingAt()) {
      throw new IOException(file + " is damaged (no header line). Restore it from a backup.");
    }
    String content = text.substring(header.end());
    if (!header.group(3).equals(Checksums.ofText(header.group(1) + content))) {
      throw new IOException(file + " is damaged (wrong checksum). Restore it from a backup.");
    }
    return new Entry(content, Long.parseLong(header.group(2)));
  }

  @Override
  public synchronized boolean compareAndSet(String key, long expectedVersion, String content)
      throws IOException {
    if (get(key).map(Entry::version).orElse(ABSENT) != expectedVersion) {
      return false;
    }
    long last = expectedVersion == ABSENT ? highestDeleted() : expectedVersion;
    write(key, fileOf(key), last + 1, content);
    return true;
  }

  @Override
  public synchronized boolean delete(String key, long expectedVersion) throws IOException {
    if (get(key).filter(entry -> entry.version() == expectedVersion).isEmpty()) {
      return false;
    }
    if (expectedVersion > highestDeleted()) {
      write(DELETED, root.resolve(DELETED), expectedVersion, "");
    }
    Path file = fileOf(key);
    replace(key, () -> Files.delete(file));
    Disk.sync(file.resolveSibling(""));
    return true;
  }

  private long highestDeleted() throws IOException {
    Path file = root.resolve(DELETED);
    return Files.exists(file) ? read(file).version() : ABSENT;
  }

  private void write(String key, Path file, long version, String content) throws IOException {
    Path folder = file.resolveSibling("");
    createDurably(folder);
    Path draft = file.resolveSibling(file.getFileName() + ".new");
    String header = "kylin-mr document, format " + FORMAT + ", version " + version;
    Files.writeString(
        draft, header + ", crc32c " + Checksums.ofText(header + content) + "\n" + content);
    Disk.sync(draft);
    replace(key, () -> Files.move(draft, file, StandardCopyOption.ATOMIC_MOVE));
    Disk.sync(folder);
  }

  private void replace(String key, FileChange change) throws IOException {
    Lock lock = files.get(key);
    lock.lock();
    try {
      recent.invalidate(key);
      change.make();
    } finally {
      lock.unlock();
    }
  }

  @Override
  public String describe(String key) {
    return fileOf(key).toString();
  }

  @Override
  public boolean isShared() {
    return false;
  }

  @Override
  public List<String> list(String folder) throws IOException {
    try (Stream<Path> listed = Files.list(pathOf(folder))) {
      return listed
          .map(file -> file.getFileName().toString())
          .filter(name -> name.endsWith(SUFFIX))
          .map(name -> URLDecoder.decode(name.substring(0, name.length() - SUFFIX.length()), UTF_8))
          .sorted()
          .toList();
    } catch (NoSuchFileException e) {
      return List.of();
    }
  }

  private Path fileOf(String key) {
    Path path = pathOf(key);
    return path.resolveSibling(path.getFileName() + SUFFIX);
  }

  /** Dots are escaped too, so no name is {@code ..} and no folder looks like a document. */
  private Path pathOf(String key) {
    Path path = root;
    for (String name : Splitter.on('/').split(key)) {
      String escaped = ESCAPER.escape(name);
      if (escaped.isEmpty() || escaped.length() > MAX_NAME_LENGTH) {
        throw new InvalidInputException(
            "'%s' cannot name a document: each part needs 1 to %d characters."
                .formatted(key, MAX_NAME_LENGTH));
      }
      path = path.resolve(escaped);
    }
    return path;
  }

  /** A new folder survives a power cut only once its parent is synced. */
  private static void createDurably(Path folder) throws IOException {
    Path parent = folder.getParent();
    if (parent != null && !Files.isDirectory(folder)) {
      createDurably(parent);
      Files.createDirectories(folder);
      Disk.sync(parent);
    }
  }
}
