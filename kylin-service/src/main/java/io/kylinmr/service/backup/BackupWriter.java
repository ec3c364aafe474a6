package io.kylinmr.service.backup;

import static java.util.Objects.requireNonNull;

import com.google.common.hash.Hashing;
import com.google.common.hash.HashingOutputStream;
import com.google.common.io.MoreFiles;
import com.google.common.io.RecursiveDeleteOption;
import io.kylinmr.dict.bytes.FileContent;
import io.kylinmr.metadata.error.ConflictException;
import io.kylinmr.metadata.error.InvalidInputException;
import io.kylinmr.metadata.store.Disk;
import io.kylinmr.metadata.store.FileMetadataStore;
import io.kylinmr.metadata.store.MetadataStore;
import java.io.BufferedOutputStream;
import java.io.Closeable;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.UUID;

/** Writes a backup's folder. Closing it before {@link #finish} deletes what was written. */
final class BackupWriter implements Closeable {

  private static final int BUFFER_BYTES = 1 << 20;
  private static final int SMALLEST_LINKED = 1 << 14;
  private static final String DRAFT = Manifest.FILE + ".new";

  private final Path root;
  private final Map<String, Manifest.Checksum> written = new HashMap<>();
  private final Map<Manifest.Checksum, Path> firstWith = new HashMap<>();
  private boolean finished;

  private BackupWriter(Path root) {
    this.root = root;
  }

  static BackupWriter in(Path folder) throws IOException {
    if (Files.exists(folder) && !isEmptyFolder(folder)) {
      throw new ConflictException(
          "%s is there already, and a backup overwrites nothing. Name a new or empty folder."
              .formatted(folder));
    }
    try {
      Path root = Files.createDirectories(folder).toRealPath();
      restrictToOwner(root);
      // Of two backups that both found the folder empty, one fails here.
      Files.createDirectory(root.resolve(Manifest.METADATA));
      return new BackupWriter(root);
    } catch (FileSystemException e) {
      throw new InvalidInputException(
          "Cannot write a backup to %s. Name a new folder, in a place where the server's user may write."
              .formatted(folder),
          e);
    }
  }

  private static boolean isEmptyFolder(Path path) throws IOException {
    return Files.isDirectory(path) && MoreFiles.listFiles(path).isEmpty();
  }

  MetadataStore documents() {
    return new FileMetadataStore(root.resolve(Manifest.METADATA));
  }

  void write(String name, FileContent content) throws IOException {
    Path file = root.resolve(name);
    MoreFiles.createParentDirectories(file);
    try (HashingOutputStream hashed =
        new HashingOutputStream(
            Hashing.sha256(), Files.newOutputStream(file, StandardOpenOption.CREATE_NEW))) {
      OutputStream out = new BufferedOutputStream(hashed, BUFFER_BYTES);
      content.writeTo(out);
      out.flush();
      written.put(name, new Manifest.Checksum(Files.size(file), hashed.hash().toString()));
    }
    Path equal = firstWith.putIfAbsent(requireNonNull(written.get(name)), file);
    if (equal != null && Files.size(file) >= SMALLEST_LINKED) {
      link(file, equal);
    }
  }

  /** Many segments have the same snapshots. A hard link is still a whole file to any reader. */
  private static void link(Path file, Path equal) throws IOException {
    Path link = file.resolveSibling(file.getFileName() + ".link");
    try {
      Files.createLink(link, equal);
    } catch (UnsupportedOperationException | FileSystemException hasNoLinks) {
      return;
    }
    Files.move(link, file, StandardCopyOption.ATOMIC_MOVE);
  }

  /** Syncs every file, and only then writes the manifest that vouches for them. */
  Manifest finish(long takenAt) throws IOException {
    SortedMap<String, Manifest.Checksum> files = new TreeMap<>();
    for (Path path : MoreFiles.fileTraverser().depthFirstPostOrder(root)) {
      protect(path);
      if (!Files.isDirectory(path)) {
        String name = root.relativize(path).toString();
        Manifest.Checksum known = written.get(name);
        files.put(name, known != null ? known : Manifest.Checksum.of(path));
      }
    }
    Manifest manifest = new Manifest(UUID.randomUUID().toString(), takenAt, files);
    Path draft = Files.writeString(root.resolve(DRAFT), Manifest.FORMAT.writeFile(manifest));
    protect(draft);
    Files.move(draft, root.resolve(Manifest.FILE), StandardCopyOption.ATOMIC_MOVE);
    Disk.sync(root);
    Disk.sync(root.resolve(".."));
    finished = true;
    return manifest;
  }

  /** Sets each file's mode too, since a copy may lose that of the top folder. */
  private static void protect(Path path) throws IOException {
    restrictToOwner(path);
    Disk.sync(path);
  }

  private static void restrictToOwner(Path path) throws IOException {
    String mode = Files.isDirectory(path) ? "rwx------" : "rw-------";
    Files.setPosixFilePermissions(path, PosixFilePermissions.fromString(mode));
  }

  @Override
  public void close() throws IOException {
    if (finished) {
      return;
    }
    for (String name :
        List.of(Manifest.FILE, DRAFT, Manifest.SEGMENTS, Manifest.TABLES, Manifest.METADATA)) {
      if (Files.exists(root.resolve(name))) {
        MoreFiles.deleteRecursively(root.resolve(name), RecursiveDeleteOption.ALLOW_INSECURE);
      }
    }
  }
}
