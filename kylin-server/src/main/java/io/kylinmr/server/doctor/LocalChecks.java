package io.kylinmr.server.doctor;

import static java.util.Objects.requireNonNull;

import io.kylinmr.hadoop.site.SiteJars;
import io.kylinmr.hive.Hive;
import io.kylinmr.hive.driver.SiteHooks;
import io.kylinmr.metadata.error.ConflictException;
import io.kylinmr.metadata.error.InvalidInputException;
import io.kylinmr.service.home.DataFolder;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.List;

/** The checks that need no service. Each says what it found, or throws. */
final class LocalChecks {
  private static final long MEGABYTE = 1 << 20;
  private static final long LEAST_FREE_MEGABYTES = 100;
  private static final int TESTED_JAVA = 17;
  private static final long LEAST_HEAP_MEGABYTES = 400;

  private LocalChecks() {}

  /** This JVM has the server's options. bin/kylin.sh has refused a version that will not do. */
  static String java() {
    long heap = Runtime.getRuntime().maxMemory() / MEGABYTE;
    if (heap < LEAST_HEAP_MEGABYTES) {
      throw new InvalidInputException(
          "A heap of %d MB is too small for Hive and HBase. Raise -Xmx in KYLIN_JVM_SETTINGS."
              .formatted(heap));
    }
    return "Version %s in %s, which %s, with a heap of %,d MB."
        .formatted(
            System.getProperty("java.version"),
            System.getProperty("java.home"),
            Runtime.version().feature() == TESTED_JAVA
                ? "is supported"
                : "should work, but only %d has been tested".formatted(TESTED_JAVA),
            heap);
  }

  static String siteJars() throws IOException {
    SiteJars.check();
    List<Path> jars = SiteJars.list();
    StringBuilder found = new StringBuilder("%d in %s.".formatted(jars.size(), SiteJars.folder()));
    for (Path jar : jars) {
      SiteJars.hiddenClassOf(jar)
          .map(
              type ->
                  " Classes of %s, such as %s, give way to those of an earlier jar."
                      .formatted(jar.getFileName(), type))
          .ifPresent(found::append);
    }
    return found.toString();
  }

  /** A further sentence on Hive, if the site lists codecs or hooks that it does not bring. */
  static String leftOut(Hive hive) {
    List<String> missing = SiteHooks.dropped(hive);
    return missing.isEmpty()
        ? ""
        : " Left out, as %s does not have them: %s."
            .formatted(SiteJars.folder(), String.join(", ", missing));
  }

  /** Does not create the folder if it is missing. */
  static String dataFolder(Path data) throws IOException {
    Path existing = data;
    while (!Files.exists(existing)) {
      existing = requireNonNull(existing.getParent());
    }
    if (!Files.isDirectory(existing)) {
      throw new InvalidInputException(
          "%s is a file. Set KYLIN_DATA to a new or empty folder.".formatted(existing));
    }
    if (existing.equals(data)) {
      DataFolder.checkIsOursOrEmpty(data);
    }
    Path file = Files.createTempFile(existing, ".doctor", "");
    try {
      Files.writeString(file, "probe", StandardOpenOption.SYNC);
    } finally {
      Files.delete(file);
    }
    long free = Files.getFileStore(existing).getUsableSpace() / MEGABYTE;
    if (free < LEAST_FREE_MEGABYTES) {
      throw new ConflictException(
          "The disk of %s has only %d MB free. Make room there.".formatted(data, free));
    }
    return "Wrote and deleted a file in %s, which has %,d MB free.".formatted(existing, free);
  }
}
