package io.kylinmr.server.process;

import com.google.common.base.Throwables;
import com.google.common.util.concurrent.Uninterruptibles;
import io.kylinmr.hadoop.site.SiteJars;
import io.kylinmr.metadata.error.FullDisk;
import io.kylinmr.metadata.error.UserException;
import io.kylinmr.metadata.settings.Settings;
import io.kylinmr.server.Kylin;
import io.kylinmr.server.runtime.EngineChoice;
import io.kylinmr.service.home.ServerSettings;
import java.io.IOException;
import java.nio.file.FileSystemException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.CountDownLatch;
import java.util.stream.Stream;

/**
 * The server's JVM. Its arguments are the installation, the settings' folder, the data folder, and
 * any KEY=VALUE settings.
 */
public final class ServerMain {
  private static final int FAILURE = 1;
  private static final int MISTAKE = 2;

  private ServerMain() {}

  public static void main(String[] arguments) {
    ServerSettings.moveJvmToUtc();
    CountDownLatch closed = new CountDownLatch(1);
    int exitCode = 0;
    try {
      serve(
          Path.of(arguments[0]).normalize(),
          Path.of(arguments[1]),
          Path.of(arguments[2]),
          settingsOf(Stream.of(arguments).skip(3)),
          closed);
    } catch (UserException e) {
      System.err.println(e.getMessage());
      exitCode = MISTAKE;
    } catch (IOException e) {
      String cause = e instanceof FileSystemException ? e.toString() : e.getMessage();
      System.err.println(FullDisk.explain(e).orElse(cause));
      exitCode = FAILURE;
    } catch (Throwable e) {
      System.err.println(FullDisk.explain(e).orElse(Throwables.getStackTraceAsString(e)));
      exitCode = FAILURE;
    }
    closed.countDown();
    // The data folder is no longer ours, so no library's shutdown hook may touch it.
    Runtime.getRuntime().halt(exitCode);
  }

  /** Reads and checks KEY=VALUE arguments. */
  static Map<String, String> settingsOf(Stream<String> pairs) {
    Map<String, String> given = new HashMap<>();
    pairs.map(pair -> pair.split("=", 2)).forEach(pair -> given.put(pair[0], pair[1]));
    return Kylin.SETTINGS.checked(given);
  }

  private static void serve(
      Path installation, Path conf, Path data, Map<String, String> given, CountDownLatch closed)
      throws IOException, InterruptedException {
    SettingsFile file = SettingsFile.read(conf.resolve("kylin.properties"));
    Settings settings = EngineChoice.withSparkOf(System.getenv(), file.under(given));
    SiteJars.check();
    try (Lifetime lifetime = new Lifetime(data.resolve("run"));
        Kylin kylin = Kylin.open(data, settings)) {
      Runtime.getRuntime()
          .addShutdownHook(
              new Thread(
                  () -> {
                    lifetime.end();
                    Uninterruptibles.awaitUninterruptibly(closed);
                  }));

      new ServerProcess(kylin, installation.resolve("examples"), file, given, lifetime).serve();
    }
  }
}
