package io.kylinmr.server.doctor;

import com.google.common.io.Closer;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Path;
import java.util.UUID;

/** What the checks create and open, so that all of it can be removed at the end. */
final class TemporaryResources implements Closeable {
  private final String name = "kylin_doctor_" + UUID.randomUUID().toString().substring(0, 8);
  private final Path scratch;
  private final Closer closer = Closer.create();

  TemporaryResources(Path scratch) {
    this.scratch = scratch;
  }

  /** The name of every table and folder that a check creates. */
  String name() {
    return name;
  }

  /** An empty local folder. */
  Path scratch() {
    return scratch;
  }

  synchronized <T extends Closeable> T closing(T resource) {
    return closer.register(resource);
  }

  @Override
  public void close() throws IOException {
    closer.close();
  }
}
