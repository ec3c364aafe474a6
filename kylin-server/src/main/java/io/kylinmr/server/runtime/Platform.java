package io.kylinmr.server.runtime;

import com.google.common.io.Closer;
import io.kylinmr.engine.mr.MapReduceEngine;
import io.kylinmr.engine.spark.SparkEngine;
import io.kylinmr.hadoop.cluster.ClusterHadoop;
import io.kylinmr.hadoop.embedded.EmbeddedHadoop;
import io.kylinmr.hive.Hive;
import io.kylinmr.hive.cluster.ClusterHive;
import io.kylinmr.hive.driver.DriverHive;
import io.kylinmr.hive.embedded.EmbeddedHive;
import io.kylinmr.hive.jdbc.HiveServer;
import io.kylinmr.hive.jdbc.JdbcHive;
import io.kylinmr.metadata.settings.Settings;
import io.kylinmr.service.home.DataFolder;
import io.kylinmr.service.home.ServerSettings;
import io.kylinmr.spi.engine.BuildEngine;
import io.kylinmr.spi.workspace.Workspace;
import io.kylinmr.storage.hbase.ClusterHBase;
import io.kylinmr.storage.hbase.EmbeddedHBase;
import io.kylinmr.storage.hbase.HBase;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.TimeZone;

/**
 * Hive, HBase, the workspace and the metadata of the runtime that {@code kylin.runtime} names. Each
 * starts, or connects, when it is first needed.
 */
public record Platform(
    Hive hive, HBase hbase, BuildEngine engine, Workspace workspace, MetadataHome home) {
  /** Leaves the closing of what it opens to {@code closer}. */
  public static Platform open(
      DataFolder folder, Settings settings, Map<String, String> environment, Closer closer) {
    Platform platform =
        switch (settings.get(ServerSettings.RUNTIME)) {
          case EMBEDDED ->
              new Platform(
                  closer.register(new EmbeddedHive(folder.resolve("hive"), settings)),
                  closer.register(new EmbeddedHBase(folder.resolve("hbase"))),
                  new EngineChoice(
                      MapReduceEngine.embedded(),
                      closer.register(
                          SparkEngine.local(settings, environment, folder.temporary()))),
                  EmbeddedHadoop.workspace(folder.resolve("cubes")),
                  new MetadataHome(folder, settings));
          case CLUSTER -> onCluster(folder, settings, environment, closer);
        };
    // A Hive that runs in this JVM shows Parquet's instants in the JVM's zone.
    if (platform.hive() instanceof DriverHive own) {
      TimeZone.setDefault(TimeZone.getTimeZone(own.timeZone()));
    }
    return platform;
  }

  private static Platform onCluster(
      DataFolder folder, Settings settings, Map<String, String> environment, Closer closer) {
    MetadataHome home = new MetadataHome(folder, settings);
    ClusterHadoop hadoop = new ClusterHadoop(environment, settings, home::installationId);

    return new Platform(
        hiveOnCluster(hadoop, environment, folder.temporary().resolve("hive"), settings),
        closer.register(new ClusterHBase(hadoop, environment)),
        new EngineChoice(
            MapReduceEngine.onYarn(hadoop.yarn()),
            closer.register(
                SparkEngine.onCluster(hadoop.yarn(), settings, environment, folder.temporary()))),
        hadoop.workspace(),
        home);
  }

  /** {@code scratch} is a local folder for temporary files. */
  public static Hive hiveOnCluster(
      ClusterHadoop hadoop, Map<String, String> variables, Path scratch, Settings settings) {
    Map<String, String> environment = new HashMap<>(variables);
    // bin/server.sh hides it from Hive, which would read it in the embedded runtime too.
    environment.putIfAbsent("HIVE_CONF_DIR", environment.getOrDefault("KYLIN_HIVE_CONF_DIR", ""));
    Hive own = ClusterHive.of(hadoop, environment, scratch, settings, ServerSettings.MACHINE_ZONE);
    return HiveServer.isWanted(settings)
        ? new JdbcHive(HiveServer.of(settings), own, hadoop.yarn(), settings)
        : own;
  }
}
