package io.kylinmr.server.process;

import com.google.common.collect.Maps;
import io.kylinmr.cube.plan.PlanSettings;
import io.kylinmr.hadoop.HadoopSettings;
import io.kylinmr.hadoop.cluster.Kerberos;
import io.kylinmr.hive.HiveSettings;
import io.kylinmr.metadata.error.InvalidInputException;
import io.kylinmr.metadata.settings.Setting;
import io.kylinmr.metadata.settings.Settings;
import io.kylinmr.server.Kylin;
import io.kylinmr.service.home.ServerSettings;
import io.kylinmr.source.kafka.KafkaSettings;
import io.kylinmr.storage.hbase.MetadataTable;
import io.kylinmr.storage.hbase.StorageSettings;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.apache.commons.text.StringSubstitutor;

/**
 * kylin.properties with kylin.properties.override on top, as they were when read. They may be
 * copied from Apache Kylin, most of whose keys mean nothing here.
 *
 * @param lines by key, with older names replaced by the present ones
 */
record SettingsFile(Path file, Map<String, PropertyLine> lines) {
  /** Kylin's values for features that this product lacks. The default is used instead. */
  private static final Map<String, String> KYLIN_ONLY_VALUES =
      Map.of(
          StorageSettings.COMPRESSION.key(), "(?i)lzo",
          StorageSettings.HFILE_GB.key(), "0(\\.0*)?",
          PlanSettings.ALGORITHM.key(), "(?i)random");

  private static final List<Setting<?>> CLUSTER_ONLY =
      Stream.concat(
              Kerberos.SETTINGS.stream(),
              Stream.<Setting<?>>of(
                  MetadataTable.URL,
                  HadoopSettings.HDFS_WORKING_DIR,
                  HiveSettings.CLIENT,
                  HiveSettings.BEELINE_PARAMS,
                  HiveSettings.JDBC_URL,
                  HiveSettings.JDBC_USER,
                  HiveSettings.JDBC_PASSWORD_FILE))
          .toList();

  static SettingsFile read(Path file) throws IOException {
    Map<String, PropertyLine> lines = new TreeMap<>();
    for (Path layer : List.of(file, Path.of(file + ".override"))) {
      for (PropertyLine line : PropertyLine.allIn(layer)) {
        lines.put(presentName(line.key()), line);
      }
    }
    return new SettingsFile(file, lines);
  }

  boolean hasChanged() throws IOException {
    return !read(file).written().equals(written());
  }

  private Map<String, String> written() {
    return Maps.transformValues(lines, PropertyLine::value);
  }

  /** The settings in force, given those of -D. Refuses all bad values at once. */
  Settings under(Map<String, String> given) {
    Map<String, String> values = new HashMap<>(given);
    List<String> problems = new ArrayList<>();
    boolean onCluster = isOnCluster(given);
    lines.forEach(
        (key, line) -> {
          try {
            if (!given.containsKey(key) && whyIgnored(key, line, onCluster).isEmpty()) {
              values.put(key, checkedValue(line));
            }
          } catch (InvalidInputException e) {
            problems.add(
                "%s: %s Change or remove that line.".formatted(line.place(), e.getMessage()));
          }
        });
    if (!problems.isEmpty()) {
      throw new InvalidInputException(String.join("\n", problems));
    }
    Path kafka = file.toAbsolutePath().resolveSibling(KafkaSettings.KYLIN_FILE);
    if (Files.exists(kafka)) {
      values.merge(
          KafkaSettings.CLIENT_FILE.key(),
          kafka.toString(),
          (named, usual) -> named.isBlank() ? usual : named);
    }
    return Settings.of(values);
  }

  /** The keys that have no effect, and none of their values. */
  IgnoredSettings ignored(Settings inForce) {
    boolean onCluster = isOnCluster(inForce.server());
    Map<String, IgnoredSettings.Why> ignored = new TreeMap<>();
    List<String> unreadable = new ArrayList<>();
    lines.forEach(
        (key, line) -> {
          // Anything else may be the tail of a password that was wrapped.
          if (key.matches("(?i)kylin[\\w.-]+")
              || (key.matches("[\\w-]+(\\.[\\w-]+)+") && !line.value().isEmpty())) {
            whyIgnored(key, line, onCluster).ifPresent(why -> ignored.put(line.key(), why));
          } else {
            unreadable.add(line.place());
          }
        });
    return new IgnoredSettings(file, ignored, unreadable);
  }

  private boolean isOnCluster(Map<String, String> given) {
    String key = ServerSettings.RUNTIME.key();
    String runtime = given.getOrDefault(key, written().getOrDefault(key, ""));
    return ServerSettings.RuntimeKind.CLUSTER.name().equalsIgnoreCase(resolved(runtime).strip());
  }

  private static Optional<IgnoredSettings.Why> whyIgnored(
      String key, PropertyLine line, boolean onCluster) {
    if (!Kylin.SETTINGS.has(key)) {
      return Optional.of(IgnoredSettings.Why.UNKNOWN);
    }
    if (!onCluster && CLUSTER_ONLY.stream().anyMatch(setting -> setting.key().equals(key))) {
      return Optional.of(IgnoredSettings.Why.CLUSTER_ONLY);
    }
    return Optional.ofNullable(KYLIN_ONLY_VALUES.get(key))
        .filter(line.value()::matches)
        .map(value -> IgnoredSettings.Why.KYLIN_ONLY_VALUE);
  }

  private String checkedValue(PropertyLine line) {
    String value = resolved(line.value());
    if (value.contains("\uFFFD")) {
      throw new InvalidInputException(
          "The value of %s is not UTF-8 text, which the file must be.".formatted(line.key()));
    }
    // What a reference brought in may be a secret, so a refusal does not quote it.
    try {
      Kylin.SETTINGS.find(line.key()).ifPresent(setting -> setting.parse(line.key(), value));
    } catch (InvalidInputException e) {
      throw value.equals(line.value())
          ? e
          : new InvalidInputException(
              "With its ${...} filled in, the setting %s must be %s."
                  .formatted(line.key(), Kylin.SETTINGS.find(line.key()).orElseThrow().expected()));
    }
    return value;
  }

  /** A reference that is neither a key nor a variable stays, as Hadoop fills in its own. */
  private String resolved(String value) {
    StringSubstitutor references =
        new StringSubstitutor(
                name -> written().getOrDefault(presentName(name), System.getenv(name)))
            // Hadoop has a ${NAME:-default} of its own, and a password may have $$.
            .setValueDelimiterMatcher(null)
            .setEscapeChar('\0');
    try {
      return references.replace(value);
    } catch (IllegalStateException circle) {
      throw new InvalidInputException("A ${...} here leads back to itself.");
    }
  }

  private static String presentName(String key) {
    return Kylin.SETTINGS.find(key).map(Setting::key).orElse(key);
  }
}
