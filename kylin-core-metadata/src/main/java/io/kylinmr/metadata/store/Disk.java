package io.kylinmr.metadata.store;

import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;

/** Makes changes to the local disk survive a power cut. A new name needs a sync of its folder. */
public final class Disk {
  private Disk() {}

  /** Syncs a file or a folder. */
  public static void sync(Path path) throws IOException {
    try (FileChannel channel = FileChannel.open(path, StandardOpenOption.READ)) {
      channel.force(true);
    }
  }

  /** Syncs a folder, and each folder above it that this user could have created. */
  public static void syncWithParents(Path folder) throws IOException {
    for (Path next = folder;
        next != null && Files.isWritable(next) && Files.isReadable(next);
        next = next.getParent()) {
      sync(next);
    }
  }
}
