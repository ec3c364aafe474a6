package io.kylinmr.hive;

import io.kylinmr.hive.embedded.EmbeddedHive;
import io.kylinmr.metadata.settings.Settings;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.apache.commons.io.FileUtils;

/** The one Hive of a test JVM. Each test class keeps to a database of its own. */
public final class SharedHive {
  /** The space keeps every test honest about paths. */
  public static final Path HOME = newHome();

  private static final EmbeddedHive HIVE = new EmbeddedHive(HOME, Settings.DEFAULTS);

  private SharedHive() {}

  public static Hive get() {
    return HIVE;
  }

  private static Path newHome() {
    try {
      Path home = Files.createTempDirectory("shared hive");
      Runtime.getRuntime()
          .addShutdownHook(new Thread(() -> FileUtils.deleteQuietly(home.toFile())));
      return home;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
