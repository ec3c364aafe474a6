package io.kylinmr.cube.stored;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.hash.Hashing;
import io.kylinmr.dict.bytes.FileContent;
import io.kylinmr.metadata.store.Json;
import java.io.IOException;

/** Named files in one place. A write replaces the file, and is durable once it returns. */
public interface Folder {
  boolean exists(String name) throws IOException;

  byte[] read(String name) throws IOException;

  void write(String name, FileContent content) throws IOException;

  default void write(String name, byte[] content) throws IOException {
    write(name, out -> out.write(content));
  }

  /** The SHA-256 of a file, in hex. */
  default String digest(String name) throws IOException {
    return Hashing.sha256().hashBytes(read(name)).toString();
  }

  /** Where a file is, for error messages. */
  String describe(String name);

  default <T> T readJson(String name, Json<T> format) throws IOException {
    return format.readFile(read(name), describe(name), "Build its segment again.");
  }

  default <T> void writeJson(String name, Json<T> format, T value) throws IOException {
    write(name, format.writeFile(value).getBytes(UTF_8));
  }
}
