package io.kylinmr.storage.hbase;

import com.google.common.base.Stopwatch;
import com.google.common.io.MoreFiles;
import com.google.common.io.RecursiveDeleteOption;
import com.google.common.net.InetAddresses;
import com.google.common.util.concurrent.MoreExecutors;
import com.google.common.util.concurrent.Uninterruptibles;
import io.kylinmr.hadoop.embedded.DurableLocalFileSystem;
import io.kylinmr.hadoop.embedded.EmbeddedHadoop;
import io.kylinmr.metadata.error.Interrupts;
import io.kylinmr.metadata.store.Disk;
import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Properties;
import java.util.function.BooleanSupplier;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.hbase.HBaseConfiguration;
import org.apache.hadoop.hbase.HConstants;
import org.apache.hadoop.hbase.LocalHBaseCluster;
import org.apache.hadoop.hbase.Server;
import org.apache.hadoop.hbase.client.Connection;
import org.apache.hadoop.hbase.client.ConnectionFactory;
import org.apache.hadoop.hbase.master.HMaster;
import org.apache.hadoop.hbase.util.CommonFSUtils;
import org.apache.hadoop.hbase.util.FSUtils;
import org.apache.hadoop.hbase.util.hbck.HFileCorruptionChecker;
import org.apache.hadoop.metrics2.impl.JmxCacheBuster;
import org.apache.hadoop.metrics2.lib.DefaultMetricsSystem;
import org.apache.zookeeper.server.ServerCnxnFactory;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * ZooKeeper, a master and a region server in this process, on loopback, started when first needed.
 * They answer no other process.
 */
public final class EmbeddedHBase implements HBase {
  private static final Logger LOG = LoggerFactory.getLogger(EmbeddedHBase.class);
  private static final Duration LONGEST_START = Duration.ofSeconds(200);
  private static final int TICK_MILLIS = 2000;
  private static final int ZOOKEEPER_CLIENTS = 300;

  /** A laptop that sleeps for longer than a session lasts would wake with HBase shut down. */
  private static final int SESSION_MILLIS = 1_000_000_000;

  private final Path home;

  /** What has been started, in the order to stop it. */
  private final Deque<Closeable> running = new ArrayDeque<>();

  private @Nullable Connection connection;
  private List<Server> servers = List.of();
  private boolean closed;

  public EmbeddedHBase(Path home) {
    this.home = home.toAbsolutePath().normalize();
  }

  @Override
  public synchronized Connection connection() throws IOException {
    if (closed) {
      throw new IOException("HBase has been stopped");
    }
    if (hasGivenUp()) {
      LOG.warn("HBase has given up, as it does when the disk is full, and starts again");
      stop();
    }
    if (connection == null) {
      try {
        connection = start();
      } catch (IOException | RuntimeException e) {
        stop();
        throw e;
      }
    }
    return connection;
  }

  private boolean hasGivenUp() {
    return servers.stream().anyMatch(server -> server.isAborted() || server.isStopped());
  }

  private Connection start() throws IOException {
    // All that ZooKeeper knows is of the last run's servers, which are gone.
    Path scratch = home.resolve("tmp");
    if (Files.exists(scratch)) {
      MoreFiles.deleteRecursively(scratch, RecursiveDeleteOption.ALLOW_INSECURE);
    }
    // HBase cannot finish a first start that was cut short, and until one ends it holds no tables.
    Path firstStart = home.resolve("first-start-unfinished");
    if (Files.exists(firstStart) && Files.exists(home.resolve("data"))) {
      MoreFiles.deleteRecursively(home.resolve("data"), RecursiveDeleteOption.ALLOW_INSECURE);
    }
    if (!Files.exists(home.resolve("data"))) {
      Files.write(Files.createDirectories(home).resolve(firstStart), new byte[0]);
    }
    Configuration conf = configuration(scratch);
    setDamagedFilesAside(conf);
    TornLogs.cutShort(home.resolve("data"), conf);
    startZooKeeper(Files.createDirectories(scratch.resolve("zookeeper")), conf);
    PrivateRpc.require(conf);
    // Otherwise a second start in one process fails, as the names of its metrics are taken.
    DefaultMetricsSystem.setMiniClusterMode(true);
    // It would register every region's metrics anew whenever a table comes or goes.
    // It can be stopped only once it has been asked to run.
    JmxCacheBuster.clearJmxCache();
    JmxCacheBuster.stop();
    LocalHBaseCluster cluster =
        new LocalHBaseCluster(conf, 1, 1, HMaster.class, QuietRegionServer.class);
    running.push(
        () -> {
          cluster.shutdown();
          // Without this the master can outlive ZooKeeper, and retry it for a long time.
          cluster.join();
        });
    HMaster master = cluster.getMaster(0);
    servers = List.of(master, cluster.getRegionServer(0));
    // HBase's own start-up would wait for minutes for a server that has given up.
    cluster.getMasters().get(0).start();
    await(master::isActiveMaster);
    cluster.getRegionServers().get(0).start();
    await(master::isInitialized);
    if (Files.deleteIfExists(firstStart)) {
      // Were this to come undone in a power cut, the next start would throw real tables away.
      Disk.syncWithParents(home);
    }
    Connection opened = ConnectionFactory.createConnection(conf);
    running.push(opened);
    return opened;
  }

  private void await(BooleanSupplier ready) throws IOException {
    Stopwatch waited = Stopwatch.createStarted();
    while (!ready.getAsBoolean()) {
      if (hasGivenUp() || waited.elapsed().compareTo(LONGEST_START) > 0) {
        throw new IOException(
            "HBase could not start in %s. Check that its disk has room, and try again."
                .formatted(home));
      }
      Uninterruptibles.sleepUninterruptibly(Duration.ofMillis(20));
    }
  }

  /**
   * HBase would try for ever to open a region with such a file, and meanwhile neither refuse a
   * query of its table nor drop it. Without the file, queries find that blocks are missing.
   */
  private static void setDamagedFilesAside(Configuration conf) throws IOException {
    HFileCorruptionChecker checker =
        new HFileCorruptionChecker(conf, MoreExecutors.newDirectExecutorService(), true);
    org.apache.hadoop.fs.Path root = CommonFSUtils.getRootDir(conf);
    checker.checkTables(
        FSUtils.getTableDirs(root.getFileSystem(conf), root).stream()
            .filter(table -> !CommonFSUtils.getTableName(table).isSystemTable())
            .toList());
  }

  /** Also tells {@code conf} how to reach it. */
  private void startZooKeeper(Path folder, Configuration conf) throws IOException {
    PrivateZooKeeper server = new PrivateZooKeeper(folder.toFile(), TICK_MILLIS);
    server.setMaxSessionTimeout(SESSION_MILLIS);
    ServerCnxnFactory listener =
        ServerCnxnFactory.createFactory(
            new InetSocketAddress(InetAddresses.forString("127.0.0.1"), 0), ZOOKEEPER_CLIENTS);
    running.push(
        () -> {
          listener.shutdown();
          server.getTxnLogFactory().close();
        });
    try {
      listener.startup(server);
    } catch (InterruptedException e) {
      throw Interrupts.asIoException("Stopped while starting ZooKeeper");
    }
    conf.setInt(HConstants.ZOOKEEPER_CLIENT_PORT, listener.getLocalPort());
    conf.set(HConstants.ZOOKEEPER_ZNODE_PARENT, server.root());
  }

  private Configuration configuration(Path scratch) throws IOException {
    Configuration conf =
        HBaseConfiguration.addHbaseResources(EmbeddedHadoop.configuration(scratch));
    Properties fixed = new Properties();
    try (InputStream in = EmbeddedHBase.class.getResourceAsStream("embedded-hbase.properties")) {
      fixed.load(in);
    }
    fixed.stringPropertyNames().forEach(key -> conf.set(key, fixed.getProperty(key)));
    conf.set(
        HConstants.HBASE_DIR,
        new org.apache.hadoop.fs.Path(home.resolve("data").toUri()).toString());
    conf.setClass("fs.file.impl", DurableLocalFileSystem.class, FileSystem.class);
    conf.set("hbase.tmp.dir", scratch.toString());
    conf.set(HConstants.TEMPORARY_FS_DIRECTORY_KEY, scratch.resolve("staging").toString());
    conf.setInt(HConstants.ZK_SESSION_TIMEOUT, SESSION_MILLIS);
    return conf;
  }

  @Override
  public synchronized void close() throws IOException {
    closed = true;
    stop();
  }

  private void stop() throws IOException {
    connection = null;
    servers = List.of();
    while (!running.isEmpty()) {
      running.pop().close();
    }
  }
}
