package io.kylinmr.storage.hbase;

import static org.assertj.core.api.Assertions.assertThat;

import io.kylinmr.hadoop.cluster.ClusterHadoop;
import io.kylinmr.metadata.settings.Settings;
import java.io.Closeable;
import java.io.IOException;
import java.io.OutputStream;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import org.apache.hadoop.conf.Configuration;
import org.apache.zookeeper.server.ServerCnxnFactory;
import org.apache.zookeeper.server.ZooKeeperServer;

/** A master and a region server of an old release, from its own jars, on loopback. */
final class OldHBase implements Closeable {
  private static final Path ROOT = Path.of(System.getProperty("kylin.test.root"));

  private final Path home;
  private final ServerCnxnFactory zooKeeper;
  private final List<Process> daemons = new ArrayList<>();

  OldHBase(String version, Path home) throws IOException, InterruptedException {
    this.home = home;
    String classPath = home + ":" + jarsOf(version);
    zooKeeper = ServerCnxnFactory.createFactory(new InetSocketAddress("127.0.0.1", 0), 100);
    zooKeeper.startup(new ZooKeeperServer(home.toFile(), home.toFile(), 2000));
    writeSite();
    for (String daemon : List.of("master.HMaster", "regionserver.HRegionServer")) {
      daemons.add(
          new ProcessBuilder(
                  Path.of(System.getProperty("java.home"), "bin/java").toString(),
                  "@" + ROOT.resolve("conf/jvm.options"),
                  "-Xms64m",
                  "-Xmx1g",
                  "-XX:TieredStopAtLevel=1",
                  "-XX:+UseSerialGC",
                  "-cp",
                  classPath,
                  "org.apache.hadoop.hbase." + daemon,
                  "start")
              .redirectErrorStream(true)
              .redirectOutput(Path.of("target", version + "-" + daemon + ".log").toFile())
              .start());
    }
    Path log = Path.of("target", version + "-master.HMaster.log");
    try {
      while (!Files.readString(log).contains("Master has completed initialization")) {
        assertThat(daemons).as("See %s", log).allMatch(Process::isAlive);
        Thread.sleep(100);
      }
    } catch (AssertionError | InterruptedException e) {
      close();
      throw e;
    }
  }

  private static String jarsOf(String version) throws IOException, InterruptedException {
    Path module = ROOT.resolve("kylin-trial-cluster/old-hbase");
    Path jars = module.resolve("target/" + version + ".classpath");
    Path log = Path.of("target", version + "-maven.log");
    Process maven =
        new ProcessBuilder("mvn", "-B", "-Dhbase.version=" + version, "dependency:build-classpath")
            .directory(module.toFile())
            .redirectErrorStream(true)
            .redirectOutput(log.toFile())
            .start();
    assertThat(maven.waitFor()).as("See %s", log).isZero();
    return Files.readString(jars);
  }

  private void writeSite() throws IOException {
    Properties quick = new Properties();
    try (var in = EmbeddedHBase.class.getResourceAsStream("embedded-hbase.properties")) {
      quick.load(in);
    }
    Configuration site = new Configuration(false);
    quick.stringPropertyNames().forEach(key -> site.set(key, quick.getProperty(key)));
    site.set("hbase.cluster.distributed", "true");
    site.set("hbase.regionserver.hostname", "localhost");
    site.set("hbase.rootdir", home.resolve("hbase").toUri().toString());
    site.set("hbase.tmp.dir", home.resolve("tmp").toString());
    site.set("hbase.fs.tmp.dir", home.resolve("staging").toString());
    site.set("hbase.client.retries.number", "10");
    site.set("hbase.hconnection.threads.core", "4");
    site.set("hbase.hconnection.meta.lookup.threads.core", "4");
    site.set("fs.defaultFS", "file:///");
    site.setInt("hbase.zookeeper.property.clientPort", zooKeeper.getLocalPort());
    for (String name : List.of("hbase", "yarn", "core")) {
      try (OutputStream out = Files.newOutputStream(home.resolve(name + "-site.xml"))) {
        site.writeXml(out);
      }
    }
    Files.writeString(
        home.resolve("log4j.properties"),
        """
        log4j.rootLogger=INFO,out
        log4j.appender.out=org.apache.log4j.ConsoleAppender
        log4j.appender.out.layout=org.apache.log4j.SimpleLayout
        """);
  }

  /** As a server on a cluster connects. */
  HBase client() {
    Map<String, String> variables =
        Map.of("HADOOP_CONF_DIR", home.toString(), "HBASE_CONF_DIR", home.toString());
    // A cluster must name a shared file system. hbase-site.xml sets it back to the local one.
    Map<String, String> shared = Map.of("fs.defaultFS", "hdfs://127.0.0.1");
    return new ClusterHBase(
        new ClusterHadoop(variables, Settings.DEFAULTS, () -> "unused", shared), variables);
  }

  @Override
  public void close() {
    daemons.forEach(daemon -> daemon.destroyForcibly().onExit().join());
    zooKeeper.shutdown();
  }
}
