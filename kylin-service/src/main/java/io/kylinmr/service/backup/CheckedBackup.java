package io.kylinmr.service.backup;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Iterables;
import com.google.common.hash.Hashing;
import com.google.common.hash.HashingInputStream;
import com.google.common.io.ByteStreams;
import io.kylinmr.cube.stored.Folder;
import io.kylinmr.cube.stored.SegmentFiles;
import io.kylinmr.dict.bytes.FileContent;
import io.kylinmr.metadata.error.InvalidInputException;
import io.kylinmr.metadata.store.FileMetadataStore;
import io.kylinmr.metadata.store.MetadataStore;
import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.stream.Stream;

/** A backup's folder, all of whose files were found to be as its manifest says. */
record CheckedBackup(Path root, Manifest manifest) {
  /** Reads a file's content. */
  @FunctionalInterface
  interface Use {
    void read(InputStream in) throws IOException;
  }

  private static final int BUFFER_BYTES = 1 << 20;
  private static final int FAULTS_SHOWN = 10;

  static CheckedBackup in(Path root) throws IOException {
    try {
      CheckedBackup backup = new CheckedBackup(root, manifestIn(root));
      List<String> faults = backup.faults();
      if (!faults.isEmpty()) {
        throw new InvalidInputException(
            "The backup in %s is not as it was written, so nothing was restored:\n  %s%s\nCopy it again, or use another backup."
                .formatted(
                    root,
                    String.join("\n  ", Iterables.limit(faults, FAULTS_SHOWN)),
                    faults.size() > FAULTS_SHOWN
                        ? "\n  and %d more".formatted(faults.size() - FAULTS_SHOWN)
                        : ""));
      }
      return backup;
    } catch (AccessDeniedException e) {
      throw new InvalidInputException(
          "The server's user may not read %s. Make it the backup's owner.".formatted(e.getFile()),
          e);
    }
  }

  private static Manifest manifestIn(Path root) throws IOException {
    Path file = root.resolve(Manifest.FILE);
    if (!Files.isDirectory(root) || Files.notExists(file)) {
      throw new InvalidInputException(
          "%s has no %s, so it is no backup, or one that never finished. For a folder of definitions, as metastore.sh writes, use `apply`."
              .formatted(root, Manifest.FILE));
    }
    byte[] bytes = Files.readAllBytes(file);
    try {
      return Manifest.FORMAT.readFile(
          bytes, file.toString(), "Copy it again, or use another backup.");
    } catch (IOException e) {
      throw new InvalidInputException(String.valueOf(e.getMessage()), e);
    }
  }

  private List<String> faults() throws IOException {
    SortedSet<String> found = new TreeSet<>();
    for (String folder : List.of(Manifest.METADATA, Manifest.SEGMENTS, Manifest.TABLES)) {
      if (Files.isDirectory(root.resolve(folder))) {
        try (Stream<Path> paths = Files.walk(root.resolve(folder))) {
          paths
              .filter(Files::isRegularFile)
              .forEach(file -> found.add(root.relativize(file).toString()));
        } catch (UncheckedIOException e) {
          throw requireNonNull(e.getCause());
        }
      }
    }
    List<String> faults = new ArrayList<>();
    for (Map.Entry<String, Manifest.Checksum> listed : manifest.files().entrySet()) {
      String name = listed.getKey();
      if (!found.remove(name)) {
        faults.add(name + " is missing");
        continue;
      } else if (!name.startsWith(Manifest.METADATA) && name.contains(":")) {
        // Hadoop would take it for the address of another place.
        faults.add(name + " has a name that no backup gives");
      }
      Manifest.Checksum actual = Manifest.Checksum.of(root.resolve(name));
      long bytes = listed.getValue().bytes();
      if (actual.bytes() != bytes) {
        faults.add("%s has %d bytes, not %d".formatted(name, actual.bytes(), bytes));
      } else if (!actual.equals(listed.getValue())) {
        faults.add(name + " does not match its checksum");
      }
    }
    found.forEach(name -> faults.add(name + " is not in the manifest"));
    return faults;
  }

  MetadataStore documents() {
    return new FileMetadataStore(root.resolve(Manifest.METADATA));
  }

  /** The names of the files under a folder, whose path ends in a slash. */
  List<String> fileNames(String folder) {
    return manifest.files().subMap(folder, folder + Character.MAX_VALUE).keySet().stream()
        .map(path -> path.substring(folder.length()))
        .toList();
  }

  SegmentFiles files(String segmentId) {
    Path folder = root.resolve(Manifest.filesOf(segmentId));
    return new SegmentFiles(
        new Folder() {
          @Override
          public boolean exists(String name) {
            return Files.exists(folder.resolve(name));
          }

          @Override
          public byte[] read(String name) throws IOException {
            return Files.readAllBytes(folder.resolve(name));
          }

          @Override
          public void write(String name, FileContent content) {
            throw new UnsupportedOperationException("A backup never changes");
          }

          @Override
          public String describe(String name) {
            return folder.resolve(name).toString();
          }
        });
  }

  /** Checks the file once more, since hours may have passed. */
  void read(String name, Use use) throws IOException {
    try (HashingInputStream hashed =
        new HashingInputStream(Hashing.sha256(), Files.newInputStream(root.resolve(name)))) {
      try {
        use.read(new BufferedInputStream(hashed, BUFFER_BYTES));
      } catch (IOException | RuntimeException e) {
        // Changed bytes can fail their reader in any way.
        checkUnchanged(name, hashed);
        throw e;
      }
      checkUnchanged(name, hashed);
    }
  }

  private void checkUnchanged(String name, HashingInputStream hashed) throws IOException {
    ByteStreams.exhaust(hashed);
    if (!hashed.hash().toString().equals(requireNonNull(manifest.files().get(name)).sha256())) {
      throw new InvalidInputException(
          "%s changed while it was being restored. Copy it again, and run restore again."
              .formatted(root.resolve(name)));
    }
  }
}
