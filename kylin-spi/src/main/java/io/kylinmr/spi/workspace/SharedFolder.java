package io.kylinmr.spi.workspace;

import io.kylinmr.cube.stored.Folder;
import java.io.IOException;
import java.io.InputStream;
import java.util.List;

/** A folder that the server and every task can reach. It need not exist yet. */
public interface SharedFolder extends Folder {
  SharedFolder child(String name);

  /** The names that start with {@code prefix}, sorted; none if the folder is missing. */
  List<String> list(String prefix) throws IOException;

  /** The size of all its files; 0 if it is missing. */
  long bytes() throws IOException;

  InputStream open(String name) throws IOException;

  default void write(String name, InputStream content) throws IOException {
    write(name, content::transferTo);
  }

  /** Moves a file, in one step, to a new name in a folder of the same workspace. It is durable. */
  void move(String name, SharedFolder target, String newName) throws IOException;

  /** Deletes it with all that it holds, if it exists. */
  void delete() throws IOException;
}
