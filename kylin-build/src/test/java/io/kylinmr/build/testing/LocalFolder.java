package io.kylinmr.build.testing;

import com.google.common.io.MoreFiles;
import com.google.common.io.RecursiveDeleteOption;
import io.kylinmr.dict.bytes.FileContent;
import io.kylinmr.spi.workspace.SharedFolder;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

/** A folder on the local disk, without Hadoop. */
public record LocalFolder(Path path) implements SharedFolder {
  @Override
  public SharedFolder child(String name) {
    return new LocalFolder(path.resolve(name));
  }

  @Override
  public List<String> list(String prefix) {
    return Stream.ofNullable(path.toFile().list())
        .flatMap(Stream::of)
        .filter(name -> name.startsWith(prefix))
        .sorted()
        .toList();
  }

  @Override
  public long bytes() throws IOException {
    long bytes = Files.isRegularFile(path) ? Files.size(path) : 0;
    for (String name : list("")) {
      bytes += child(name).bytes();
    }
    return bytes;
  }

  @Override
  public InputStream open(String name) throws IOException {
    return Files.newInputStream(path.resolve(name));
  }

  @Override
  public void delete() throws IOException {
    if (Files.exists(path)) {
      MoreFiles.deleteRecursively(path, RecursiveDeleteOption.ALLOW_INSECURE);
    }
  }

  @Override
  public boolean exists(String name) {
    return Files.exists(path.resolve(name));
  }

  @Override
  public byte[] read(String name) throws IOException {
    return Files.readAllBytes(path.resolve(name));
  }

  @Override
  public void write(String name, FileContent content) throws IOException {
    try (OutputStream out = Files.newOutputStream(Files.createDirectories(path).resolve(name))) {
      content.writeTo(out);
    }
  }

  @Override
  public void move(String name, SharedFolder target, String newName) throws IOException {
    Path folder = Files.createDirectories(Path.of(target.describe("")));
    Files.move(path.resolve(name), folder.resolve(newName));
  }

  @Override
  public String describe(String name) {
    return path.resolve(name).toString();
  }
}
