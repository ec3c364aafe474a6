package io.kylinmr.catalog.reader;

import io.kylinmr.metadata.document.Node;
import io.kylinmr.metadata.settings.Settings;
import io.kylinmr.spi.engine.EngineSettings;
import io.kylinmr.spi.engine.EngineSettings.Kind;
import java.util.Map;

/** Reads a cube_desc's engine_type, and says which engine the cube gets unless that is plain. */
final class EngineReader {
  /** Kylin writes it into every cube that does not choose, so it chooses nothing here. */
  private static final long DEFAULT = 2;

  private static final long SPARK = 4;

  private EngineReader() {}

  /** The cube's settings: {@code own} overrides, over its engine_type, over the project's. */
  static Settings read(Node root, Settings project, Map<String, String> own) {
    Node node = root.get("engine_type");
    long type = node.number(0, Integer.MAX_VALUE).orElse(DEFAULT);
    String key = EngineSettings.ENGINE.key();
    boolean hasSpark = EngineSettings.hasSpark(project);
    // Without a Spark, a migrated cube must go on building.
    boolean byType = type == SPARK && hasSpark && !own.containsKey(key);
    Settings settings =
        (byType ? project.overriddenBy(Map.of(key, Kind.SPARK.label())) : project)
            .overriddenBy(own);
    Node about = node.isPresent() ? node : root;
    if (settings.get(EngineSettings.ENGINE) == Kind.SPARK) {
      about.note(
          "This cube is built by Spark%s%s.",
          byType ? "" : ", as " + key + " says",
          hasSpark ? "" : ". Its builds are refused until the server has a Spark 3.5");
    } else if (type == SPARK && !own.containsKey(key)) {
      about.note("This cube is built by MapReduce, since the server has no Spark 3.5.");
    } else if (type != DEFAULT) {
      about.note("This has no effect: the cube is built by MapReduce, as %s says.", key);
    }
    return settings;
  }
}
