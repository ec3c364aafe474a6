package io.kylinmr.imports;

import io.kylinmr.hadoop.HadoopFolder;
import io.kylinmr.metadata.store.Disk;
import io.kylinmr.metadata.store.Json;
import java.io.Closeable;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.LocalFileSystem;
import org.apache.hadoop.fs.Path;

/**
 * A change to a table's files, prepared in a scratch folder. One rename commits it, by making that
 * folder a hidden one of the table's. From then on anyone can finish it, any number of times.
 */
final class Staging implements Closeable {
  /** Files, by their paths in the table's folder. */
  private record Change(List<String> added, List<String> removed) {}

  private static final String COMMITTED = "_import-";
  private static final String ARRIVING = "_arriving-";
  private static final String CHANGE = "_change.json";
  private static final Json<Change> FORMAT = new Json<>("import-change", 1, Change.class);

  private final HadoopFolder folder;
  private final Change change = new Change(new ArrayList<>(), new ArrayList<>());

  /** {@code conf} is Hive's. */
  Staging(Configuration conf) {
    folder =
        new HadoopFolder(
            conf,
            new Path(conf.get("hive.exec.scratchdir") + "-import", COMMITTED + UUID.randomUUID()));
  }

  Configuration conf() {
    return folder.conf();
  }

  /** Where to write a file that the table is to get. */
  Path add(String name) {
    change.added().add(name);
    return scratch(name);
  }

  Path scratch(String name) {
    return new Path(folder.path(), name);
  }

  void remove(String name) {
    change.removed().add(name);
  }

  boolean removes() {
    return !change.removed().isEmpty();
  }

  /** Until this returns, the table is as it was. */
  void commitTo(HadoopFolder table) throws IOException {
    FileSystem files = folder.fileSystem();
    for (String name : change.added()) {
      sync(files, scratch(name));
    }
    folder.write(
        CHANGE, out -> out.write(FORMAT.writeFile(change).getBytes(StandardCharsets.UTF_8)));
    // From another disk Hadoop copies file by file, which must not count as a commit.
    HadoopFolder arriving = table.child(ARRIVING + UUID.randomUUID());
    try (Closeable leftovers = arriving::delete) {
      move(files, folder.path(), arriving.path());
      move(files, arriving.path(), new Path(table.path(), folder.path().getName()));
    }
  }

  /** Carries out every change that was committed to a table. */
  static void finish(HadoopFolder table) throws IOException {
    for (String name : table.list(COMMITTED)) {
      HadoopFolder committed = table.child(name);
      try {
        apply(
            FORMAT.readFile(
                committed.read(CHANGE),
                committed.describe(CHANGE),
                "Restore the table from a backup."),
            committed,
            table);
      } catch (FileNotFoundException e) {
        if (committed.exists(CHANGE)) {
          throw e;
        }
        // Someone else has finished it, and is deleting the folder or was killed at that.
      }
      committed.delete();
    }
  }

  private static void apply(Change change, HadoopFolder committed, HadoopFolder table)
      throws IOException {
    FileSystem files = table.fileSystem();
    for (String name : change.added()) {
      if (committed.exists(name)) {
        move(files, new Path(committed.path(), name), new Path(table.path(), name));
      }
    }
    for (String name : change.removed()) {
      table.child(name).delete();
    }
    sync(files, table.path());
  }

  private static void move(FileSystem files, Path from, Path to) throws IOException {
    if (!(files.mkdirs(to.getParent()) && files.rename(from, to))
        && (files.exists(from) || !files.exists(to))) {
      throw new IOException("Cannot move " + from + " to " + to);
    }
    sync(files, to.getParent());
  }

  /** HDFS keeps closed files and new names through a power cut by itself. */
  private static void sync(FileSystem files, Path path) throws IOException {
    if (files instanceof LocalFileSystem local) {
      Disk.sync(local.pathToFile(path).toPath());
    }
  }

  @Override
  public void close() throws IOException {
    folder.delete();
  }
}
