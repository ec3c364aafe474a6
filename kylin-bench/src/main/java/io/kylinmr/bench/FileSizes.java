package io.kylinmr.bench;

import java.io.IOException;
import java.nio.file.FileVisitResult;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.SimpleFileVisitor;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.Locale;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Predicate;

/** Adds up the files under a folder, without hidden ones such as Hadoop's checksums. */
public final class FileSizes {
  private FileSizes() {}

  public static long of(Path folder) throws IOException {
    return of(folder, path -> true);
  }

  /** {@code wanted} is given paths within the folder, in lower case. */
  static long of(Path folder, Predicate<String> wanted) throws IOException {
    AtomicLong bytes = new AtomicLong();
    Files.walkFileTree(
        folder,
        new SimpleFileVisitor<>() {
          @Override
          public FileVisitResult visitFile(Path file, BasicFileAttributes attributes) {
            String path = "/" + folder.relativize(file).toString().toLowerCase(Locale.ROOT);
            if (!path.contains("/.") && wanted.test(path)) {
              bytes.addAndGet(attributes.size());
            }
            return FileVisitResult.CONTINUE;
          }

          /** A running job deletes files during the walk. */
          @Override
          public FileVisitResult visitFileFailed(Path file, IOException failure) {
            return FileVisitResult.CONTINUE;
          }
        });
    return bytes.get();
  }
}
