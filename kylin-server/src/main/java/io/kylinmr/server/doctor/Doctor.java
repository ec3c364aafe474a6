package io.kylinmr.server.doctor;

import com.google.common.base.Suppliers;
import com.google.common.io.Closer;
import io.kylinmr.cube.segment.CubeRepository;
import io.kylinmr.engine.EngineSettings;
import io.kylinmr.engine.cluster.ClusterHadoop;
import io.kylinmr.engine.cluster.HadoopCheck;
import io.kylinmr.engine.cluster.Kerberos;
import io.kylinmr.metadata.error.ConflictException;
import io.kylinmr.metadata.settings.Settings;
import io.kylinmr.metadata.store.FileMetadataStore;
import io.kylinmr.metadata.store.MetadataStore;
import io.kylinmr.server.doctor.Checks.Advice;
import io.kylinmr.server.home.DataFolder;
import io.kylinmr.server.home.ServerSettings;
import io.kylinmr.server.runtime.MetadataHome;
import io.kylinmr.server.runtime.Platform;
import io.kylinmr.server.runtime.SegmentPlaces;
import io.kylinmr.source.hive.Hive;
import io.kylinmr.source.hive.HiveCheck;
import io.kylinmr.source.hive.HiveSettings;
import io.kylinmr.source.hive.embedded.EmbeddedHive;
import io.kylinmr.source.hive.jdbc.HiveServer;
import io.kylinmr.source.hive.jdbc.JdbcHive;
import io.kylinmr.storage.hbase.ClusterHBase;
import io.kylinmr.storage.hbase.EmbeddedHBase;
import io.kylinmr.storage.hbase.HBase;
import io.kylinmr.storage.hbase.HBaseCheck;
import io.kylinmr.storage.hbase.MetadataTable;
import java.io.Closeable;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.Callable;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Supplier;

/** Which checks each runtime gets, and the advice for each. */
public final class Doctor {
  /** The settings in force, and what else there is to say of their file, if anything. */
  public record Configured(Settings settings, String remark) {}

  private static final String SETTINGS = "Settings";
  private static final String FOLDER = "Data folder";
  private static final String LOGIN = "Login";
  private static final String HDFS = "HDFS";
  private static final String HIVE_SERVER = "HiveServer2";
  private static final String HBASE = "HBase";

  private static final Advice ON_FILES =
      new Advice(
          "Check the disk of KYLIN_DATA, and restore what is damaged from a backup.",
          "Run as the user who owns KYLIN_DATA, or set it to another folder.");
  private static final Advice ON_SETTINGS =
      new Advice("Check conf/kylin.properties.", "Let this user read conf/kylin.properties.");
  private static final Advice ON_LOGIN =
      new Advice(
          "Check the files in HADOOP_CONF_DIR, and that any KDC is reachable.",
          "Let this user read the files in HADOOP_CONF_DIR.");
  private static final Advice ON_HDFS =
      new Advice(
          "Check that the NameNode of fs.defaultFS is up and out of safe mode, and has DataNodes with room.",
          "Ask for a folder that this user owns, and set kylin.env.hdfs-working-dir to it.");
  private static final Advice ON_YARN =
      new Advice(
          "Check that the ResourceManager in yarn-site.xml is up.",
          "Ask YARN's administrator to let this user submit jobs.");
  private static final Advice ON_HIVE =
      new Advice(
          "Check that the metastore of hive.metastore.uris is up.",
          "Ask for a database in which this user may create tables and read their files, and set kylin.source.hive.database-for-flat-table to it.");
  private static final Advice ON_HIVE_SERVER =
      new Advice(
          "Check that HiveServer2 is up, and the transport and login in its URL.",
          "Ask its administrator to let this user in.");
  private static final Advice ON_HBASE =
      new Advice(
          "Check that the ZooKeeper in hbase-site.xml, the HMaster and a RegionServer are up. If they require Kerberos, check hbase.security.authentication and the kylin.kerberos settings.",
          "Ask for a namespace in which this user has the rights RWC, and name it in kylin.storage.hbase.namespace and kylin.metadata.url.");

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

  private final Path data;
  private final Path scratch;
  private final Map<String, String> environment;
  private final Duration limit;
  private final Checks checks;
  private final Closer closer = Closer.create();

  /** The name of all that the checks create. */
  private final String probe = "kylin_doctor_" + UUID.randomUUID().toString().substring(0, 8);

  /** {@code scratch} is an empty folder, and {@code limit} the time that each check may take. */
  public Doctor(Path data, Path scratch, Map<String, String> environment, Duration limit) {
    this.data = data;
    this.scratch = scratch;
    this.environment = environment;
    this.limit = limit;
    checks = new Checks(limit);
  }

  /** May leave threads that wait for a service, so end the process afterwards. */
  public List<Finding> examine(Callable<Configured> reading) {
    AtomicReference<Settings> read = new AtomicReference<>();
    checks.add("Java", List.of(), ON_SETTINGS, LocalChecks::java);
    checks.add(FOLDER, List.of(), ON_FILES, () -> LocalChecks.dataFolder(data));
    checks.add(
        SETTINGS,
        List.of(),
        ON_SETTINGS,
        () -> {
          Configured given = reading.call();
          read.set(given.settings());
          String runtime = runtimeOf(given.settings()).name().toLowerCase(Locale.ROOT);
          return "The runtime is %s. %s".formatted(runtime, given.remark()).strip();
        });
    checks.findings();
    Settings settings = read.get();
    if (settings != null) {
      switch (runtimeOf(settings)) {
        case EMBEDDED -> addEmbedded(settings);
        case CLUSTER -> addCluster(settings);
      }
    }
    List<Finding> findings = new ArrayList<>(checks.findings());
    Checks last = new Checks(limit);
    last.add(
        "Tidying up",
        List.of(),
        new Advice("Remove what is named " + probe + ".", "Remove what is named " + probe + "."),
        () -> {
          closer.close();
          return "";
        });
    last.findings().stream().filter(finding -> !finding.passed()).forEach(findings::add);
    return findings;
  }

  private static ServerSettings.RuntimeKind runtimeOf(Settings settings) {
    return settings.get(ServerSettings.RUNTIME);
  }

  /** The installation's own Hive and HBase if they are free, and otherwise new ones. */
  private void addEmbedded(Settings settings) {
    Supplier<Path> home = Suppliers.memoize(() -> tryToHoldData() ? data : scratch);
    Supplier<String> which =
        () ->
            home.get().equals(data)
                ? ""
                : " It was a temporary one, as the data folder is new or has a server.";
    Supplier<Hive> hive = () -> closing(new EmbeddedHive(home.get().resolve("hive"), settings));
    Supplier<HBase> hbase = () -> closing(new EmbeddedHBase(home.get().resolve("hbase")));
    checks.add(
        "Hive",
        List.of(FOLDER),
        ON_FILES,
        () -> HiveCheck.run(hive.get(), settings, probe) + which.get());
    checks.add(
        HBASE,
        List.of(FOLDER),
        ON_FILES,
        () -> HBaseCheck.run(hbase.get(), settings, probe) + which.get());
    checks.add("Metadata", List.of(FOLDER), ON_FILES, () -> metadataInFiles(settings));
  }

  private synchronized <T extends Closeable> T closing(T resource) {
    return closer.register(resource);
  }

  /** With start.lock, a command waits for us instead of starting a server that must fail. */
  private boolean tryToHoldData() {
    Path lock = data.resolve("run/start.lock");
    try {
      if (!Files.exists(lock)
          || closing(FileChannel.open(lock, StandardOpenOption.WRITE)).tryLock() == null) {
        return false;
      }
      closing(DataFolder.open(data));
      return true;
    } catch (ConflictException hasServer) {
      return false;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private void addCluster(Settings settings) {
    Supplier<ClusterHadoop> hadoop =
        Suppliers.memoize(() -> new ClusterHadoop(environment, settings, () -> probe, FEW_RETRIES));
    Supplier<HBase> hbase = Suppliers.memoize(() -> new ClusterHBase(hadoop.get(), environment));
    checks.add(
        LOGIN,
        List.of(),
        ON_LOGIN,
        () -> {
          hadoop.get().configuration();
          return Kerberos.describeLogin();
        });
    checks.add(HDFS, List.of(LOGIN), ON_HDFS, () -> hdfs(hadoop.get()));
    List<Map<String, String>> overrides =
        List.of(
            EngineSettings.HADOOP_OVERRIDES.ofServer(settings),
            HiveSettings.OVERRIDES.ofServer(settings));
    checks.add(
        "YARN", List.of(LOGIN), ON_YARN, () -> new HadoopCheck(hadoop.get()).yarn(overrides));
    Supplier<Hive> hive =
        Suppliers.memoize(
            () -> Platform.hiveOnCluster(hadoop.get(), environment, scratch, settings));
    List<String> needs = new ArrayList<>(List.of(HDFS));
    if (HiveServer.isWanted(settings)) {
      checks.add(
          HIVE_SERVER,
          List.of(LOGIN),
          ON_HIVE_SERVER,
          () -> "Version %s. It takes our settings.".formatted(((JdbcHive) hive.get()).version()));
      needs.add(HIVE_SERVER);
    }
    checks.add("Hive", needs, ON_HIVE, () -> HiveCheck.run(hive.get(), settings, probe));
    checks.add(HBASE, List.of(LOGIN), ON_HBASE, () -> HBaseCheck.run(hbase.get(), settings, probe));
    if (MetadataHome.isInFiles(settings)) {
      checks.add("Metadata", List.of(FOLDER), ON_FILES, () -> metadataInFiles(settings));
    } else {
      checks.add(
          "Metadata",
          List.of(FOLDER, HBASE),
          ON_HBASE,
          () -> metadataInHBase(hbase.get(), settings));
    }
  }

  private String hdfs(ClusterHadoop hadoop) throws IOException {
    HadoopCheck check = new HadoopCheck(hadoop);
    hadoop.root();
    closing((Closeable) check::removeRoot);
    String found = check.hdfs();
    check.staging();
    return found;
  }

  private String metadataInFiles(Settings settings) throws IOException {
    MetadataHome.checkFits(data, settings);
    Path folder = data.resolve("metadata");
    return "In files under %s. %s".formatted(folder, read(new FileMetadataStore(folder), settings));
  }

  private String metadataInHBase(HBase hbase, Settings settings) throws IOException {
    MetadataHome.checkFits(data, settings);
    String url = settings.get(MetadataTable.URL);
    Optional<MetadataStore> store = new MetadataTable(settings).tryOut(hbase, probe);
    return store.isPresent()
        ? "In %s, which this user may write. %s".formatted(url, read(store.get(), settings))
        : "The first server will create %s, as this user may.".formatted(url);
  }

  /** Reads what a server reads as it starts. */
  private String read(MetadataStore store, Settings settings) throws IOException {
    store.get("catalog");
    CubeRepository cubes = new CubeRepository(store);
    int segments = 0;
    for (String name : cubes.names()) {
      segments += cubes.get(name).readySegments().size();
    }
    if (segments > 0) {
      SegmentPlaces.checkUnchanged(data, store, settings);
    }
    return "Ready segments: %d.".formatted(segments);
  }
}
