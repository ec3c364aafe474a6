package io.kylinmr.hadoop.cluster;

import com.google.common.base.Throwables;
import io.kylinmr.metadata.error.InvalidInputException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.TreeMap;
import org.apache.hadoop.conf.Configuration;

/**
 * A folder of *-site.xml files.
 *
 * @param variable the environment variable that names it, for messages
 */
public record SiteFolder(String variable, Path folder) {
  /** Refuses a folder that is not named, or that lacks one of the files. */
  public static SiteFolder named(
      String variable, Map<String, String> environment, String... files) {
    String value = environment.getOrDefault(variable, "");
    String advice = "Set it to the folder that has the cluster's " + String.join(" and ", files);
    if (value.isEmpty()) {
      throw new InvalidInputException(
          "kylin.runtime is cluster, but %s is not set. %s.".formatted(variable, advice));
    }
    Path folder = Path.of(value).toAbsolutePath();
    for (String file : files) {
      if (!Files.isReadable(folder.resolve(file))) {
        throw new InvalidInputException(
            "%s is %s, which has no readable %s. %s.".formatted(variable, folder, file, advice));
      }
    }
    return new SiteFolder(variable, folder);
  }

  /**
   * The values in those of the files that exist. Callers set them one by one, because Hive and
   * HBase add their defaults as resources, which would beat an earlier resource.
   */
  public Map<String, String> read(String... files) {
    Map<String, String> values = new TreeMap<>();
    for (String name : files) {
      Path file = folder.resolve(name);
      if (Files.exists(file)) {
        Configuration site = new Configuration(false);
        site.addResource(new org.apache.hadoop.fs.Path(file.toUri()));
        try {
          site.forEach(entry -> values.put(entry.getKey(), entry.getValue()));
        } catch (RuntimeException e) {
          throw new InvalidInputException(
              "%s is not well-formed XML: %s Copy it from the cluster again."
                  .formatted(file, Throwables.getRootCause(e).getMessage()),
              e);
        }
      }
    }
    return values;
  }

  /** The refusal of files that do not say where the cluster is. */
  public InvalidInputException lacks(String what) {
    return new InvalidInputException(
        "The files in %s do not give %s. Set %s to the cluster's client configuration."
            .formatted(folder, what, variable));
  }
}
