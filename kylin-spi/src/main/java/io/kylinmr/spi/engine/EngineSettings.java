package io.kylinmr.spi.engine;

import io.kylinmr.metadata.error.ConflictException;
import io.kylinmr.metadata.settings.Setting;
import io.kylinmr.metadata.settings.Settings;
import java.util.Locale;

/** The settings that choose a build's engine. */
public final class EngineSettings {
  /** The engines, by the values of the setting. */
  public enum Kind {
    MR,
    SPARK;

    public String label() {
      return name().toLowerCase(Locale.ROOT);
    }
  }

  public static final Setting<Kind> ENGINE = Setting.choice("kylin.engine", Kind.MR).perCube();

  /** If it is empty, a server that starts takes the variable SPARK_HOME, should that be fit. */
  public static final Setting<String> SPARK_HOME = Setting.file("kylin.engine.spark-home");

  private EngineSettings() {}

  public static boolean hasSpark(Settings settings) {
    return !settings.get(SPARK_HOME).isEmpty();
  }

  /** The engine that these settings choose. It refuses one that this server does not have. */
  public static Kind usable(Settings settings) {
    Kind engine = settings.get(ENGINE);
    if (engine == Kind.SPARK) {
      requireSpark(settings);
    }
    return engine;
  }

  public static void requireSpark(Settings settings) {
    if (!hasSpark(settings)) {
      throw new ConflictException(
          "The engine is spark, but this server has no Spark 3.5. Set SPARK_HOME or %s to the folder of one and restart the server, or choose the engine mr."
              .formatted(SPARK_HOME.key()));
    }
  }
}
