package io.kylinmr.server.doctor;

import com.google.common.base.Suppliers;
import io.kylinmr.engine.spark.SparkEngine;
import io.kylinmr.hadoop.HadoopSettings;
import io.kylinmr.hadoop.cluster.ClusterHadoop;
import io.kylinmr.hadoop.cluster.HadoopCheck;
import io.kylinmr.hadoop.cluster.Kerberos;
import io.kylinmr.hadoop.cluster.ProbeJob;
import io.kylinmr.hive.Hive;
import io.kylinmr.hive.HiveCheck;
import io.kylinmr.hive.HiveSettings;
import io.kylinmr.hive.jdbc.HiveServer;
import io.kylinmr.hive.jdbc.JdbcHive;
import io.kylinmr.metadata.settings.Settings;
import io.kylinmr.server.runtime.MetadataHome;
import io.kylinmr.server.runtime.Platform;
import io.kylinmr.spi.engine.EngineSettings;
import io.kylinmr.storage.hbase.ClusterHBase;
import io.kylinmr.storage.hbase.HBase;
import io.kylinmr.storage.hbase.HBaseCheck;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;

/** The checks of a cluster's services. */
record ClusterChecks(
    Path data, Settings settings, Map<String, String> environment, TemporaryResources temporary) {
  private static final String LOGIN = "Login";
  private static final String HDFS = "HDFS";
  private static final String YARN = "YARN";
  private static final String HIVE_SERVER = "HiveServer2";
  private static final String HBASE = "HBase";

  /** A job uploads its jars, and waits for two containers. */
  private static final int JOB_TIMEOUTS = 6;

  /** The clients' own retries would use up the time, and leave no cause to show. */
  private static final Map<String, String> FEW_RETRIES =
      Map.of(
          "ipc.client.connect.max.retries", "1",
          "ipc.client.connect.max.retries.on.timeouts", "0",
          "ipc.client.connect.timeout", "5000",
          "dfs.client.failover.max.attempts", "4",
          "yarn.resourcemanager.connect.max-wait.ms", "3000",
          "yarn.resourcemanager.connect.retry-interval.ms", "500",
          "hbase.client.retries.number", "6",
          "hbase.client.pause", "200",
          "zookeeper.recovery.retry", "0");

  void addTo(Checks checks) {
    Supplier<ClusterHadoop> hadoop =
        Suppliers.memoize(
            () -> new ClusterHadoop(environment, settings, temporary::name, FEW_RETRIES));
    Supplier<HBase> hbase = Suppliers.memoize(() -> new ClusterHBase(hadoop.get(), environment));
    checks.add(
        LOGIN,
        List.of(),
        Advice.ON_LOGIN,
        () -> {
          hadoop.get().configuration();
          return Kerberos.describeLogin();
        });
    checks.add(HDFS, List.of(LOGIN), Advice.ON_HDFS, () -> hdfs(hadoop.get()));
    List<Map<String, String>> overrides =
        List.of(
            HadoopSettings.HADOOP_OVERRIDES.ofServer(settings),
            HiveSettings.OVERRIDES.ofServer(settings));
    checks.add(
        YARN, List.of(LOGIN), Advice.ON_YARN, () -> new HadoopCheck(hadoop.get()).yarn(overrides));
    addJobs(checks, hadoop);
    Supplier<Hive> hive =
        Suppliers.memoize(
            () -> Platform.hiveOnCluster(hadoop.get(), environment, temporary.scratch(), settings));
    List<String> needs = new ArrayList<>(List.of(HDFS));
    if (HiveServer.isWanted(settings)) {
      checks.add(
          HIVE_SERVER,
          List.of(LOGIN),
          Advice.ON_HIVE_SERVER,
          () -> "Version %s. It takes our settings.".formatted(((JdbcHive) hive.get()).version()));
      needs.add(HIVE_SERVER);
    }
    checks.add(
        "Hive",
        needs,
        Advice.ON_HIVE,
        () ->
            HiveCheck.run(hive.get(), settings, temporary.name())
                + LocalChecks.leftOut(hive.get()));
    checks.add(
        HBASE,
        List.of(LOGIN),
        Advice.ON_HBASE,
        () -> HBaseCheck.run(hbase.get(), settings, temporary.name()));
    KafkaCheck kafka = new KafkaCheck(settings);
    if (MetadataHome.isInFiles(settings)) {
      checks.add(
          "Metadata",
          List.of(Doctor.FOLDER),
          Advice.ON_FILES,
          () -> MetadataCheck.inFiles(data, settings, kafka));
    } else {
      checks.add(
          "Metadata",
          List.of(Doctor.FOLDER, HBASE),
          Advice.ON_HBASE,
          () -> MetadataCheck.inHBase(hbase.get(), data, settings, temporary.name(), kafka));
    }
    kafka.addTo(checks);
  }

  private void addJobs(Checks checks, Supplier<ClusterHadoop> hadoop) {
    // A site that builds with Spark may have no MapReduce.
    if (settings.get(EngineSettings.ENGINE) == EngineSettings.Kind.MR) {
      checks.add(
          "Job",
          List.of(HDFS, YARN),
          Advice.ON_JOB,
          JOB_TIMEOUTS,
          () ->
              temporary
                  .closing(new ProbeJob(hadoop.get(), temporary.name()))
                  .run(HadoopSettings.HADOOP_OVERRIDES.ofServer(settings)));
    }
    new SparkCheck(settings, temporary)
        .addTo(
            checks,
            List.of(HDFS, YARN),
            () ->
                SparkEngine.onCluster(
                    hadoop.get().yarn(), settings, environment, temporary.scratch()),
            () -> hadoop.get().workspace());
  }

  private String hdfs(ClusterHadoop hadoop) throws IOException {
    HadoopCheck check = new HadoopCheck(hadoop);
    hadoop.root();
    temporary.closing((Closeable) check::removeRoot);
    String found = check.hdfs();
    check.staging();
    return found;
  }
}
