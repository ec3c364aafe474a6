package io.kylinmr.hadoop;

import io.kylinmr.dict.bytes.FileContent;
import io.kylinmr.metadata.store.Disk;
import io.kylinmr.spi.workspace.SharedFolder;
import java.io.IOException;
import java.io.InputStream;
import java.util.Arrays;
import java.util.List;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FSDataOutputStream;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.LocalFileSystem;
import org.apache.hadoop.fs.Path;

/** A folder on a Hadoop file system. */
public record HadoopFolder(Configuration conf, Path path) implements SharedFolder {
  /** Plug-ins that read Hadoop's files work only in a workspace on Hadoop. */
  public static HadoopFolder of(SharedFolder folder) {
    return (HadoopFolder) folder;
  }

  public FileSystem fileSystem() throws IOException {
    return path.getFileSystem(conf);
  }

  @Override
  public HadoopFolder child(String name) {
    return new HadoopFolder(conf, new Path(path, name));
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
