package io.kylinmr.hadoop;

import io.kylinmr.dict.bytes.FileContent;
import io.kylinmr.metadata.store.Disk;
import io.kylinmr.spi.workspace.SharedFolder;
import java.io.File;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.atomic.AtomicReference;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FSDataOutputStream;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.LocalFileSystem;
import org.apache.hadoop.fs.Path;
import org.jspecify.annotations.Nullable;

/** A folder on a Hadoop file system. */
public final class HadoopFolder implements SharedFolder {
  private final Configuration conf;
  private final Path path;

  /** Shared with its children. The embedded one is not in Hadoop's cache, and is slow to make. */
  private final AtomicReference<@Nullable FileSystem> localFileSystem;

  public HadoopFolder(Configuration conf, Path path) {
    this(conf, path, new AtomicReference<>());
  }

  private HadoopFolder(
      Configuration conf, Path path, AtomicReference<@Nullable FileSystem> localFileSystem) {
    this.conf = conf;
    this.path = path;
    this.localFileSystem = localFileSystem;
  }

  public Configuration conf() {
    return conf;
  }

  public Path path() {
    return path;
  }

  /** Plug-ins that read Hadoop's files work only in a workspace on Hadoop. */
  public static HadoopFolder of(SharedFolder folder) {
    return (HadoopFolder) folder;
  }

  public FileSystem fileSystem() throws IOException {
    FileSystem known = localFileSystem.get();
    FileSystem files = known == null ? path.getFileSystem(conf) : known;
    if (known == null && files instanceof LocalFileSystem) {
      localFileSystem.set(files);
    }
    return files;
  }

  @Override
  public HadoopFolder child(String name) {
    return new HadoopFolder(conf, new Path(path, name), localFileSystem);
  }

  @Override
  public boolean exists(String name) throws IOException {
    return fileSystem().exists(new Path(path, name));
  }

  @Override
  public List<String> list(String prefix) throws IOException {
    if (!fileSystem().exists(path)) {
      return List.of();
    }
    return Arrays.stream(fileSystem().listStatus(path))
        .map(file -> file.getPath().getName())
        .filter(name -> name.startsWith(prefix))
        .sorted()
        .toList();
  }

  @Override
  public long bytes() throws IOException {
    return fileSystem().exists(path) ? fileSystem().getContentSummary(path).getLength() : 0;
  }

  @Override
  public void delete() throws IOException {
    if (!fileSystem().delete(path, true) && fileSystem().exists(path)) {
      throw new IOException("Cannot delete " + path + ". Check its permissions.");
    }
  }

  @Override
  public byte[] read(String name) throws IOException {
    // A first query may read thousands of small files, and Hadoop's stream costs more than each.
    if (fileSystem() instanceof LocalFileSystem local
        && (name.endsWith(".json") || name.endsWith(".bin"))) {
      try (InputStream in = new FileInputStream(new File(local.pathToFile(path), name))) {
        return in.readAllBytes();
      }
    }
    try (InputStream in = open(name)) {
      return in.readAllBytes();
    }
  }

  @Override
  public InputStream open(String name) throws IOException {
    return fileSystem().open(new Path(path, name));
  }

  @Override
  public void write(String name, FileContent content) throws IOException {
    FileSystem files = fileSystem();
    boolean newLocalFolder = files instanceof LocalFileSystem && !files.exists(path);
    try (FSDataOutputStream out = files.create(new Path(path, name), true)) {
      content.writeTo(out);
      out.hsync();
    }
    if (files instanceof LocalFileSystem local) {
      if (newLocalFolder) {
        Disk.syncWithParents(local.pathToFile(path).toPath());
      } else {
        Disk.sync(local.pathToFile(path).toPath());
      }
    }
  }

  @Override
  public void move(String name, SharedFolder target, String newName) throws IOException {
    FileSystem files = fileSystem();
    Path folder = of(target).path();
    if (!files.mkdirs(folder) || !files.rename(new Path(path, name), new Path(folder, newName))) {
      throw new IOException(
          "Cannot move %s to %s. Check their permissions.".formatted(describe(name), folder));
    }
    if (files instanceof LocalFileSystem local) {
      Disk.syncWithParents(local.pathToFile(folder).toPath());
    }
  }

  @Override
  public String describe(String name) {
    return new Path(path, name).toString();
  }
}
