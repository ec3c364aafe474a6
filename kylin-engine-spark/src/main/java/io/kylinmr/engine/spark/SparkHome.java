package io.kylinmr.engine.spark;

import io.kylinmr.metadata.error.ConflictException;
import io.kylinmr.metadata.settings.Settings;
import io.kylinmr.spi.engine.EngineSettings;
import java.io.File;
import java.io.IOException;
import java.io.Reader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Properties;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** The folder of a site's Spark. */
public record SparkHome(Path folder) {
  private static final Pattern CORE = Pattern.compile("spark-core_[\\d.]+-(\\d.*)\\.jar");

  /** The one of the settings. It refuses any that is not Spark 3.5. */
  static SparkHome of(Settings settings) {
    EngineSettings.requireSpark(settings);
    SparkHome home = new SparkHome(Path.of(settings.get(EngineSettings.SPARK_HOME)));
    if (!home.isFit()) {
      throw new ConflictException(
          "%s has %s. Set %s to the folder of a Spark 3.5, and restart the server."
              .formatted(
                  home.folder,
                  Files.isExecutable(home.submit())
                      ? home.version().map("Spark "::concat).orElse("no jars of Spark")
                      : "no bin/spark-submit that this user may run",
                  EngineSettings.SPARK_HOME.key()));
    }
    return home;
  }

  /** That of the variable, unless it is unfit, as the Spark 2 of a site that ran Kylin is. */
  public static Optional<Path> in(Map<String, String> environment) {
    return Optional.ofNullable(environment.get("SPARK_HOME"))
        .filter(value -> !value.isEmpty())
        .map(value -> Path.of(value).toAbsolutePath())
        .filter(folder -> new SparkHome(folder).isFit());
  }

  private boolean isFit() {
    return Files.isExecutable(submit()) && version().orElse("").startsWith("3.5.");
  }

  Path submit() {
    return folder.resolve("bin/spark-submit");
  }

  Optional<String> version() {
    return jars().stream()
        .map(jar -> CORE.matcher(jar.getFileName().toString()))
        .filter(Matcher::matches)
        .map(name -> name.group(1))
        .findFirst();
  }

  List<Path> jars() {
    File[] files = folder.resolve("jars").toFile().listFiles(File::isFile);
    return files == null ? List.of() : Stream.of(files).map(File::toPath).sorted().toList();
  }

  /** The site's spark-defaults.conf, which Spark skips when it is given a file of settings. */
  Map<String, String> defaults(Map<String, String> environment) throws IOException {
    String own = environment.getOrDefault("SPARK_CONF_DIR", folder.resolve("conf").toString());
    Path file = Path.of(own, "spark-defaults.conf");
    Properties given = new Properties();
    if (Files.exists(file)) {
      try (Reader in = Files.newBufferedReader(file)) {
        given.load(in);
      }
    }
    Map<String, String> values = new TreeMap<>();
    given.stringPropertyNames().forEach(key -> values.put(key, given.getProperty(key).strip()));
    return values;
  }
}
